import {
  Debugger,
  formatAddress,
  parseAttributes,
  type Answer,
  type DebuggerListener,
  type StepKind,
  type StepUnit,
  type WatchTarget,
} from '../engine/index';
import { UserError } from '../errors';
import type * as api from './api';
import { toFinding, toFrame, toStopped, toValue } from './snapshots';
import { toRunTracer } from './tracer';

type Outcome = api.Stopped | api.Exited;
type Step = Parameters<api.Run['step']>[0];
type Output = NonNullable<api.LaunchOptions['onOutput']>;

const ownStreams: Output = (text, stream) => void process[stream].write(text);

export class ProgramRun implements api.Run {
  private readonly engine = new Debugger(this.listener());
  private readonly decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  private pending: { resolve(outcome: Outcome): void; reject(error: unknown): void } | undefined;
  /** Counts the times that the program has been set going, so that what was read before can tell. */
  private moves = 0;
  private closed = false;
  /** The first thing that the user's own callbacks threw. */
  private failure: { error: unknown } | undefined;

  private constructor(private readonly output: Output) {}

  static async launch({ onOutput = ownStreams, ...attributes }: api.LaunchOptions): Promise<api.Run> {
    const run = new ProgramRun(onOutput);
    await run.engine.load(parseAttributes(attributes), 'debug');
    if (run.failure) throw run.failure.error;
    return run;
  }

  setBreakpoint(where: api.SourceLine | string, { condition }: api.BreakpointOptions = {}): number {
    if (
      typeof where !== 'string' &&
      !(typeof where?.file === 'string' && Number.isInteger(where.line) && where.line > 0)
    ) {
      throw new UserError("A breakpoint needs a function's name, or a file and a line from 1 up.");
    }
    const site = typeof where === 'string' ? { functionName: where } : { path: where.file, line: where.line };
    return this.engine.confirm(this.engine.addBreakpoint({ site, condition }));
  }

  setWatchpoint(expression: string, { access = 'write', threads, condition }: api.WatchpointOptions = {}): number {
    requireOneOf('access', access, ['read', 'write', 'any']);
    if (threads !== undefined) requireOneOf('threads', threads, ['one', 'all']);
    const target = this.targetOf(expression);
    const [read, write] = [access !== 'write', access !== 'read'];
    return this.engine.confirm(this.engine.addWatchpoint({ target, read, write, threads, condition }));
  }

  remove(id: number): void {
    this.engine.removeBreakpoint(id);
  }

  trace(tracer: api.Tracer | undefined): void {
    this.engine.trace(tracer && toRunTracer(tracer, this.engine.program!, (call) => this.guarded(call)));
  }

  continue(): Promise<Outcome> {
    return this.move(() => (this.engine.state === 'not started' ? this.engine.start() : this.engine.continue()));
  }

  step(kind: Step): Promise<Outcome> {
    return this.move(() => this.engine.step(...this.stepOf(kind)));
  }

  reverseContinue(): Promise<api.Stopped> {
    return this.moveBack(() => this.engine.history.reverseContinue());
  }

  stepBack(kind: Step): Promise<api.Stopped> {
    return this.moveBack(() => this.engine.history.stepBack(...this.stepOf(kind)));
  }

  lastWrite(expression: string): Promise<api.Stopped | api.Stayed> {
    return this.search(() => this.engine.history.lastWrite(this.targetOf(expression)));
  }

  async listWrites(expression: string, limit?: number): ReturnType<api.Run['listWrites']> {
    this.reopen();
    const { writes, note } = await this.engine.history.listWrites(this.targetOf(expression), limit);
    return { writes: [...writes], note };
  }

  visitWrite(index: number): Promise<api.Stopped | api.Stayed> {
    return this.search(() => this.engine.history.visitWrite(index));
  }

  goToOrigin(): Promise<api.Stopped | api.Stayed> {
    return this.search(() => this.engine.history.goToOrigin());
  }

  goToThread({ block, thread }: Partial<api.ThreadIndex>): Promise<api.Stopped | api.Stayed> {
    return this.search(() => this.engine.history.goToThread({ block, thread }));
  }

  pause(): void {
    if (this.engine.state === 'running') this.engine.pause();
  }

  close(): Promise<void> {
    this.closed = true;
    this.moves++;
    return this.engine.terminate();
  }

