import { lanesOf } from '../isa/lanes';
import { ROWS, STATE } from '../jit/state';
import type { Instruction } from '../ptx/syntax';
import { CELL, IN_FLIGHT } from './records';
import type { ShadowPool } from './shadow-pool';
import type { CheckedAccess, CheckedBlock, CheckedHeap, CheckedWarp } from './subjects';

/** The destinations and sizes of the copies in one group. */
type Copies = [number, number][];

/** A `cp.async` is made at once, but its write is ordered before nothing until its thread has waited for it. */
export class AsyncCopies {
  /** For each thread its groups, oldest first. The last is still open. */
  private readonly blocks = new Map<CheckedBlock, (Copies[] | undefined)[]>();

  constructor(
    private readonly heap: CheckedHeap,
    private readonly pool: ShadowPool,
  ) {}

  start({ warp, lanes, displacement }: CheckedAccess, bytes: number): void {
    for (const lane of lanesOf(lanes)) {
      this.groupsOf(warp, lane)
        .at(-1)!
        .push([(this.heap.word(ROWS.address + 4 * lane) + displacement) >>> 0, bytes]);
    }
  }

  control(warp: CheckedWarp, lanes: number, { opcode, operands: [count] }: Instruction): void {
    for (const lane of lanesOf(lanes)) {
      const groups = this.groupsOf(warp, lane);
      if (!opcode.includes('wait_group')) groups.push([]);
      const spared = opcode.includes('commit') ? Infinity : count?.kind === 'integer' ? Number(count.value) : 0;
      this.complete(groups.splice(0, Math.max(groups.length - 1 - spared, 0)));
    }
  }

  anyIn(block: CheckedBlock): boolean {
    return this.blocks.get(block)?.some((groups) => groups?.some((copies) => copies.length > 0)) ?? false;
  }

  endBlock(block: CheckedBlock): void {
    for (const groups of this.blocks.get(block) ?? []) this.complete(groups ?? []);
    this.blocks.delete(block);
  }

  private complete(groups: readonly Copies[]): void {
    const { heap } = this;
    for (const [physical, bytes] of groups.flat()) {
      for (const cell of this.pool.cellsOf(physical, bytes)) {
        if (heap.word(cell + CELL.write) === IN_FLIGHT) heap.setWord(cell + CELL.write, heap.word(STATE.epoch));
      }
    }
  }

  private groupsOf({ block, index }: CheckedWarp, lane: number): Copies[] {
    if (!this.blocks.has(block)) this.blocks.set(block, []);
    return (this.blocks.get(block)![32 * index + lane] ??= [[]]);
  }
}
