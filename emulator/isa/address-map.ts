import type { StateSpace } from '../ptx/syntax';
import { Int } from './values/int';
import { Word } from './values/word';

/** Global and constant memory and kernel parameters. It lies where Linux puts nothing of a process's own. */
export const GLOBAL_WINDOW = { start: 0x2000_0000_0000, size: 0x2000_0000_0000 } as const;

export const PARAMETER_WINDOW = { address: GLOBAL_WINDOW.start + 3 * 2 ** 24, size: 32764 } as const;

/** In the lower half of the window, only constant variables lie at these offsets from a multiple of the period. */
export const CONSTANT_BAND = { period: 2 ** 25, offset: 2 ** 22, size: 2 ** 20 } as const;

/** Shared and local addresses have 32 bits. A generic address puts one of these in its upper word. */
export const WINDOWS = { shared: 0x1ffe, local: 0x1fff } as const;

/** Shared memory that the system keeps in every block. Cooperative groups use it for tiles larger than a warp. */
export const RESERVED_SHARED = { address: 2 ** 16, size: 1024 } as const;

export function isWindowed(space: string): space is keyof typeof WINDOWS {
  return space === 'shared' || space === 'local';
}

export function toGeneric(space: StateSpace, address: number): number {
  return isWindowed(space) ? WINDOWS[space] * 2 ** 32 + (address >>> 0) : address;
}

export function genericAddress(space: string, address: Int): Int {
  return isWindowed(space) ? new Int(address.low, Word.of(WINDOWS[space]), false) : address.as(false).widen();
}
