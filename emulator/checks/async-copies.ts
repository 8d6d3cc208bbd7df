import { lanesOf } from '../isa/lanes';
import { ROWS, STATE } from '../jit/state';
import type { Instruction } from '../ptx/syntax';
import { CELL, IN_FLIGHT } from './records';
import type { ShadowPool } from './shadow-pool';
import type { CheckedAccess, CheckedBlock, CheckedHeap, CheckedWarp } from './subjects';

interface Copy {
  readonly physical: number;
  readonly bytes: number;
  readonly group: number;
}

class ThreadCopies {
  /** Oldest first. */
  readonly pending: Copy[] = [];
  /** The number of the group that is still open. */
  open = 0;
}

/** A `cp.async` is made at once, but its write is ordered before nothing until its thread has waited for it. */
export class AsyncCopies {
  private readonly blocks = new Map<CheckedBlock, (ThreadCopies | undefined)[]>();

  constructor(
    private readonly heap: CheckedHeap,
    private readonly pool: ShadowPool,
  ) {}

  start({ warp, lanes, displacement }: CheckedAccess, bytes: number): void {
    const threads = this.threadsOf(warp.block);
    for (const lane of lanesOf(lanes)) {
      const { pending, open } = (threads[32 * warp.index + lane] ??= new ThreadCopies());
      pending.push({ physical: (this.heap.word(ROWS.address + 4 * lane) + displacement) >>> 0, bytes, group: open });
    }
  }

  control(warp: CheckedWarp, lanes: number, { opcode, operands: [count] }: Instruction): void {
    const threads = this.threadsOf(warp.block);
    const closes = !opcode.includes('wait_group');
    const spared = opcode.includes('commit') ? Infinity : count?.kind === 'integer' ? Number(count.value) : 0;
    for (const lane of lanesOf(lanes)) {
      const thread = threads[32 * warp.index + lane];
      if (!thread) continue;
      if (closes) thread.open++;
      this.complete(thread, thread.open - spared);
    }
  }

  knows(block: CheckedBlock): boolean {
    return this.blocks.has(block);
  }

  anyIn(block: CheckedBlock): boolean {
    return this.blocks.get(block)?.some((thread) => thread?.pending.length) ?? false;
  }

  endBlock(block: CheckedBlock): void {
    for (const thread of this.blocks.get(block) ?? []) if (thread) this.complete(thread, Infinity);
    this.blocks.delete(block);
  }

  /** Completes the groups before some number. */
  private complete({ pending }: ThreadCopies, end: number): void {
    const { heap } = this;
    while (pending.length > 0 && pending[0].group < end) {
      const { physical, bytes } = pending.shift()!;
      for (const cell of this.pool.cellsOf(physical, bytes)) {
        if (heap.word(cell + CELL.write) === IN_FLIGHT) heap.setWord(cell + CELL.write, heap.word(STATE.epoch));
      }
    }
  }

  private threadsOf(block: CheckedBlock): (ThreadCopies | undefined)[] {
    if (!this.blocks.has(block)) this.blocks.set(block, []);
    return this.blocks.get(block)!;
  }
}
