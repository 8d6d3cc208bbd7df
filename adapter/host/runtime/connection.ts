import { drainOutput } from '../drain';
import type { Executor } from '../target';
import { API } from './api';
import { type Call, Cursor, TYPES } from './call';
import { CallSites } from './call-site';
import { Caller } from './caller';
import type { Channel } from './channel';
import { Context } from './context';
import { codeOf, CudaError } from './status';

/** Serves the calls of one host process. */
export class Connection {
  private readonly caller: Caller;
  private readonly context: Context;
  private readonly sites: CallSites;

  constructor(
    channel: Channel,
    private readonly executor: Executor,
  ) {
    this.caller = new Caller(channel);
    this.context = new Context(executor, this.caller);
    this.sites = new CallSites(this.caller);
  }

  /** Rejects with `Disconnected` once the process has ended. */
  async nextRequest(): Promise<Buffer> {
    const { channel } = this.caller;
    return channel.read((await channel.read(4)).readUInt32LE());
  }

  async serve(request: Buffer): Promise<void> {
    const cursor = new Cursor(request);
    const [name, call] = API[cursor.u32()];
    this.caller.thread = cursor.u32();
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

  /** Gives the device back what a process that has ended still held. */
  release(): void {
    this.context.memory.freeAll();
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
    const site = await this.sites.current();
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
