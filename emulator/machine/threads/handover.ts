import { lowestLane } from '../../isa/lanes';
import { ROTA, STATE, TURN_EPOCHS, WARP } from '../../jit/state';
import type { Grid } from '../grid';
import type { Machine } from '../machine';
import type { Heap } from '../memory/heap';
import type { BarrierRequest } from './barriers';
import type { Block } from './block';
import type { Warp } from './warp';

/** Lets generated code pass the turn by itself (see `jit/routines/rota.ts`), and brings our objects up to date afterwards. */
export class Handover {
  private readonly heap: Heap;
  private open = false;

  constructor(
    private readonly machine: Machine,
    private readonly grid: Grid,
  ) {
    this.heap = machine.heap;
  }

  /** To call before generated code runs a warp. The turn stays with it unless `wanted`. */
  offer({ block, index, address, live }: Warp, wanted: boolean): void {
    const { heap, grid, machine } = this;
    this.open =
      wanted &&
      machine.options.seed === undefined &&
      block.isRegularBut(index) &&
      (grid.checks?.isRegular(block) ?? true);
    heap.setWord(ROTA.open, Number(this.open));
    if (!this.open) return;
    const successors = machine.watches.ofFrames.all.length > 0 ? 0 : grid.scheduler.successors;
    heap.setWord(address + WARP.lanes, live);
    heap.setWord(ROTA.first, block.warps[0].address);
    heap.setWord(ROTA.launched, block.launch.layout.warpMask);
    heap.setWord(ROTA.live, block.liveWarps);
    heap.setWord(ROTA.waiting, block.liveWarps & ~block.readyWarps);
    heap.setWord(ROTA.blocksLeft, Math.min(successors, TURN_EPOCHS.count));
    heap.words.fill(0, ROTA.moved / 4, ROTA.blocksStarted / 4 + 1);
  }

  /** Gives the warp that is running now, in place of the one that was offered. The turn then stays with it. */
  takeBack(offered: Warp, deadline: number): Warp {
    const { heap, grid } = this;
    if (!this.open) return offered;
    this.open = false;
    heap.setWord(ROTA.open, 0);
    const started = heap.word(ROTA.blocksStarted);
    if (started === 0 && heap.word(ROTA.moved) === 0) return offered;
    const block = started ? grid.scheduler.skip(started, deadline - heap.word(ROTA.turnBudget)) : offered.block;
    if (started) grid.checks?.skipped(block, heap.words.subarray(TURN_EPOCHS.start / 4).subarray(0, started));
    this.catchUp(block);
    return grid.scheduler.choose(block.warps[heap.word((heap.word(STATE.warp) >>> 0) + WARP.warpid)]);
  }

  private catchUp(block: Block): void {
    const { heap } = this;
    const [live, waiting, released] = [heap.word(ROTA.live), heap.word(ROTA.waiting), heap.word(ROTA.released)];
    const moved = released ? block.liveWarps : heap.word(ROTA.moved);
    if (released) {
      block.barrier(0).clear();
      this.grid.checks?.passedBarrier(block);
    }
    block.liveWarps = live;
    for (let rest = moved; rest; rest &= rest - 1) {
      const warp = block.warps[lowestLane(rest)];
      if (live & rest & -rest) warp.order.readRecord();
      else warp.order.all.length = warp.live = 0;
      if (waiting & rest & -rest) block.barrier(0).arrive(warp, warp.order.all[0], this.barrierOf(warp));
      block.update(warp);
    }
  }

  private barrierOf({ groups: [{ pc }] }: Warp): BarrierRequest {
    return this.machine.code.functionAt(pc)!.requests.get(pc - 1) as BarrierRequest;
  }
}
