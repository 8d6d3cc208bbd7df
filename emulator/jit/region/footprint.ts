import type { Register } from '../../ptx/syntax';

/** What an instruction reads or writes at a place that is known without running it. */
export type Touch = { readonly write: boolean } & (
  | { readonly kind: 'register'; readonly register: Register }
  /** From the bottom of the local frame, or from the start of the kernel's parameters. */
  | { readonly kind: 'local' | 'param'; readonly offset: number; readonly size: number }
);

/** By pc, odd ones included. */
export type Footprints = Map<number, Touch[]>;
