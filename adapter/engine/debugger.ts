import { resolve } from 'node:path';
import type { Module } from '../../emulator/index';
import { FAILURE_STATUS, messageOf, UserError } from '../errors';
import type { Value } from '../symbols/index';
import type { LaunchAttributes } from './attributes';
import { Breakpoints, type BreakpointRequest, type BreakpointStatus } from './breakpoints';
import type { FindingKind } from './findings';
import type { StackFrame } from './program';
import { Run } from './run';
import { scopesOf, type Scope } from './scopes';
import { Session, type RunResult, type SessionListener } from './session';
import { Sources } from './sources';
import type { StepKind } from './stepping';
import type { Stop } from './stop';
import { HOST, threadOf, type FocusRequest, type Thread } from './threads';
import { requireWatchable, targetOfAddress, targetOfValue } from './watch-targets';
import { Watchpoints, type WatchpointRequest, type WatchTarget } from './watchpoints';

export interface DebuggerListener extends SessionListener {
  /** Also when the focus moves. */
  stopped(stop: Stop): void;
  breakpointChanged(status: BreakpointStatus): void;
  /** Whole lines of our own: log points, warnings, and why a run ended badly. */
  log(lines: string[]): void;
  /** Once for each run that started, unless a new `load` replaced it. */
  ended(status: number): void;
}

interface Loaded {
  readonly attributes: LaunchAttributes;
  readonly session: Session;
  /** Undefined when the program runs without debugging. */
  readonly run: Run | undefined;
  built: boolean;
  /** Settles once the program has gone. Undefined until it starts. */
  finished?: Promise<void>;
  over: boolean;
}

/**
 * The debugger that the editor, the terminal and the library all drive. Breakpoints can be set at any time and outlive
 * a run. A call that makes no sense at the moment throws `UserError` and changes nothing.
 */
export class Debugger {
  private lastId = 0;
  private readonly sources = new Sources();
  private readonly breakpoints: Breakpoints;
  private readonly watchpoints: Watchpoints;
  /** Undefined stands for every kind. */
  private stoppingKinds: ReadonlySet<string> | undefined;
  private loaded: Loaded | undefined;
  /** The text of each module as it was last loaded, to tell when a restart has changed the program. */
  private readonly moduleTexts: string[] = [];

  constructor(private readonly listener: DebuggerListener) {
    const newId = (): number => ++this.lastId;
    const changed = (status: BreakpointStatus): void => listener.breakpointChanged(status);
    this.breakpoints = new Breakpoints(this.sources, newId, changed);
    this.watchpoints = new Watchpoints(newId, changed);
  }

  /** Ends any earlier run and builds the program, ready for `start`. Rejects with `UserError`, unless cancelled. */
  async load(attributes: LaunchAttributes, mode: 'debug' | 'run'): Promise<void> {
    const previous = this.loaded;
    this.sources.refresh();
    attributes.program.forEach((path) => this.sources.learn(resolve(attributes.cwd ?? '', path)));
    const run = mode === 'debug' ? this.createRun(attributes) : undefined;
    const session = run?.session ?? new Session(attributes, this.listener);
    const loaded: Loaded = (this.loaded = { attributes, session, run, built: false, over: false });
    this.breakpoints.attach(run?.program);
    if (run) this.watchpoints.attach(run.program);
    await end(previous);
    try {
      await session.build();
      loaded.built = true;
    } catch (error) {
      if (!session.terminated) throw error;
    }
  }

  /** Runs the program that `load` built. It does nothing if that has yet to be built or has already started. */
  start(): void {
    if (this.loaded?.built) this.loaded.finished ??= this.runToEnd(this.loaded);
  }

  /** Ends the build or the program. Resolves once it has gone. */
  terminate(): Promise<void> {
    return end(this.loaded);
  }

  /** Replaces the breakpoints of a file or, with no path, those on functions. */
  setBreakpoints(path: string | undefined, requests: readonly BreakpointRequest[]): BreakpointStatus[] {
    const statuses = this.breakpoints.replace(path, requests);
    this.loaded?.run?.traps.setBreakpoints(this.breakpoints.byPc());
    return statuses;
  }

  setWatchpoints(requests: readonly (WatchpointRequest | string)[]): BreakpointStatus[] {
    return this.watchpoints.replace(requests);
  }

