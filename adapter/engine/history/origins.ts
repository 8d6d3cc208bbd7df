import { lanesOf, type Operand, type Register, type Violation, type Warp, type Watch } from '../../../emulator/index';
import { UserError } from '../../errors';
import { threadOf } from '../control/threads';
import { hasLane, maskOf } from '../lanes';
import type { Landing, Stage, Verdict } from './stage';
import { momentAt, timeOf, type Probe } from './timeline';

/** An instruction that some lanes have just run. */
interface Source {
  readonly moment: number;
  readonly warp: Warp;
  readonly lanes: number;
  readonly lane: number;
  readonly pc: number;
}

const isSame = (a: readonly number[], b: readonly number[] | undefined): boolean => a.join() === b?.join();

async function latest(stage: Stage, time: number, probe: Probe<Source>, message: string): Promise<Landing | undefined> {
  let source: Source | undefined;
  for await (source of stage.timeline.backwards(momentAt(time, 'instruction') + 1, probe)) break;
  if (!source) return undefined;
  await stage.timeline.seek(timeOf(source.moment));
  const shownAt = { ...source, warp: source.warp.now! };
  return { cause: { reason: 'origin', thread: threadOf(shownAt.warp), message, shownAt }, lane: source.lane };
}

async function otherAccess(stage: Stage, { related: [other], access, ...race }: Violation<Warp>): Promise<Verdict> {
  const { launch } = race.warp.block;
  const { address, size } = access!;
  const watch: Watch = { address, size, read: true, write: true };
  const message = `This is the other access of the race: ${other.message}.`;
  const isOther = (warp: Warp, lane: number): boolean =>
    isSame(warp.block.index, other.block) && isSame(warp.threadIndex(lane), other.thread);
  const own = race.warp.now;
  const peers = own?.groups.find(({ lanes }) => hasLane(lanes, race.lane))?.lanes ?? 0;
  const peer = lanesOf(peers).find((lane) => isOther(own!, lane));
  // Lanes that make one access together can race with each other.
  if (peer !== undefined && isSame(race.stack, other.stack))
    return { cause: { reason: 'origin', thread: threadOf(own!), message }, lane: peer };
  const found: Source[] = [];
  const [x, y, z] = other.block!;
  const block = x + launch.shape.grid[0] * (y + launch.shape.grid[1] * z);
  const see: Probe<Source>['see'] = (outcome, time) => {
    if (outcome.kind !== 'watch' || outcome.pc >> 1 !== other.stack[0] >> 1) return;
    const { warp, pc, hits } = outcome;
    const hit = hits.find((one) => one.watch === watch && isOther(warp, one.lane));
    if (hit) found.push({ moment: momentAt(time, 'access'), warp, pc, lanes: maskOf(hits), lane: hit.lane });
  };
  const landing = await latest(stage, race.time, { found, watch, within: { launch, block }, see }, message);
  return landing ?? 'The other access is no longer in history.';
}

function registersOf(operand: Operand): Register[] {
  return operand.kind === 'register' ? [operand] : 'items' in operand ? operand.items.flatMap(registersOf) : [];
}

/** Of the times that the thread ran the load, it is the last at which the value was unwritten. */
async function unwrittenLoad(
  stage: Stage,
  { related: [load], warp: user, lane, time }: Violation<Warp>,
): Promise<Verdict> {
  const pc = load.stack[0] & ~1;
  const registers = registersOf(stage.program.device.locate(pc).instruction.operands[0]);
  const isUnwritten = (warp: Warp, which: number): boolean => {
    const [frame] = warp.frames(which);
    return registers.some((register) => frame.isUnwritten(register));
  };
  const next = pc + 2;
  const search = (mask: number): Promise<Landing | undefined> => {
    const found: Source[] = [];
    const probe: Probe<Source> = {
      found,
      pcs: [next],
      within: { launch: user.block.launch, block: user.block.linearIndex },
      trap: (at, warp, lanes) =>
        at === next && warp.isSame(user)
          ? maskOf(lanesOf(lanes & mask).flatMap((which) => (isUnwritten(warp, which) ? { lane: which } : [])))
          : 0,
      see(outcome, now): void {
        if (outcome.kind !== 'trap') return;
        found.push({ ...outcome, moment: momentAt(now, 'instruction'), pc, lane: lanesOf(outcome.lanes)[0] });
      },
    };
    return latest(stage, time, probe, 'This is the load of the value that was never written.');
  };
  // A shuffle may have brought the value from another lane.
  return (await search(1 << lane)) ?? (await search(-1)) ?? 'The load is no longer in history.';
}

/** The search for what lies behind the finding of a stop. Throws if it has nothing behind it. */
export function originSearch(stage: Stage, finding: object | undefined): () => Promise<Verdict> {
  const { incident } = stage.marks.findLast((mark) => mark.finding === finding) ?? {};
  if (incident && 'related' in incident && incident.related.length > 0) {
    if (incident.kind === 'data-race') return () => otherAccess(stage, incident);
    if (incident.kind === 'uninitialized-value') return () => unwrittenLoad(stage, incident);
  }
  throw new UserError('This needs a stop at a data race, or at an uninitialised value that was loaded from memory.');
}
