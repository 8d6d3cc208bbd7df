import type { Launch, Outcome, ReplayOutcome } from '../../../emulator/index';
import { messageOf, UserError } from '../../errors';
import { drainOutput } from '../../host/index';
import type { Finding } from '../findings';
import { hasLane } from '../lanes';
import { Progress } from '../progress';
import type { Run, RunOwner } from '../run';
import type { Happening } from '../session';
import type { Stop, StopCause } from '../stop';
import { HOST, threadOf } from '../threads';
import { hostStopAt, knownStops, type PastStop } from './past-stops';
import { isWanted, type Landing, type Mark, type Stage, type Verdict, type Wanted } from './stage';
import { Cancelled, momentAt, Timeline } from './timeline';

/** What the run was doing when the user left the present. */
interface Home {
  readonly launch: Launch | undefined;
  /** A stop that no replay comes upon, and that is therefore shown again on the way back. */
  readonly cause: StopCause | undefined;
}

/** What came of a search. If it moved, a stop has been announced. */
export interface Answer {
  readonly moved: boolean;
  readonly message: string;
}

function momentOf({ cause, program }: Stop): number {
  // The edge is shown at a line, which may be a little after it.
  if (cause.reason === 'history edge') return momentAt(program.device.history!.oldest, 'access');
  const isHost = !cause.thread.warp && cause.reason !== 'exit' && cause.reason !== 'focus';
  const isAfterAccess = cause.shownAt !== undefined;
  return momentAt(program.device.clock, isAfterAccess ? 'access' : isHost ? 'host' : 'instruction');
}

