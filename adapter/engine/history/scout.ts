import type { Warp } from '../../../emulator/index';
import type { Run } from '../control/run';
import { hasLane } from '../lanes';
import type { Happening } from '../session/session';
import { isWanted, type Wanted } from './stage';
import { Cancelled, type Timeline } from './timeline';

/** Runs a launch on from the present, for a search. Breakpoints count and log and findings are made, but none stops it. */
export class Scout {
  /** What the launch could not run past. The run takes it when the user gets there. */
  trouble: Happening | undefined;

  constructor(
    private readonly run: Run,
    private readonly timeline: Timeline,
  ) {}

  takeTrouble(): Happening | undefined {
    const { trouble } = this;
    this.trouble = undefined;
    return trouble;
  }

  /** Gives the thread's warp when it is about to run one of the pcs, and nothing once it cannot any more. */
  async find(pcs: readonly number[], wanted: Wanted): Promise<Warp | undefined> {
    const { run } = this;
    const { launch, lane } = wanted;
    await this.timeline.seek(Infinity);
    if (this.trouble || launch.failure || launch.stateOf(wanted.block) === 'ended') return undefined;
    const start = run.program.symbols.bodyStart(launch.kernel);
    const accepts = (warp: Warp, lanes: number): boolean => isWanted(warp, wanted) && hasLane(lanes, lane);
    run.enter(launch);
    run.traps.pursue({ pcsIn: () => [start, ...pcs], accepts }, launch);
    try {
      return await this.follow(pcs, wanted);
    } finally {
      run.traps.pursue(undefined);
    }
  }

  private async follow(pcs: readonly number[], wanted: Wanted): Promise<Warp | undefined> {
    const { run, timeline } = this;
    const { launch, lane } = wanted;
    let warp = launch.blocks.flatMap(({ warps }) => warps).find((other) => isWanted(other, wanted));
    for (;;) {
      // It never arrives, but tells when the lane has exited.
      const step = warp && { warp, lane, depth: 0, arrived: (): boolean => false };
      const outcome = await run.advance(launch, step, () => timeline.cancelled);
      if (outcome.kind === 'fuel') throw new Cancelled();
      if (outcome.kind === 'fault' || outcome.kind === 'unsupported') this.trouble = outcome;
      if (outcome.kind !== 'trap' && outcome.kind !== 'watch' && outcome.kind !== 'violation') return undefined;
      run.causes.of(launch, outcome);
      if (outcome.kind !== 'trap' || !run.traps.arrival!.goal) continue;
      if (pcs.includes(outcome.pc)) return outcome.warp;
      warp = outcome.warp;
    }
  }
}
