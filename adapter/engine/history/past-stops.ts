import type { HostWrite, ReplayOutcome, Warp } from '../../../emulator/index';
import { HOST, threadOf } from '../control/threads';
import { describeHostWrite, lineOf } from './host-writes';
import type { Landing, Mark, Stage } from './stage';
import { momentAt, type Probe } from './timeline';

/** Somewhere that the user's breakpoints, watchpoints or findings may stop a run. */
export interface PastStop {
  readonly moment: number;
  /** Counts it as passed, and goes there if it stops the run. */
  pass(): Promise<Landing | undefined>;
}

type Seen = Extract<ReplayOutcome, { kind: 'trap' | 'watch' }>;

function seenStop(stage: Stage, outcome: Seen, time: number): PastStop {
  const stops =
    outcome.kind === 'trap'
      ? stage.traps.sight(outcome.pc, outcome.warp, outcome.lanes)
      : stage.watchpoints.sight(outcome);
  return {
    moment: momentAt(time, outcome.kind === 'trap' ? 'instruction' : 'access'),
    async pass(): Promise<Landing | undefined> {
      if (!stops()) return undefined;
      await stage.timeline.seek(time);
      stage.traps.forgetShown();
      const cause = stage.review({ ...outcome, warp: outcome.warp.now! });
      return cause && { cause };
    },
  };
}

async function landOnMark({ timeline }: Stage, { time, finding, incident }: Mark): Promise<Landing> {
  if (!incident) await timeline.seek(time);
  else if ('related' in incident) await timeline.seek(time, true);
  else await timeline.seekFault(time);
  const warp = incident?.warp.now;
  const thread = warp?.live ? threadOf(warp) : HOST;
  const hostLine = incident ? undefined : finding;
  return { cause: { reason: 'exception', thread, finding, message: finding.message, hostLine }, lane: incident?.lane };
}

function markStops(stage: Stage): PastStop[] {
  return stage.marks
    .filter(({ finding }) => stage.stopsAt(finding.kind))
    .map((mark) => ({
      moment: momentAt(mark.time, mark.incident ? 'instruction' : 'host'),
      pass: () => landOnMark(stage, mark),
    }));
}

/** All that the host does between two launches has one time, so it makes one stop. */
function copyStops({ program, timeline, watchpoints }: Stage): PastStop[] {
  return watchpoints.active().flatMap((watchpoint) => {
    const { watch, request, status } = watchpoint;
    const writes = watch.write && !watch.frame ? timeline.history.hostWrites(watch.address, watch.size) : [];
    const pass = async (write: HostWrite): Promise<Landing | undefined> => {
      await timeline.seek(write.time);
      if (!watchpoint.stopsAtPastCopy(program)) return undefined;
      const [message, hostLine] = [describeHostWrite(write, request.target), lineOf(write)];
      return { cause: { reason: 'data breakpoint', thread: HOST, breakpointIds: [status.id], message, hostLine } };
    };
    return writes.map((write) => ({ moment: momentAt(write.time, 'host'), pass: () => pass(write) }));
  });
}

/** What the host did at one time, if that stops a replay. */
export async function hostStopAt(stops: readonly PastStop[], time: number): Promise<Landing | undefined> {
  for (const stop of stops.filter(({ moment }) => moment === momentAt(time, 'host')).reverse()) {
    const landing = await stop.pass();
    if (landing) return landing;
  }
  return undefined;
}

/** Those that need no running to be found. */
export const knownStops = (stage: Stage): PastStop[] => [...markStops(stage), ...copyStops(stage)];

/** Finds them all. `found` may be shared with another probe. */
export function stopProbe<T extends { moment: number }>(
  stage: Stage,
  found: (PastStop | T)[] = [],
): Probe<PastStop | T> {
  const { traps, watchpoints, timeline } = stage;
  const watches = watchpoints.active().map(({ watch }) => watch);
  const holdsFor = (warp: Warp): boolean => stage.stopsIn(warp.block.launch);
  return {
    found,
    known: knownStops(stage),
    concerns: (time) =>
      traps.hasBreakpoints ||
      watches.some(({ frame, read, address, size }) => {
        return frame !== undefined || read || timeline.history.mayHaveWritten(time, address, size);
      }),
    trap: (pc, warp, lanes) => (holdsFor(warp) && traps.matches(pc, warp, lanes) ? lanes : 0),
    see(outcome, time): void {
      if (outcome.kind !== 'trap' && outcome.kind !== 'watch') return;
      if (holdsFor(outcome.warp)) found.push(seenStop(stage, outcome, time));
    },
  };
}
