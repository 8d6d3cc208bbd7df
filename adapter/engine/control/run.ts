import type { Allocation, Launch, Module, Outcome, Step, Tracer, Warp } from '../../../emulator/index';
import { UserError } from '../../errors';
import type { LaunchAttributes } from '../attributes';
import type { Breakpoints } from '../breakpoints/breakpoints';
import { placeEverywhere, type BreakpointSite } from '../breakpoints/placement';
import type { Finding, FindingKind } from '../findings';
import { TimeMachine } from '../history/time-machine';
import { Travel } from '../history/travel';
import type { CallFilter } from '../host/calls';
import { HostRun } from '../host/host-run';
import { requireChangeable } from '../inspection/memory';
import { Program } from '../inspection/program';
import type { Sources } from '../inspection/sources';
import { formatAddress, hasLane, maskOf } from '../lanes';
import { Session, type Happening, type SessionListener, type Supervisor } from '../session/session';
import { Copies } from '../watchpoints/copies';
import type { Watchpoints, WatchReport } from '../watchpoints/watchpoints';
import { nextGoal, placeGoal, type Goal } from './goals';
import { jump, jumpTarget } from './jumps';
import { callDepth, planInstructionStep, planStep, stepToOwnCode, type StepKind, type StepUnit } from './stepping';
import { Stop, type StopCause } from './stop';
import { HOST, threadOf, Threads, type FocusRequest, type Thread } from './threads';
import { Traps } from './traps';

/** Sees a run go by. Only `instruction` and `access` slow it. */
export interface RunTracer extends Tracer {
  launchStarted?(launch: Launch): void;
  launchEnded?(launch: Launch): void;
}

/** What a run takes from the debugger that owns it. */
export interface RunOwner {
  readonly listener: SessionListener;
  readonly sources: Sources;
  readonly watchpoints: Watchpoints;
  readonly breakpoints: Breakpoints;
  stopsAt(kind: FindingKind | CallFilter): boolean;
  moduleLoaded(module: Module): void;
  stopped(stop: Stop): void;
  log(lines: string[]): void;
}

/** Run control for one run of the program: where on its one timeline to stop. */
export class Run implements Supervisor {
  readonly session: Session;
  readonly program: Program;
  readonly threads: Threads = new Threads(() => this.host.otherThreads());
  readonly host: HostRun;
  readonly traps: Traps;
  readonly copies: Copies;
  readonly history: TimeMachine;
  stop: Stop | undefined;
  /** Why the program last stopped, wherever the focus has moved since. */
  announced: StopCause = { reason: 'pause', thread: HOST };
  /** The host is held by a signal, and not by gdb. */
  isHostSuspended = false;
  private readonly travel: Travel;
  /** Settles when the present stop is over. */
  private released = Promise.resolve();
  private release = (): void => {};
  private tracer: RunTracer | undefined;
  private pausing = false;
  /** The frames in which a step by line began, unless it may enter others. */
  private stepFrames: Set<object | undefined> | undefined;
  private stepUnit: StepUnit = 'line';
  /** A step has run out of the code that it was in, and ends at the next kernel line that any thread reaches. */
  private steppingToEntry = false;
  /** A step from the host has entered this launch, or is about to. One that runs off its end goes back there. */
  private enteredFromHost = false;
  /** Where threads come into the user's code: the start of the outermost such function of the last step. */
  private ownEntry: number | undefined;

  constructor(
    private readonly attributes: LaunchAttributes,
    private readonly owner: RunOwner,
  ) {
    this.session = new Session(attributes, owner.listener, this);
    this.program = new Program(this.session.device, this.session.symbols, owner.sources);
    this.traps = new Traps(
      this.program,
      (lines) => owner.log(lines),
      () => owner.watchpoints.endReturned('at a return'),
    );
    this.copies = new Copies(this.program, owner.watchpoints, (cause) => this.holdHost(cause));
    this.host = new HostRun(attributes, this, owner);
    this.travel = new Travel(this, owner, attributes.stopAtExit);
    this.history = new TimeMachine(this, this.travel);
  }

  requireStop(): Stop {
    if (!this.stop) throw new UserError('The program is running. Pause it first.');
    return this.stop;
  }

  resume(): void {
    if (this.travel.isAway)
      return void this.travel.replay(
        () => this.pausing,
        () => this.release(),
      );
    this.stop = undefined;
    this.release();
  }

  /** Lets go of a program that has been ended, wherever in time the user is. */
  end(): void {
    void this.host.close();
    this.programEnded();
    this.resume();
  }

  programEnded(): void {
    if (this.travel.isAway) this.stop = undefined;
    this.travel.abandon();
  }

