import { resolve } from 'node:path';
import { messageOf, UserError } from '../../errors';
import { environmentOf, Inferior, type CudaProcess } from '../../host/index';
import type { LaunchAttributes } from '../attributes';
import type { Breakpoint, HostStatus } from '../breakpoints/breakpoint';
import type { Program } from '../inspection/program';
import { pathMapper } from '../session/path-map';
import { HostBreakpoints } from './breakpoints';
import type { HostPlace } from './place';
import { isDeviceFunction, isDeviceLine } from './source-clues';

export interface AttachmentListener {
  /** The process may have stopped, or need setting going again. */
  halted(): void;
  log(lines: string[]): void;
}

/** gdb for one run: it starts at the first need, and holds the breakpoints that may be in host code. */
export class Attachment {
  pid: number | undefined;
  cuda: CudaProcess | undefined;
  /** Why host code cannot be debugged, once we have tried. */
  problem: string | undefined;
  private attached: { place: HostPlace; breakpoints: HostBreakpoints } | undefined;
  private hasEnded = false;
  private readonly closing: Promise<void>[] = [];
  private readonly mayBeHost = new WeakMap<Breakpoint, boolean>();

  constructor(
    private readonly attributes: LaunchAttributes,
    private readonly program: Program,
    private readonly listener: AttachmentListener,
  ) {}

  /** Undefined unless gdb is there already. */
  get place(): HostPlace | undefined {
    return this.attached?.place.inferior.state === 'gone' ? undefined : this.attached?.place;
  }

  /** The debugger goes with the first process to use CUDA, which a script may have started. */
  follow(pid: number, cuda?: CudaProcess): void {
    if (pid !== this.pid) this.leave();
    [this.pid, this.cuda, this.hasEnded] = [pid, cuda, false];
  }

  /** Halts the process, starting gdb if need be. Undefined if that cannot be done. */
  halt(): HostPlace | undefined {
    if (this.pid === undefined || this.problem) return undefined;
    try {
      (this.attached ??= this.attach(this.pid)).place.inferior.halt();
      setImmediate(() => this.listener.halted());
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.problem = messageOf(error);
    }
    return this.place;
  }

  /** Gives the status of each in host code: undefined where there is none. */
  arm(all: readonly Breakpoint[]): (breakpoint: Breakpoint) => HostStatus | undefined {
    const wanted = all.filter((breakpoint) => this.isCandidate(breakpoint));
    if (this.hasEnded) {
      const later = { state: 'pending', message: 'The program has ended. It is placed in the next run.' } as const;
      return (breakpoint) => breakpoint.onHost ?? (wanted.includes(breakpoint) ? later : undefined);
    }
    const isStale = this.attached?.breakpoints.differ(wanted) ?? wanted.length > 0;
    if (isStale && this.halt()) this.attached!.breakpoints.update(wanted);
    return (breakpoint) =>
      this.problem && wanted.includes(breakpoint)
        ? { state: 'failed', message: this.problem }
        : this.attached?.breakpoints.statusOf(breakpoint);
  }

  hit(numbers: readonly string[], thread: number): Breakpoint[] {
    return this.attached?.breakpoints.hit(numbers, thread) ?? [];
  }

  isTestedByGdb(breakpoint: Breakpoint): boolean {
    return this.attached?.breakpoints.conditionOf(breakpoint) !== undefined;
  }

  /** For when the program has ended. Resolves once gdb has gone. */
  async close(): Promise<void> {
    if (this.attached) this.closing.push(this.attached.place.inferior.gdb.close());
    this.hasEnded ||= this.pid !== undefined;
    this.attached = this.pid = undefined;
    await Promise.all(this.closing);
  }

  private leave(): void {
    const inferior = this.place?.inferior;
    inferior?.halt();
    inferior?.gdb.attempt('-target-detach');
    void this.close();
  }

  private attach(pid: number): NonNullable<Attachment['attached']> {
    const inferior = new Inferior(pid, environmentOf(this.attributes), {
      halted: () => this.listener.halted(),
      lost: (): void => {
        this.problem = 'gdb has ended or does not answer. Restart the program to debug its host code again.';
        this.listener.log([this.problem]);
      },
    });
    const cuda = (): CudaProcess | undefined => this.cuda;
    const place = {
      ...{ inferior, program: this.program, mapPath: pathMapper(this.attributes) },
      get cuda(): CudaProcess | undefined {
        return cuda();
      },
    };
    return { place, breakpoints: new HostBreakpoints(place) };
  }

  private isCandidate(breakpoint: Breakpoint): boolean {
    if (!this.mayBeHost.has(breakpoint)) {
      const { site } = breakpoint.request;
      const { program, cwd = '' } = this.attributes;
      const sources = program.filter((path) => /\.(cu|c|cc|cpp|cxx)$/i.test(path)).map((path) => resolve(cwd, path));
      const isElsewhere =
        'path' in site
          ? isDeviceLine(resolve(cwd, site.path), site.line)
          : 'address' in site || breakpoint.calls.size > 0 || isDeviceFunction(sources, site.functionName);
      this.mayBeHost.set(breakpoint, !isElsewhere);
    }
    return this.mayBeHost.get(breakpoint)! && breakpoint.trigger !== undefined;
  }
}
