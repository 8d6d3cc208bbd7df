import type { Device, Launch, ReplayOutcome } from '../../../emulator/index';
import { messageOf, UserError } from '../../errors';
import { drainOutput } from '../../host/index';
import type { Run, RunOwner } from '../control/run';
import type { Stop, StopCause } from '../control/stop';
import { HOST, threadOf } from '../control/threads';
import type { Finding } from '../findings';
import { Progress } from '../session/progress';
import type { Happening } from '../session/session';
import { hostStopAt, knownStops, type PastStop } from './past-stops';
import { Scout } from './scout';
import type { Landing, Mark, Stage, Verdict } from './stage';
import { Cancelled, momentAt, Timeline } from './timeline';

/** What the run was doing when the user left the present. */
interface Home {
  readonly launch: Launch | undefined;
  /** A stop that no replay comes upon, and that is therefore shown again on the way back. */
  readonly cause: StopCause | undefined;
}

/** What came of a search. If it moved, or the launch had to run ahead, a stop has been announced. */
export interface Answer {
  readonly moved: boolean;
  readonly message: string;
}

const isHostEvent = (cause: StopCause | undefined): boolean =>
  cause !== undefined && !cause.thread.warp && ['data breakpoint', 'exception', 'write'].includes(cause.reason);

function momentOf(cause: StopCause, { clock, history }: Device): number {
  // The edge is shown at a line, which may be a little after it.
  if (cause.reason === 'history edge') return momentAt(history!.oldest, 'access');
  return momentAt(clock, cause.shownAt ? 'access' : isHostEvent(cause) ? 'host' : 'instruction');
}

/** Run control away from the present. The run itself stays held at its last stop, and the host with it. */
export class Travel {
  readonly stage: Stage;
  readonly scout: Scout;
  private readonly timeline: Timeline;
  private readonly marks: Mark[] = [];
  private home: Home | undefined;
  private activity: 'searching' | 'replaying' | undefined;
  /** Counts the times that the program has gone from under a trip. */
  private abandoned = 0;
  /** Counts the changes to the past. */
  private futures = 0;

  constructor(
    private readonly run: Run,
    owner: RunOwner,
    private readonly stopsAtExit: boolean,
  ) {
    const { program, traps } = run;
    this.timeline = new Timeline(program.device, traps, new Progress((message) => owner.listener.progress(message)));
    this.scout = new Scout(run, this.timeline);
    this.stage = {
      ...{ program, traps, timeline: this.timeline, watchpoints: owner.watchpoints, marks: this.marks },
      stopsAt: (kind) => owner.stopsAt(kind),
      stopsIn: (launch) => run.stopsIn(launch),
      review: (outcome) => this.review(outcome),
      runAhead: (pcs, wanted) => this.scout.find(pcs, wanted),
      log: (lines) => owner.log(lines),
    };
  }

  /** Whether going on means replaying. */
  get isAway(): boolean {
    this.noticeEdit();
    return this.home !== undefined;
  }

  /** It changes when the past does. */
  get future(): number {
    this.noticeEdit();
    return this.futures;
  }

  mark(finding: Finding, incident?: Mark['incident']): void {
    this.marks.push({ time: this.run.program.device.clock, finding, incident });
  }

  /** Says whether a trip was under way, which takes the pause. */
  pause(): boolean {
    this.timeline.cancelled ||= this.activity === 'searching';
    return this.activity === 'searching';
  }

  /** For when the program ends. */
  abandon(): void {
    this.abandoned++;
    this.timeline.cancelled = true;
    this.home = this.activity = this.scout.trouble = undefined;
    this.run.traps.interceptor = undefined;
    this.timeline.history.seek(Infinity);
  }

  /** Runs a search from this stop. One that ends nowhere leaves the stop as it was, with all that came from it. */
  search(work: (before: number) => Promise<Verdict>): Promise<Answer> {
    const stop = this.run.requireStop();
    const wasAway = this.isAway;
    if (!wasAway) this.leave();
    this.activity = 'searching';
    this.run.stop = undefined;
    return this.timeline.during(() => this.conduct(stop, wasAway, work));
  }

  /** A move must end in a stop, even if that is where it began. */
  move(work: (before: number) => Promise<Landing>): void {
    const stay = (message: string): void => {
      const { stop } = this.run;
      if (stop) this.run.show({ ...stop.cause, reason: 'pause', breakpointIds: undefined, message });
    };
    this.search(work).then(
      ({ moved, message }) => moved || stay(message),
      (error: unknown) => stay(messageOf(error)),
    );
  }

  /** Runs forward until something stops it, or the present is reached and the run goes on by itself. */
  async replay(interrupted: () => boolean, arrive: () => void): Promise<void> {
    const { run, timeline } = this;
    const home = this.home!;
    this.activity = 'replaying';
    run.stop = undefined;
    try {
      const landing = await timeline.during(() => this.nextStop(home, interrupted));
      this.activity = undefined;
      if (landing) return this.land(landing);
    } catch (error) {
      if (error instanceof Cancelled) return;
      this.stage.log([`The replay failed, so the program goes on from the present: ${messageOf(error)}`]);
      this.abandon();
    }
    this.home = undefined;
    if (home.launch === run.threads.launch) run.enter(home.launch);
    else run.pass(home.launch);
    if (home.cause) run.announce(home.cause);
    else arrive();
  }

