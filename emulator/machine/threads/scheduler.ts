import { lowestLane } from '../../isa/lanes';
import type { Grid } from '../grid';
import { Image } from '../history/image';
import { LIMITS, volume } from '../limits';
import type { Machine } from '../machine';
import { Block, type BlockState } from './block';
import type { BlockLayout } from './block-layout';
import type { Warp } from './warp';

/**
 * The warp instructions after which lanes pass the turn on although they do not seem to be waiting. It is long enough
 * that the blocks of most kernels run one after another, and short enough (some milliseconds) for any wait to end.
 */
const QUANTUM = 2 ** 21;
/** Resident blocks beyond the first may take this much of the heap. */
const RESIDENT_BYTES = 2 ** 29;

/** How many blocks may be resident at once. */
export function capacityFor({ warps, bytes }: BlockLayout): number {
  const each = Math.min(LIMITS.blocksPerMultiprocessor, Math.floor(LIMITS.threadsPerMultiprocessor / (32 * warps)));
  return Math.min(LIMITS.multiprocessors * each, 1 + Math.floor(RESIDENT_BYTES / bytes));
}

/** The numbers below `count`, in an order that depends only on the seed. */
function shuffled(count: number, seed: number): number[] {
  const order: number[] = [];
  let state = seed;
  for (let i = 0; i < count; i++) {
    state = (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x9e3779b9) | 0;
    const other = Math.floor(((state >>> 0) / 2 ** 32) * (i + 1));
    order[i] = order[other];
    order[other] = i;
  }
  return order;
}

export interface SchedulerState {
  readonly fields: Readonly<
    Record<'finished' | 'turnEnd' | 'cursor' | 'started', number> & { blockOrder: number[] | undefined }
  >;
  readonly arenas: readonly Image[];
  /** Arenas and blocks are named by their places in the lists. */
  readonly spareArenas: readonly number[];
  readonly blocks: readonly { readonly index: number; readonly arena: number; readonly state: BlockState }[];
  readonly current: readonly [number, number] | undefined;
}

/** Decides whose turn it is: the warps of a block, then the next resident block, then a new one. */
export class Scheduler {
  readonly blocks: Block[] = [];
  finished = 0;
  /** The time at which the running lanes must yield. */
  turnEnd = 0;
  private current: Warp | undefined;
  private cursor = 0;
  private started = 0;
  private readonly total: number;
  private readonly capacity: number;
  private readonly arenas: number[] = [];
  private readonly spareArenas: number[] = [];
  private blockOrder: number[] | undefined;
  private readonly warpOrder: number[] | undefined;

  constructor(
    private readonly machine: Machine,
    private readonly grid: Grid,
    state: SchedulerState | undefined,
  ) {
    const { layout, shape } = grid.launch;
    const { seed } = machine.options;
    this.total = volume(shape.grid);
    this.capacity = capacityFor(layout);
    this.warpOrder = seed === undefined ? undefined : shuffled(layout.warps, ~seed);
    if (state) this.restore(state);
    else this.admit();
  }

  save(): SchedulerState {
    const { finished, turnEnd, cursor, started, blockOrder, current, arenas } = this;
    const { bytes } = this.machine.heap;
    return {
      fields: { finished, turnEnd, cursor, started, blockOrder },
      arenas: arenas.map((arena) => new Image(bytes.subarray(arena, arena + this.grid.launch.layout.bytes))),
      spareArenas: this.spareArenas.map((arena) => arenas.indexOf(arena)),
      blocks: this.blocks.map((block) => ({
        index: block.linearIndex,
        arena: arenas.indexOf(block.arena),
        state: block.save(),
      })),
      current: current && !current.block.released ? [this.blocks.indexOf(current.block), current.index] : undefined,
    };
  }

  /** Nothing when the grid has ended or the block in turn never can: then that block is still resident. */
  next(): Warp | undefined {
    const { current } = this;
    if (current && (current.block.readyWarps >>> current.index) & 1) return current;
    while (this.blocks.length > 0) {
      const block = this.blocks[this.cursor];
      const ready = block.readyWarps;
      if (ready)
        return (this.current = block.warps[this.warpOrder?.find((i) => (ready >>> i) & 1) ?? lowestLane(ready)]);
      if (block.liveWarps === 0) this.retire(block);
      else if (block.restingWarps === 0) break;
      else this.cursor++;
      if (this.cursor === this.blocks.length && !this.admit()) this.cursor = 0;
      if (this.blocks[this.cursor]?.restingWarps) this.blocks[this.cursor].wake();
      this.startTurn();
    }
    return undefined;
  }

