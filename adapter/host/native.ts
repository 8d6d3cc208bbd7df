import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import type { Device } from '../../emulator/index';
import { reasonOf, UserError } from '../errors';
import { drainOutput } from './drain';
import { signalFamily, signalGroup } from './processes';
import { RuntimeServer } from './runtime/transport/server';
import { SHIM_LIBRARY, VARIABLES } from './shim/protocol';
import { type Executor, type Exit, KILLED, type Target } from './target';
import { explainUnreached } from './unreached';

const CRASHES: Partial<Record<NodeJS.Signals, string>> = {
  SIGSEGV: 'a segmentation fault in host code. One cause is reading or writing through a device pointer on the host',
  SIGBUS: 'a bus error in host code',
  SIGABRT: 'an abort, as from a failed host assert or an uncaught exception',
  SIGFPE: 'an arithmetic fault in host code, such as an integer division by zero',
  SIGILL: 'an illegal instruction in host code, as from a function that ends with no return',
  SIGTRAP: 'a breakpoint in host code with no debugger to take it, as when gdb has ended',
};

export interface NativeProgram {
  readonly path: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  /** The path of a file. */
  readonly stdin: string | undefined;
  readonly shimFolder: string;
  /** Whether it may have gone past our runtime, so that a run with no call to it has checked nothing. */
  readonly mustReachUs: boolean;
  /** A build is asked to end and not killed, so that it can remove the files that it has half written. */
  readonly tidiesUp?: boolean;
}

function exitOf(code: number | null, signal: NodeJS.Signals | null): Exit {
  if (!signal) return { status: code ?? 0 };
  const status = 128 + constants.signals[signal];
  // A reader that has seen enough, as `head` has, is no crash.
  if (signal === 'SIGPIPE') return { status };
  return { status, crash: `The program was ended by ${signal}${CRASHES[signal] ? `: ${CRASHES[signal]}` : ''}.` };
}

function environmentOf(
  { env, shimFolder }: NativeProgram,
  socket: string,
  { stdio, host }: Executor,
): NodeJS.ProcessEnv {
  const list = (...entries: (string | undefined)[]): string => entries.filter(Boolean).join(':');
  // LD_PRELOAD is split at spaces. A bare name is looked for along LD_LIBRARY_PATH, which is not.
  const library = shimFolder.includes(' ') ? SHIM_LIBRARY : join(shimFolder, SHIM_LIBRARY);
  return {
    ...env,
    LD_LIBRARY_PATH: list(shimFolder, env.LD_LIBRARY_PATH),
    LD_PRELOAD: list(env.LD_PRELOAD, library),
    // AddressSanitizer would otherwise refuse to come after our library.
    ASAN_OPTIONS: list('verify_asan_link_order=0', env.ASAN_OPTIONS),
    [VARIABLES.socket]: socket,
    [VARIABLES.parent]: String(process.pid),
    [VARIABLES.lineBuffered]: stdio === 'capture' ? '1' : undefined,
    [VARIABLES.debugged]: host ? '1' : undefined,
  };
}

function openInput({ stdin }: NativeProgram, { stdio, input }: Executor): number | 'inherit' | 'pipe' | 'ignore' {
  if (stdin === undefined) return input === 'typed' ? 'pipe' : (input ?? (stdio === 'inherit' ? stdio : 'ignore'));
  try {
    return openSync(stdin, 'r');
  } catch (error) {
    throw new UserError(`Cannot open ${stdin} as the program's input: ${reasonOf(error)}.`);
  }
}

/** A program whose `main` runs as a child process, against our runtime. */
export class NativeTarget implements Target {
  private child: ChildProcess | undefined;
  private server: RuntimeServer | undefined;
  /** A captured child leads a process group. On our own terminal it must stay in ours, to be able to read. */
  private captured = false;
  private readonly killed = new AbortController();

  constructor(private readonly program: NativeProgram) {}

  async run(executor: Executor): Promise<Exit> {
    let fail!: (error: unknown) => void;
    const failure = new Promise<never>((_, reject) => (fail = reject));
    const server = (this.server = new RuntimeServer(executor, fail));
    const killed = once(this.killed.signal, 'abort');
    try {
      await server.listen();
      if (!this.killed.signal.aborted) {
        const exit = await Promise.race([this.runChild(executor, server), failure, killed]);
        if (!Array.isArray(exit)) return exit;
      }
      return KILLED;
    } finally {
      await this.endChild();
      server.close();
    }
  }

  kill(): void {
    if (this.program.tidiesUp && this.child) return this.signal('SIGTERM');
    this.killed.abort();
    this.signal('SIGKILL');
  }

  async suspend(): Promise<void> {
    this.signal('SIGSTOP');
    await drainOutput();
  }

  resume(): void {
    this.signal('SIGCONT');
  }

  type(text: string | undefined): boolean {
    const input = this.child?.stdin;
    if (!input?.writable) return false;
    if (text === undefined) input.end();
    else input.write(text);
    return true;
  }

  /** Under a debugger the device's output belongs in the console, wherever the host's goes. */
  divert(device: Device, stream: 'stdout' | 'stderr', bytes: Uint8Array): boolean {
    return !this.captured && (this.server?.connectionOf(device)?.divert(stream, bytes) ?? false);
  }

  private signal(signal: NodeJS.Signals): void {
    const { pid, exitCode, signalCode } = this.child ?? {};
    if (this.captured) signalGroup(pid, signal);
    else if (pid && exitCode === null && signalCode === null) signalFamily(pid, signal);
  }

  private async runChild(executor: Executor, server: RuntimeServer): Promise<Exit> {
    const { path, args, cwd, mustReachUs } = this.program;
    const captured = (this.captured = executor.stdio === 'capture');
    const env = environmentOf(this.program, server.path, executor);
    const input = openInput(this.program, executor);
    const child = spawn(path, args, {
      cwd,
      env,
      detached: captured,
      stdio: captured ? [input, 'pipe', 'pipe'] : [input, 'inherit', 'inherit'],
    });
    if (typeof input === 'number') closeSync(input);
    // The program need not read all that is typed.
    child.stdin?.on('error', () => {});
    this.child = child;
    server.child = child.pid;
    for (const stream of ['stdout', 'stderr'] as const)
      child[stream]?.on('data', (bytes: Buffer) => executor.output(stream, bytes));
    const [code, signal] = await once(child, 'exit').catch((error: unknown) => {
      throw new UserError(`Cannot start ${path}: ${reasonOf(error)}. Check that it is a program for this machine.`);
    });
    const exit = exitOf(code, signal);
    await server.idle(signal !== null);
    if (server.refusals.length > 0) throw new UserError(server.refusals.join('\nwarpstep: '));
    return mustReachUs && !server.reached ? explainUnreached(path, exit, signal !== null, env) : exit;
  }

  /** Leaves nothing running, and nothing unread. A descendant could hold the pipes open for ever. */
  private async endChild(): Promise<void> {
    const { child } = this;
    if (!child?.pid) return;
    this.signal('SIGKILL');
    if (child.exitCode === null && child.signalCode === null) await once(child, 'exit');
    await drainOutput();
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.destroy();
    this.child = undefined;
  }
}
