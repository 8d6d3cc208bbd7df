import type { ReplayOutcome, Warp } from '../../../emulator/index';
import { threadOf } from '../control/threads';
import { hasLane } from '../lanes';
import { isWanted, type Landing, type Stage, type Wanted } from './stage';
import { momentAt, timeOf } from './timeline';

/** Goes to a thread's first arrival at one of some pcs. It runs the launch on if that is yet to come. */
export async function findArrival(stage: Stage, wanted: Wanted, pcs: readonly number[]): Promise<Landing | undefined> {
  const { timeline } = stage;
  const { launch, block, lane } = wanted;
  const landOn = (warp: Warp): Landing => ({ cause: { reason: 'goto', thread: threadOf(warp) }, lane });
  const found: { moment: number; warp: Warp }[] = [];
  const probe = {
    ...{ found, pcs, within: { launch, block } },
    trap: (pc: number, warp: Warp, lanes: number): number =>
      isWanted(warp, wanted) && hasLane(lanes, lane) && pcs.includes(pc) ? lanes : 0,
    see(outcome: ReplayOutcome, time: number): void {
      if (outcome.kind === 'trap') found.push({ moment: momentAt(time, 'instruction'), warp: outcome.warp });
    },
  };
  let first: (typeof found)[number] | undefined;
  for await (first of timeline.backwards(momentAt(timeline.history.present + 1, 'access'), probe));
  if (first) {
    await timeline.seek(timeOf(first.moment));
    return landOn(first.warp.now!);
  }
  const arrival = launch.end === undefined ? await stage.runAhead(pcs, wanted) : undefined;
  return arrival && landOn(arrival);
}
