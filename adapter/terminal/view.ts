import { groupOf, leadingFrame, type StackFrame, type Stop, type Thread, type Viewer } from '../engine/index';
import { UserError } from '../errors';

type Warp = NonNullable<Thread['warp']>;

/** The lane and the frame that commands look at. It lasts for one stop. */
export class View {
  private constructor(
    readonly stop: Stop,
    readonly thread: Thread,
    readonly stack: readonly StackFrame[],
    readonly frame: StackFrame,
  ) {}

  /** `like` selects the frame of the same call, if the lane is in that call. */
  static of(stop: Stop, thread = stop.cause.thread, lane?: number, like?: StackFrame): View {
    const { warp } = thread;
    const stack = warp && lane !== undefined ? stop.stackOf(warp, lane) : stop.stack(thread);
    const other = like?.code;
    const same = other
      ? stack.find(({ code }) => code?.instance === other.instance && code.frame.sameCall(other.frame))
      : stack.find((frame) => frame === like);
    return new View(stop, thread, stack, same ?? leadingFrame(stack));
  }

  get level(): number {
    return this.stack.indexOf(this.frame);
  }

  get code(): NonNullable<StackFrame['code']> {
    if (this.frame.code) return this.frame.code;
    throw new UserError('The focus is on the host. "next launch" goes on to the next kernel.');
  }

  get warp(): Warp {
    return this.code.frame.warp;
  }

  get lane(): number {
    return this.code.frame.lane;
  }

  /** Whose shared and local memory an address means. */
  get viewer(): Viewer {
    return { threadId: this.thread.id, lane: this.frame.code?.frame.lane ?? 0 };
  }

  /** The lanes that are at the same place as this one. */
  get together(): number {
    return groupOf(this.warp, this.lane)?.lanes ?? 0;
  }

  at(level: number): View {
    const frame = this.stack[level];
    if (!frame) throw new UserError(`There is no frame ${level}. The outermost is ${this.stack.length - 1}.`);
    return new View(this.stop, this.thread, this.stack, frame);
  }
}
