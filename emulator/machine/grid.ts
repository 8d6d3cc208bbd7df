import type { LaunchChecks } from '../checks/launch-checks';
import { Violations } from '../checks/violations';
import { PARAMETERS, STATE } from '../jit/state';
import { Faults, type Fault } from './faults';
import type { Launch } from './launch';
import { LIMITS } from './limits';
import type { Machine } from './machine';
import { Runner, type RunnerState } from './threads/runner';
import { Scheduler, type SchedulerState } from './threads/scheduler';
import type { Warp } from './threads/warp';

/** All that a launch needs to go on from some moment, other than global memory. */
export interface GridState {
  readonly scheduler: SchedulerState;
  readonly runner: RunnerState;
  readonly fault: Fault | undefined;
  readonly calls: number;
  readonly activity: readonly [number, number];
  readonly bytes: number;
}

/** One execution of a launch: the real one, or a replay of it. */
export class Grid {
  checks: LaunchChecks | undefined;
  found: Violations;
  /** How many of the launch's system calls it has made. */
  calls = 0;
  readonly faults = new Faults(() => (this.found.muted = true));
  readonly scheduler: Scheduler;
  readonly runner: Runner;

  constructor(
    private readonly machine: Machine,
    readonly launch: Launch,
    /** A replay prints nothing and finds nothing. It starts from a state, or else from the beginning. */
    public replay?: { readonly state: GridState | undefined },
  ) {
    const state = replay?.state;
    this.found = replay ? Object.assign(new Violations(false), { muted: true }) : launch.found;
    this.checks = machine.checks?.begin(this.found, replay !== undefined);
    launch.layout.publish(machine.heap, launch.kernel);
    this.scheduler = new Scheduler(machine, this, state?.scheduler);
    this.runner = new Runner(machine, this, state?.runner);
    this.faults.first = state?.fault && { ...state.fault };
    this.calls = state?.calls ?? 0;
    machine.heap.setWord(STATE.activity, state?.activity[0] ?? 0);
    machine.heap.setWord(STATE.polled, state?.activity[1] ?? 0);
    this.activate();
  }

  /** Makes it the one that the machine runs. */
  activate(): void {
    const { machine, launch } = this;
    const { heap } = machine;
    const { kernel, shape } = launch;
    machine.grid = launch.grid = this;
    machine.checks?.resume(this.checks!);
    machine.shared.install(kernel.sharedVariables, shape.sharedBytes);
    launch.arrays.publish();
    heap.bytes.set(launch.parameters, PARAMETERS.physical);
    machine.global.setParameterBytes(kernel.parameterBytes);
    for (let axis = 0; axis < 3; axis++) {
      heap.setWord(STATE['ntid.x'] + 4 * axis, shape.block[axis]);
      heap.setWord(STATE['nctaid.x'] + 4 * axis, shape.grid[axis]);
    }
    heap.setWord(STATE.envreg1, Math.floor((shape.workspace ?? 0) / 2 ** 32));
    heap.setWord(STATE.envreg2, (shape.workspace ?? 0) % 2 ** 32);
    heap.setWord(STATE.nsmid, LIMITS.multiprocessors);
    heap.setWord(STATE.gridid, launch.id);
    heap.setWord(STATE.dynamic_smem_size, shape.sharedBytes);
    heap.setWord(STATE.total_smem_size, launch.sharedBytes);
    heap.setWord(STATE.findRaces, Number(!this.replay && launch.checked));
    machine.watches.refresh(launch, true);
  }

  release(): void {
    const { machine, launch } = this;
    this.scheduler.release();
    if (launch.grid === this) launch.grid = undefined;
    if (machine.grid === this) machine.grid = undefined;
  }

  /** A replay becomes the real thing. What came before counts as ordered, so a race with it is missed. */
  takeOver(): void {
    const { machine, launch } = this;
    this.replay = undefined;
    launch.restartAt(this, machine.clock);
    this.found = launch.found;
    this.found.muted = !launch.checked || this.faults.first !== undefined;
    this.checks = machine.checks?.begin(this.found, false);
    this.activate();
  }

  save(): GridState {
    const { heap } = this.machine;
    const scheduler = this.scheduler.save();
    return {
      scheduler,
      runner: this.runner.save(),
      fault: this.faults.first && { ...this.faults.first },
      calls: this.calls,
      activity: [heap.word(STATE.activity), heap.word(STATE.polled)],
      bytes: scheduler.arenas.reduce((sum, { bytes }) => sum + bytes, 0),
    };
  }

  /** The warp of this execution that stands for one of another, if it is resident. */
  warpLike({ block, index }: Warp): Warp | undefined {
    return this.scheduler.blocks.find(({ linearIndex }) => linearIndex === block.linearIndex)?.warps[index];
  }
}
