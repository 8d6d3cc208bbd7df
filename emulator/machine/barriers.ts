import { countLanes, lanesOf, lowestLane } from '../isa/lanes';
import { ROW, WARP } from '../jit/state';
import type { Block } from './block';
import type { RunningGroup } from './groups';
import type { Warp } from './warp';

/** One of a block's 16 barriers. A warp has arrived when all its live lanes have, by whatever paths. */
export class Barrier {
  private readonly name: string;
  /** By warp, the lanes that have arrived. */
  private readonly lanes: number[];
  private warps = 0;
  /** How many threads it waits for, or zero for all. */
  private expected = 0;
  private trues = 0;
  private voters = 0;

  constructor(
    private readonly block: Block,
    id: number,
  ) {
    this.name = `barrier ${id}`;
    this.lanes = block.warps.map(() => 0);
  }

  arrive(warp: Warp, group: RunningGroup, { waits, reduces }: { waits: boolean; reduces: boolean }): void {
    const { lanes } = group;
    this.expected = warp.field(WARP.exchange + ROW + 4 * lowestLane(lanes));
    this.lanes[warp.index] |= lanes;
    if (reduces) {
      this.trues += lanesOf(lanes).filter((lane) => warp.field(WARP.exchange + 2 * ROW + 4 * lane)).length;
      this.voters += countLanes(lanes);
    }
    if (waits) group.waitsFor = this.name;
    warp.order.settle(group);
    this.review(warp);
  }

  /** To call when lanes of a warp have arrived or exited. */
  review(warp: Warp): void {
    const arrived = this.lanes[warp.index];
    if (arrived !== 0 && (warp.live & ~arrived) === 0) this.warps |= 1 << warp.index;
    const everyone = (this.block.liveWarps & ~this.warps) === 0;
    if (everyone || (this.expected > 0 && 32 * countLanes(this.warps) >= this.expected)) this.release();
  }

  private release(): void {
    for (let rest = this.warps; rest; rest &= rest - 1) {
      const warp = this.block.warps[lowestLane(rest)];
      if (this.voters > 0) this.announce(warp);
      warp.order.wake(this.name, this.lanes[warp.index]);
      this.lanes[warp.index] = 0;
      this.block.update(warp);
    }
    this.warps = this.trues = this.voters = 0;
  }

  private announce(warp: Warp): void {
    for (const lane of lanesOf(this.lanes[warp.index])) {
      const cell = warp.address + WARP.results + 4 * lane;
      warp.machine.heap.setWord(cell, this.trues);
      warp.machine.heap.setWord(cell + ROW, this.voters);
    }
  }
}