  whilePast(): Promise<void> | undefined {
    return this.travel.isAway ? this.released : undefined;
  }

  /** Resolves when the run goes on from its stop. Undefined if it is at none. */
  whileHeld(): Promise<void> | undefined {
    return this.stop ? this.released : this.whilePast();
  }

  stopsIn(launch: Launch): boolean {
    return !launch.failure && this.session.record.filter.accepts(launch.kernel.name);
  }

  /** The device is now somewhere in this launch, or in none. */
  enter(launch: Launch | undefined): void {
    this.threads.launch = launch;
    if (launch) this.traps.enabled = this.stopsIn(launch);
  }

  /** The launch has ended, and in a replay another may have begun. */
  pass(next: Launch | undefined): void {
    this.threads.launch = undefined;
    this.steppingToEntry ||= this.traps.step !== undefined;
    this.traps.step = undefined;
    if (next) this.begin(next);
  }

  /** Runs the launch at the present, and dates what it finds. */
  async advance(launch: Launch, step: Step | undefined, interrupted: () => boolean): Promise<Happening> {
    this.program.device.findSpecialValues(this.owner.stopsAt('special-value'));
    const outcome = await this.session.advance(launch, step, interrupted);
    if (outcome.finding && outcome.kind === 'fault') this.travel.mark(outcome.finding, outcome.fault);
    if (outcome.finding && outcome.kind === 'violation') this.travel.mark(outcome.finding, outcome.violation);
    return outcome;
  }

  pause(): void {
    if (this.stop || this.pausing || this.travel.pause()) return;
    this.pausing = true;
    if (!this.threads.launch && !this.travel.isAway) void this.pauseHost();
  }

  trace(tracer: RunTracer | undefined): void {
    this.tracer = tracer;
    this.program.device.trace(tracer?.instruction || tracer?.access ? tracer : undefined);
  }

  /** `level` is the index in the thread's stack of the frame to step in. */
  step(thread: Thread, kind: StepKind, unit: StepUnit, level: number): void {
    const stop = this.requireStop();
    const { warp } = thread;
    this.stepUnit = unit;
    this.stepFrames = undefined;
    if (!warp && this.host.planStep(thread, kind, stop.stack(thread)[level])) {
      this.stepUnit = 'line';
      this.steppingToEntry = this.enteredFromHost = kind === 'in';
      return this.resume();
    }
    if (!warp || warp.block.launch.failure) {
      this.steppingToEntry = true;
      return this.resume();
    }
    const lane = this.threads.focusAmong(warp, 1 << this.threads.laneOf(warp));
    const stack = stop.stack(threadOf(warp)).slice(level);
    if (stack.length === 0) throw new UserError(`There is no frame ${level}.`);
    if (unit === 'line' && kind !== 'in') this.stepFrames = new Set(stack.map(({ code }) => code?.instance));
    const outermost = stack.findLast(({ library }) => !library)?.code?.frame.function;
    this.ownEntry = outermost && this.program.symbols.bodyStart(outermost);
    const step =
      unit === 'line'
        ? planStep(this.program, warp, lane, kind, stack)
        : planInstructionStep(this.program, warp, lane, kind, callDepth(stack));
    const isAhead = stop.shownPc(warp, lane) !== undefined && warp.depth(lane) <= step.depth;
    if (isAhead && step.arrived(warp.frames(lane)[0].pc, warp.depth(lane))) {
      return this.announce(this.stepCause(warp, lane));
    }
    this.traps.step = step;
    this.resume();
  }

  runTo(site: BreakpointSite): void {
    const { cause, lane = 0 } = this.requireStop();
    this.pursue(placeGoal(placeEverywhere(this.program, site), cause.thread.warp, lane));
  }

  runToNext(unit: 'block' | 'launch'): void {
    this.requireStop();
    this.pursue(nextGoal(this.program.symbols, unit, this.threads.launch));
  }

  jumpTarget({ warp }: Thread, site: BreakpointSite): number {
    if (!warp) throw new UserError('Only a device thread can jump.');
    return jumpTarget(this.program, warp, this.threads.laneOf(warp), site);
  }

  jump(thread: Thread, site: BreakpointSite): void {
    const pc = this.jumpTarget(thread, site);
    const warp = thread.warp!;
    requireChangeable(this.program.device);
    jump(warp, this.threads.focusAmong(warp, 1 << this.threads.laneOf(warp)), pc);
    this.announce({ reason: 'goto', thread });
  }

