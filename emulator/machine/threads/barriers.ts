import type { Arrival } from '../../checks/launch-checks';
import type { Request } from '../../isa/emitter';
import { countLanes, lanesOf, lowestLane } from '../../isa/lanes';
import { ROW, WARP } from '../../jit/state';
import type { Block } from './block';
import type { RunningGroup } from './groups';
import type { Warp } from './warp';

export type BarrierRequest = Extract<Request, { kind: 'barrier' }>;

export type BarrierState = Readonly<
  Record<'warps' | 'expected' | 'trues' | 'voters', number> & { lanes: Int32Array; partial: boolean }
>;

/** One of a block's 16 barriers. A warp has arrived when all its live lanes have, by whatever paths. */
export class Barrier {
  readonly name: string;
  /** By warp, the lanes that have arrived. */
  private readonly lanes: Int32Array;
  private warps = 0;
  /** How many threads it waits for, or zero for all. */
  private expected = 0;
  private trues = 0;
  private voters = 0;
  private first: Arrival | undefined;
  /** Some threads have arrived without waiting. */
  private partial = false;

  constructor(
    private readonly block: Block,
    private readonly id: number,
  ) {
    this.name = `barrier ${id}`;
    this.lanes = new Int32Array(32);
  }

  arrive(warp: Warp, group: RunningGroup, { waits, reduces, aligned }: BarrierRequest): void {
    const { lanes } = group;
    this.expected = warp.field(WARP.exchange + ROW + 4 * lowestLane(lanes));
    this.lanes[warp.index] |= lanes;
    if (reduces) {
      this.trues += lanesOf(lanes).filter((lane) => warp.field(WARP.exchange + 2 * ROW + 4 * lane)).length;
      this.voters += countLanes(lanes);
    }
    this.tellChecks(warp, group, waits, aligned);
    if (waits) group.waitsFor = this.name;
    warp.order.settle(group);
    this.review(warp);
  }

  /** Whether any who have arrived have done so as at a `__syncthreads()`. */
  get isRegular(): boolean {
    return this.id === 0 ? this.expected === 0 && this.voters === 0 && !this.partial : !this.lanes.some(Boolean);
  }

  /** Forgets the warps that have arrived whole. */
  clear(): void {
    for (let rest = this.warps; rest; rest &= rest - 1) this.lanes[lowestLane(rest)] = 0;
    this.warps = this.trues = this.voters = 0;
    this.first = undefined;
    this.partial = false;
  }

  save(): BarrierState {
    const { lanes, warps, expected, trues, voters, partial } = this;
    return { lanes: lanes.slice(), warps, expected, trues, voters, partial };
  }

  restore({ lanes, ...counts }: BarrierState): void {
    Object.assign(this, counts, { lanes: lanes.slice() });
  }

  /** To call when lanes of a warp have arrived or exited. */
  review(warp: Warp): void {
    const arrived = this.lanes[warp.index];
    if (arrived !== 0 && (warp.live & ~arrived) === 0) this.warps |= 1 << warp.index;
    const everyone = (this.block.liveWarps & ~this.warps) === 0;
    if (everyone || (this.expected > 0 && 32 * countLanes(this.warps) >= this.expected)) this.release();
  }

  /** Warps may come to a barrier that counts threads from different places, but not to a `__syncthreads()`. */
  private tellChecks(warp: Warp, group: RunningGroup, waits: boolean, aligned: boolean): void {
    const { checks } = this.block.grid;
    if (!checks) return;
    if (this.expected > 0) checks.signals.arrive(warp, group.lanes, this.id);
    else if (aligned) {
      const arrival = { warp, lanes: group.lanes, path: warp.order.pathOf(group) };
      checks.meet((this.first ??= arrival), arrival);
    }
    this.partial ||= !waits;
  }

  private release(): void {
    const { checks } = this.block.grid;
    const whole = (this.block.liveWarps & ~this.warps) === 0 && !this.partial;
    if (whole && this.warps) checks?.barrier(this.block);
    for (let rest = this.warps; rest; rest &= rest - 1) {
      const warp = this.block.warps[lowestLane(rest)];
      if (this.voters > 0) this.announce(warp);
      if (!whole) checks?.signals.pass(warp, warp.order.waitingFor(this.name), this.id);
      warp.order.wake(this.name, this.lanes[warp.index]);
      this.block.update(warp);
    }
    this.clear();
  }

  private announce(warp: Warp): void {
    for (const lane of lanesOf(this.lanes[warp.index])) {
      const cell = warp.address + WARP.results + 4 * lane;
      warp.machine.heap.setWord(cell, this.trues);
      warp.machine.heap.setWord(cell + ROW, this.voters);
    }
  }
}
