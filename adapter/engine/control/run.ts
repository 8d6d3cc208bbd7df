import type { Allocation, Launch, Module, Step, Tracer } from '../../../emulator/index';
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
import { formatAddress } from '../lanes';
import { Session, type Happening, type SessionListener, type Supervisor } from '../session/session';
import { Copies } from '../watchpoints/copies';
import type { Watchpoints } from '../watchpoints/watchpoints';
import { Causes } from './causes';
import { nextGoal, placeGoal, type Goal } from './goals';
import { jump, jumpTarget } from './jumps';
import type { StepKind, StepUnit } from './step-plans';
import { Stepper } from './stepper';
import { Stop, type StopCause } from './stop';
import { HOST, Threads, type FocusRequest, type Thread } from './threads';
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
  readonly causes: Causes;
  stop: Stop | undefined;
  /** Why the program last stopped, wherever the focus has moved since. */
  announced: StopCause = { reason: 'pause', thread: HOST };
  /** The host is held by a signal, and not by gdb. */
  isHostSuspended = false;
  private readonly stepper: Stepper;
  private readonly travel: Travel;
  /** Settles when the present stop is over. */
  private released = Promise.resolve();
  private release = (): void => {};
  private tracer: RunTracer | undefined;
  private pausing = false;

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
    this.stepper = new Stepper(this.program, this.threads, this.traps, this.host);
    this.causes = new Causes(this, this.stepper, owner);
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
    this.stepper.loseLane();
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
    const cause = this.stepper.begin(this.requireStop(), thread, kind, unit, level);
    if (cause) this.announce(cause);
    else this.resume();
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
    jump(warp, this.threads.follow(warp), pc);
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
      const cause = this.causes.of(launch, outcome);
      if (cause) await this.hold(cause);
      if (outcome.kind === 'unsupported' && !this.session.terminated && future === this.travel.future)
        throw this.session.refusal(outcome);
    }
    this.pass(undefined);
    this.stepper.returnToHost();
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
    const wanted = this.traps.enabled && (this.attributes.stopOnEntry || this.stepper.endsAtEntryOf(launch));
    this.traps.awaitEntry(wanted ? this.program.symbols.bodyStart(launch.kernel) : undefined);
  }

  /** Any stop ends the step or the pause that was under way. */
  announce(cause: StopCause): void {
    this.announced = cause;
    this.stepper.end(cause);
    this.traps.pursue(undefined);
    this.host.stopped(cause);
    this.owner.watchpoints.endReturned('at a stop');
    this.pausing = false;
    const { warp } = cause.thread;
    if (warp && !cause.shownAt) this.traps.showAt(warp, warp.frames(this.threads.laneOf(warp))[0].pc);
    this.show(cause);
  }

  show(cause: StopCause): void {
    this.stop = new Stop(cause, this.program, this.threads, this.host);
    this.owner.stopped(this.stop);
  }
}
