import type { Warp } from '../threads/warp';

/** One thread's part in an instruction that reaches memory. An atomic both reads and writes. */
export interface LaneAccess {
  readonly lane: number;
  /** Generic. */
  readonly address: number;
  readonly size: number;
  readonly read: boolean;
  readonly write: boolean;
}

/** The part of a warp's access that reaches global memory, or shared memory. */
export interface WarpAccess {
  readonly space: 'global' | 'shared';
  readonly kind: 'load' | 'store' | 'atomic';
  /** The bytes of each lane. */
  readonly size: number;
  readonly lanes: number;
  /** By lane. In shared memory these are offsets in the block's own, negative in the part that is reserved. */
  readonly addresses: Float64Array;
}

export interface Tracer {
  /** Before each instruction of the text. The lanes include those whose guard is false. */
  instruction?(warp: Warp, pc: number, lanes: number): void;
  /** After each load, store and atomic, in any state space. */
  access?(warp: Warp, pc: number, accesses: readonly LaneAccess[]): void;
  /** Likewise, but far cheaper. The access is good only during the call. */
  warpAccess?(warp: Warp, pc: number, access: WarpAccess): void;
}
