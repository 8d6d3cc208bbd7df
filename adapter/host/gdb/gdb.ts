import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { readSync, writeSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { UserError } from '../../errors';
import { requireGdbPath } from './find';
import { type Fields, type MiRecord, parseRecord, quote } from './mi';

/** Enough to read the symbols of a very large program. */
const PATIENCE_MS = 60_000;
const LONGEST_NAP_MS = 4;
/** No start-up file, no server of debug information, and no script but those that the system installed. */
const ARGUMENTS = [
  ...['--interpreter=mi3', '-nx', '-q'],
  ...['debuginfod enabled off', 'auto-load local-gdbinit off', 'auto-load gdb-scripts off'].flatMap((setting) => [
    '-iex',
    `set ${setting}`,
  ]),
];

/** gdb has refused a command, and goes on working. */
export class GdbRefusal extends UserError {}

export interface GdbListener {
  /** It may come in the middle of a command, and so must send none. */
  notice(kind: string, fields: Fields): void;
  /** Unless `close` ended it. */
  lost(): void;
}

function descriptorOf(stream: Readable | Writable): number {
  return (Reflect.get(stream, '_handle') as { fd: number }).fd;
}

/**
 * A gdb process. Commands block until they are answered, which lets a host variable be read in the same way as one of
 * the device's. What gdb says by itself arrives through the event loop.
 */
export class Gdb {
  readonly path: string;
  private readonly child: ChildProcessByStdio<Writable, Readable, null>;
  private readonly exited: Promise<unknown>;
  private readonly buffer = Buffer.allocUnsafe(65536);
  private partial = '';
  private printed = '';
  private token = 0;
  private answer: { kind: string; fields: Fields } | undefined;
  private over = false;

  constructor(
    env: NodeJS.ProcessEnv,
    private readonly listener: GdbListener,
  ) {
    this.path = requireGdbPath(env);
    // In a group of its own, it does not see the terminal's Ctrl-C. It ends by itself when its input closes.
    this.child = spawn(this.path, ARGUMENTS, {
      cwd: '/',
      env: { ...env, DEBUGINFOD_URLS: '', LC_ALL: 'C.UTF-8', LANGUAGE: '' },
      detached: true,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    this.exited = new Promise((resolve) => this.child.on('exit', resolve).on('error', resolve));
    if (!this.child.pid) throw new UserError(`Cannot start ${this.path}. Check that it is a program for this machine.`);
    void this.exited.then(() => this.lose());
    this.child.stdout.on('data', (bytes: Buffer) => this.receive(bytes));
  }

  /** Text of the user's in `command` has been through `quote`. The caller knows which fields the answer has. */
  ask<Answer = unknown>(command: string): Answer {
    this.answer = undefined;
    this.printed = '';
    let rest = Buffer.from(`${++this.token}${command}\n`);
    this.waitUntil(() => {
      if (rest.length > 0) rest = rest.subarray(this.transfer(() => writeSync(descriptorOf(this.child.stdin), rest)));
      return this.answer !== undefined;
    });
    const { kind, fields } = this.answer!;
    if (kind === 'error') throw new GdbRefusal(String(fields.msg));
    return fields as Answer;
  }

  /** Undefined if gdb refuses. */
  attempt<Answer>(command: string): Answer | undefined {
    try {
      return this.ask<Answer>(command);
    } catch (error) {
      if (error instanceof GdbRefusal) return undefined;
      throw error;
    }
  }

  /** Gives what a console command prints. It is never given text of the user's, which could hold a second command. */
  console(command: string): string {
    this.attempt(`-interpreter-exec console ${quote(command)}`);
    return this.printed;
  }

  waitUntil(done: () => boolean): void {
    const deadline = performance.now() + PATIENCE_MS;
    const sleeper = new Int32Array(new SharedArrayBuffer(4));
    for (let nap = 0.05; ;) {
      if (this.over) throw new UserError(`${this.path} has ended or does not answer, so host code cannot be debugged.`);
      if (done()) return;
      const length = this.transfer(() => readSync(descriptorOf(this.child.stdout), this.buffer));
      if (length > 0) this.receive(this.buffer.subarray(0, length));
      else if (performance.now() > deadline) this.lose();
      else Atomics.wait(sleeper, 0, 0, (nap = Math.min(nap * 1.2, LONGEST_NAP_MS)));
    }
  }

  async close(): Promise<void> {
    this.over = true;
    this.child.kill('SIGKILL');
    await this.exited;
  }

  /** Gives the count of bytes, which is 0 if the pipe is not ready. */
  private transfer(move: () => number): number {
    try {
      const length = move();
      if (length > 0) return length;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EAGAIN') return 0;
    }
    this.lose();
    return 0;
  }

  private lose(): void {
    if (this.over) return;
    void this.close();
    this.listener.lost();
  }

  private receive(bytes: Buffer): void {
    const lines = bytes.toString('latin1').split('\n');
    lines[0] = this.partial + lines[0];
    this.partial = lines.pop()!;
    for (const record of lines.map(parseRecord)) if (record) this.dispatch(record);
  }

  private dispatch(record: MiRecord): void {
    if (record.sign === '~') this.printed += record.text;
    else if (record.sign !== '^') this.listener.notice(record.kind, record.fields);
    else if (record.token === this.token) this.answer ??= record;
  }
}