  focus(request: FocusRequest): void {
    const { cause } = this.requireStop();
    const thread = this.threads.move(cause.thread, request);
    const reason = cause.reason === 'exit' ? 'exit' : 'focus';
    this.show({
      reason,
      thread,
      finding: cause.finding,
      shownAt: cause.shownAt,
      shownIn: cause.shownIn,
      hostLine: cause.hostLine,
      signal: cause.signal,
    });
  }

  /** Stops, until `resume`. */
  hold(cause: StopCause, silently = false): Promise<void> {
    this.release();
    this.released = new Promise((resolve) => (this.release = resolve));
    if (silently) this.stop = new Stop((this.announced = cause), this.program, this.threads, this.host);
    else this.announce(cause);
    return this.released;
  }

  moduleLoaded(module: Module): void {
    this.program.modules.push(module);
    this.owner.moduleLoaded(module);
  }

  bufferMade(allocation: Allocation, elementType: string): void {
    this.program.buffers.set(allocation, { name: allocation.name ?? formatAddress(allocation.address), elementType });
  }

  async foundOnHost(finding: Finding): Promise<void> {
    this.travel.mark(finding);
    if (!this.owner.stopsAt(finding.kind)) return this.released;
    await this.holdHost({ reason: 'exception', thread: HOST, finding, message: finding.message, hostLine: finding });
  }

  async execute(launch: Launch): Promise<void> {
    await this.released;
    this.tracer?.launchStarted?.(launch);
    this.host.calls.launchBegun(launch);
    this.begin(launch);
    // Another thread of the host can stop the run.
    const isInterrupted = (): boolean => this.pausing || this.stop !== undefined;
    for (;;) {
      const outcome = this.travel.scout.takeTrouble() ?? (await this.advance(launch, this.traps.step, isInterrupted));
      if (outcome.kind === 'finished') break;
      if (this.stop) {
        await this.released;
        continue;
      }
      const { future } = this.travel;
      const cause = this.review(launch, outcome);
      if (cause) await this.hold(cause);
      if (outcome.kind === 'unsupported' && !this.session.terminated && future === this.travel.future)
        throw this.session.refusal(outcome);
    }
    this.pass(undefined);
    if (this.enteredFromHost && this.steppingToEntry && this.host.finishLine()) this.steppingToEntry = false;
    this.enteredFromHost = false;
    this.owner.watchpoints.endReturned('after the launch');
    this.tracer?.launchEnded?.(launch);
    if (this.pausing) await this.pauseHost();
  }

  async holdHost(cause: StopCause): Promise<void> {
    await this.released;
    if (!this.session.terminated) await this.hold(cause);
  }

  private async pauseHost(): Promise<void> {
    const hold = async (): Promise<void> => {
      // A launch that was already on its way may have begun meanwhile. It then takes the pause.
      if (this.pausing && !this.threads.launch && !this.session.terminated) {
        await this.hold({ reason: 'pause', thread: HOST });
      }
    };
    if (this.host.halt()) return this.host.keepHalted(hold);
    this.isHostSuspended = true;
    await this.session.suspendHost();
    await hold();
    this.isHostSuspended = false;
    this.session.resumeHost();
  }

  private pursue(goal: Goal): void {
    this.traps.pursue(goal, this.threads.launch);
    this.resume();
  }

  private begin(launch: Launch): void {
    this.enter(launch);
    this.traps.begin(launch);
    const wanted = this.traps.enabled && (this.attributes.stopOnEntry || (this.steppingToEntry && this.isOwn(launch)));
    this.traps.awaitEntry(wanted ? this.program.symbols.bodyStart(launch.kernel) : undefined);
  }

  private isOwn({ kernel }: Launch): boolean {
    const { symbols, sources } = this.program;
    return sources.isOwn(symbols.lineAt(symbols.bodyStart(kernel)));
  }

  /** Undefined says to run on. */
  review(launch: Launch, outcome: Exclude<Happening, { kind: 'finished' }>): StopCause | undefined {
    switch (outcome.kind) {
      case 'fuel': {
        const warp = this.threads.runningWarp();
        return { reason: 'pause', thread: warp ? this.focusOn(warp, warp.active || warp.live) : HOST };
      }
      case 'trap':
        return this.reviewTrap(outcome.warp);
      case 'step':
        return this.traps.step && this.reviewStep(launch, { ...this.traps.step, warp: outcome.warp });
      case 'watch':
        return this.traps.enabled ? this.reviewWatch(outcome) : undefined;
      case 'violation':
        return this.findingCause(outcome.violation, outcome.finding);
      case 'fault':
        // The rest of the grid runs only to count the threads that fail alike.
        this.traps.enabled = false;
        return this.findingCause(outcome.fault, outcome.finding);
      case 'unsupported': {
        const thread = this.focusOn(outcome.warp, outcome.warp.active || outcome.warp.live);
        return { reason: 'exception', thread, message: this.session.refusal(outcome).message };
      }
    }
  }

