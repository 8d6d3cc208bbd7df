import { ALL_LANES, lowestLane } from '../../isa/lanes';
import { WARP } from '../../jit/state';
import type { Grid } from '../grid';
import type { Launch } from '../launch';
import { coordinates, volume, type Dim3 } from '../limits';
import type { Machine } from '../machine';
import { Barrier, type BarrierState } from './barriers';
import { reviewCollectives } from './collectives';
import type { RunningGroup } from './groups';
import { Warp } from './warp';

export interface BlockState {
  readonly masks: Pick<Block, 'liveWarps' | 'readyWarps' | 'restingWarps'>;
  readonly barriers: readonly (BarrierState | undefined)[];
  /** Their groups' frames count from the arena. */
  readonly warps: readonly {
    readonly live: number;
    readonly meeting: number;
    readonly groups: readonly RunningGroup[];
  }[];
}

export class Block {
  readonly launch: Launch;
  readonly index: Dim3;
  readonly warps: Warp[] = [];
  /** @internal Masks of warps: those with live lanes, with lanes that can run, and with lanes that have yielded. */
  liveWarps: number;
  /** @internal */
  readyWarps: number;
  /** @internal */
  restingWarps = 0;
  /** @internal Its memory has gone to another block. */
  released = false;
  /** The warps that have moved since their groups were recorded for the rota. */
  private unrecorded = 0;
  private readonly barriers: (Barrier | undefined)[] = [];

  constructor(
    machine: Machine,
    /** @internal */
    readonly grid: Grid,
    readonly linearIndex: number,
    /** @internal */
    readonly arena: number,
  ) {
    const { shape, layout } = (this.launch = grid.launch);
    const threads = volume(shape.block);
    this.index = coordinates(linearIndex, shape.grid);
    for (let i = 0; 32 * i < threads; i++) {
      const lanes = (ALL_LANES >>> Math.max(32 * (i + 1) - threads, 0)) | 0;
      this.warps.push(new Warp(machine, this, i, layout.warpAddress(arena, i), lanes));
    }
    this.liveWarps = this.readyWarps = layout.warpMask;
  }

  /** @internal Makes its arena ready, unless generated code has done so. */
  start(): this {
    const [{ machine, address }] = this.warps;
    const { ofFrames } = machine.watches;
    machine.compiler.startBlock(address, this.index[0], this.index[1], this.index[2]);
    for (const warp of ofFrames.all.length > 0 ? this.warps : [])
      machine.heap.setWord(warp.address + WARP.probed, Number(ofFrames.concerns(warp)));
    return this;
  }

  /** @internal Whether each other warp is one group that can run or waits at a `__syncthreads()`. It records them. */
  isRegularBut(index: number): boolean {
    for (let rest = this.unrecorded & this.liveWarps & ~(1 << index); rest; rest &= rest - 1) {
      if (!this.warps[lowestLane(rest)].order.record(this.barriers[0]?.name)) return false;
      this.unrecorded ^= rest & -rest;
    }
    return this.restingWarps === 0 && this.barriers.every((barrier) => barrier?.isRegular ?? true);
  }

  /** @internal */
  save(): BlockState {
    const { liveWarps, readyWarps, restingWarps } = this;
    const warps = this.warps.map(({ live, meeting, order }) => ({
      live,
      meeting,
      groups: order.all.map((group) => group.copy(-this.arena)),
    }));
    return {
      masks: { liveWarps, readyWarps, restingWarps },
      barriers: this.barriers.map((barrier) => barrier?.save()),
      warps,
    };
  }

  /** @internal */
  restore({ masks, barriers, warps }: BlockState): void {
    Object.assign(this, masks, { unrecorded: ALL_LANES });
    barriers.forEach((state, id) => state && this.barrier(id).restore(state));
    warps.forEach(({ live, meeting, groups }, i) => {
      Object.assign(this.warps[i], { live, meeting }).order.all.splice(
        0,
        Infinity,
        ...groups.map((group) => group.copy(this.arena)),
      );
    });
  }

  /** @internal */
  barrier(id: number): Barrier {
    return (this.barriers[id & 15] ??= new Barrier(this, id & 15));
  }

  /** @internal To call when a warp's groups have changed state. */
  update(warp: Warp): void {
    const bit = 1 << warp.index;
    this.unrecorded |= bit;
    this.readyWarps = warp.order.next() ? this.readyWarps | bit : this.readyWarps & ~bit;
  }

  /** @internal */
  rest(warp: Warp, group: RunningGroup): void {
    group.resting = true;
    this.restingWarps |= 1 << warp.index;
  }

  /** @internal Gives the groups that have yielded another turn. */
  wake(): void {
    for (const warp of this.warps) {
      if (!((this.restingWarps >>> warp.index) & 1)) continue;
      warp.order.wake(undefined, ALL_LANES);
      this.update(warp);
    }
    this.restingWarps = 0;
  }

  /** @internal */
  exit(warp: Warp, group: RunningGroup): void {
    warp.order.remove(group);
    warp.live &= ~group.lanes;
    if (warp.live === 0) this.liveWarps &= ~(1 << warp.index);
    if (warp.meeting) reviewCollectives(warp);
    for (const barrier of this.barriers) barrier?.review(warp);
  }
}
