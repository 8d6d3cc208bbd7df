import { ALL_LANES, lanesOf, lowestLane } from '../isa/lanes';
import type { FunctionCode } from '../jit/analysis/function-code';
import type { LocalUse } from '../jit/analysis/local-use';
import type { AccessForm } from '../jit/routines/access-routine';
import { COMPUTED, isGlobalPlace, LOCAL_PLACE, ROW, ROWS, SHADOW_ROWS, STATE, TEXTURE, WARP } from '../jit/state';
import type { Site, Sites } from './sites';
import type { CheckedAccess, CheckedMachine, CheckedWarp } from './subjects';
import type { Explanation, Violations } from './violations';
import type { WrittenBytes } from './written-bytes';

/** A word's undefined bits, and their origin. */
type Shadow = readonly [number, number];

const DEFINED: Shadow = [0, 0];

const USES = {
  branch: 'decides a branch',
  address: 'forms an address',
  store: 'goes into a result that is stored to global memory',
  print: 'is printed',
} as const;

/** The shadow of what an atomic leaves in memory. */
function afterAtomic(opcode: string, old: Shadow, operand: Shadow, value: number): Shadow {
  if (opcode.includes('.exch.')) return operand;
  const origin = old[0] ? old[1] : operand[1];
  const kept = opcode.includes('.or.') ? ~value : opcode.includes('.and.') ? value : undefined;
  return kept === undefined
    ? [old[0] | operand[0] ? -1 : 0, origin | COMPUTED]
    : [(old[0] & kept) | operand[0], origin];
}

/** Moves the shadows of undefined values through memory and between lanes, and reports their use. */
export class Definedness {
  private readonly globalLoads = new Set<Site>();

  constructor(
    private readonly machine: CheckedMachine,
    private readonly written: WrittenBytes,
    private readonly sites: Sites,
    private readonly violations: Violations,
    private readonly localUse: (code: FunctionCode) => LocalUse,
  ) {}

  private get plane(): number {
    return this.machine.heap.word(STATE.plane) >>> 0;
  }

  /** For an atomic, or an access to global memory, in which some bit is undefined. Returns an exit, or zero. */
  move(access: CheckedAccess, { kind, bytes, shadowed }: AccessForm, site: Site): number {
    if (!shadowed) return 0;
    const { heap } = this.machine;
    const { warp, lanes, displacement, place } = access;
    this.taint(warp);
    const size = Math.min(bytes, 4);
    const mask = size < 4 ? 256 ** size - 1 : -1;
    const updates: [number, number, Shadow, Shadow][] = [];
    let [misused, origin] = [0, 0];
    for (const lane of lanesOf(lanes)) {
      for (let word = 0; 4 * word < bytes; word++) {
        const physical =
          ((heap.word(ROWS.address + 4 * lane) + displacement) >>> 0) + word * (place === LOCAL_PLACE ? ROW : 4);
        const cell = ROW * word + 4 * lane;
        const given: Shadow = [heap.word(SHADOW_ROWS.bits + cell) & mask, heap.word(SHADOW_ROWS.origins + cell)];
        const found = kind === 'store' ? DEFINED : this.read(access, physical, size, site);
        // A compare-and-swap loop that updates a byte or a half carries the rest of the word along.
        const old = site.swaps && found[0] !== mask ? DEFINED : found;
        let stored = kind === 'atomic' ? afterAtomic(site.opcode, old, given, heap.word(ROWS.data + cell)) : given;
        if (kind !== 'load' && kind !== 'poll' && isGlobalPlace(place) && stored[0] && stored[1] & COMPUTED) {
          if (!misused) origin = stored[1];
          misused |= 1 << lane;
          stored = DEFINED;
        }
        updates.push([physical, cell, old, stored]);
      }
    }
    const status = misused && this.report(warp, misused, origin, 'store');
    for (const [physical, cell, old, stored] of status ? [] : updates) {
      if (kind === 'store' || kind === 'atomic') this.write(access, physical, size, stored);
      if (kind === 'store') continue;
      heap.setWord(SHADOW_ROWS.bits + cell, old[0]);
      heap.setWord(SHADOW_ROWS.origins + cell, old[1]);
    }
    return status;
  }

  /** For the lanes that generated code has found. */
  use(warp: CheckedWarp, opcode: string): number {
    const { heap } = this.machine;
    const lanes = heap.word(STATE.undefinedLanes);
    heap.setWord(STATE.undefinedLanes, 0);
    return this.report(
      warp,
      lanes,
      heap.word(SHADOW_ROWS.used + 4 * lowestLane(lanes)),
      opcode.startsWith('br') ? 'branch' : 'address',
    );
  }

