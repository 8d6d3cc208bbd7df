import { UserError } from '../../errors';
import type { Cell, Span } from './protocol';

/** Rows or columns in one answer. */
const LONGEST_SPAN = 1024;

/** An aggregate is marked for what any of its visible members holds. */
export function cellOf(text: string, changed: boolean): Cell {
  const isNan = /(^|[{,=] ?)-?(nan|inf)($|[,}])/.test(text);
  const absent = text.startsWith('<') ? 'absent' : undefined;
  const kind = isNan ? 'nan' : text.includes('<uninitialized>') ? 'uninitialized' : absent;
  return { text, kind, changed: changed || undefined };
}

/** The indices of a span that are below `length`. */
export function indicesOf({ first, count }: Span, length: number): number[] {
  if (count > LONGEST_SPAN) throw new UserError(`A span needs a "count" from 0 to ${LONGEST_SPAN}.`);
  return Array.from({ length: Math.min(count, length - first) }, (_, i) => first + i);
}
