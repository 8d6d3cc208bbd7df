import { UserError } from '../../errors';
import {
  drainOutput,
  type ApiCall,
  type CallFailure,
  type Crash,
  type CudaProcess,
  type Halt,
  type HostObserver,
} from '../../host/index';
import { ExpressionError, type Value, type Viewpoint } from '../../symbols/index';
import type { LaunchAttributes } from '../attributes';
import type { Run, RunOwner } from '../control/run';
import type { StepKind } from '../control/step-plans';
import type { StopCause } from '../control/stop';
import { HOST, type Thread } from '../control/threads';
import type { StackFrame } from '../inspection/program';
import { stoppingAmong } from './arrivals';
import { Attachment } from './attachment';
import { Calls, type CallRecord } from './calls';
import { describeCrash } from './crash';
import { watchForInput } from './input';
import type { HostPlace } from './place';
import { hostStack } from './stack';
import { HostStep } from './step';

/** Past the id of any warp that a debugger will wait for. */
const FIRST_OTHER_THREAD = 2_000_000_000;

/** Run control for the host program: its breakpoints, steps, crashes and calls. */
export class HostRun implements HostObserver {
  readonly calls: Calls;
  readonly gdb: Attachment;
  private step: HostStep | undefined;
  /** gdb's number for the thread that stopped last, which is then the one called `host`. */
  private stoppedThread: number | undefined;
  private crash: Crash | undefined;
  /** The process stays as it is while there are any, or the run is at a stop. */
  private holds = 0;
  /** What has been seen since the process last ran, and gdb's objects for it. */
  private seen = { stacks: new Map<number, StackFrame[]>(), objects: [] as string[] };
  private told = false;
  private stopWatching: (() => void) | undefined;

  constructor(
    attributes: LaunchAttributes,
    private readonly run: Run,
    private readonly owner: RunOwner,
  ) {
    const log = (lines: string[]): void => owner.log(lines);
    this.gdb = new Attachment(attributes, run.program, { halted: () => this.settle(), log });
    this.calls = new Calls({
      log,
      breakpoints: () => owner.breakpoints.all,
      stopsAt: (filter) => owner.stopsAt(filter),
      viewpoint: (call) => this.viewpointOf(call),
      stop: (cause) => this.hold(cause),
    });
  }

  started(pid: number): void {
    // A program that has used CUDA may yet replace itself with another.
    if (this.gdb.cuda) return;
    this.gdb.follow(pid);
    this.owner.breakpoints.placeOnHost();
    if (this.owner.listener.input !== 'typed') return;
    const hint = 'The program is waiting for input. Type a line in the Debug Console, or "-exec input end" to end it.';
    this.stopWatching ??= watchForInput(
      () => this.gdb.pid!,
      () => this.owner.log([hint]),
    );
  }

  connected(cuda: CudaProcess): void {
    this.gdb.follow(cuda.pid, cuda);
    // gdb does not notice the death of a process that it has halted, and until it does, nor can we.
    cuda.ended.addEventListener('abort', () => void this.close());
    this.owner.breakpoints.placeOnHost();
  }

  async crashed(crash: Crash): Promise<void> {
    if (crash.pid !== this.gdb.pid || this.run.session.terminated) return;
    const message = describeCrash(crash, this.run.program, this.gdb.cuda);
    if (!this.gdb.halt()) return this.owner.log([message]);
    this.crash = crash;
    await this.hold({ reason: 'exception', thread: HOST, message, signal: crash.signal });
  }

  beforeCall(call: ApiCall): Promise<void> {
    return this.calls.before(call, this.gdb.cuda!);
  }

  afterCall(failure: CallFailure | undefined): Promise<void> {
    return this.calls.after(failure);
  }

  /** Any stop ends the step that was under way. */
  stopped(cause: StopCause): void {
    this.step = undefined;
    this.calls.stopped(cause);
  }

  /** Says whether gdb has halted the process. One that does not use CUDA may be a script, with children that run. */
  halt(): boolean {
    return (this.gdb.cuda ?? this.gdb.place) !== undefined && this.gdb.halt() !== undefined;
  }

  /** Delivers the program's output first. */
  async keepHalted(work: () => Promise<void>): Promise<void> {
    this.holds++;
    await drainOutput();
    await work();
    this.holds--;
    this.settle();
  }

  /** Says whether gdb will take the step, once the run goes on. `frame` is the one to step in. */
  planStep(thread: Thread, kind: StepKind, frame: StackFrame | undefined): boolean {
    const place = this.crash ? undefined : this.look();
    if (place) this.step = new HostStep(place, this.numberOf(thread, place), kind, frame?.host?.level ?? 0);
    return place !== undefined;
  }

  /** The same, for a step that has run off the end of a kernel. */
  finishLine(): boolean {
    return this.planStep(HOST, 'over', undefined);
  }

  /** Undefined unless gdb has the process halted already. */
  get halted(): HostPlace | undefined {
    const { place } = this.gdb;
    return place?.inferior.state === 'halted' && !this.run.whilePast() ? place : undefined;
  }

