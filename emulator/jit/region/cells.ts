import { Word } from '../../isa/values/word';
import { ROWS, STATE } from '../state';
import type { Local } from '../wasm/code';

/** What an offset counts from: address 0, the register frame, the local frame, the warp, or an atomic's target. */
export type Base = 'fixed' | 'frame' | 'local' | 'warp' | 'target';

/** A row of the WebAssembly memory or, if `single`, one value that stands for all lanes. */
export interface Cell {
  readonly base: Base;
  readonly offset: number;
  readonly single?: 4;
  /** Holds it in place of memory. */
  readonly local?: Local;
  /** In place of its value: 1 for its undefined bits, and 2 for their origin. */
  readonly plane?: 1 | 2;
}

const BASES = { fixed: 0, frame: 1, local: 2, warp: 3, target: 4 } as const;

/** The frames of inlined calls have negative offsets. */
const LOWEST_OFFSET = -(2 ** 24);

export const keyOf = ({ base, offset, plane }: Cell): number =>
  (offset - LOWEST_OFFSET) * 32 + (plane ?? 0) * 8 + BASES[base];

export const row = (base: Base, offset: number): Word => Word.input({ base, offset } satisfies Cell, false);

/** A word that does not change while generated code stays in one function. */
export const invariant = (base: Base, offset: number): Word =>
  Word.input({ base, offset, single: 4 } satisfies Cell, true);

export const STACK_POINTER = Object.assign(invariant('fixed', STATE.stack), { small: true });
/** Stands for the stack pointer of an inlined call, which no value that is stored ever depends on. */
export const INLINED_STACK = Object.assign(invariant('fixed', STATE.stack), { small: true });
export const RUNNING_LANES = invariant('fixed', STATE.active);

const LANE_BIT = row('fixed', ROWS.lanemask_eq);
export const IS_RUNNING = LANE_BIT.and(RUNNING_LANES).eq(LANE_BIT);
