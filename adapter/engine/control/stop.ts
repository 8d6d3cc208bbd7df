import type { Warp } from '../../../emulator/index';
import type { Finding } from '../findings';
import type { HostRun } from '../host/host-run';
import { MemoryView } from '../inspection/memory';
import { leadingFrame, type Program, type StackFrame } from '../inspection/program';
import { hasLane } from '../lanes';
import type { Thread, Threads } from './threads';

export type StopReason =
  | 'entry'
  | 'breakpoint'
  | 'function breakpoint'
  | 'instruction breakpoint'
  | 'data breakpoint'
  | 'goto'
  | 'step'
  | 'pause'
  | 'exception'
  | 'launch'
  | 'failed call'
  | 'exit'
  | 'write'
  | 'origin'
  | 'history edge'
  | 'focus';

/** Why the program stopped, and which thread has the focus. */
export interface StopCause {
  readonly reason: StopReason;
  readonly thread: Thread;
  /** What the reason alone does not say: the access at a data breakpoint, or the error. It may have several lines. */
  readonly message?: string;
  readonly breakpointIds?: readonly number[];
  /** For an exception, unless it is something that we cannot emulate. */
  readonly finding?: Finding;
  /** For a crash of the host. */
  readonly signal?: string;
  /** The line of the host's call, where one has stopped the program. */
  readonly hostLine?: { readonly file?: string; readonly line?: number };
  /** The frames in which a step over began. Inlined code that this warp is about to enter from them is not shown. */
  readonly shownIn?: { readonly warp: Warp; readonly pc: number; readonly instances: ReadonlySet<object | undefined> };
  /** Lanes that have gone past the instruction at which they are shown, since their access is done. */
  readonly shownAt?: { readonly warp: Warp; readonly lanes: number; readonly pc: number };
}

/** The program while it stands still. Nothing that comes from here is valid once it runs again. */
export class Stop {
  constructor(
    readonly cause: StopCause,
    readonly program: Program,
    private readonly threads: Threads,
    private readonly host: HostRun,
  ) {}

  /** The focus lane of the thread that has the focus. Undefined on the host. */
  get lane(): number | undefined {
    const { warp } = this.cause.thread;
    return warp && this.threads.laneOf(warp);
  }

  /** The backtrace of a thread's focus lane, innermost first. */
  stack(thread: Thread = this.cause.thread): StackFrame[] {
    const { warp } = thread;
    if (!warp) return this.host.stack(thread) ?? [this.hostFrame()];
    const lane = this.threads.laneOf(warp);
    const stack = this.stackOf(warp, lane);
    const { shownIn } = this.cause;
    const { frame } = stack[0]?.code ?? {};
    if (shownIn?.warp !== warp || shownIn.pc !== frame?.pc) return stack;
    const known = stack.findIndex(({ code }) => code?.frame === frame && shownIn.instances.has(code.instance));
    return stack.slice(Math.max(0, known));
  }

  /** The backtrace of any lane, from the instruction at which it is shown. */
  stackOf(warp: Warp, lane: number): StackFrame[] {
    return this.program.stack(warp, lane, this.shownPc(warp, lane));
  }

  /** The frame in which to evaluate when the user has chosen none. */
  frame(): StackFrame {
    return leadingFrame(this.stack());
  }

  /** Memory as a lane of a thread sees it. */
  memory({ warp }: Thread = this.cause.thread, lane = warp && this.threads.laneOf(warp)): MemoryView {
    return new MemoryView(this.program.device, warp, lane);
  }

  shownPc(warp: Warp, lane: number): number | undefined {
    const { shownAt } = this.cause;
    return shownAt?.warp === warp && hasLane(shownAt.lanes, lane) ? shownAt.pc : undefined;
  }

  private hostFrame(): StackFrame {
    const { reason, hostLine = this.host.calls.siteOf(this.threads.launch) } = this.cause;
    const { file, line } = hostLine ?? {};
    const source = file && line ? this.program.sources.spell({ path: file, line, column: 0 }) : undefined;
    const name = reason === 'exit' ? 'the program has ended' : 'host code';
    return { name, source, library: false, code: undefined, address: undefined };
  }
}
