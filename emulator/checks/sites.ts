import type { FunctionCode } from '../jit/analysis/function-code';
import { calleeOf } from '../jit/analysis/inlining';
import { PC_STEP } from '../jit/state';
import type { Instruction } from '../ptx/syntax';
import { META, SITE_FLAGS, SITES } from './records';
import type { CheckedFrame } from './subjects';

/** An instruction that reaches memory, with the calls that led to it. */
export interface Site {
  readonly id: number;
  readonly stack: readonly number[];
  readonly opcode: string;
  /** Set for an atomic or a load or store with an ordering, and for a volatile one, which is of the device. */
  readonly scope: 'block' | 'device' | undefined;
  readonly volatile: boolean;
  readonly acquires: boolean;
  readonly releases: boolean;
  /** The warp has run a fence, so a volatile store may be setting a flag. */
  readonly fenced: boolean;
  /** A read in a loop that stores nothing is waiting for another thread. */
  readonly loop: 'waiting' | 'working' | undefined;
  /** It is a compare-and-swap, or the read that one starts from. */
  readonly swaps: boolean;
  /** It is a read that may spare an atomic which would change nothing, as in `if (x > *most) atomicMax(most, x)`. */
  readonly peeks: boolean;
  /** The bits of its records, and its `SITE_FLAGS`. */
  readonly info: number;
}

/** How far after a plain read the atomic may be that starts from it. A debug build needs this many. */
const SEED_DISTANCE = 48;

export const slotOf = ({ function: code, pc }: Pick<CheckedFrame, 'function' | 'pc'>): number =>
  Math.floor((pc - code.entry) / PC_STEP);

/** An atomic that changes nothing when it is repeated. */
export const isIdempotent = (opcode: string): boolean => /^(?:atom|red)\b.*\.(?:min|max|and|or|exch)\./.test(opcode);

/** The kind of atomic or barrier that an instruction is, or that a function which it calls has. */
const EVENT = { none: 0, other: 1, idempotent: 2, swap: 3 } as const;
const eventsOfFunctions = new WeakMap<FunctionCode, number>();

/** The helpers that hold an atomic are only a few calls deep. */
function eventOf(code: FunctionCode, instruction: Instruction, depth = 8): number {
  const { opcode } = instruction;
  if (isIdempotent(opcode)) return EVENT.idempotent;
  if (/^(?:bar|atom|red)/.test(opcode)) return opcode.includes('.cas.') ? EVENT.swap : EVENT.other;
  const callee = depth > 0 ? calleeOf(code, instruction) : undefined;
  if (!callee) return EVENT.none;
  if (!eventsOfFunctions.has(callee)) {
    const { instructions } = callee.ptx.body;
    eventsOfFunctions.set(
      callee,
      instructions.reduce((most, inner) => Math.max(most, eventOf(callee, inner, depth - 1)), 0),
    );
  }
  return eventsOfFunctions.get(callee)!;
}

/** The read may be in a helper such as an `operator*`, so its caller counts too. */
function leadsTo(event: number, frames: readonly CheckedFrame[]): boolean {
  return frames.slice(0, 2).some((frame) => {
    const start = slotOf(frame) + 1;
    const following = frame.function.listing.slots.slice(start, start + SEED_DISTANCE);
    return following.map(({ instruction }) => eventOf(frame.function, instruction)).find(Boolean) === event;
  });
}

function storesShared({ opcode, operands: [address] }: Instruction): boolean {
  const inFrame = address?.kind === 'address' && address.base.kind === 'register' && address.base.name === '%SP';
  return /^st\.(?!param|local)/.test(opcode) && !inFrame;
}

function loopAt({ listing: { slots } }: FunctionCode, at: number): Site['loop'] {
  const end = slots.findIndex(({ targets }, position) => position >= at && targets.some((target) => target <= at));
  if (end < 0) return undefined;
  const body = slots.slice(Math.min(...slots[end].targets), end);
  return body.some(({ instruction }) => storesShared(instruction)) ? 'working' : 'waiting';
}

/** The address that a load reads, as text. */
const sourceOf = ({ operands: [, from] }: Instruction): string | undefined =>
  from.kind === 'address' && 'name' in from.base ? `${from.base.name}+${from.offset}` : undefined;

