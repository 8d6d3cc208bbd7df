import type { Random } from '../support/random';

export const INTEGERS = ['i8', 'u8', 'i16', 'u16', 'i32', 'u32', 'i64', 'u64'] as const;
export const TYPES = [...INTEGERS, 'f32', 'f64'] as const;
export type Type = (typeof TYPES)[number];

export const bitsIn = (type: Type): number => Number(type.slice(1));
export const isFloat = (type: Type): boolean => type.startsWith('f');

/** Any type, and most often those that kernels mostly use. */
export const someType = (random: Random): Type => random.pick([...TYPES, 'i32', 'i32', 'u32', 'u32', 'f32', 'f32']);

/** A variable, an element or a member. Each call of `text` may pick another element. */
export interface Place {
  type: Type;
  text: (scope: Scope) => string;
  writable?: boolean;
  /** In a buffer that is compared, so a NaN must not be stored. */
  compared?: boolean;
  /** The same in all threads, until somebody assigns to it. */
  uniform?: boolean;
}

/** An `int` from 0 to `max` that nothing assigns to, from which indices are made with no need to wrap them. */
export interface Counter {
  text: string;
  max: number;
  uniform?: boolean;
}

export interface Callee {
  name: string;
  type: Type;
}

/** What the code at one point may use and do. */
export interface Scope {
  random: Random;
  fresh: (prefix: string) => string;
  places: Place[];
  counters: Counter[];
  /** Each is `T name(const u8 *a, const u8 *b, int n, T x, T *p, Record given)`, and may write to `*p`. */
  callees: Callee[];
  helpers: Callee[];
  /** Statements that leave from here, such as `break;`. */
  exits: ((scope: Scope) => string)[];
  /** Levels of statements that may still open. */
  nesting: number;
  /** The number of threads in the block, if all of them come here together. */
  wholeBlock?: number;
  inKernel: boolean;
}

export function inner(scope: Scope, changes: Partial<Scope> = {}): Scope {
  return { ...scope, places: [...scope.places], counters: [...scope.counters], nesting: scope.nesting - 1, ...changes };
}

export function uniformPart(scope: Scope): Scope {
  const { places, counters } = scope;
  return { ...scope, places: places.filter((it) => it.uniform), counters: counters.filter((it) => it.uniform) };
}

export function times(count: number, make: (index: number) => string, separator = '\n'): string {
  return Array.from({ length: count }, (_, index) => make(index)).join(separator);
}
