import { resolve } from 'node:path';
import type { Module } from '../../emulator/index';
import { UserError } from '../errors';
import type { Value } from '../symbols/index';
import type { LaunchAttributes } from './attributes';
import type { BreakpointInfo, BreakpointRequest } from './breakpoints/breakpoint';
import { Breakpoints, type BreakpointGroup } from './breakpoints/breakpoints';
import type { BreakpointSite } from './breakpoints/placement';
import type { BreakpointStatus } from './breakpoints/roster';
import { Trigger, type BreakpointChange } from './breakpoints/trigger';
import { LoadedProgram, type ProgramState } from './control/loaded-program';
import { Run, type RunTracer } from './control/run';
import type { StepKind, StepUnit } from './control/step-plans';
import type { Stop } from './control/stop';
import { Elsewhere, HOST, threadOf, type FocusRequest, type Thread } from './control/threads';
import { FINDING_KINDS, type Finding, type FindingKind } from './findings';
import type { TimeMachine } from './history/time-machine';
import type { Answer } from './history/travel';
import { listAllocations, type AllocationInfo } from './host/allocation-list';
import type { CallFilter, CallRecord } from './host/calls';
import { hostMemory } from './host/memory';
import { HostValue } from './host/values';
import { labelBuffers } from './inspection/allocations';
import { addressOf, disassemble, disassembleFunction, type Instruction } from './inspection/disassembly';
import type { MemoryView } from './inspection/memory';
import type { Program, StackFrame } from './inspection/program';
import { callScope, scopesOf, watchpointScope, type Scope } from './inspection/scopes';
import { Sources } from './inspection/sources';
import { Session, type SessionListener } from './session/session';
import { targetOfAddress, targetOfValue, type WatchTarget } from './watchpoints/targets';
import { placeOf, type ThreadPlace, type WatchpointInfo, type WatchpointRequest } from './watchpoints/watchpoint';
import { Watchpoints } from './watchpoints/watchpoints';

export interface DebuggerListener extends SessionListener {
  /** Also when the focus moves. */
  stopped(stop: Stop): void;
  breakpointChanged(status: BreakpointStatus): void;
  /** Whole lines of our own: log points, warnings, and why a run ended badly. */
  log(lines: string[]): void;
  /** Once for each run that started, unless a new `load` replaced it. */
  ended(status: number): void;
}

/** The thread whose shared and local memory an address means. */
export interface Viewer {
  readonly threadId: number;
  readonly lane: number;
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
  private stoppingKinds = new Set(Object.entries(FINDING_KINDS).flatMap(([kind, { stops }]) => (stops ? kind : [])));
  private tracer: RunTracer | undefined;
  private loaded: LoadedProgram | undefined;
  /** The text of each module as it was last loaded, to tell when a restart has changed the program. */
  private readonly moduleTexts: string[] = [];

  constructor(private readonly listener: DebuggerListener) {
    const newId = (): number => ++this.lastId;
    const changed = (status: BreakpointStatus): void => listener.breakpointChanged(status);
    this.breakpoints = new Breakpoints(this.sources, newId, changed);
    this.watchpoints = new Watchpoints({
      ...{ newId, changed },
      focusedThread: () => this.focusedThread(),
      awaitReturns: (pcs) => this.loaded?.run?.traps.awaitReturns(pcs),
      log: (lines) => lines.length > 0 && listener.log(lines),
    });
  }

  /** Ends any earlier run and builds the program, ready for `start`. Rejects with `UserError`, unless cancelled. */
  async load(attributes: LaunchAttributes, mode: 'debug' | 'run'): Promise<void> {
    const previous = this.loaded;
    this.sources.refresh();
    attributes.program.forEach((path) => this.sources.learn(resolve(attributes.cwd ?? '', path)));
    const run = mode === 'debug' ? this.createRun(attributes) : undefined;
    const session = run?.session ?? new Session(attributes, this.listener);
    const loaded: LoadedProgram = (this.loaded = new LoadedProgram(attributes, session, run, {
      report: (lines) => this.listener.log([...lines, ...(run ? this.watchpoints.summary() : [])]),
      ended: (status) => this.loaded === loaded && this.listener.ended(status),
    }));
    this.breakpoints.attach(run?.program, run && ((all) => run.host.gdb.arm(all)));
    if (run) this.watchpoints.attach(run.program);
    await previous?.terminate();
    await loaded.build();
  }

  /** Runs the program that `load` built. It does nothing if that has yet to be built or has already started. */
  start(): void {
    this.loaded?.start();
  }

  /** Ends the build or the program. Resolves once it has gone. */
  async terminate(): Promise<void> {
    await this.loaded?.terminate();
  }

  get state(): ProgramState {
    return this.loaded?.state ?? 'not started';
  }

