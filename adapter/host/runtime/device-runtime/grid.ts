import type { Caller, DeviceFunction, LaunchShape, Warp } from '../../../../emulator/index';
import type { ApiFailure } from '../../target';
import type { Copy, Fill } from '../memory/transfer';
import { CudaError, hex, invalidValue, type Status } from '../status';

export interface Child {
  readonly kernel: DeviceFunction;
  readonly shape: LaunchShape;
}

/** What a grid leaves to be done after it. */
export type Work =
  | (Child & { readonly kind: 'launch'; readonly parameters: Uint8Array })
  | { readonly kind: 'memcpy'; readonly copy: Copy; readonly site: CallSite }
  | { readonly kind: 'memset'; readonly fill: Fill; readonly site: CallSite };

export type CallSite = Pick<ApiFailure, 'call' | 'kernel' | 'file' | 'line'>;

/** `cudaStreamTailLaunch` and `cudaStreamFireAndForget`. Lower handles are the default streams. */
const TAIL_LAUNCH = 3;
const FIRE_AND_FORGET = 4;

/** What the device runtime keeps for one grid, whose streams and events mean nothing in another. */
export class Grid {
  readonly failures: ApiFailure[] = [];
  /** By address: the parameter buffers that await their launch, and the launch if it is known already. */
  readonly buffers = new Map<number, Child | undefined>();
  readonly streams = new Set<number>();
  readonly events = new Set<number>();
  private readonly queued: Work[] = [];
  private readonly tail: Work[] = [];
  private readonly lastErrors = new WeakMap<Warp, Status[]>();

  /** The order of the calls satisfies every stream and event. Tail launches wait for all the rest. */
  get work(): Work[] {
    return [...this.queued, ...this.tail];
  }

  enqueue(stream: number, work: Work): void {
    this.checkStream(stream);
    (stream === TAIL_LAUNCH ? this.tail : this.queued).push(work);
  }

  checkEvent(event: number, stream: number): void {
    checkHandle(this.events, 'event', event);
    this.checkStream(stream);
    if (stream === TAIL_LAUNCH || stream === FIRE_AND_FORGET)
      throw invalidValue('the tail-launch and fire-and-forget streams cannot record or wait for events');
  }

  /** Gives the thread's last error, and replaces it if another is given. */
  lastError({ warp, lane }: Caller, next?: Status): Status {
    const errors = this.lastErrors.get(warp) ?? [];
    const last = errors[lane] ?? 'cudaSuccess';
    errors[lane] = next ?? last;
    this.lastErrors.set(warp, errors);
    return last;
  }

  private checkStream(stream: number): void {
    if (stream > FIRE_AND_FORGET) checkHandle(this.streams, 'stream', stream);
  }
}

export function checkHandle(handles: ReadonlySet<number>, noun: string, handle: number): void {
  if (handles.has(handle)) return;
  const cause = `the ${noun} ${hex(handle)} was not created by this grid, or has been destroyed`;
  throw new CudaError('cudaErrorInvalidResourceHandle', cause);
}
