import { Violations, type Violation } from '../checks/violations';
import { STATE } from '../jit/state';
import type { DeviceFunction } from './code/device-function';
import type { Fault } from './faults';
import { Grid } from './grid';
import { checkLaunch, LaunchError, type LaunchShape } from './launch-shape';
import type { Machine } from './machine';
import { LocalArrays } from './memory/local-arrays';
import { dynamicOffset } from './memory/shared-memory';
import type { Caller } from './system/caller';
import type { Block } from './threads/block';
import { layoutFor, type BlockLayout } from './threads/block-layout';
import type { Outcome, Step } from './threads/runner';
import type { Warp } from './threads/warp';

/** A call that a replay must not make again, and what it did. */
export interface RecordedCall {
  readonly effects: readonly ((caller: Caller) => void)[];
  readonly journal: number;
  /** The host provides it. */
  readonly external: boolean;
}

/** One launch of a kernel. It runs only inside `run`. What it shows is as of the time that the device is at. */
export class Launch {
  /** Counts from 1. */
  readonly id: number;
  /** The device's clock before its first instruction, and after its last. */
  readonly start: number;
  end: number | undefined;
  /** When its first fault happened. */
  failedAt: number | undefined;
  readonly parameters: Uint8Array;
  /** @internal */
  readonly layout: BlockLayout;
  /** @internal */
  readonly sharedBytes: number;
  /** @internal */
  readonly arrays: LocalArrays;
  /** @internal */
  readonly found: Violations;
  /** @internal Kept only for history. */
  readonly calls: RecordedCall[] = [];
  /** @internal */
  checked = true;
  /** @internal The execution on show: a replay while the device is in the past. */
  grid: Grid | undefined;
  private live: Grid | undefined;
  private outcome: { readonly failure: Fault | undefined; readonly blocks: number } | undefined;

  constructor(
    private readonly machine: Machine,
    readonly kernel: DeviceFunction,
    readonly shape: LaunchShape,
    parameters: Uint8Array,
    stackBytes: number,
  ) {
    checkLaunch(kernel, shape);
    this.id = ++machine.launches;
    this.start = machine.clock;
    this.parameters = new Uint8Array(kernel.parameterBytes);
    this.parameters.set(parameters.subarray(0, kernel.parameterBytes));
    this.sharedBytes = dynamicOffset(kernel.staticSharedBytes) + shape.sharedBytes;
    this.layout = layoutFor(kernel.resources, stackBytes, shape.block, this.sharedBytes, machine.checks !== undefined);
    this.arrays = new LocalArrays(machine.heap, machine.publishedArrays);
    this.found = new Violations(machine.options.inspectable);
    this.live = new Grid(machine, this);
    if (this.blocks.length === 0) {
      this.live.release();
      throw new LaunchError(
        'out-of-memory',
        `the device has no room for a block, which needs ${this.layout.bytes} bytes`,
      );
    }
    machine.recorder?.mark(this);
  }

  /** Those that have started and not ended. */
  get blocks(): readonly Block[] {
    return this.grid?.scheduler.blocks ?? [];
  }

  get finishedBlocks(): number {
    return this.grid?.scheduler.finished ?? this.outcome?.blocks ?? 0;
  }

  /** The warp whose turn it is. */
  get current(): Warp | undefined {
    return this.grid?.scheduler.next();
  }

  /** The first fault. */
  get failure(): Fault | undefined {
    return this.grid ? this.grid.faults.first : this.outcome?.failure;
  }

  /** What the checks have found up to the present. */
  get violations(): readonly Violation<Warp>[] {
    return this.found.all as Violation<Warp>[];
  }

  /** Whether the race shadow has been full, so that a race may have been missed. Ask before the next launch. */
  get forgotAccesses(): boolean {
    const { checks } = this.machine;
    return checks !== undefined && (checks.pool.forgot || checks.logs.missed);
  }

  /** Of a block, by its linear index. Undefined unless the launch is under way. */
  stateOf(block: number): 'not started' | 'resident' | 'ended' | undefined {
    const { grid } = this.machine;
    if (grid?.launch !== this) return undefined;
    if (grid.scheduler.blocks.some(({ linearIndex }) => linearIndex === block)) return 'resident';
    return grid.scheduler.hasStarted(block) ? 'ended' : 'not started';
  }

  /** Leaves this launch out of the checks. What it writes still counts as written. */
  skipChecks(): void {
    this.checked = false;
    this.found.muted = true;
    this.machine.heap.setWord(STATE.findRaces, 0);
  }

  /** Runs at the present for about `fuel` warp instructions, or until something happens. */
  run(fuel: number, step?: Step): Outcome {
    const { machine, live } = this;
    if (!live) return { kind: 'finished' };
    if (machine.grid !== live) throw new Error('A launch cannot run on while the device is in the past.');
    machine.watches.refresh(this, false);
    const outcome = machine.recorder?.during(this, () => live.runner.run(fuel, step)) ?? live.runner.run(fuel, step);
    if (outcome.kind === 'fault') this.failedAt = machine.clock;
    if (outcome.kind === 'finished') this.abort();
    return outcome;
  }

  abort(): void {
    const { machine, live } = this;
    if (!live) return;
    machine.history?.seek(Infinity);
    this.outcome = { failure: live.faults.first, blocks: live.scheduler.finished };
    live.release();
    this.live = undefined;
    // The moment of a fault that ended it is still its own.
    this.end = machine.clock += Number(this.outcome.failure !== undefined);
    machine.recorder?.mark(undefined);
  }

  /** @internal Forgets what happened after a time, and goes on from there with another execution. */
  restartAt(grid: Grid, time: number): void {
    this.live = grid;
    this.calls.length = grid.calls;
    this.found.dropAfter(time);
    if (!grid.faults.first) this.failedAt = undefined;
  }
}
