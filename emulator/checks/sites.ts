import { callParts } from '../isa/control';
import type { FunctionCode } from '../jit/function-code';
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
  /** The bits of its records, and its `SITE_FLAGS`. */
  readonly info: number;
}

/** How far after a plain read the compare-and-swap may be that starts from it. A debug build needs this many. */
const SEED_DISTANCE = 48;

export const slotOf = ({ function: code, pc }: Pick<CheckedFrame, 'function' | 'pc'>): number =>
  Math.floor((pc - code.entry) / PC_STEP);

/** What an instruction is, or what a function that it calls has, as far as a compare-and-swap loop is concerned. */
const EVENT = { none: 0, other: 1, swap: 2 } as const;
const eventsOfFunctions = new WeakMap<FunctionCode, number>();

/** The helpers that hold an atomic are only a few calls deep. */
function eventOf(code: FunctionCode, { opcode, operands }: Instruction, depth = 8): number {
  if (/^(?:bar|atom|red)/.test(opcode)) return opcode.includes('.cas.') ? EVENT.swap : EVENT.other;
  const target = depth > 0 && opcode.startsWith('call') ? callParts(operands)[1] : undefined;
  const callee = target?.kind === 'function' ? code.linker.functionNamed(target.name) : undefined;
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
function seedsSwap(frames: readonly CheckedFrame[]): boolean {
  return frames.slice(0, 2).some((frame) => {
    const start = slotOf(frame) + 1;
    const following = frame.function.listing.slots.slice(start, start + SEED_DISTANCE);
    return following.map(({ instruction }) => eventOf(frame.function, instruction)).find(Boolean) === EVENT.swap;
  });
}

function storesShared({ opcode, operands: [address] }: Instruction): boolean {
  const inFrame = address?.kind === 'address' && address.base.kind === 'register' && address.base.name === '%SP';
  return /^st\.(?!param|local)/.test(opcode) && !inFrame;
}

/** The innermost loop around any of the calls. */
function loopAround(frames: readonly CheckedFrame[]): Site['loop'] {
  for (const frame of frames) {
    const [{ slots }, at] = [frame.function.listing, slotOf(frame)];
    const end = slots.findIndex(({ targets }, position) => position >= at && targets.some((target) => target <= at));
    if (end < 0) continue;
    const body = slots.slice(Math.min(...slots[end].targets), end);
    return body.some(({ instruction }) => storesShared(instruction)) ? 'working' : 'waiting';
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
  const tolerant =
    atomic || (!writes && (volatile ? loop === 'waiting' : opcode.startsWith('ld') && seedsSwap(frames)));
  const asynchronous = writes && !barrier && opcode.startsWith('cp.async');
  const info =
    (id << META.siteShift) |
    (tolerant ? META.blockAtomic | (scope === 'block' ? 0 : META.deviceAtomic) : 0) |
    (scope ? SITE_FLAGS.strong : 0) |
    (releases || asynchronous || opcode.includes('.cas.') ? SITE_FLAGS.ordered : 0) |
    (asynchronous ? SITE_FLAGS.asynchronous : 0);
  return { id, stack: frames.map(({ pc }) => pc), opcode, scope, volatile, acquires, releases, fenced, loop, info };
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