  /** After a shuffle: a lane that takes no part gives an undefined value. */
  readAbsentLanes(warp: CheckedWarp, lanes: number, siteOf: (lane: number) => Site): void {
    const { heap } = this.machine;
    for (const lane of lanesOf(lanes)) {
      if ((lanes >>> warp.field(WARP.exchange + 2 * ROW + 4 * lane)) & 1) continue;
      this.taint(warp);
      const result = warp.address + WARP.results + 4 * lane;
      heap.setWord(result + this.plane, -1);
      heap.setWord(result + 2 * this.plane, siteOf(lane).id | COMPUTED);
    }
  }

  /** For an argument of `printf`, in local memory. */
  print(warp: CheckedWarp, lane: number, physical: number): void {
    const { heap } = this.machine;
    if (!warp.field(WARP.tainted) || !heap.word(physical + this.plane)) return;
    const origin = heap.word(physical + 2 * this.plane);
    if (origin)
      this.violations.record(`origin ${origin & ~COMPUTED}`, warp, 1 << lane, () => this.explain(origin, 'print'));
  }

  /** Starts to keep the shadows of a warp's registers and of the variables that needed none until now. */
  taint(warp: CheckedWarp): void {
    if (warp.field(WARP.tainted)) return;
    const { heap } = this.machine;
    const { plane } = this;
    heap.setWord(warp.address + WARP.tainted, 1);
    heap.bytes.fill(0, SHADOW_ROWS.bits, SHADOW_ROWS.origins);
    heap.bytes.fill(0, TEXTURE.lanes + TEXTURE.plane, TEXTURE.lanes + 2 * TEXTURE.plane);
    heap.bytes.fill(0, warp.address + plane + WARP.exchange, warp.address + plane + WARP.returns);
    const local = warp.field(WARP.local);
    for (const { lanes } of warp.groups) {
      for (const { function: code, registers, stack } of warp.frames(lowestLane(lanes))) {
        const { registerBytes, localBytes } = code.frame;
        heap.bytes.fill(0, registers + plane, registers + plane + registerBytes);
        heap.bytes.fill(0, local + 2 * plane + 32 * stack, local + 2 * plane + 32 * (stack + localBytes));
        for (const [from, to] of this.localUse(code).untracked)
          this.clearLanes(local + plane + 32 * (stack + from), local + plane + 32 * (stack + to), lanes);
      }
    }
  }

  private clearLanes(start: number, end: number, lanes: number): void {
    const { heap } = this.machine;
    if (lanes === ALL_LANES) return void heap.bytes.fill(0, start, end);
    for (let rest = lanes; rest; rest &= rest - 1)
      for (let cell = start + 4 * lowestLane(rest); cell < end; cell += ROW) heap.setWord(cell, 0);
  }

  private read({ warp, place }: CheckedAccess, physical: number, size: number, site: Site): Shadow {
    const { machine, plane } = this;
    const { heap } = machine;
    let bits = 0;
    if (!isGlobalPlace(place)) {
      for (let i = 0; i < size; i++) bits |= heap.bytes[physical + plane + i] << (8 * i);
      return [bits, heap.word(physical + 2 * plane) || site.id];
    }
    const [object] = machine.objectAt(warp, place, physical);
    for (let i = 0; i < size; i++)
      if (!this.written.isWritten(object, physical + i - object.physical)) bits |= 255 << (8 * i);
    if (bits) this.globalLoads.add(site);
    return [bits, site.id];
  }

  /** In global memory a byte counts as written if any of its bits is. */
  private write({ warp, place }: CheckedAccess, physical: number, size: number, [bits, origin]: Shadow): void {
    const { machine, plane } = this;
    const object = isGlobalPlace(place) ? machine.objectAt(warp, place, physical)[0] : undefined;
    for (let i = 0; i < size; i++) {
      const byte = (bits >>> (8 * i)) & 255;
      if (object) this.written.set(object, physical + i - object.physical, 1, byte !== 255);
      else machine.heap.bytes[physical + plane + i] = byte;
    }
    if (!object && bits) machine.heap.setWord(physical + 2 * plane, origin);
  }

  /** One load is one finding, however many places use what it loaded. */
  private report(warp: CheckedWarp, lanes: number, origin: number, use: keyof typeof USES): number {
    return this.violations.report(`origin ${origin & ~COMPUTED}`, warp, lanes, () => this.explain(origin, use));
  }

  private explain(origin: number, use: keyof typeof USES): Explanation {
    const site = this.sites.get(origin & ~COMPUTED);
    const related = (message: string): Explanation['related'] =>
      site ? [{ message, stack: site.stack, fromGlobal: this.globalLoads.has(site) }] : [];
    if (site?.opcode.startsWith('shfl')) {
      const message = `a value from a lane that took no part in a shuffle ${USES[use]}`;
      return {
        kind: 'warp-sync',
        severity: 'error',
        message,
        related: related('the shuffle read a lane that has exited, was not launched or is not in the mask'),
      };
    }
    const message = `a value that was never written ${USES[use]}`;
    return {
      kind: 'uninitialized-value',
      severity: 'error',
      message,
      related: related('the unwritten value was loaded here'),
    };
  }
}