/** Run control away from the present. The run itself stays held at its last stop, and the host with it. */
export class Travel {
  readonly stage: Stage;
  /** What a launch ran into while it ran ahead for a search. The run takes it when it gets there. */
  private ahead: Happening | undefined;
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
    this.stage = {
      ...{ program, traps, timeline: this.timeline, watchpoints: owner.watchpoints, marks: this.marks },
      stopsAt: (kind) => owner.stopsAt(kind),
      stopsIn: (launch) => run.stopsIn(launch),
      review: (outcome) => this.review(outcome),
      runAhead: (pcs, wanted) => this.runAhead(pcs, wanted),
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

  get hasRunIntoTrouble(): boolean {
    return this.ahead !== undefined;
  }

  takeAhead(): Happening | undefined {
    const { ahead } = this;
    this.ahead = undefined;
    return ahead;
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
    this.home = this.activity = this.ahead = undefined;
    this.run.traps.interceptor = undefined;
    this.timeline.history.seek(Infinity);
  }

  /** Runs a search from this stop. One that ends nowhere leaves the stop as it was, with all that came from it. */
  search(work: (before: number) => Promise<Verdict>): Promise<Answer> {
    const stop = this.run.requireStop();
    const wasAway = this.isAway;
    if (!wasAway) this.leave(stop);
    this.activity = 'searching';
    this.run.stop = undefined;
    return this.timeline.during(() => this.conduct(stop, wasAway, work));
  }

  /** A move must end in a stop, even if that is where it began. */
  move(work: (before: number) => Promise<Landing>): void {
    const stay = (message: string): void => {
      const { stop } = this.run;
      if (stop) this.run.announce({ ...stop.cause, reason: 'pause', breakpointIds: undefined, message });
    };
    this.search(work).then(
      ({ moved, message }) => moved || stay(message),
      (error: unknown) => stay(messageOf(error)),
    );
  }

  /** Runs forward until something stops it, or the present is reached and the run goes on by itself. */
  async replay(interrupted: () => boolean, arrive: () => void): Promise<void> {
    const { run, timeline } = this;
    const [home, isAtFinding] = [this.home!, run.stop?.cause.finding !== undefined];
    let hostStops: PastStop[] | undefined;
    this.activity = 'replaying';
    run.stop = undefined;
    const start = run.program.device.clock;
    const next = async (): Promise<Landing | undefined> => {
      for (;;) {
        const outcome = await timeline.replay(run.traps.step, interrupted);
        if (outcome.kind === 'present') return undefined;
        if (outcome.kind === 'launch') {
          run.pass(timeline.history.launch);
          const landing = await hostStopAt((hostStops ??= knownStops(this.stage)), run.program.device.clock);
          if (landing) return landing;
        } else if (
          outcome.kind !== 'reached' &&
          !(isAtFinding && isFinding(outcome) && run.program.device.clock === start)
        ) {
          const cause = this.review(outcome);
          if (cause) return { cause };
        }
      }
    };
    try {
      const landing = await timeline.during(next);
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

  private leave({ cause }: Stop): void {
    const { launch } = this.run.threads;
    const isLasting = launch
      ? cause.reason === 'exception' && (launch.failure ?? !cause.finding)
      : cause.reason !== 'pause' && (cause.reason !== 'exit' || this.stopsAtExit);
    this.home = { launch, cause: isLasting ? cause : undefined };
  }

  /** A change in the past makes it the present. */
  private noticeEdit(): void {
    const { inPast, launch } = this.timeline.history;
    if (!this.home || this.activity || inPast || !launch) return;
    const { clock } = this.run.program.device;
    this.marks.length = this.marks.findLastIndex(({ time }) => time <= clock) + 1;
    this.home = this.ahead = undefined;
    this.futures++;
  }

  private async conduct(stop: Stop, wasAway: boolean, work: (before: number) => Promise<Verdict>): Promise<Answer> {
    const { run, timeline, abandoned } = this;
    const { history } = timeline;
    // A call of a paused host may be on its way.
    if (!run.threads.launch) await drainOutput();
    const [before, time, lane, present] = [momentOf(stop), run.program.device.clock, stop.lane, history.present];
    const { launch } = run.threads;
    const bookmark = history.bookmark();
    const verdict = await work(before).catch((error: unknown) => {
      return error instanceof Cancelled ? 'The search was cancelled.' : { error };
    });
    run.traps.step = undefined;
    if (abandoned !== this.abandoned) {
      bookmark.drop();
      throw new UserError('The program has ended.');
    }
    if (typeof verdict !== 'string' && 'cause' in verdict) {
      bookmark.drop();
      this.activity = undefined;
      this.land(verdict);
      return { moved: true, message: verdict.cause.message ?? '' };
    }
    // The way back cannot be given up.
    const wasPresent = !bookmark.inPast && present === history.present;
    do timeline.cancelled = false;
    while (
      !(await timeline.seek(wasPresent ? Infinity : time).then(
        () => true,
        () => abandoned !== this.abandoned,
      ))
    );
    this.activity = undefined;
    if (abandoned !== this.abandoned) throw new UserError('The program has ended.');
    if (wasPresent || bookmark.inPast) {
      bookmark.restore();
      if (!wasAway) this.home = undefined;
      run.enter(launch);
      run.stop = stop;
    } else this.land({ cause: { ...carried(stop.cause), reason: 'goto' }, lane });
    if (typeof verdict !== 'string') throw verdict.error;
    return { moved: run.stop !== stop, message: verdict };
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
    if (outcome.kind !== 'fault' && outcome.kind !== 'violation') return run.review(launch, outcome);
    const { message } = outcome.kind === 'fault' ? outcome.fault : outcome.violation;
    const { clock } = run.program.device;
    const mark = this.marks.find(({ time, incident }) => time === clock && incident?.message === message);
    const fault = outcome.kind === 'fault' && { ...outcome.fault, warp: outcome.fault.warp.now ?? outcome.fault.warp };
    return run.review(launch, { ...outcome, ...(fault && { fault }), finding: mark?.finding });
  }

  /** On the way, breakpoints count and log, and findings are made, but nothing stops it. */
  private async runAhead(
    pcs: readonly number[],
    wanted: Wanted,
  ): Promise<Extract<Outcome, { kind: 'trap' }> | undefined> {
    const { run, timeline } = this;
    const { launch, lane } = wanted;
    await timeline.seek(Infinity);
    if (this.ahead || launch.failure || launch.stateOf(wanted.block) === 'ended') return undefined;
    const start = run.program.symbols.bodyStart(launch.kernel);
    let warp = launch.blocks.flatMap(({ warps }) => warps).find((other) => isWanted(other, wanted));
    const accepts = (other: NonNullable<typeof warp>, lanes: number): boolean =>
      isWanted(other, wanted) && hasLane(lanes, lane);
    run.enter(launch);
    run.traps.enabled = true;
    run.traps.pursue({ pcsIn: () => [start, ...pcs], accepts }, launch);
    try {
      for (;;) {
        // It never arrives, but tells when the lane has exited.
        const step = warp && { warp, lane, depth: 0, arrived: (): boolean => false };
        const outcome = await run.advance(launch, step, () => timeline.cancelled);
        if (outcome.kind === 'fuel') throw new Cancelled();
        if (outcome.kind === 'step' || outcome.kind === 'finished' || outcome.kind === 'reached') return undefined;
        if (outcome.kind === 'fault' || outcome.kind === 'unsupported') {
          this.ahead = outcome;
          return undefined;
        }
        run.review(launch, outcome);
        if (outcome.kind !== 'trap' || !accepts(outcome.warp, run.traps.arrival!.goal ? -1 : 0)) continue;
        if (pcs.includes(outcome.pc)) return outcome;
        warp = outcome.warp;
      }
    } finally {
      run.traps.pursue(undefined);
    }
  }
}

const isFinding = ({ kind }: ReplayOutcome): boolean => kind === 'fault' || kind === 'violation';

/** The same place, in the objects of a later visit. */
function carried({ thread, shownAt, shownIn }: StopCause): Omit<StopCause, 'reason'> {
  const warp = thread.warp?.now;
  if (!warp) return { thread: HOST };
  return { thread: threadOf(warp), shownAt: shownAt && { ...shownAt, warp }, shownIn: shownIn && { ...shownIn, warp } };
}
