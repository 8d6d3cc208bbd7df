import { PtxError, type PtxModule } from '../../../emulator/index';
import { AT, OP } from './constants';
import { Cursor, cursorAt, DwarfError } from './cursor';
import type { Entry } from './entries';

export type Location =
  | { readonly kind: 'memory'; readonly symbol: string; readonly offset: number }
  | { readonly kind: 'register'; readonly name: string }
  | { readonly kind: 'constant'; readonly bits: bigint }
  | { readonly kind: 'list'; readonly ranges: readonly LocationRange[] };

/** Holds from one label up to another. */
export interface LocationRange {
  readonly start: string;
  readonly end: string;
  readonly location: Location | undefined;
}

/** Damaged debug information counts as none: the program can still be run and stepped. */
export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof DwarfError || error instanceof PtxError) return undefined;
    throw error;
  }
}

/** The operand of `regx` is the register's name, as big-endian ASCII. */
function registerName(number: bigint): string {
  return Buffer.from(number.toString(16), 'hex').toString('latin1');
}

function readOperation(cursor: Cursor): Location | undefined {
  const operator = cursor.byte();
  if (operator === OP.regx) return { kind: 'register', name: registerName(cursor.bigLeb(false)) };
  if (operator === OP.constu || operator === OP.consts) {
    const bits = cursor.bigLeb(operator === OP.consts);
    return cursor.byte() === OP.stackValue ? { kind: 'constant', bits } : undefined;
  }
  const address = operator === OP.addr ? cursor.relocatable(8) : 0;
  if (typeof address === 'number') return undefined;
  if (!cursor.done && cursor.byte() !== OP.plusUconst) return undefined;
  return { kind: 'memory', symbol: address.symbol, offset: address.addend + (cursor.done ? 0 : cursor.leb()) };
}

/** An expression that we understand only in part gives no location. */
function readExpression(cursor: Cursor): Location | undefined {
  const location = unlessDamaged(() => readOperation(cursor));
  return cursor.done ? location : undefined;
}

function readList(cursor: Cursor): Location {
  const ranges: LocationRange[] = [];
  for (;;) {
    const [start, end] = [cursor.relocatable(8), cursor.relocatable(8)];
    if (typeof start === 'number' || typeof end === 'number') return { kind: 'list', ranges };
    ranges.push({ start: start.symbol, end: end.symbol, location: readExpression(cursor.take(cursor.unsigned(2))) });
  }
}

export function constantOf(entry: Entry): bigint | undefined {
  const value = entry.get(AT.constValue);
  if (typeof value === 'number' || typeof value === 'bigint') return BigInt(value);
  if (!(value instanceof Cursor)) return undefined;
  let bits = 0n;
  for (let shift = 0n; !value.done; shift += 8n) bits |= BigInt(value.byte()) << shift;
  return bits;
}

export function locationOf(entry: Entry, ptx: PtxModule): Location | undefined {
  const location = entry.get(AT.location);
  if (location instanceof Cursor) return readExpression(location);
  if (typeof location === 'object' || typeof location === 'number')
    return unlessDamaged(() => readList(cursorAt(ptx.section('.debug_loc'), location)));
  const bits = constantOf(entry);
  return bits === undefined ? undefined : { kind: 'constant', bits };
}

export function memberOffsetOf(entry: Entry): number | undefined {
  const location = entry.own(AT.memberLocation) ?? 0;
  if (!(location instanceof Cursor)) return entry.number(AT.memberLocation) ?? 0;
  return unlessDamaged(() => (location.byte() === OP.plusUconst ? location.leb() : undefined));
}
