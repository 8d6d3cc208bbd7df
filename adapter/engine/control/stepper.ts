import type { Launch, Step, Warp } from '../../../emulator/index';
import { UserError } from '../../errors';
import type { HostRun } from '../host/host-run';
import type { Program } from '../inspection/program';
import { hasLane } from '../lanes';
import { callDepth, planInstructionStep, planStep, stepToOwnCode, type StepKind, type StepUnit } from './step-plans';
import type { Stop, StopCause } from './stop';
import { threadOf, type Thread, type Threads } from './threads';
import type { Traps } from './traps';

function hasArrived(step: Step): boolean {
  const { warp, lane } = step;
  return step.arrived(warp.frames(lane)[0].pc, warp.depth(lane));
}

/** The step that is under way. It can outlast its lane, its launch and the host line that it began on. */
export class Stepper {
  /** It has run out of the code that it was in, and ends at the next kernel line that any thread reaches. */
  private toEntry = false;
  private unit: StepUnit = 'line';
  /** The frames in which a step by line began, unless it may enter others. */
  private frames: Set<object | undefined> | undefined;
  /** It has entered this launch from the host, or is about to. One that runs off the launch's end goes back there. */
  private fromHost = false;
  /** Where threads come into the user's code: the start of the outermost such function of the last step. */
  private ownEntry: number | undefined;

  constructor(
    private readonly program: Program,
    private readonly threads: Threads,
    private readonly traps: Traps,
    private readonly host: HostRun,
  ) {}

  get seeksEntry(): boolean {
    return this.toEntry;
  }

  /** `level` is the index in the thread's stack of the frame to step in. Gives a cause if the step needs no running. */
  begin(stop: Stop, thread: Thread, kind: StepKind, unit: StepUnit, level: number): StopCause | undefined {
    const { warp } = thread;
    this.unit = unit;
    this.frames = undefined;
    if (warp && !warp.block.launch.failure) return this.beginOnDevice(stop, warp, kind, level);
    if (!warp && this.host.planStep(thread, kind, stop.stack(thread)[level])) {
      this.unit = 'line';
      this.toEntry = this.fromHost = kind === 'in';
    } else this.toEntry = true;
    return undefined;
  }

  /** A step that leaves the user's code goes on until it is back. One whose lane exits passes to the next thread. */
  review(launch: Launch, warp: Warp): StopCause | undefined {
    if (!this.traps.step) return undefined;
    const { lane } = this.traps.step;
    this.traps.step = undefined;
    if (!launch.failure) {
      if (hasLane(warp.live, lane)) return this.land(warp, lane);
      // In a library's kernel, a trap finds the next call of the user's code far sooner than steps would.
      const next = this.isOwn(launch) || this.unit === 'instruction' ? this.threads.runningWarp() : undefined;
      if (next) return this.land(next, this.threads.focusAmong(next, next.active || next.live));
      this.traps.awaitEntry(this.ownEntry);
    }
    this.toEntry = true;
    return undefined;
  }

  /** Ends the step where this lane is, or else follows the lane to the first place where it may end. */
  land(warp: Warp, lane: number): StopCause | undefined {
    const step =
      this.unit === 'line'
        ? stepToOwnCode(this.program, warp, lane)
        : planInstructionStep(this.program, warp, lane, 'in', 0);
    if (hasArrived(step)) return this.arrival(warp, lane);
    this.traps.step = step;
    return undefined;
  }

  endsAtEntryOf(launch: Launch): boolean {
    return this.toEntry && this.isOwn(launch);
  }

  /** The launch of the followed lane has ended, at the present or in a replay. */
  loseLane(): void {
    this.toEntry ||= this.traps.step !== undefined;
    this.traps.step = undefined;
  }

  /** The host's call that made the launch is about to return. */
  returnToHost(): void {
    if (this.fromHost && this.toEntry && this.host.finishLine()) this.toEntry = false;
    this.fromHost = false;
  }

  /** Any stop ends the step. */
  end({ thread }: StopCause): void {
    this.traps.step = undefined;
    this.fromHost &&= thread.warp !== undefined;
    if (this.toEntry) this.traps.awaitEntry(undefined);
    this.toEntry = false;
  }

  private beginOnDevice(stop: Stop, warp: Warp, kind: StepKind, level: number): StopCause | undefined {
    const { program, unit } = this;
    const lane = this.threads.follow(warp);
    const stack = stop.stack(threadOf(warp)).slice(level);
    if (stack.length === 0) throw new UserError(`There is no frame ${level}.`);
    if (unit === 'line' && kind !== 'in') this.frames = new Set(stack.map(({ code }) => code?.instance));
    const outermost = stack.findLast(({ library }) => !library)?.code?.frame.function;
    this.ownEntry = outermost && program.symbols.bodyStart(outermost);
    const step =
      unit === 'line'
        ? planStep(program, warp, lane, kind, stack)
        : planInstructionStep(program, warp, lane, kind, callDepth(stack));
    const isAhead = stop.shownPc(warp, lane) !== undefined && warp.depth(lane) <= step.depth;
    if (isAhead && hasArrived(step)) return this.arrival(warp, lane);
    this.traps.step = step;
    return undefined;
  }

  private arrival(warp: Warp, lane: number): StopCause {
    const shownIn = this.frames && { warp, pc: warp.frames(lane)[0].pc, instances: this.frames };
    return { reason: 'step', thread: threadOf(warp), shownIn };
  }

  private isOwn({ kernel }: Launch): boolean {
    const { symbols, sources } = this.program;
    return sources.isOwn(symbols.lineAt(symbols.bodyStart(kernel)));
  }
}