  /** Throws unless the program has started and has not ended. */
  requireLive(): void {
    if (this.state === 'not started' || this.state === 'ended') throw new UserError('The program is not running.');
  }

  /** The device code that the latest run has loaded so far. Undefined when there is no run to debug. */
  get program(): Program | undefined {
    return this.loaded?.run?.program;
  }

  /** Of the latest run, so far. */
  findings(): Finding[] {
    return this.loaded?.session.findingsSoFar() ?? [];
  }

  /** The latest API calls of the latest run, oldest first. */
  calls(): CallRecord[] {
    return this.loaded?.run?.host.calls.list() ?? [];
  }

  /** What the program has allocated and not freed. */
  allocations(): AllocationInfo[] {
    const run = this.loaded?.run;
    return run ? listAllocations(run.program, run.host.gdb.cuda) : [];
  }

  /** Adds to the program's standard input, or with no text ends it. */
  type(text: string | undefined): void {
    this.requireLive();
    this.loaded!.session.type(text);
  }

  /** It lasts from one run to the next. */
  trace(tracer: RunTracer | undefined): void {
    this.tracer = tracer;
    this.loaded?.run?.trace(tracer);
  }

  /** For an editor. One that stays keeps its id and its hits, and those that were added singly are left alone. */
  setBreakpoints(group: BreakpointGroup, requests: readonly BreakpointRequest[]): BreakpointStatus[] {
    const statuses = this.breakpoints.replace(group, requests);
    this.armBreakpoints();
    return statuses;
  }

  /** Likewise. A string stands for one that the client refused, and gives the reason. */
  setWatchpoints(requests: readonly (WatchpointRequest | string)[]): BreakpointStatus[] {
    return this.watchpoints.replace(requests);
  }

  /** Throws if an option is malformed. One whose site has no code is kept, with a status that says so. */
  addBreakpoint(request: BreakpointRequest): BreakpointStatus {
    Trigger.check(request);
    const status = this.breakpoints.add(request);
    this.armBreakpoints();
    return status;
  }

  addWatchpoint(request: WatchpointRequest): BreakpointStatus {
    Trigger.check(request);
    return this.watchpoints.add(request);
  }

  /** Gives the id of what was just added or, if that has failed, removes it and throws the reason. */
  confirm({ id, state, message }: BreakpointStatus): number {
    if (state !== 'failed') return id;
    this.removeBreakpoint(id);
    throw new UserError(message);
  }

  /** For a watchpoint too. It keeps its id and its hits. */
  changeBreakpoint(id: number, change: BreakpointChange): void {
    this.editBreakpoint(id, change);
  }

  /** For a watchpoint too. */
  removeBreakpoint(id: number): void {
    this.editBreakpoint(id, undefined);
  }

  listBreakpoints(): BreakpointInfo[] {
    return this.breakpoints.list();
  }

  listWatchpoints(): WatchpointInfo[] {
    return this.watchpoints.list();
  }

  /** Chooses the kinds of finding that stop the program. At first, `FINDING_KINDS` says which do. */
  stopAtFindings(kinds: readonly string[]): void {
    this.stoppingKinds = new Set(kinds);
  }

  stoppingFindings(): string[] {
    return [...this.stoppingKinds];
  }

  continue(): void {
    this.run.requireStop();
    this.run.resume();
  }

  pause(): void {
    this.run.pause();
  }

  /** Follows the thread's focus lane, from frame `level` of its stack. On the host with no gdb, it goes to the next kernel. */
  step(threadId: number, kind: StepKind, unit: StepUnit = 'line', level = 0): void {
    this.run.step(this.thread(threadId), kind, unit, level);
  }

  /** Runs until the focus lane gets there or, once that has exited, until any thread does. */
  runTo(site: BreakpointSite): void {
    this.run.runTo(site);
  }

  /** Runs to its first line, past the plain breakpoints on the way. */
  runToNext(unit: 'block' | 'launch'): void {
    this.run.runToNext(unit);
  }

  /** The instruction to which `jump` would go. Throws the reason if there is none. */
  jumpTarget(threadId: number, site: BreakpointSite): Instruction {
    const pc = this.run.jumpTarget(this.thread(threadId), site);
    return this.disassemble(addressOf(this.run.program.device.locate(pc)), 1)[0]!;
  }

  /** Moves the focus lane, and the lanes that are with it, within their function. The program stays stopped. */
  jump(threadId: number, site: BreakpointSite): void {
    this.run.jump(this.thread(threadId), site);
  }

  /** A thread that does not exist at this time is gone to, at the present line. Only then is there a promise. */
  focus(request: FocusRequest): Promise<Answer> | undefined {
    try {
      this.run.focus(request);
      return undefined;
    } catch (error) {
      if (error instanceof Elsewhere) return this.history.goToThread(error.request);
      throw error;
    }
  }