  focus({ block, thread }: Partial<api.ThreadIndex>): void {
    this.engine.focusHere({ block, thread });
  }

  stack(): api.Frame[] {
    const requireFresh = this.freshness();
    return this.engine.stop.stack().map((frame) => toFrame(this.engine, frame, requireFresh));
  }

  evaluate(expression: string): api.Value {
    return toValue(this.engine.evaluate(expression, undefined, { assign: true }), this.freshness());
  }

  readMemory(address: number, length: number): Uint8Array {
    if (typeof address !== 'number') throw new UserError(`An address must be a number, not a ${typeof address}.`);
    const bytes = this.engine.readMemory(address, length);
    if (bytes.length === length) return bytes;
    throw new UserError(`Cannot read ${length} bytes at ${formatAddress(address)}: only ${bytes.length} lie there.`);
  }

  private stepOf(kind: Step): [threadId: number, StepKind, StepUnit] {
    requireOneOf('The kind of step', kind, ['over', 'in', 'out', 'instruction']);
    const { id } = this.engine.stop.cause.thread;
    return kind === 'instruction' ? [id, 'in', 'instruction'] : [id, kind, 'line'];
  }

  private targetOf(expression: string): WatchTarget {
    return this.engine.targetOfValue(this.engine.evaluate(expression));
  }

  private reopen(): void {
    if (this.closed) throw new UserError('The run has been closed.');
    this.engine.reopen();
  }

  private async moveBack(start: () => void): Promise<api.Stopped> {
    this.reopen();
    const outcome = await this.move(start);
    if (outcome.kind === 'exited') throw new UserError('The program has been ended.');
    return outcome;
  }

  private async search(start: () => Promise<Answer>): Promise<api.Stopped | api.Stayed> {
    this.reopen();
    const before = this.engine.stop;
    const { moved, message } = await start();
    const { stop } = this.engine;
    if (stop !== before) this.moves++;
    return moved ? toStopped(stop) : { kind: 'stayed', message };
  }

  private freshness(): () => void {
    const { moves } = this;
    return () => {
      if (moves !== this.moves) throw new UserError('The program has run on since this was read. Read it again.');
    };
  }

  private move(start: () => void): Promise<Outcome> {
    if (this.closed) return Promise.reject(new UserError('The run has been closed.'));
    if (this.pending) return Promise.reject(new UserError('The program is running. Await the last move first.'));
    return new Promise((resolve, reject) => {
      this.pending = { resolve, reject };
      try {
        start();
        this.moves++;
      } catch (error) {
        this.pending = undefined;
        throw error;
      }
    });
  }

  private settle(outcome: Outcome): void {
    const { pending, failure } = this;
    this.pending = undefined;
    if (failure) pending?.reject(failure.error);
    else pending?.resolve(outcome);
  }

  /** The user's code runs inside the emulator's, which an exception must not unwind. */
  private guarded(call: () => void): void {
    if (this.failure) return;
    try {
      call();
    } catch (error) {
      this.failure = { error };
      queueMicrotask(() => void this.close());
    }
  }

  private write(text: string, stream: 'stdout' | 'stderr' = 'stderr'): void {
    if (text !== '') this.guarded(() => this.output(text, stream));
  }

  private ended(status: number): void {
    for (const { id, state, message } of this.engine.listBreakpoints().map((entry) => entry.status)) {
      if (state === 'failed') this.write(`Breakpoint ${id} was never set. ${message}\n`);
    }
    this.settle({ kind: 'exited', status, findings: this.engine.findings().map(toFinding) });
  }

  private listener(): DebuggerListener {
    return {
      stdio: 'capture',
      output: (stream, bytes) => this.write(this.decoders[stream].decode(bytes, { stream: true }), stream),
      diagnostics: (text) => this.write(text),
      progress: () => {},
      log: (lines) => lines.forEach((line) => this.write(`${line}\n`)),
      breakpointChanged: () => {},
      stopped: (stop) => this.settle(toStopped(stop)),
      ended: (status) => this.ended(status),
    };
  }
}

/** A caller in JavaScript has no compiler to say this. */
function requireOneOf(what: string, value: string, choices: readonly string[]): void {
  if (!choices.includes(value)) throw new UserError(`${what} must be one of ${choices.join(', ')}, not ${value}.`);
}
