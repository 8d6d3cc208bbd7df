import type { Warp } from './warp';

/** One thread's part in an instruction that reaches memory. An atomic both reads and writes. */
export interface LaneAccess {
  readonly lane: number;
  /** Generic. */
  readonly address: number;
  readonly size: number;
  readonly read: boolean;
  readonly write: boolean;
}

export interface Tracer {
  /** Before each instruction of the text. The lanes include those whose guard is false. */
  instruction?(warp: Warp, pc: number, lanes: number): void;
  /** After each load, store and atomic, in any state space. */
  access?(warp: Warp, pc: number, accesses: readonly LaneAccess[]): void;
}