  /** The CUDA call that a frame has made and is waiting in. */
  waitingIn(frame: StackFrame): CallRecord | undefined {
    const { present } = this.calls;
    if (!present || this.run.whilePast() || this.stoppedThread) return undefined;
    return !frame.host || frame === this.stack(HOST)?.find(({ library }) => !library) ? present.record : undefined;
  }

  /** Those beside the one called `host`, while gdb has them halted. */
  otherThreads(): Thread[] {
    const place = this.halted;
    if (!place) return [];
    const shown = this.numberOf(HOST, place);
    const others = place.inferior.threads().filter(({ id }) => id !== shown);
    return others.map(({ id, task }) => ({
      id: FIRST_OTHER_THREAD + id,
      name: `host thread ${task}`,
      warp: undefined,
    }));
  }

  /** Undefined if gdb cannot show it. */
  stack(thread: Thread): StackFrame[] | undefined {
    const place = this.look();
    if (!place) {
      if (this.gdb.problem && !this.told) this.owner.log([this.gdb.problem]);
      this.told ||= this.gdb.problem !== undefined;
      return undefined;
    }
    const number = this.numberOf(thread, place);
    const { stacks, objects } = this.seen;
    if (!stacks.has(number)) stacks.set(number, hostStack(place, number, thread === HOST && !!this.crash, objects));
    return stacks.get(number)!.length > 0 ? stacks.get(number) : undefined;
  }

  async close(): Promise<void> {
    this.stopWatching?.();
    await this.gdb.close();
  }

  private numberOf({ id }: Thread, { inferior }: HostPlace): number {
    if (id !== HOST.id) return id - FIRST_OTHER_THREAD;
    if (this.stoppedThread) return this.stoppedThread;
    const task = this.crash?.task ?? this.calls.present?.call.task;
    const threads = inferior.threads();
    return (threads.find((thread) => thread.task === task) ?? threads[0])?.id ?? 1;
  }

  private viewpointOf(call: CallRecord): Pick<Viewpoint, 'evaluate'> {
    const fill = (text: string): string => {
      const values = new Map(call.args().map(({ name, value }) => [name, value]));
      return text.replace(/(?<![\w.>])[a-z]\w*/gi, (name) => String(values.get(name) ?? name));
    };
    return {
      evaluate: (text) => {
        try {
          return this.run.program.viewpoint().evaluate(fill(text));
        } catch (error) {
          const caller = error instanceof ExpressionError && this.stack(HOST)?.find(({ library }) => !library)?.host;
          if (!caller) throw error;
          return caller.evaluate(fill(text));
        }
      },
    };
  }

  private hold(cause: StopCause): Promise<void> {
    return this.keepHalted(() => this.run.holdHost(cause));
  }

  /** Undefined if gdb cannot show the host at this stop. In the past, it would show the present. */
  private look(): HostPlace | undefined {
    return this.run.isHostSuspended || this.run.whilePast() ? undefined : this.gdb.halt();
  }

  /** Deals with a halt, and sets the process going unless the user is to see it. */
  private settle(): void {
    const { place } = this.gdb;
    if (place?.inferior.state !== 'halted' || this.holds > 0 || this.run.session.terminated) return;
    const stop = this.run.whileHeld();
    if (stop) return void stop.then(() => setImmediate(() => this.settle()));
    try {
      const halt = place.inferior.takeHalt();
      const cause = (halt && this.review(halt)) ?? this.proceed(place);
      if (cause) void this.hold(cause);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.owner.log([error.message]);
    }
  }

  private review({ thread, trapped, breakpoints }: Halt): StopCause | undefined {
    this.stoppedThread = thread;
    if (trapped) return { reason: 'pause', thread: HOST, message: 'The program raised SIGTRAP.' };
    const frame = { evaluate: (text: string): Value => this.stack(HOST)![0].host!.evaluate(text) };
    const { stopping, excuses } = stoppingAmong(this.gdb.hit(breakpoints, thread), frame, this.owner, (one) =>
      this.gdb.isTestedByGdb(one),
    );
    this.owner.breakpoints.placeOnHost();
    if (stopping.length === 0) return undefined;
    const reason = stopping.some(({ request }) => 'path' in request.site) ? 'breakpoint' : 'function breakpoint';
    return {
      reason,
      thread: HOST,
      message: excuses.join('\n') || undefined,
      breakpointIds: stopping.map(({ status }) => status.id),
    };
  }

  private proceed({ inferior }: HostPlace): StopCause | undefined {
    for (const name of this.seen.objects) inferior.gdb.attempt(`-var-delete ${name}`);
    this.seen = { stacks: new Map(), objects: [] };
    const outcome = this.step?.advance();
    this.stoppedThread = outcome === 'arrived' ? this.step!.thread : undefined;
    if (outcome === 'arrived') return { reason: 'step', thread: HOST };
    if (outcome === 'going') return undefined;
    this.step = undefined;
    inferior.go('continue');
    return undefined;
  }
}
