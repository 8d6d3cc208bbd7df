import { fstatSync, statSync } from 'node:fs';
import { drainOutput } from '../../drain';
import type { CudaProcess } from '../../observer';
import { UNANSWERED } from '../../shim/protocol';
import type { Executor } from '../../target';
import { API } from '../api';
import { Cursor, TYPES } from '../call';
import { Context } from '../context';
import { codeOf, CudaError, describeDriverCode, driverCodeOf } from '../status';
import { Caller } from './caller';
import type { Channel } from './channel';
import { processOf } from './notices';

type Stream = 'stdout' | 'stderr';

/** What each call's name says, worked out once. */
const CALLS = API.map(([name, call]) => ({
  ...call,
  name: name.replace(/^__|_v\d|_ptsz$/g, ''),
  /** The rest are nvcc's and the shim's own. */
  isWritten: /^(cu|__cudaLaunch)/.test(name),
  isDriver: /^cu[A-Z]/.test(name),
  startsDriver: /^(cuda|cuInit)/.test(name),
  needsDriver: /^cu(?!Init|GetError|DriverGetVersion)[A-Z]/.test(name),
  changesNothing: /^cuda(GetLastError|PeekAtLastError|DeviceSynchronize|StreamSynchronize)/.test(name),
  readers: Object.entries(call.parameters).map(([parameter, type]) => ({ parameter, read: TYPES[type].read })),
}));

/** The calls that a program's source can make, by the names that it uses. */
export const CALL_NAMES = [...new Set(CALLS.flatMap(({ name, isWritten }) => (isWritten ? name : [])))];

type Served = (typeof CALLS)[number];

function isRedirected(thread: number, descriptor: number): boolean {
  try {
    const [theirs, ours] = [statSync(`/proc/${thread}/fd/${descriptor}`), fstatSync(descriptor)];
    return theirs.dev !== ours.dev || theirs.ino !== ours.ino;
  } catch {
    // We may not look, so the program prints for itself, which is right wherever its stream leads.
    return true;
  }
}

export function threadOf(request: Buffer): number {
  return request.readUInt32LE(4);
}

/** Serves the calls of one host process. */
export class Connection {
  private readonly caller: Caller;
  private readonly context: Context;
  private callbackDepth = 0;
  /** Known for the length of one call. */
  private redirected: Partial<Record<Stream, boolean>> = {};

  constructor(
    channel: Channel,
    private readonly executor: Executor,
  ) {
    this.caller = new Caller(channel, () => this.serveCallback());
    this.context = new Context(executor, this.caller);
  }

  async serve(request: Buffer): Promise<void> {
    const past = this.executor.whilePast?.();
    if (past) await past;
    const cursor = new Cursor(request);
    const number = cursor.u32();
    const [call, awaited] = [CALLS[number % UNANSWERED], number < UNANSWERED];
    this.caller.channel.outliveProcess(!awaited);
    this.caller.trust = call.changesNothing ? 'RETAIN' : 'REVOKE';
    this.caller.thread = cursor.u32();
    this.caller.call = call.name;
    this.redirected = {};
    const values: Record<string, unknown> = {};
    for (const { parameter, read } of call.readers) values[parameter] = read(cursor);
    const observer = call.isWritten ? this.executor.host : undefined;
    if (observer) {
      const { name, parameters } = call;
      const trace = this.context.sites.later.bind(this.context.sites);
      await observer.beforeCall({ name, parameters, values, task: this.caller.thread, trace });
    }
    let result: number;
    try {
      this.admit(call);
      result = (await call.handle(values as never, this.context, this.caller)) ?? 0;
      if (observer) await observer.afterCall(undefined);
    } catch (error) {
      if (!(error instanceof CudaError)) throw error;
      if (!call.isDriver) this.context.lastErrors.set(this.caller.thread, error.status);
      result = (call.isDriver ? driverCodeOf : codeOf)(error.status);
      const status = call.isDriver ? describeDriverCode(result)!.name : error.status;
      await this.report(call.name, status, error);
      if (observer) await observer.afterCall({ error: status, cause: error.message });
    }
    if (awaited) this.caller.finish(result);
  }

  process(task: number): CudaProcess {
    const { kernels, memory } = this.context;
    return {
      pid: processOf(task),
      ended: this.caller.channel.closed,
      kernelAt: (address) => kernels.get(address),
      memoryKind: (address) => memory.kindAt(address),
    };
  }

  divert(stream: Stream, bytes: Uint8Array): boolean {
    const descriptor = stream === 'stdout' ? 1 : 2;
    if (!(this.redirected[stream] ??= isRedirected(this.caller.thread, descriptor))) return false;
    this.caller.command('PRINT', descriptor, bytes.length, 0, bytes);
    this.caller.flush();
    return true;
  }

  /** Ends a process that is waiting in a call which we cannot serve. */
  end(): void {
    this.caller.command('END');
    this.caller.flush();
  }

  /** An empty request says that the host function has returned. */
  private async serveCallback(): Promise<void> {
    this.callbackDepth++;
    for (let request; (request = await this.caller.channel.readMessage()).length > 0;) await this.serve(request);
    this.callbackDepth--;
  }

  private admit({ needsDevice, needsDriver, startsDriver, isDriver }: Served): void {
    const { stickyError, contexts } = this.context;
    contexts.initialised ||= startsDriver;
    if (needsDriver && !contexts.initialised)
      throw new CudaError('cudaErrorInitializationError', 'cuInit has not been called');
    if (!needsDevice) return;
    if (this.callbackDepth > 0)
      throw new CudaError('cudaErrorNotPermitted', 'a host function that CUDA calls may not use the device');
    if (stickyError) throw new CudaError(stickyError, 'a kernel has faulted', { severity: 'none' });
    if (isDriver) contexts.current();
    else contexts.enterRuntime();
  }

  private async report(call: string, status: string, { message, reporting }: CudaError): Promise<void> {
    const { severity = 'error', kernel } = reporting;
    if (severity === 'none') return;
    const site = await this.context.sites.current();
    if (this.executor.stdio === 'capture') await drainOutput();
    await this.executor.finding({
      call,
      error: status,
      message: `${call} failed with ${status}: ${message}`,
      severity,
      kernel,
      ...site,
    });
  }
}
