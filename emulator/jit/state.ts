import { GLOBAL_WINDOW, PARAMETER_WINDOW } from '../isa/address-map';
import { OPERAND_ROWS, RESULT_ROWS } from '../isa/emitter';

// The layout of the one WebAssembly memory, which generated code and the scheduler share. Offsets are in bytes.

/** A row holds one word for each of 32 lanes. */
export const ROW = 128;

function fields<const Name extends string>(start: number, size: number, names: readonly Name[]): Record<Name, number> {
  return Object.fromEntries(names.map((name, i) => [name, start + i * size])) as Record<Name, number>;
}

/** Where a group of lanes is. `frame` is the address of its registers, and `stack` the local address of its variables. */
export const GROUP_FIELDS = ['pc', 'lanes', 'frame', 'stack', 'depth'] as const;

export const STATE = fields(0, 4, [
  /** With `budget`, gives the clock: it is the time at which the budget runs out, in 64 bits. */
  'deadline',
  'deadlineHigh',
  'clock',
  'clockHigh',
  /** What the threads have done since the last back edge, and a hash of the addresses that they polled. */
  'activity',
  'polled',
  // The running group.
  'warp',
  ...GROUP_FIELDS,
  /** Those of its lanes that the running basic block is for: fewer inside a fork. */
  'active',
  /** The running group stops when it gets to this call depth and position, or returns past them. */
  'limitDepth',
  'limitPc',
  /** The same, for the groups that only the scheduler knows. */
  'outerDepth',
  'outerPc',
  /** Whether generated code may switch between groups by itself, and the last entry of its list of them. */
  'mayPark',
  'parked',
  /** The variant that was found missing. */
  'variant',
  /** Warp instructions left. */
  'budget',
  /** The lanes that take a branch, and where to. */
  'taken',
  'target',
  /** The function and stack address for which `ARRAY_ADDRESSES` holds. */
  'arraysOwner',
  'arraysStack',
  /** Every byte of a block's memory has its undefined bits this much further on, and their origin twice as far. */
  'plane',
  /** Those that are about to use an undefined value. */
  'undefinedLanes',
  'findRaces',
  /** If not zero, the four words of each quad of an access lie within this many bytes from the first. */
  'quadBytes',
  /** The time by which races are judged: now, and when the launch, the block's turn and its last barrier began. */
  'epoch',
  'launchEpoch',
  'turnEpoch',
  'barrierEpoch',
  /** A range of epochs whose accesses are known to be ordered before the whole running block. */
  'knownStart',
  'knownSize',
  /** For each object through which a thread of the launch has released anything, a bit chosen by `RELEASE_HASH`. */
  'released',
  /** A range of the stack that holds every watched local. */
  'watchedStart',
  'watchedSize',
  // How each block of the launch starts. The frame counts from a warp's address, and shared memory ends at the first's.
  'entryPc',
  'entryFrame',
  'entryStack',
  'threads',
  'warpBytes',
  'sharedBytes',
  'ntid.x',
  'ntid.y',
  'ntid.z',
  'nctaid.x',
  'nctaid.y',
  'nctaid.z',
  'nsmid',
  'gridid',
  'envreg1',
  'envreg2',
  'dynamic_smem_size',
  'total_smem_size',
]);

export const ACTIVITY = { polled: 1, changed: 2 } as const;

/** What follows the address of a warp. */
export const WARP = {
  ...fields(0, 4, [
    'ctaid.x',
    'ctaid.y',
    'ctaid.z',
    'warpid',
    'smid',
    'shared',
    /** The row of local address 0, and the size of each lane's local memory. */
    'local',
    'localBytes',
    /** The lowest address that a register frame may have. */
    'floor',
    'maxDepth',
    /** Whether a register or local variable of one of its lanes is watched. */
    'probed',
    /** Whether it has held an undefined value, and whether it has run a fence. */
    'tainted',
    'fenced',
    /** Whether a lane has acquired anything, and the lanes that have shuffled or voted since its last fence. */
    'acquired',
    'exchanged',
    /** The epoch of the last sync of all its live lanes. */
    'synced',
    /** The lanes that an exchange is serving. */
    'met',
    // For the rota, its one group. Only `lanes` holds while it runs.
    ...GROUP_FIELDS,
  ]),
  ...fields(ROW, ROW, [
    'tid.x',
    'tid.y',
    'tid.z',
    /** When each lane last ran `__syncwarp`, and with which lanes. */
    'syncEpoch',
    'syncLanes',
    'exchange',
  ]),
  results: ROW * (6 + OPERAND_ROWS),
  /** Row `d - 1` holds where each lane goes on at depth `d`. No PTX address leads here. */
  returns: ROW * (6 + OPERAND_ROWS + RESULT_ROWS),
};

export const ROWS = fields(2 * ROW, ROW, [
  'laneid',
  'lanemask_eq',
  // An access: its virtual addresses, which become physical ones, the distance between its words, and its data.
  'address',
  'addressHigh',
  'stride',
  'data',
]);