  /** How many blocks are to follow the running one in its arena, unless one of them yields. */
  get successors(): number {
    return this.blocks.length === 1 ? this.total - this.started : 0;
  }

  /** Generated code has started some of those. Gives the last, which began at `time`. */
  skip(count: number, time: number): Block {
    const [ended] = this.blocks;
    for (const warp of ended.warps) warp.order.all.length = warp.live = 0;
    Object.assign(ended, { released: true, liveWarps: 0, readyWarps: 0 });
    this.started += count;
    this.finished += count;
    this.turnEnd = time + QUANTUM;
    return (this.blocks[0] = new Block(this.machine, this.grid, this.started - 1, ended.arena));
  }

  /** For the warp that generated code has given the turn. */
  choose(warp: Warp): Warp {
    return (this.current = warp);
  }

  get stuck(): Block | undefined {
    return this.blocks[this.cursor];
  }

  hasStarted(index: number): boolean {
    const { started, capacity, blockOrder } = this;
    const batch = blockOrder ? started - 1 - ((started - 1) % capacity) : started;
    return index < batch || (blockOrder?.slice(0, started - batch).includes(index - batch) ?? false);
  }

  startTurn(): void {
    this.turnEnd = this.machine.clock + QUANTUM;
  }

  /** After a barrier the warps go in their order again, whichever came last. */
  forgetCurrent(): void {
    this.current = undefined;
  }

  release(): void {
    for (const block of this.blocks.splice(0)) {
      this.grid.checks?.endBlock(block);
      block.released = true;
      for (const warp of block.warps) warp.order.all.length = warp.live = 0;
    }
    for (const arena of this.arenas.splice(0)) this.machine.heap.free(arena, this.grid.launch.layout.bytes);
    this.current = undefined;
  }

  private retire(block: Block): void {
    this.grid.checks?.endBlock(block);
    block.released = true;
    this.blocks.splice(this.cursor, 1);
    this.spareArenas.push(block.arena);
    this.finished++;
  }

  private admit(): boolean {
    if (this.started === this.total || this.blocks.length === this.capacity) return false;
    const arena = this.spareArenas.pop() ?? this.newArena();
    if (arena === undefined) return false;
    this.blocks.push(new Block(this.machine, this.grid, this.nextIndex(), arena).start());
    this.startTurn();
    return true;
  }

  /** With history an arena starts as zeros, so that a replay finds the same in what was never written. */
  private newArena(): number | undefined {
    const { machine } = this;
    const { layout } = this.grid.launch;
    const zeroed = machine.recorder !== undefined;
    const arena =
      this.arenas.length === 0 || zeroed ? machine.claim(layout.bytes, zeroed) : machine.heap.allocate(layout.bytes);
    if (arena !== undefined)
      layout.prepare(machine.heap, arena, (this.arenas.push(arena) - 1) % LIMITS.multiprocessors);
    return arena;
  }

  private restore({ fields, arenas, spareArenas, blocks, current }: SchedulerState): void {
    const { machine, grid } = this;
    Object.assign(this, fields);
    if (arenas.some(() => this.newArena() === undefined))
      throw new RangeError('The device has no room to replay this launch.');
    for (const arena of spareArenas) this.spareArenas.push(this.arenas[arena]);
    for (const { index, arena, state } of blocks) {
      const block = new Block(machine, grid, index, this.arenas[arena]).start();
      block.restore(state);
      this.blocks.push(block);
    }
    this.arenas.forEach((arena, i) => {
      arenas[i].paste(machine.heap.bytes, arena);
      grid.launch.layout.prepare(machine.heap, arena, i % LIMITS.multiprocessors);
    });
    this.current = current && this.blocks[current[0]].warps[current[1]];
  }

  /** A seed mixes only as many blocks as can be resident at once, so that one may still wait for an earlier one. */
  private nextIndex(): number {
    const { seed } = this.machine.options;
    const index = this.started++;
    if (seed === undefined) return index;
    const place = index % this.capacity;
    if (place === 0)
      this.blockOrder = shuffled(Math.min(this.capacity, this.total - index), Math.imul(seed, 0x01000193) + index);
    return index - place + this.blockOrder![place];
  }
}
