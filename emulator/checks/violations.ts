import { countLanes, lowestLane } from '../isa/lanes';
import { EXIT } from '../jit/state';
import type { CheckedObject, CheckedWarp, Coordinates } from './subjects';

/** A place in the run: the pcs of a thread's calls, innermost first. */
export interface Witness {
  readonly message: string;
  readonly stack: readonly number[];
  readonly block?: Coordinates;
  readonly thread?: Coordinates;
  /** For the load of an unwritten value: it came from global memory. */
  readonly fromGlobal?: boolean;
}

type Whereabouts = Required<Pick<Witness, 'stack' | 'block' | 'thread'>>;

export interface Explanation {
  /** `special-value` is a NaN or an infinity, which is no fault, and is reported only on request. */
  readonly kind: 'data-race' | 'uninitialized-value' | 'barrier-divergence' | 'warp-sync' | 'special-value';
  readonly severity: 'error' | 'warning';
  /** Without the place. */
  readonly message: string;
  readonly related: readonly Witness[];
  readonly access?: {
    readonly write: boolean;
    readonly address: number;
    readonly size: number;
    readonly space: string;
    readonly object: CheckedObject;
  };
}

/** Something wrong that the run goes on after. */
export interface Violation<Warp = CheckedWarp> extends Explanation, Whereabouts {
  /** How often a thread did it. It grows until the launch ends. */
  count: number;
  /** The device's clock when it was told of. */
  time: number;
  readonly warp: Warp;
  readonly lane: number;
}

/** The violations of one launch, each once. */
export class Violations {
  readonly all: Violation[] = [];
  /** After a fault anything may follow, and a kernel may also be left out on request. */
  muted = false;
  private readonly byKey = new Map<string | number, Violation>();
  private delivered = 0;

  /** With `interrupts`, generated code stops before the instruction of a new violation, and runs it again later. */
  constructor(private readonly interrupts: boolean) {}

  /** Returns the exit for generated code to take, or zero. `explain` is about the lowest of the lanes. */
  report(key: string | number, warp: CheckedWarp, lanes: number, explain: () => Explanation): number {
    const isNew = !this.muted && !this.byKey.has(key);
    this.record(key, warp, lanes, explain);
    if (!isNew || !this.interrupts) return 0;
    this.byKey.get(key)!.count = 0;
    return EXIT.fault;
  }

  /** For what the scheduler finds, once the instruction has run. */
  record(key: string | number, warp: CheckedWarp, lanes: number, explain: () => Explanation): void {
    if (this.muted) return;
    let violation = this.byKey.get(key);
    if (!violation) {
      const lane = lowestLane(lanes);
      violation = { ...explain(), ...witness(warp, lane), count: 0, time: Infinity, warp, lane };
      this.byKey.set(key, violation);
      this.all.push(violation);
    }
    violation.count += countLanes(lanes);
  }

  /** The next that the client has not been told of. */
  take(time: number): Violation | undefined {
    return this.delivered < this.all.length ? Object.assign(this.all[this.delivered++], { time }) : undefined;
  }

  dropAfter(time: number): void {
    for (const [key, violation] of this.byKey) if (violation.time > time) this.byKey.delete(key);
    this.delivered = this.all.length = this.byKey.size;
  }
}

export function witness(warp: CheckedWarp, lane: number): Whereabouts {
  return { stack: warp.frames(lane).map(({ pc }) => pc), block: warp.block.index, thread: warp.threadIndex(lane) };
}
