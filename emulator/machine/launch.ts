import type { LaunchChecks } from '../checks/launch-checks';
import { Violations, type Violation } from '../checks/violations';
import { PARAMETERS, STATE } from '../jit/state';
import type { Block } from './block';
import { BlockLayout } from './block-layout';
import type { DeviceFunction } from './device-function';
import { Faults, type Fault } from './faults';
import { LIMITS, volume, type Dim3 } from './limits';
import type { Machine } from './machine';
import { Runner, type Outcome, type Step } from './runner';
import { Scheduler } from './scheduler';
import type { Warp } from './warp';

export interface LaunchShape {
  readonly grid: Dim3;
  readonly block: Dim3;
  /** Dynamic shared memory. */
  readonly sharedBytes: number;
  /** For a cooperative launch: the address of the zeroed words with which its blocks wait for each other. */
  readonly workspace?: number;
}

/** A launch that the device refuses. */
export class LaunchError extends Error {
  constructor(
    readonly reason: 'shape' | 'launch-bounds' | 'shared-memory' | 'out-of-memory',
    message: string,
  ) {
    super(message);
  }
}

function checkShape(kernel: DeviceFunction, shape: LaunchShape): void {
  for (const name of ['grid', 'block'] as const) {
    if (shape[name].every((size, axis) => size >= 1 && size <= LIMITS[name][axis])) continue;
    throw new LaunchError(
      'shape',
      `a ${name} of (${shape[name].join()}) is not between (1,1,1) and (${LIMITS[name].join()})`,
    );
  }
  const threads = volume(shape.block);
  if (threads > LIMITS.threadsPerBlock)
    throw new LaunchError('shape', `a block of ${threads} threads exceeds the limit of ${LIMITS.threadsPerBlock}`);
  const [most, exact] = [kernel.ptx.directives.get('maxntid'), kernel.ptx.directives.get('reqntid')];
  const bound = most?.reduce((a, b) => a * b, 1) ?? Infinity;
  if (threads > bound)
    throw new LaunchError(
      'launch-bounds',
      `a block of ${threads} threads exceeds the kernel's launch bounds of ${bound}`,
    );
  if (exact && shape.block.some((size, axis) => size !== (exact[axis] ?? 1))) {
    throw new LaunchError('launch-bounds', `the kernel requires a block of (${exact.join()})`);
  }
}

function checkMemory(kernel: DeviceFunction, { sharedBytes }: LaunchShape): void {
  const { staticSharedBytes, maxDynamicSharedBytes, localBytes } = kernel;
  if (staticSharedBytes > LIMITS.sharedBytes) {
    throw new LaunchError(
      'shared-memory',
      `the kernel's ${staticSharedBytes} bytes of shared variables exceed the limit of ${LIMITS.sharedBytes}`,
    );
  }
  const most = Math.min(maxDynamicSharedBytes, LIMITS.sharedBytesOptIn - staticSharedBytes);
  if (sharedBytes > most)
    throw new LaunchError(
      'shared-memory',
      `${sharedBytes} bytes of dynamic shared memory exceed the kernel's limit of ${most}`,
    );
  if (localBytes > LIMITS.localBytes) {
    throw new LaunchError(
      'out-of-memory',
      `the kernel's ${localBytes} bytes of local memory for each thread exceed the limit of ${LIMITS.localBytes}`,
    );
  }
}

/** Throws `LaunchError`. */
export function checkLaunch(kernel: DeviceFunction, shape: LaunchShape): void {
  checkShape(kernel, shape);
  checkMemory(kernel, shape);
}

/** One grid. It runs only inside `run`. */
export class Launch {
  /** @internal */
  readonly layout: BlockLayout;
  /** @internal */
  readonly checks: LaunchChecks | undefined;
  /** @internal */
  readonly found: Violations;
  private readonly faults = new Faults(() => (this.found.muted = true));
  private readonly scheduler: Scheduler;
  private readonly runner: Runner;

  constructor(
    private readonly machine: Machine,
    readonly kernel: DeviceFunction,
    readonly shape: LaunchShape,
    readonly parameters: Uint8Array,
    stackBytes: number,
  ) {
    checkLaunch(kernel, shape);
    const sharedBytes = machine.shared.install(kernel.sharedVariables, shape.sharedBytes);
    this.layout = new BlockLayout(kernel.resources, stackBytes, shape.block, sharedBytes, machine.checks !== undefined);
    machine.heap.setWord(STATE.plane, this.layout.plane);
    machine.heap.setWord(STATE.findRaces, 1);
    machine.arrays.reset();
    this.found = new Violations(machine.options.inspectable);
    this.checks = machine.checks?.begin(this.found);
    this.scheduler = new Scheduler(machine, this);
    if (this.blocks.length === 0)
      throw new LaunchError(
        'out-of-memory',
        `the device has no room for a block, which needs ${this.layout.bytes} bytes`,
      );
    this.runner = machine.runner = new Runner(machine, this, this.scheduler, this.faults);
    machine.global.launching = true;
    this.publish(parameters, sharedBytes);
    machine.watches.refresh(this, true);
  }

  /** Those that have started and not ended. */
  get blocks(): readonly Block[] {
    return this.scheduler.blocks;
  }

  get finishedBlocks(): number {
    return this.scheduler.finished;
  }

  /** The warp whose turn it is. */
  get current(): Warp | undefined {
    return this.scheduler.next();
  }

  /** The first fault. */
  get failure(): Fault | undefined {
    return this.faults.first;
  }

  /** What the checks have found so far. */
  get violations(): readonly Violation<Warp>[] {
    return this.found.all as Violation<Warp>[];
  }

  /** Whether the race shadow has been full, so that a race may have been missed. Ask before the next launch. */
  get forgotAccesses(): boolean {
    return this.machine.checks?.pool.forgot ?? false;
  }

  /** Leaves this launch out of the checks. What it writes still counts as written. */
  skipChecks(): void {
    this.found.muted = true;
    this.machine.heap.setWord(STATE.findRaces, 0);
  }

  /** Runs for about `fuel` warp instructions, or until something happens. */
  run(fuel: number, step?: Step): Outcome {
    if (this.machine.runner !== this.runner) return { kind: 'finished' };
    this.machine.watches.refresh(this, false);
    const outcome = this.runner.run(fuel, step);
    if (outcome.kind === 'finished') this.abort();
    return outcome;
  }

  abort(): void {
    this.scheduler.release();
    if (this.machine.runner !== this.runner) return;
    this.machine.runner = undefined;
    this.machine.global.launching = false;
  }

  private publish(parameters: Uint8Array, sharedBytes: number): void {
    const { machine, shape, kernel } = this;
    const { heap } = machine;
    heap.bytes.set(parameters.subarray(0, kernel.parameterBytes), PARAMETERS.physical);
    machine.global.setParameterBytes(kernel.parameterBytes);
    for (let axis = 0; axis < 3; axis++) {
      heap.setWord(STATE['ntid.x'] + 4 * axis, shape.block[axis]);
      heap.setWord(STATE['nctaid.x'] + 4 * axis, shape.grid[axis]);
    }
    heap.setWord(STATE.envreg1, Math.floor((shape.workspace ?? 0) / 2 ** 32));
    heap.setWord(STATE.envreg2, (shape.workspace ?? 0) % 2 ** 32);
    heap.setWord(STATE.nsmid, LIMITS.multiprocessors);
    heap.setWord(STATE.gridid, ++machine.launches);
    heap.setWord(STATE.dynamic_smem_size, shape.sharedBytes);
    heap.setWord(STATE.total_smem_size, sharedBytes);
  }
}
