import { countLanes, lowestLane } from '../isa/lanes';
import type { Dim3 } from './limits';
import type { MemoryObject } from './memory/objects';
import type { Warp } from './threads/warp';

export interface FaultyAccess {
  readonly write: boolean;
  readonly address: number;
  readonly size: number;
  readonly space: string;
  /** What the pointer seems to have been meant for. */
  readonly object?: MemoryObject;
}

export interface Cause {
  readonly kind: 'invalid-access' | 'misaligned-access' | 'assertion' | 'trap' | 'deadlock' | 'stack-overflow';
  /** Without the place. Variables have their PTX names. */
  readonly message: string;
  readonly access?: FaultyAccess;
}

export interface Fault extends Cause {
  /** How often a thread did this at this place. It grows until the launch ends. */
  count: number;
  readonly warp: Warp;
  readonly lane: number;
  /** The pcs of the thread's calls, innermost first. */
  readonly stack: readonly number[];
  readonly block: Dim3;
  readonly thread: Dim3;
}

const stackOf = (warp: Warp, lane: number): number[] => warp.frames(lane).map(({ pc }) => pc);

/** Keeps the first fault of a launch. Later ones may only follow from it, so they count only if they repeat it. */
export class Faults {
  first: Fault | undefined;

  constructor(private readonly onFault: () => void) {}

  /** `explain` is about the lowest of the lanes. */
  record(warp: Warp, lanes: number, explain: () => Cause): void {
    this.onFault();
    const lane = lowestLane(lanes);
    const stack = stackOf(warp, lane);
    this.first ??= {
      ...explain(),
      count: 0,
      warp,
      lane,
      stack,
      block: warp.block.index,
      thread: warp.threadIndex(lane),
    };
    const known = this.first.stack;
    if (known.length === stack.length && known.every((pc, i) => pc === stack[i])) this.first.count += countLanes(lanes);
  }
}