/** The shadows of the eight data rows, and the origin of an undefined value that is about to be used. */
export const SHADOW_ROWS = fields(320 * ROW, 8 * ROW, ['bits', 'origins', 'used']);
/** In an origin: arithmetic has been done on the value. */
export const COMPUTED = 1 << 31;
/** To the checks, an access lies at the entry of its object, or here if it is in local memory. */
export const LOCAL_PLACE = 0;

/** The local addresses of the running function's arrays. */
export const ARRAY_ADDRESSES = { start: 352 * ROW, count: 1024 } as const;

/** An object that addresses can fall in. */
export const ENTRY = fields(0, 4, [
  /** The low word of its address. No object crosses a multiple of 4 GiB. */
  'start',
  'readable',
  'writable',
  /** What turns the low word of an address into a physical one. */
  'displacement',
  /** A range that holds all watched bytes. */
  'watchStart',
  'watchSize',
  /** Zero if all is written, or else what turns an eighth of a physical address into that of its bits. */
  'bitmap',
  /** For the race check: how it has been used, and since which epoch. */
  'use',
]);
export const ENTRY_BYTES = 32;

/** A group that generated code has set aside. A warp has at most 32, after an entry of zeros. */
export const PARKED = fields(0, 4, GROUP_FIELDS);
export const PARKED_BYTES = 32;
export const PARKED_START = 32 * ROW + PARKED_BYTES;

/** What generated code needs to pass the turn from warp to warp, and what it has done. Sets of warps are masks. */
export const ROTA = fields(28 * ROW, 4, [
  'open',
  /** The address of the block's first warp. */
  'first',
  'launched',
  'live',
  'waiting',
  'blocksLeft',
  /** The budget that was left when the running block started. */
  'turnBudget',
  // These three start at zero. The first two tell of the running block.
  'moved',
  'released',
  'blocksStarted',
]);
/** The functions that have lately been called through a pointer, by the low bits of their regions. */
export const CALLEES = { start: 448 * ROW, count: 256, bytes: 16 } as const;
export const CALLEE = fields(0, 4, ['entry', 'argumentBytes', 'registerBytes', 'localBytes']);
/** The epoch at which each block began that the rota has started. */
export const TURN_EPOCHS = { start: 480 * ROW, count: 1024 } as const;

/** The running thread's local memory, as an entry. */
export const LOCAL_ENTRY = 24 * ROW;
/** Where a faulty access goes instead. */
export const SINK = 25 * ROW;

export const PARAMETERS = { physical: 48 * ROW, ...PARAMETER_WINDOW } as const;

/** The upper bits of an address select its entry. `shift` leaves them. */
export const SHARED_TABLE = { start: 2 ** 16, shift: 18 } as const;
/** A texture instruction's rows, and two of single words: the lanes being served, and their object's numbers. */
export const TEXTURE = {
  ...fields(9 * 2 ** 16, ROW, ['lanes', 'placement', 'handle', 'handleHigh', 'results']),
  operands: 9 * 2 ** 16 + 8 * ROW,
  kept: 9 * 2 ** 16 + 24 * ROW,
  /** How much further on the undefined bits of the rows are, and then their origins. */
  plane: 168 * ROW,
  /** Eight rows, after the last plane. */
  cache: 9 * 2 ** 16 + 3 * 168 * ROW,
};
/** For reads and then for writes, a bit for each byte that may be watched, by the low bits of its address. */
export const WATCH_BITS = { start: 10 * 2 ** 16, bytes: 2 ** 17 } as const;
/** Below its first entry lie the addresses of the stack itself. */
export const LOCAL_TABLE = { start: 14 * 2 ** 16, shift: 20, first: 2 } as const;
export const GLOBAL_TABLE = { start: 2 ** 20, shift: 25 } as const;

/** History keeps global memory by pages of this size. */
export const PAGE_STAMPS = { shift: 9 } as const;

export const isGlobalPlace = (place: number): boolean => place >= GLOBAL_TABLE.start;

export const HEAP_START = GLOBAL_TABLE.start + (GLOBAL_WINDOW.size / 2 ** GLOBAL_TABLE.shift) * ENTRY_BYTES;

/** Why generated code came back. */
export const EXIT = fields(0, 1, [
  /** To go on in another region, or at the limit. The scheduler never sees it. */
  'continue',
  /** The group reached its limit or used up its budget. */
  'switch',
  /** Lanes part at a branch, or a back edge needs a decision. */
  'branch',
  /** Each lane has its own index into the branch's labels, in the first exchange row. */
  'jump',
  'call',
  'exit',
  'request',
  /** A request that is a plain `__syncthreads()`. */
  'barrier',
  'overflow',
  'refused',
  // Before an instruction, which has not run.
  'trap',
  'watch',
  'fault',
  /** The region has not been compiled, or has no entry at this position. */
  'missing',
  'between',
]);

/** A pc counts half instructions: an odd one is inside an instruction that has paused. */
export const PC_STEP = 2;
/** Code is compiled in aligned regions of pcs, so that a large function pays only for what runs. */
export const REGION_SHIFT = 10;

/** Each region is compiled for all 32 lanes, for some of them, and to stop after each instruction. */
export const VARIANT = { full: 0, masked: 1, stepping: 2 } as const;
export const VARIANTS = 3;