  /** Chooses the kinds of finding that stop the program. At first they all do. */
  stopAtFindings(kinds: readonly string[]): void {
    this.stoppingKinds = new Set(kinds);
  }

  continue(): void {
    this.run.requireStop();
    this.run.resume();
  }

  pause(): void {
    this.run.pause();
  }

  /** Follows the thread's focus lane. On the host, it goes to the start of the next kernel. */
  step(threadId: number, kind: StepKind): void {
    this.run.step(this.thread(threadId), kind);
  }

  focus(request: FocusRequest): void {
    this.run.focus(request);
  }

  /** Warps come and go while the program runs, so they are listed only at a stop. */
  threads(): Thread[] {
    const run = this.loaded?.run;
    return run?.stop ? run.threads.list() : [HOST];
  }

  get stop(): Stop {
    return this.run.requireStop();
  }

  stack(threadId: number): StackFrame[] {
    return this.stop.stack(this.thread(threadId));
  }

  scopes(frame: StackFrame): Scope[] {
    const warp = frame.code?.frame.warp;
    const thread = warp ? threadOf(warp) : HOST;
    const focusLane = (lane: number): void => this.focus({ threadId: thread.id, lane });
    return scopesOf(this.stop.program, frame, this.stop.stack(thread), focusLane);
  }

  /** Throws `ExpressionError`, and then has changed nothing. */
  evaluate(text: string, frame = this.stop.frame(), options?: { assign?: boolean }): Value {
    return this.stop.program.viewpoint(frame).evaluate(text, options);
  }

  complete(text: string, frame = this.stop.frame()): { start: number; names: string[] } {
    return this.stop.program.viewpoint(frame).complete(text);
  }

  /** Throws `UserError` with the reason if the value cannot be watched. */
  targetOfValue(value: Value, frame = this.stop.frame(), size?: number): WatchTarget {
    return targetOfValue(this.stop.program, frame, value, size);
  }

  targetOfAddress(text: string, size?: number): WatchTarget {
    const target = targetOfAddress(text, size);
    const stop = this.loaded?.run?.stop;
    if (stop) requireWatchable(stop.program, stop.frame(), target);
    return target;
  }

  private get run(): Run {
    if (!this.loaded?.finished) throw new UserError('The program has not started.');
    if (this.loaded.over) throw new UserError('The program has ended.');
    if (!this.loaded.run) throw new UserError('The program is running without debugging.');
    return this.loaded.run;
  }

  private thread(id: number): Thread {
    this.run.requireStop();
    return this.run.threads.get(id);
  }

  private createRun(attributes: LaunchAttributes): Run {
    const run: Run = new Run(attributes, {
      listener: this.listener,
      sources: this.sources,
      watchpoints: this.watchpoints,
      stopsAt: (kind: FindingKind) => this.stoppingKinds?.has(kind) ?? true,
      moduleLoaded: (module) => this.loaded?.run === run && this.moduleLoaded(run, module),
      stopped: (stop) => this.listener.stopped(stop),
      log: (lines) => this.listener.log(lines),
    });
    return run;
  }

  private moduleLoaded({ program, traps }: Run, module: Module): void {
    const index = program.modules.indexOf(module);
    if (index < this.moduleTexts.length && this.moduleTexts[index] !== module.ptx.text) this.watchpoints.retireNamed();
    this.moduleTexts[index] = module.ptx.text;
    this.breakpoints.moduleLoaded(program, module);
    traps.setBreakpoints(this.breakpoints.byPc());
  }

  private async runToEnd(loaded: Loaded): Promise<void> {
    const { attributes, session, run } = loaded;
    const { status, crash } = await session
      .run()
      .catch((error: unknown): RunResult => ({ status: FAILURE_STATUS, crash: messageOf(error), findings: [] }));
    if (!session.terminated) {
      this.listener.log([crash, run?.filter.warning()].filter((line) => line !== undefined));
      // A host program can die while its kernel is running or stopped.
      session.terminate();
      if (run) run.threads.launch = undefined;
      if (run && attributes.stopAtExit) await run.hold({ reason: 'exit', thread: HOST });
    }
    run?.resume();
    loaded.over = true;
    if (this.loaded === loaded) this.listener.ended(status);
  }
}

async function end(loaded: Loaded | undefined): Promise<void> {
  loaded?.session.terminate();
  loaded?.run?.resume();
  await loaded?.finished;
}
