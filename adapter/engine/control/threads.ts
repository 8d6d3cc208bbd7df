import { lowestLane, type Dim3, type Launch, type Warp } from '../../../emulator/index';
import { UserError } from '../../errors';
import { formatDim3, hasLane, WARP_SIZE } from '../lanes';

/** A warp of a resident block, or the host program. */
export interface Thread {
  /** It follows from the warp's place in the grid, so it is the same at every stop and on every run. */
  readonly id: number;
  readonly name: string;
  readonly warp: Warp | undefined;
}

/** Where to move the focus: by warp and lane, or by block and thread. What is left out keeps its value. */
export interface FocusRequest {
  readonly threadId?: number;
  readonly lane?: number;
  readonly block?: Dim3;
  readonly thread?: Dim3;
}

/** Refuses to focus a thread that does not exist at this time. It can be gone to instead. */
export class Elsewhere extends UserError {
  constructor(
    message: string,
    readonly request: FocusRequest,
  ) {
    super(message);
  }
}

export const HOST: Thread = { id: 1, name: 'host', warp: undefined };

export function threadOf(warp: Warp): Thread {
  const { block } = warp;
  const id = HOST.id + 1 + block.linearIndex * block.warps.length + warp.index;
  return { id, name: `block ${formatDim3(block.index)} warp ${warp.index}`, warp };
}

/** The threads of the moment, and the focus lane of each warp. */
export class Threads {
  launch: Launch | undefined;
  /** By thread id, because each visit to the past has warps of its own. */
  private readonly focusLanes = new WeakMap<Launch, Map<number, number>>();

  /** `others` gives the host's threads beside `HOST`. */
  constructor(private readonly others: () => Thread[]) {}

  warps(): Warp[] {
    return (this.launch?.blocks ?? []).flatMap((block) => block.warps.filter((warp) => warp.live !== 0));
  }

  list(): Thread[] {
    return [...this.warps().map(threadOf), HOST, ...this.others()];
  }

  get(id: number): Thread {
    const thread = this.list().find((candidate) => candidate.id === id);
    if (!thread) throw new UserError(`There is no thread ${id}: its warp has ended, or has not started.`);
    return thread;
  }

  /** The warp whose turn it is, or else any that has yet to end. */
  runningWarp(): Warp | undefined {
    const current = this.launch?.current;
    return current?.live ? current : this.warps()[0];
  }

  laneOf(warp: Warp): number {
    const lane = this.followed(warp);
    return lane !== undefined && hasLane(warp.live, lane) ? lane : lowestLane(warp.active || warp.live);
  }

  /** Gives the focus lane, and keeps to it from now on even if it was only the default. */
  follow(warp: Warp): number {
    return this.focusAmong(warp, 1 << this.laneOf(warp));
  }

  /** Focuses one of these lanes: the one that the user is following, if it is among them. */
  focusAmong(warp: Warp, lanes: number): number {
    const followed = this.followed(warp);
    const lane = followed !== undefined && hasLane(lanes, followed) ? followed : lowestLane(lanes);
    const { launch } = warp.block;
    this.focusLanes.set(
      launch,
      (this.focusLanes.get(launch) ?? new Map<number, number>()).set(threadOf(warp).id, lane),
    );
    return lane;
  }

  /** Returns the thread that now has the focus. */
  move(from: Thread, request: FocusRequest): Thread {
    const base = request.threadId === undefined ? from : this.get(request.threadId);
    const byIndex = request.block !== undefined || request.thread !== undefined;
    if (!base.warp && !byIndex && request.lane === undefined) return base;
    const origin = base.warp ?? this.runningWarp();
    if (!origin) throw new UserError('No kernel is running, so there is no device thread to focus.');
    const [warp, kept] = byIndex ? this.find(origin, request) : [origin, this.laneOf(origin)];
    const lane = request.lane ?? kept;
    this.requireLane(warp, lane);
    if (!hasLane(warp.live, lane)) {
      throw new Elsewhere(`Lane ${lane} of ${threadOf(warp).name} has exited.`, {
        block: warp.block.index,
        thread: warp.threadIndex(lane),
      });
    }
    this.focusAmong(warp, 1 << lane);
    return threadOf(warp);
  }

  requireLane(warp: Warp, lane: number): void {
    if (Number.isInteger(lane) && lane >= 0 && lane < WARP_SIZE && hasLane(warp.launched, lane)) return;
    const last = 31 - Math.clz32(warp.launched);
    throw new UserError(`There is no lane ${lane} in ${threadOf(warp).name}. Its lanes are 0 to ${last}.`);
  }

  private followed(warp: Warp): number | undefined {
    return this.focusLanes.get(warp.block.launch)?.get(threadOf(warp).id);
  }

  private find(origin: Warp, request: FocusRequest): [Warp, number] {
    const { blocks, shape } = origin.block.launch;
    const blockIndex = request.block ?? origin.block.index;
    const linearBlock = linearIndex('block', blockIndex, shape.grid);
    const linearThread = linearIndex('thread', request.thread ?? origin.threadIndex(this.laneOf(origin)), shape.block);
    const block = blocks.find((candidate) => candidate.linearIndex === linearBlock);
    if (!block) throw new Elsewhere(`Block ${formatDim3(blockIndex)} has ended or has not started.`, request);
    return [block.warps[Math.floor(linearThread / WARP_SIZE)], linearThread % WARP_SIZE];
  }
}

export function linearIndex(what: string, index: Dim3, size: Dim3): number {
  if (!size.every((length, axis) => Number.isInteger(index[axis]) && index[axis] >= 0 && index[axis] < length)) {
    throw new UserError(`There is no ${what} ${formatDim3(index)}: the launch has ${formatDim3(size)} ${what}s.`);
  }
  return index[0] + size[0] * (index[1] + size[1] * index[2]);
}