  private findingCause({ warp, lane }: { warp: Warp; lane: number }, finding?: Finding): StopCause | undefined {
    if (!finding || !this.owner.stopsAt(finding.kind)) return undefined;
    return { reason: 'exception', thread: this.focusOn(warp, 1 << lane), finding, message: finding.message };
  }

  private reviewTrap(warp: Warp): StopCause | undefined {
    if (!this.traps.arrival) return undefined;
    const { breakpoints, lanes, entry, goal, returned, excuse } = this.traps.arrival;
    for (const { trigger } of breakpoints) trigger.stoppedAt(this.program.device.clock);
    if (returned) return this.watchCause(warp, returned);
    const thread = this.focusOn(warp, lanes);
    if (entry) this.traps.awaitEntry(undefined);
    if (breakpoints.length === 0) {
      if (goal) return { reason: 'step', thread };
      return this.steppingToEntry ? this.land(warp, this.threads.laneOf(warp)) : { reason: 'entry', thread };
    }
    const has = (key: string): boolean => breakpoints.some(({ site }) => key in site);
    const reason = has('path') ? 'breakpoint' : has('address') ? 'instruction breakpoint' : 'function breakpoint';
    if (reason !== 'instruction breakpoint') this.program.prefersPtx = breakpoints.some(({ inPtx }) => inPtx);
    return { reason, thread, breakpointIds: breakpoints.map(({ id }) => id), message: excuse };
  }

  private reviewWatch(outcome: Extract<Outcome, { kind: 'watch' }>): StopCause | undefined {
    const report = this.owner.watchpoints.review(outcome);
    const { warp, pc, hits } = outcome;
    return report && { ...this.watchCause(warp, report), shownAt: { warp, lanes: maskOf(hits), pc } };
  }

  private watchCause(warp: Warp, { lane, ids, lines }: WatchReport): StopCause {
    return {
      reason: 'data breakpoint',
      thread: this.focusOn(warp, 1 << lane),
      breakpointIds: ids,
      message: lines.join('\n'),
    };
  }

  /** A step that leaves the user's code goes on until it is back. One whose lane exits passes to the next thread. */
  private reviewStep(launch: Launch, { warp, lane }: Step): StopCause | undefined {
    this.traps.step = undefined;
    if (!launch.failure) {
      if (hasLane(warp.live, lane)) return this.land(warp, lane);
      // In a library's kernel, a trap finds the next call of the user's code far sooner than steps would.
      const next = this.isOwn(launch) || this.stepUnit === 'instruction' ? this.threads.runningWarp() : undefined;
      if (next) return this.land(next, this.threads.focusAmong(next, next.active || next.live));
      this.traps.awaitEntry(this.ownEntry);
    }
    this.steppingToEntry = true;
    return undefined;
  }

  private land(warp: Warp, lane: number): StopCause | undefined {
    const step =
      this.stepUnit === 'line'
        ? stepToOwnCode(this.program, warp, lane)
        : planInstructionStep(this.program, warp, lane, 'in', 0);
    if (step.arrived(warp.frames(lane)[0].pc, warp.depth(lane))) return this.stepCause(warp, lane);
    this.traps.step = step;
    return undefined;
  }

  private stepCause(warp: Warp, lane: number): StopCause {
    const shownIn = this.stepFrames && { warp, pc: warp.frames(lane)[0].pc, instances: this.stepFrames };
    return { reason: 'step', thread: threadOf(warp), shownIn };
  }

  private focusOn(warp: Warp, lanes: number): Thread {
    this.threads.focusAmong(warp, lanes);
    return threadOf(warp);
  }

  /** Any stop ends the step or the pause that was under way. */
  announce(cause: StopCause): void {
    this.announced = cause;
    this.traps.step = undefined;
    this.traps.pursue(undefined);
    this.host.stopped(cause);
    this.enteredFromHost &&= cause.thread.warp !== undefined;
    this.owner.watchpoints.endReturned('at a stop');
    if (this.steppingToEntry) this.traps.awaitEntry(undefined);
    this.pausing = this.steppingToEntry = false;
    const { warp } = cause.thread;
    if (warp && !cause.shownAt) this.traps.showAt(warp, warp.frames(this.threads.laneOf(warp))[0].pc);
    this.show(cause);
  }

  show(cause: StopCause): void {
    this.stop = new Stop(cause, this.program, this.threads, this.host);
    this.owner.stopped(this.stop);
  }
}
