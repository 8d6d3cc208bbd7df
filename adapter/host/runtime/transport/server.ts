import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { basename, join } from 'node:path';
import type { Device } from '../../../../emulator/index';
import { UserError } from '../../../errors';
import { makePrivateFolder } from '../../private-folder';
import type { Executor } from '../../target';
import { Channel, Disconnected } from './channel';
import { Connection, threadOf } from './connection';
import { deliverNotice, isNotice } from './notices';

/** Enough to tell one test from the next. */
const COMMAND_CHARACTERS = 100;

function commandOf(thread: number): string {
  try {
    const [program, ...args] = readFileSync(`/proc/${thread}/cmdline`, 'utf8').split('\0');
    return [basename(program), ...args]
      .join(' ')
      .replace(/\p{Cc}/gu, ' ')
      .slice(0, COMMAND_CHARACTERS)
      .trim();
  } catch {
    return `process ${thread}`;
  }
}

/** Serves the runtime to a program and its descendants, side by side and each with a device of its own. */
export class RuntimeServer {
  private readonly folder = makePrivateFolder();
  readonly path = join(this.folder, 'socket');
  /** The process that we started. Its failure is that of the run. */
  child: number | undefined;
  /** Whether any process has made a call. */
  reached = false;
  /** Why descendants could not be served. Each was ended, and the others went on. */
  readonly refusals: string[] = [];
  private readonly server = createServer({ pauseOnConnect: true }, (socket) => void this.accept(new Channel(socket)));
  private readonly channels = new Set<Channel>();
  /** That of the child. */
  private own: Channel | undefined;
  private readonly processes = new Map<Device, Connection>();

  constructor(
    private readonly executor: Executor,
    private readonly fail: (error: unknown) => void,
  ) {}

  async listen(): Promise<void> {
    await once(this.server.listen(this.path), 'listening');
  }

  connectionOf(device: Device): Connection | undefined {
    return this.processes.get(device);
  }

  /** Resolves once every process that is connected has ended, as one left in the background may not have. */
  async idle(onlyChild: boolean): Promise<void> {
    for (const channel of this.channels)
      if (!channel.closed.aborted && (!onlyChild || channel === this.own)) await once(channel.closed, 'abort');
  }

  /** A descendant that is still connected sees the socket close, and ends. */
  close(): void {
    for (const channel of this.channels) channel.close();
    this.server.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async accept(channel: Channel): Promise<void> {
    try {
      await this.serve(channel);
    } catch (error) {
      if (!(error instanceof Disconnected)) this.fail(error);
    }
  }

  private async serve(channel: Channel): Promise<void> {
    this.channels.add(channel);
    channel.closed.addEventListener('abort', () => this.channels.delete(channel));
    // A shell connects too, but makes no call and so needs no device.
    let request = await channel.readMessage();
    if (isNotice(request)) return deliverNotice(request, this.executor.host).finally(() => channel.close());
    this.reached = true;
    const thread = threadOf(request);
    const command = existsSync(`/proc/${this.child}/task/${thread}`) ? undefined : commandOf(thread);
    if (command === undefined) this.own = channel;
    const executor = this.executor.forProcess(command, channel.closed);
    const connection = new Connection(channel, executor);
    this.processes.set(executor.device, connection);
    executor.host?.connected(connection.process(thread));
    try {
      for (; ; request = await channel.readMessage()) await connection.serve(request);
    } catch (error) {
      if (command === undefined || !(error instanceof UserError)) throw error;
      this.refusals.push(`${command}: ${error.message}`);
      connection.end();
    } finally {
      this.processes.delete(executor.device);
    }
  }
}
