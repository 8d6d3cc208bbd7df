import { messageOf, UserError } from '../../errors';
import { signalProcess } from '../processes';
import { SHIM_LIBRARY, WATCHER_NAME } from '../shim/protocol';
import { requireRelease } from './find';
import { Gdb, GdbRefusal } from './gdb';
import type { Fields } from './mi';

const SETTINGS = [
  ...['mi-async on', 'confirm off', 'width 0', 'print object on', 'print static-members off'],
  // A function could call CUDA, or never return, while we wait for gdb.
  'may-call-functions off',
  'print frame-arguments none',
];
/** A crash is reported by the shim, whether or not gdb is there. SIGSTOP is how `halt` works. */
const SIGNALS = ['all nostop noprint pass', 'SIGINT nostop noprint pass', 'SIGSTOP stop print nopass'];

/** Why gdb has stopped the process, unless `halt` did. */
export interface Halt {
  /** gdb's number for the thread. */
  readonly thread: number;
  /** The program has raised SIGTRAP. */
  readonly trapped: boolean;
  /** gdb's numbers for the breakpoints that it has hit. */
  readonly breakpoints: readonly string[];
}

export interface NativeThread {
  readonly id: number;
  /** The system's number for it. */
  readonly task: number;
}

export interface NativeFrame {
  readonly level: number;
  readonly address: number;
  readonly name: string;
  readonly file: string | undefined;
  readonly line: number;
  readonly inShim: boolean;
}

export interface InferiorListener {
  /** The process has stopped. Called from the event loop. */
  halted(): void;
  lost(): void;
}

type FrameFields = Partial<Record<'level' | 'addr' | 'func' | 'fullname' | 'line' | 'from', string>>;

/** A running process to which gdb has attached. All its threads stop and go together. */
export class Inferior {
  readonly gdb: Gdb;
  state: 'running' | 'halted' | 'gone' = 'running';
  private unread: Halt | undefined;
  private readonly hitCounts = new Map<string, number>();
  private hits: string[] = [];

  /** It is halted afterwards. Throws `UserError`, and then has left no gdb behind. */
  constructor(
    readonly pid: number,
    env: NodeJS.ProcessEnv,
    private readonly listener: InferiorListener,
  ) {
    const lost = (): void => {
      this.state = 'gone';
      // A signal from `halt` that gdb never took would hold the process for ever.
      signalProcess(pid, 'SIGCONT');
      listener.lost();
    };
    const gdb = (this.gdb = new Gdb(env, { notice: (kind, fields) => this.notice(kind, fields), lost }));
    try {
      requireRelease(gdb.path, gdb.console('show version'));
      for (const setting of SETTINGS) gdb.ask(`-gdb-set ${setting}`);
      for (const rule of SIGNALS) gdb.console(`handle ${rule}`);
      gdb.ask('-enable-pretty-printing');
      gdb.ask(`-target-attach ${pid}`);
      gdb.waitUntil(() => this.state !== 'running');
    } catch (error) {
      void gdb.close();
      if (!(error instanceof GdbRefusal)) throw error;
      throw new UserError(
        `gdb cannot attach to the program: ${messageOf(error).split('\n').at(-1)} It needs ptrace, which a container ` +
          'allows with --cap-add=SYS_PTRACE, and Linux while kernel.yama.ptrace_scope is 0 or 1.',
      );
    }
  }

  /** SIGSTOP is the one signal that a program can neither block nor handle. */
  halt(): void {
    if (this.state !== 'running') return;
    signalProcess(this.pid, 'SIGSTOP');
    this.gdb.waitUntil(() => this.state !== 'running');
  }

  /** Gives each halt once. */
  takeHalt(): Halt | undefined {
    const { unread } = this;
    this.unread = undefined;
    return unread;
  }

  /** Says whether gdb could. It cannot step in code with no symbols, or finish the outermost frame. */
  go(how: 'continue' | 'next' | 'step' | 'finish', thread?: number, level = 0): boolean {
    this.state = 'running';
    const went = this.gdb.attempt(`-exec-${how}${thread ? ` --thread ${thread} --frame ${level}` : ''}`) !== undefined;
    if (!went && this.state === 'running') this.state = 'halted';
    return went;
  }

  /** The program's own. */
  threads(): NativeThread[] {
    const { threads } = this.gdb.ask<{ threads: { id: string; 'target-id': string; name?: string }[] }>('-thread-info');
    return threads
      .filter(({ name }) => name !== WATCHER_NAME)
      .map((one) => ({ id: Number(one.id), task: Number(/(?:LWP|process) (\d+)/.exec(one['target-id'])?.[1]) }));
  }

  /** Innermost first. */
  frames(thread: number, most: number): NativeFrame[] {
    const answer = this.gdb.attempt<{ stack: FrameFields[] }>(`-stack-list-frames --thread ${thread} 0 ${most - 1}`);
    return (answer?.stack ?? []).map(({ level, addr, func = '??', fullname, line, from }) => ({
      ...{ level: Number(level), address: Number(addr), name: func, file: fullname, line: Number(line) },
      inShim: from?.endsWith(SHIM_LIBRARY) ?? false,
    }));
  }

  depth(thread: number): number {
    return Number(this.gdb.attempt<{ depth: string }>(`-stack-info-depth --thread ${thread}`)?.depth);
  }

  /** Where the function that holds an address begins. */
  functionStart(address: number): number {
    return address - Number(/ \+ (\d+) in section /.exec(this.gdb.console(`info symbol ${address}`))?.[1] ?? 0);
  }

  lineAt(address: number): number {
    return Number(/^Line (\d+)/.exec(this.gdb.console(`info line *${address}`))?.[1]);
  }

  /** As much as can be read from `address` on. */
  read(address: number, length: number): Uint8Array {
    type Answer = { memory: { begin: string; contents: string }[] };
    const first = this.gdb.attempt<Answer>(`-data-read-memory-bytes ${address} ${length}`)?.memory[0];
    return Buffer.from(first && Number(first.begin) === address ? first.contents : '', 'hex');
  }

  write(address: number, bytes: Uint8Array): void {
    this.gdb.ask(`-data-write-memory-bytes ${address} ${Buffer.from(bytes).toString('hex')}`);
  }

  private notice(kind: string, fields: Fields): void {
    if (kind === 'breakpoint-modified') this.countHit(fields.bkpt as { number: string; times: string });
    if (kind === 'thread-group-exited') this.state = 'gone';
    if (kind !== 'stopped' || this.state === 'gone') return;
    this.state = 'halted';
    const trapped = fields['signal-name'] === 'SIGTRAP';
    if (trapped || this.hits.length > 0) {
      this.unread = { thread: Number(fields['thread-id']), trapped, breakpoints: this.hits };
    }
    this.hits = [];
    setImmediate(() => this.listener.halted());
  }

  /** A stop names only one of the breakpoints at its address, but the count of each goes up. */
  private countHit({ number, times }: { number: string; times: string }): void {
    if (Number(times) > (this.hitCounts.get(number) ?? 0)) this.hits.push(number);
    this.hitCounts.set(number, Number(times));
  }
}
