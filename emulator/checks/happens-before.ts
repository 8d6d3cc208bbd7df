import { lanesOf } from '../isa/lanes';
import { STATE, WARP } from '../jit/state';
import { increase, load, store } from '../jit/wasm/code';
import { Clock } from './clock';
import type { CheckedBlock, CheckedHeap, CheckedWarp } from './subjects';

/** What a thread knew to have happened at some epoch. */
export interface Knowledge {
  readonly epoch: number;
  readonly barrier: number;
  readonly warpSync: number;
  /** By lane, after a sync of only some lanes. */
  readonly lanes: Uint32Array | undefined;
  readonly own: Clock | undefined;
  readonly common: Clock | undefined;
}

class WarpOrder {
  readonly lanes: (Uint32Array | undefined)[] = [];
  /** What each lane has acquired since the last barrier. */
  readonly acquired: (Clock | undefined)[] = [];
}

class BlockOrder {
  barrier = 0;
  /** What its threads had acquired by the last barrier. */
  acquired: Clock | undefined;
  readonly warps: (WarpOrder | undefined)[] = [];
}

const ACTORS = { warp: 1024, block: 2047, each: 2048 } as const;

const NEW_STRETCH = [increase(STATE.epoch, 1), store(STATE.barrierEpoch, load(STATE.epoch))];

/** What `barrier` and `beginTurn` come to for a block that has acquired nothing. */
export const ORDER_CODE = {
  barrier: NEW_STRETCH,
  turn: [NEW_STRETCH, store(STATE.turnEpoch, load(STATE.epoch)), store(STATE.knownSize, 0)],
};

/**
 * Which accesses are ordered before which. One counter, the epoch, stamps every access, and advances at every
 * synchronisation and whenever another block gets the turn. Generated code decides the common cases from a few epochs.
 */
export class HappensBefore {
  private readonly blocks = new Map<CheckedBlock, BlockOrder>();
  /** The first epoch of each turn, and the linear index of its block. */
  private readonly turnStarts: number[] = [];
  private readonly turnBlocks: number[] = [];

  constructor(private readonly heap: CheckedHeap) {
    heap.setWord(STATE.launchEpoch, this.advance());
  }

  get epoch(): number {
    return this.heap.word(STATE.epoch) >>> 0;
  }

  /** Returns the first epoch that is after every access so far. */
  advance(): number {
    this.heap.setWord(STATE.epoch, this.epoch + 1);
    return this.epoch;
  }

  /** Returns whether the block has run before. */
  beginTurn(block: CheckedBlock): boolean {
    const { heap } = this;
    const epoch = this.advance();
    const resumes = this.blocks.has(block);
    if (!resumes) this.blocks.set(block, Object.assign(new BlockOrder(), { barrier: epoch }));
    this.turnStarts.push(epoch);
    this.turnBlocks.push(block.linearIndex);
    heap.setWord(STATE.turnEpoch, epoch);
    heap.setWord(STATE.barrierEpoch, this.blocks.get(block)!.barrier);
    heap.setWord(STATE.knownSize, 0);
    return resumes;
  }

  /** Generated code has begun a turn at each epoch, for blocks of ascending index that end with this one. */
  skipped(block: CheckedBlock, epochs: Int32Array): void {
    for (let i = 0; i < epochs.length; i++) {
      this.turnStarts.push(epochs[i]);
      this.turnBlocks.push(block.linearIndex + i + 1 - epochs.length);
    }
    this.blocks.set(block, new BlockOrder());
    this.passedBarrier(block);
  }

  passedBarrier(block: CheckedBlock): void {
    this.blocks.get(block)!.barrier = this.heap.word(STATE.barrierEpoch);
  }

  endBlock(block: CheckedBlock): void {
    this.blocks.delete(block);
  }

  blockAt(epoch: number): number {
    return this.turnBlocks[this.turnAt(epoch)];
  }

  /** All threads of the block have met. */
  barrier(block: CheckedBlock): void {
    const order = this.blocks.get(block)!;
    this.heap.setWord(STATE.barrierEpoch, (order.barrier = this.advance()));
    for (const warp of order.warps) {
      for (const clock of warp?.acquired.splice(0) ?? [])
        if (clock) (order.acquired ??= new Clock()).link(clock, order.barrier, order.barrier);
    }
  }

  syncWarp(warp: CheckedWarp, lanes: number): void {
    const { heap } = this;
    const order = this.orderOf(warp);
    const epoch = this.advance();
    const whole = (warp.live & ~lanes) === 0;
    const members = lanesOf(lanes);
    for (const lane of members) {
      heap.setWord(warp.address + WARP.syncEpoch + 4 * lane, epoch);
      heap.setWord(warp.address + WARP.syncLanes + 4 * lane, whole ? -1 : lanes);
    }
    if (whole) heap.setWord(warp.address + WARP.synced, epoch);
    else {
      const joint = new Uint32Array(32);
      for (const known of new Set(members.map((lane) => order.lanes[lane])))
        known?.forEach((time, lane) => (joint[lane] = Math.max(joint[lane], time)));
      for (const lane of members) [joint[lane], order.lanes[lane]] = [epoch, joint];
    }
    this.shareAcquired(warp, members);
  }