/** The optimiser moves the first test of a `while` loop in front of the loop. */
function startsWait(frame: CheckedFrame): boolean {
  const [{ slots }, at] = [frame.function.listing, slotOf(frame)];
  const first = slots[at].instruction;
  const repeats = ({ instruction }: (typeof slots)[number], distance: number): boolean =>
    instruction.opcode === first.opcode &&
    sourceOf(instruction) === sourceOf(first) &&
    loopAt(frame.function, at + 1 + distance) === 'waiting';
  return first.opcode.startsWith('ld') && slots.slice(at + 1, at + SEED_DISTANCE).some(repeats);
}

/** The innermost loop around any of the calls. */
function loopAround(frames: readonly CheckedFrame[]): Site['loop'] {
  if (startsWait(frames[0])) return 'waiting';
  for (const frame of frames) {
    const loop = loopAt(frame.function, slotOf(frame));
    if (loop) return loop;
  }
  return undefined;
}

function describe(id: number, frames: readonly CheckedFrame[], fenced: boolean, writes: boolean): Site {
  const { opcode } = frames[0].function.listing.slots[slotOf(frames[0])].instruction;
  const volatile = /\.(?:volatile|cv|wt)\./.test(opcode);
  const barrier = opcode.includes('mbarrier') && !opcode.includes('init');
  const atomic = barrier || /^(?:atom|red|sured)\.|\.(?:relaxed|acquire|release|mmio)\./.test(opcode);
  const scope = volatile || atomic ? (barrier || /\.cta\./.test(opcode) ? 'block' : 'device') : undefined;
  const acquires = /\.acq/.test(opcode) || (barrier && !writes);
  const releases = /\.(?:release|acq_rel)\./.test(opcode) || (barrier && writes);
  const loop = scope && loopAround(frames);
  const loads = opcode.startsWith('ld');
  const swaps = opcode.includes('.cas.') || (loads && leadsTo(EVENT.swap, frames));
  const peeks = loads && leadsTo(EVENT.idempotent, frames);
  const tolerant = atomic || (!writes && (volatile ? loop === 'waiting' : swaps));
  const asynchronous = writes && !barrier && opcode.startsWith('cp.async');
  const info =
    (id << META.siteShift) |
    (tolerant ? META.blockAtomic | (scope === 'block' ? 0 : META.deviceAtomic) : 0) |
    (scope ? SITE_FLAGS.strong : 0) |
    (swaps ? SITE_FLAGS.swaps : 0) |
    (loop === 'waiting' ? SITE_FLAGS.waiting : 0) |
    (releases || asynchronous || opcode.includes('.cas.') ? SITE_FLAGS.ordered : 0) |
    (asynchronous ? SITE_FLAGS.asynchronous : 0);
  const stack = frames.map(({ pc }) => pc);
  return { id, stack, opcode, scope, volatile, acquires, releases, fenced, loop, swaps, peeks, info };
}

/** Numbers the sites that have run. */
export class Sites {
  /** No site has number 0, which in a shadow says that a value has not been loaded yet. */
  private readonly all: (Site | undefined)[] = [undefined];
  private readonly byHash = new Map<number, Site>();
  private readonly byInstruction = new Map<string, Site>();

  get crowded(): boolean {
    return this.all.length > SITES / 4;
  }

  get(id: number): Site | undefined {
    return this.all[id];
  }

  /** Once half the numbers are gone, an instruction's new callers share the site of an earlier one. */
  find(hash: number, framesOf: () => readonly CheckedFrame[], fenced: boolean, writes: boolean): Site {
    let site = this.byHash.get(hash);
    if (site) return site;
    const frames = framesOf();
    const instruction = `${frames[0].pc} ${fenced} ${writes}`;
    site = this.all.length > SITES / 2 ? this.byInstruction.get(instruction) : undefined;
    if (!site) {
      const id = Math.min(this.all.length, SITES - 1);
      this.byInstruction.set(instruction, (site = this.all[id] = describe(id, frames, fenced, writes)));
    }
    this.byHash.set(hash, site);
    return site;
  }
}
