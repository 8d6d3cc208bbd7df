import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { reasonOf, UserError } from '../../errors';
import type { Executor } from '../target';
import { Channel, Disconnected } from './channel';
import { Connection } from './connection';

/** A socket's whole path has 107 bytes, and ours adds 23 to its parent. */
const MAX_PARENT_BYTES = 80;

function makePrivateFolder(): string {
  const preferred = resolve(tmpdir());
  const parent = Buffer.byteLength(preferred) <= MAX_PARENT_BYTES ? preferred : '/tmp';
  try {
    return mkdtempSync(join(parent, 'warpstep-'));
  } catch (error) {
    throw new UserError(
      `Cannot make a folder in ${parent}: ${reasonOf(error)}. Set TMPDIR to one that you can write to.`,
    );
  }
}

/** Serves the runtime to a program and its descendants, which share the device one call at a time. */
export class RuntimeServer {
  private readonly folder = makePrivateFolder();
  readonly path = join(this.folder, 'socket');
  /** The process that made the latest call, if any has. */
  latest: Connection | undefined;
  private readonly server = createServer({ pauseOnConnect: true }, (socket) => void this.accept(new Channel(socket)));
  private readonly channels = new Set<Channel>();
  /** Their memory stays until another process needs the device, so that a debugger can show it after the end. */
  private readonly ended: Connection[] = [];
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly executor: Executor,
    private readonly fail: (error: unknown) => void,
  ) {}

  async listen(): Promise<void> {
    await once(this.server.listen(this.path), 'listening');
  }

  /** A descendant that is still connected sees the socket close, and ends. */
  close(): void {
    for (const channel of this.channels) channel.close();
    this.server.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async accept(channel: Channel): Promise<void> {
    const connection = new Connection(channel, this.executor);
    this.channels.add(channel);
    try {
      for (;;) {
        const request = await connection.nextRequest();
        const served = this.turn.then(() => this.serve(connection, request));
        this.turn = served.catch(() => {});
        await served;
      }
    } catch (error) {
      if (!(error instanceof Disconnected)) return this.fail(error);
      this.channels.delete(channel);
      this.ended.push(connection);
    }
  }

  private serve(connection: Connection, request: Buffer): Promise<void> {
    this.latest = connection;
    while (this.ended.length > 0) this.ended.pop()?.release();
    return connection.serve(request);
  }
}