  exchange(warp: CheckedWarp, lanes: number): void {
    this.heap.setWord(warp.address + WARP.exchanged, warp.field(WARP.exchanged) | lanes);
  }

  /** A shuffle orders nothing, but it can bring the news of a flag that one lane saw, and a fence then acquires. */
  fence(warp: CheckedWarp): void {
    this.advance();
    this.shareAcquired(warp, lanesOf(warp.field(WARP.exchanged) | 0));
    this.heap.setWord(warp.address + WARP.exchanged, 0);
  }

  /** The epoch must have been advanced, so that the thread's own accesses so far lie before it. */
  knowledge(warp: CheckedWarp, lane: number): Knowledge {
    const [block, order] = [this.blocks.get(warp.block)!, this.orderOf(warp)];
    return {
      epoch: this.epoch,
      barrier: block.barrier,
      warpSync: warp.field(WARP.synced),
      lanes: order.lanes[lane],
      own: order.acquired[lane],
      common: block.acquired,
    };
  }

  /** Tells a clock what a thread knew, of its own block only what came before `limit`. */
  release(warp: CheckedWarp, lane: number, known: Knowledge, clock: Clock, limit = Infinity): void {
    const [version, block] = [this.epoch, warp.block.linearIndex * ACTORS.each];
    const learn = (actor: number, epoch: number): void => clock.learn(block + actor, version, Math.min(epoch, limit));
    learn(32 * warp.index + lane, known.epoch);
    learn(ACTORS.block, known.barrier);
    if (known.warpSync > known.barrier) learn(ACTORS.warp + warp.index, known.warpSync);
    known.lanes?.forEach((epoch, other) => epoch > known.barrier && learn(32 * warp.index + other, epoch));
    clock.link(known.own, version, known.epoch);
    clock.link(known.common, version, known.epoch);
  }

  /** Tells a clock what a lane knew at a fence, and all that its warp had done by then. */
  releaseWarp(warp: CheckedWarp, known: Knowledge, clock: Clock): void {
    this.release(warp, 0, { ...known, warpSync: known.epoch }, clock);
  }

  acquire(warp: CheckedWarp, lane: number, clock: Clock, version: number): void {
    this.heap.setWord(warp.address + WARP.acquired, 1);
    (this.orderOf(warp).acquired[lane] ??= new Clock()).link(clock, this.epoch, version);
  }

  /** Whether an access by some thread, at some epoch of this launch, is ordered before what a lane does now. */
  precedes(thread: number, epoch: number, warp: CheckedWarp, lane: number): boolean {
    const turn = this.turnAt(epoch);
    const [block, order] = [this.blocks.get(warp.block)!, this.orderOf(warp)];
    const base = this.turnBlocks[turn] * ACTORS.each;
    const isOwnBlock = this.turnBlocks[turn] === warp.block.linearIndex;
    if (isOwnBlock && thread >> 5 === warp.index) {
      if ((thread & 31) === lane || epoch < Math.max(warp.field(WARP.synced), order.lanes[lane]?.[thread & 31] ?? 0))
        return true;
    }
    const everyThread =
      isOwnBlock && epoch < block.barrier ? block.barrier : (block.acquired?.knows([base + ACTORS.block], epoch) ?? 0);
    if (everyThread) {
      // The next access is likely to be of the same turn, and generated code can then decide it.
      this.heap.setWord(STATE.knownStart, this.turnStarts[turn]);
      this.heap.setWord(
        STATE.knownSize,
        Math.min(everyThread, this.turnStarts[turn + 1] ?? Infinity) - this.turnStarts[turn],
      );
      return true;
    }
    const actors = [thread, ACTORS.warp + (thread >> 5), ACTORS.block].map((actor) => base + actor);
    return Boolean(order.acquired[lane]?.knows(actors, epoch) || block.acquired?.knows(actors, epoch));
  }

  private shareAcquired(warp: CheckedWarp, members: readonly number[]): void {
    const { acquired } = this.orderOf(warp);
    if (acquired.length === 0 || members.every((lane) => !acquired[lane])) return;
    const { epoch } = this;
    const joint = new Clock();
    for (const lane of members) joint.link(acquired[lane], epoch, epoch);
    for (const lane of members) this.acquire(warp, lane, joint, epoch);
  }

  private orderOf(warp: CheckedWarp): WarpOrder {
    return (this.blocks.get(warp.block)!.warps[warp.index] ??= new WarpOrder());
  }

  private turnAt(epoch: number): number {
    let [low, high] = [0, this.turnStarts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.turnStarts[middle] <= epoch) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
