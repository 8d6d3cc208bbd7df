import { UserError } from '../../errors';
import type { NativeFrame } from '../../host/index';
import type { StepKind } from '../control/step-plans';
import type { HostPlace } from './place';
import { isOwnFrame, visibleFrames } from './stack';

/**
 * A step in a host thread. It takes as many of gdb's as it needs: to get out of library code, and to go on after a
 * breakpoint that does not stop.
 */
export class HostStep {
  /** How many frames there are from the one in which it began to the outermost. */
  private readonly height: number;
  private readonly from: NativeFrame | undefined;

  /** `level` is gdb's number for the frame to step in, or else for a library's that it called. */
  constructor(
    private readonly place: HostPlace,
    readonly thread: number,
    readonly kind: StepKind,
    level: number,
  ) {
    const frames = visibleFrames(place, thread);
    this.from = frames.find((frame) => frame.level >= level && isOwnFrame(place, frame));
    if (kind === 'out' && this.from && this.from === frames.findLast((frame) => isOwnFrame(place, frame)))
      throw new UserError(`${this.from.name} is the outermost of your frames, so there is none to step out to.`);
    this.height = place.inferior.depth(thread) - (this.from?.level ?? 0);
  }

  /** Sets the process going, unless the step has arrived. It is `lost` once no code of the user's is left to come to. */
  advance(): 'arrived' | 'going' | 'lost' {
    const { place, thread, kind, from } = this;
    const { inferior } = place;
    const own = visibleFrames(place, thread).find((frame) => isOwnFrame(place, frame));
    if (!own || !from) return 'lost';
    const deeper = inferior.depth(thread) - this.height;
    const wanted = kind === 'in' ? own.level : Math.max(own.level, deeper + (kind === 'out' ? 1 : 0));
    if (wanted > 0) return inferior.go('finish', thread, wanted - 1) ? 'going' : 'lost';
    if (deeper !== 0 || own.line !== from.line || own.file !== from.file) return 'arrived';
    return inferior.go(kind === 'in' ? 'step' : 'next', thread) ? 'going' : 'lost';
  }
}