  /** Undefined at the present. */
  private async nextStop(home: Home, interrupted: () => boolean): Promise<Landing | undefined> {
    const { run, timeline } = this;
    const { device } = run.program;
    const [start, isAtFinding] = [device.clock, run.announced.reason === 'exception' && run.announced.thread.warp];
    let hostStops: PastStop[] | undefined;
    const hostStop = (): Promise<Landing | undefined> =>
      hostStopAt((hostStops ??= knownStops(this.stage)), device.clock);
    for (;;) {
      const outcome = await timeline.replay(run.traps.step, interrupted);
      if (outcome.kind === 'present')
        return home.launch || isHostEvent(home.cause) || device.clock === start ? undefined : hostStop();
      if (outcome.kind === 'launch') {
        run.pass(timeline.history.launch);
        const landing = await hostStop();
        if (landing) return landing;
      } else if (outcome.kind !== 'reached' && !(isAtFinding && isFinding(outcome) && device.clock === start)) {
        const cause = this.review(outcome);
        if (cause) return { cause };
      }
    }
  }

  private leave(): void {
    const { threads, announced: cause } = this.run;
    const { launch } = threads;
    const isLasting = cause.thread.warp
      ? cause.reason === 'exception' && (launch!.failure ?? !cause.finding)
      : cause.reason !== 'pause' && (cause.reason !== 'exit' || this.stopsAtExit);
    this.home = { launch, cause: isLasting ? cause : undefined };
  }

  /** A change in the past makes it the present. */
  private noticeEdit(): void {
    const { inPast, launch } = this.timeline.history;
    if (!this.home || this.activity || inPast || !launch) return;
    const { clock } = this.run.program.device;
    this.marks.length = this.marks.findLastIndex(({ time }) => time <= clock) + 1;
    this.home = this.scout.trouble = undefined;
    this.futures++;
  }

  private async conduct(stop: Stop, wasAway: boolean, work: (before: number) => Promise<Verdict>): Promise<Answer> {
    const { run, timeline, abandoned } = this;
    const { history } = timeline;
    const { device } = run.program;
    const { launch } = run.threads;
    // A call of a paused host may be on its way.
    if (!launch) await drainOutput();
    const [time, lane, present, bookmark] = [device.clock, stop.lane, history.present, history.bookmark()];
    const verdict = await work(momentOf(run.announced, device)).catch((error: unknown) => {
      return error instanceof Cancelled ? 'The search was cancelled.' : { error };
    });
    run.traps.step = undefined;
    const hasLanded = typeof verdict !== 'string' && 'cause' in verdict;
    const wasPresent = !bookmark.inPast && present === history.present;
    // The way back cannot be given up.
    for (let back = hasLanded; !back && abandoned === this.abandoned;)
      back = await timeline.tryToSeek(wasPresent ? Infinity : time);
    const isKept = !hasLanded && abandoned === this.abandoned && (wasPresent || bookmark.inPast);
    if (isKept) bookmark.restore();
    else bookmark.drop();
    if (abandoned !== this.abandoned) throw new UserError('The program has ended.');
    this.activity = undefined;
    if (isKept) {
      if (!wasAway) this.home = undefined;
      run.enter(launch);
      run.stop = stop;
    } else this.land(hasLanded ? verdict : { cause: carried(stop.cause), lane });
    if (typeof verdict === 'string') return { moved: false, message: verdict };
    if (hasLanded) return { moved: true, message: verdict.cause.message ?? '' };
    throw verdict.error;
  }

  private land({ cause, lane }: Landing): void {
    const { run } = this;
    const { warp } = cause.thread;
    run.enter(this.timeline.history.launch);
    run.traps.awaitEntry(undefined);
    if (!this.timeline.history.inPast && run.threads.launch) this.home = undefined;
    if (warp && lane !== undefined) run.threads.focusAmong(warp, 1 << lane);
    run.announce(cause);
  }

  private review(outcome: Exclude<Happening, { kind: 'finished' | 'reached' }>): StopCause | undefined {
    const { run, timeline } = this;
    const launch = timeline.history.launch!;
    if (outcome.kind !== 'fault') run.enter(launch);
    if (outcome.kind === 'trap' && !run.traps.judge(outcome.pc, outcome.warp, outcome.lanes)) return undefined;
    if (outcome.kind !== 'fault' && outcome.kind !== 'violation') return run.causes.of(launch, outcome);
    const { message } = outcome.kind === 'fault' ? outcome.fault : outcome.violation;
    const { clock } = run.program.device;
    const mark = this.marks.find(({ time, incident }) => time === clock && incident?.message === message);
    const fault = outcome.kind === 'fault' && { ...outcome.fault, warp: outcome.fault.warp.now ?? outcome.fault.warp };
    return run.causes.of(launch, { ...outcome, ...(fault && { fault }), finding: mark?.finding });
  }
}

const isFinding = ({ kind }: ReplayOutcome): boolean => kind === 'fault' || kind === 'violation';

/** The same place, in the objects of a later visit. */
function carried({ thread, shownAt, shownIn }: StopCause): StopCause {
  const warp = thread.warp?.now;
  if (!warp) return { reason: 'goto', thread: HOST };
  const shown = { shownAt: shownAt && { ...shownAt, warp }, shownIn: shownIn && { ...shownIn, warp } };
  return { reason: 'goto', thread: threadOf(warp), ...shown };
}
