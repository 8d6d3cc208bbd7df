import { fstatSync, statSync } from 'node:fs';
import { drainOutput } from '../drain';
import type { Executor } from '../target';
import { API } from './api';
import { type Call, Cursor, TYPES } from './call';
import { Caller } from './caller';
import type { Channel } from './channel';
import { Context } from './context';
import { codeOf, CudaError } from './status';

type Stream = 'stdout' | 'stderr';

function isRedirected(thread: number, descriptor: number): boolean {
  try {
    const [theirs, ours] = [statSync(`/proc/${thread}/fd/${descriptor}`), fstatSync(descriptor)];
    return theirs.dev !== ours.dev || theirs.ino !== ours.ino;
  } catch {
    // We may not look, so the program prints for itself, which is right wherever its stream leads.
    return true;
  }
}

/** Rejects with `Disconnected` once the process has ended. */
export async function nextRequest(channel: Channel): Promise<Buffer> {
  return channel.read((await channel.read(4)).readUInt32LE());
}

export function threadOf(request: Buffer): number {
  return request.readUInt32LE(4);
}

/** Serves the calls of one host process. */
export class Connection {
  private readonly caller: Caller;
  private readonly context: Context;
  /** Known for the length of one call. */
  private redirected: Partial<Record<Stream, boolean>> = {};

  constructor(
    channel: Channel,
    private readonly executor: Executor,
  ) {
    this.caller = new Caller(channel);
    this.context = new Context(executor, this.caller);
  }

  async serve(request: Buffer): Promise<void> {
    const cursor = new Cursor(request);
    const [name, call] = API[cursor.u32()];
    this.caller.thread = cursor.u32();
    this.caller.call = name.replace(/^__|_v\d$/g, '');
    this.redirected = {};
    let result: number;
    try {
      result = (await this.invoke(call, cursor)) ?? 0;
    } catch (error) {
      if (!(error instanceof CudaError)) throw error;
      this.context.lastErrors.set(this.caller.thread, error.status);
      await this.report(name, error);
      result = codeOf(error.status);
    }
    this.caller.command('RETURN', result);
    this.caller.flush();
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

  private invoke({ parameters, needsDevice, handle }: Call, cursor: Cursor): ReturnType<Call['handle']> {
    const { stickyError } = this.context;
    if (needsDevice && stickyError) throw new CudaError(stickyError, 'a kernel has faulted', { severity: 'none' });
    const values: Record<string, unknown> = {};
    for (const name in parameters) values[name] = TYPES[parameters[name]].read(cursor);
    return handle(values as never, this.context, this.caller);
  }

  private async report(name: string, { status, message, reporting }: CudaError): Promise<void> {
    const { severity = 'error', kernel } = reporting;
    if (severity === 'none') return;
    const call = name.replace(/^__|_v\d$/g, '');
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
