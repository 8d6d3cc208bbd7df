import { lowestLane } from '../../isa/lanes';
import { GROUP_FIELDS, PARKED, PARKED_BYTES, PARKED_START, ROW, STATE, WARP } from '../../jit/state';
import type { Heap } from '../memory/heap';

/** The lanes of a warp that have the same call stack and position. */
export interface Group {
  readonly pc: number;
  readonly lanes: number;
  /** As in `barrier 0`. */
  readonly waitsFor: string | undefined;
}

export class RunningGroup implements Group {
  waitsFor: string | undefined = undefined;
  /** It has passed its turn on. */
  resting = false;

  constructor(
    public pc: number,
    public lanes: number,
    /** The address of its registers, and the local address of its variables. */
    public frame: number,
    public stack: number,
    /** 1 in the kernel itself. */
    public depth: number,
  ) {}

  /** For a block whose memory lies this much further on. */
  copy(distance: number): RunningGroup {
    const { pc, lanes, frame, stack, depth, waitsFor, resting } = this;
    return Object.assign(new RunningGroup(pc, lanes, frame + distance, stack, depth), { waitsFor, resting });
  }

  get ready(): boolean {
    return this.waitsFor === undefined && !this.resting;
  }
}

/** The groups of one warp, from the earliest position to the latest. The earliest that is ready runs. */
export class Groups {
  readonly all: RunningGroup[];
  private readonly returns: number;

  constructor(
    private readonly heap: Heap,
    private readonly warpAddress: number,
    first: RunningGroup,
  ) {
    this.all = [first];
    this.returns = warpAddress + WARP.returns;
  }

  /** The first group that is ready, after the one given. */
  next(after?: RunningGroup): RunningGroup | undefined {
    const { all } = this;
    for (let i = 0; i < all.length; i++) if (all[i] !== after && all[i].ready) return all[i];
    return undefined;
  }

  waitingFor(reason: string): number {
    let lanes = 0;
    for (const group of this.all) if (group.waitsFor === reason) lanes |= group.lanes;
    return lanes;
  }

  /** Where a group is, or will go on, at some call depth. */
  positionAt(group: RunningGroup, depth: number): number {
    return depth === group.depth ? group.pc : this.heap.word(this.returnCell(depth, lowestLane(group.lanes)));
  }

  /** A hash of a group's position and all its return addresses. */
  pathOf(group: RunningGroup): number {
    let hash = 0;
    for (let depth = 1; depth <= group.depth; depth++)
      hash = (Math.imul(hash, 0x9e3779b1) + this.positionAt(group, depth)) | 0;
    return hash;
  }

  returnCell(depth: number, lane: number): number {
    return this.returns + ROW * (depth - 1) + 4 * lane;
  }

  /** Tells generated code where the running group catches up with the next one. */
  publishLimit(group: RunningGroup, depthOfInterest: number): void {
    const other = this.all.length > 1 ? this.next(group) : undefined;
    const depth = other ? this.partingDepth(group, other) : 0;
    const catchesUpFirst = other !== undefined && depth > depthOfInterest;
    this.heap.setWord(STATE.limitDepth, catchesUpFirst ? depth : depthOfInterest);
    this.heap.setWord(STATE.limitPc, catchesUpFirst ? this.positionAt(other, depth) : 0);
    this.keepLimit();
  }

  /** Takes over from generated code where the running group is, and the groups that it has set aside. */
  readBack(running: RunningGroup, pc: number): void {
    const { heap } = this;
    running.pc = pc;
    running.lanes = heap.word(STATE.lanes);
    running.frame = heap.word(STATE.frame) >>> 0;
    running.stack = heap.word(STATE.stack);
    running.depth = heap.word(STATE.depth);
    if (heap.word(STATE.parked) < PARKED_START) return;
    this.remove(running);
    for (let entry = heap.word(STATE.parked); entry >= PARKED_START; entry -= PARKED_BYTES) {
      const field = (offset: number): number => heap.word(entry + offset);
      this.settle(
        new RunningGroup(
          field(PARKED.pc),
          field(PARKED.lanes),
          field(PARKED.frame) >>> 0,
          field(PARKED.stack),
          field(PARKED.depth),
        ),
      );
    }
    this.all.unshift(running);
    this.keepLimit();
  }

  /** Writes down the one group for the rota. False if there are more, or it waits for something else than `barrier`. */
  record(barrier: string | undefined): boolean {
    const [group] = this.all;
    for (const field of GROUP_FIELDS) this.heap.setWord(this.warpAddress + WARP[field], group[field]);
    return this.all.length === 1 && (group.waitsFor ?? barrier) === barrier;
  }

  /** Takes over the one group as the rota has left it. */
  readRecord(): void {
    const [group] = this.all;
    for (const field of GROUP_FIELDS) group[field] = this.heap.word(this.warpAddress + WARP[field]);
    group.frame >>>= 0;
    group.waitsFor = undefined;
  }

  /** Takes some lanes out of a group, or gives the group itself for all of them. `settle` must follow for both. */
  split(group: RunningGroup, lanes: number): RunningGroup {
    if (lanes === group.lanes) return group;
    group.lanes &= ~lanes;
    const part = new RunningGroup(group.pc, lanes, group.frame, group.stack, group.depth);
    part.waitsFor = group.waitsFor;
    return part;
  }

  remove(group: RunningGroup): void {
    const { all } = this;
    let i = all.indexOf(group);
    if (i < 0) return;
    for (; i < all.length - 1; i++) all[i] = all[i + 1];
    all.pop();
  }

  /** Puts a group that has moved or changed state in its place, or joins it to its like. */
  settle(group: RunningGroup): void {
    const { all } = this;
    if (all.length === 1 && all[0] === group) return;
    this.remove(group);
    let place = 0;
    for (; place < all.length; place++) {
      const other = all[place];
      const order = this.compare(group, other);
      if (order < 0) break;
      if (order > 0 || other.waitsFor !== group.waitsFor || other.resting !== group.resting) continue;
      other.lanes |= group.lanes;
      return;
    }
    for (let i = all.push(group) - 1; i > place; i--) all[i] = all[i - 1];
    all[place] = group;
  }

  /** Makes ready the lanes that wait for something, or with no reason given those that rest. */
  wake(reason: string | undefined, lanes: number): void {
    const { all } = this;
    for (const group of all.length === 1 ? all : [...all]) {
      if (group.waitsFor !== reason || group.ready || !(group.lanes & lanes)) continue;
      const woken = this.split(group, group.lanes & lanes);
      woken.waitsFor = undefined;
      woken.resting = false;
      this.settle(woken);
    }
  }

  /** Empties the parked list. The limit stays, now as that of the groups here. */
  private keepLimit(): void {
    const { heap } = this;
    heap.setWord(STATE.parked, PARKED_START - PARKED_BYTES);
    heap.setWord(STATE.outerDepth, heap.word(STATE.limitDepth));
    heap.setWord(STATE.outerPc, heap.word(STATE.limitPc));
  }

  private partingDepth(a: RunningGroup, b: RunningGroup): number {
    const deepest = Math.min(a.depth, b.depth);
    let depth = 1;
    while (depth < deepest && this.positionAt(a, depth) === this.positionAt(b, depth)) depth++;
    return depth;
  }

  /** Lanes inside a call come before those that have returned from it. */
  private compare(a: RunningGroup, b: RunningGroup): number {
    const depth = this.partingDepth(a, b);
    return this.positionAt(a, depth) - this.positionAt(b, depth) || b.depth - a.depth;
  }
}