  /** Refuses a thread that does not exist at this time. */
  focusHere(request: FocusRequest): void {
    this.run.focus(request);
  }

  get history(): TimeMachine {
    return this.run.history;
  }

  /** Puts a program that has ended back at its last stop, with its history open. Going on from there ends it again. */
  reopen(): void {
    this.loaded?.reopen();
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
    const focusLane = (lane: number): void => this.run.focus({ threadId: thread.id, lane });
    const scopes = scopesOf(this.stop.program, frame, this.stop.stack(thread), focusLane);
    const call = warp ? undefined : this.run.host.waitingIn(frame);
    if (call) scopes.unshift(callScope(call));
    return this.listWatchpoints().length > 0 ? [...scopes, watchpointScope(() => this.listWatchpoints())] : scopes;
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
    const onDevice = value instanceof HostValue && value.pointsTo === undefined ? value.deviceCopy() : value;
    // A copy by the host has no variables, and is described in the names that are known now.
    labelBuffers(this.stop.program, this.stop.stack());
    return targetOfValue(this.stop.program, frame.code?.frame, onDevice, size);
  }

  targetOfAddress(text: string, size?: number): WatchTarget {
    const stop = this.loaded?.run?.stop;
    const frame = stop?.frame().code?.frame;
    return targetOfAddress(text, size, frame && { program: stop!.program, frame });
  }

  /** An entry for each address from this one on. Those between functions are undefined. */
  disassemble(address: number, count: number): (Instruction | undefined)[] {
    return disassemble(this.run.program, address, count);
  }

  /** The function that holds an address, or each one of a name. */
  disassembleFunction(which: number | string): Instruction[] {
    return disassembleFunction(this.run.program, which);
  }

  /** As much of the range as lies in one allocation, variable or stack. By default, as the focus lane sees it. */
  readMemory(address: number, length: number, viewer?: Viewer): Uint8Array {
    return this.memory(viewer).read(address, length);
  }

  /** Writes all the bytes or none. */
  writeMemory(address: number, bytes: Uint8Array, viewer?: Viewer): void {
    this.memory(viewer).write(address, bytes);
  }

  private memory(viewer: Viewer | undefined): Pick<MemoryView, 'read' | 'write'> {
    const thread = viewer ? this.thread(viewer.threadId) : this.stop.cause.thread;
    const device = this.stop.memory(thread, viewer?.lane);
    return hostMemory(this.run.host.halted, device, !thread.warp);
  }

  private editBreakpoint(id: number, change: BreakpointChange | undefined): void {
    if (!this.breakpoints.edit(id, change) && !this.watchpoints.edit(id, change)) {
      throw new UserError(`There is no breakpoint or watchpoint ${id}.`);
    }
    this.armBreakpoints();
  }

  private armBreakpoints(): void {
    this.sources.adopt(this.breakpoints.files());
    this.loaded?.run?.traps.setBreakpoints(this.breakpoints.byPc());
  }

  private focusedThread(): ThreadPlace {
    const { cause, lane = 0 } = this.stop;
    if (!cause.thread.warp) throw new UserError('To watch in one thread, first focus a device thread.');
    return placeOf(cause.thread.warp, lane);
  }

  private stopped(stop: Stop): void {
    const hit = this.listBreakpoints().filter(({ status }) => stop.cause.breakpointIds?.includes(status.id));
    this.listener.stopped(stop);
    for (const { status, request } of hit) if (request.temporary) this.breakpoints.edit(status.id, undefined);
    if (hit.some(({ request }) => request.temporary)) this.armBreakpoints();
  }

  private get run(): Run {
    if (this.state === 'not started') throw new UserError('The program has not started.');
    if (this.state === 'ended') throw new UserError('The program has ended.');
    if (!this.loaded?.run) throw new UserError('The program is running without debugging.');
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
      breakpoints: this.breakpoints,
      stopsAt: (kind: FindingKind | CallFilter) => this.stoppingKinds.has(kind),
      moduleLoaded: (module) => this.loaded?.run === run && this.moduleLoaded(run, module),
      stopped: (stop) => this.stopped(stop),
      log: (lines) => this.listener.log(lines),
    });
    run.trace(this.tracer);
    return run;
  }

  private moduleLoaded({ program }: Run, module: Module): void {
    const index = program.modules.indexOf(module);
    if (index < this.moduleTexts.length && this.moduleTexts[index] !== module.ptx.text) this.watchpoints.retireNamed();
    this.moduleTexts[index] = module.ptx.text;
    this.breakpoints.moduleLoaded(program, module);
    this.armBreakpoints();
  }
}
