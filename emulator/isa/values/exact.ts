import type { Rounding } from './float';

/** f64 operations that no processor instruction gives us: computed on whole numbers, and rounded once. */
export type ExactOperation = 'mul' | 'fma' | 'div' | 'sqrt';
type Ternary = (a: number, b: number, c: number) => number;

/** `mantissa * 2 ** exponent` */
interface Dyadic {
  readonly mantissa: bigint;
  readonly exponent: number;
}

/** Enough that an inexact quotient or root has more bits than any result keeps. */
const GUARD_BITS = 128;
const scratch = new DataView(new ArrayBuffer(8));

function split(value: number): Dyadic {
  scratch.setFloat64(0, value);
  const field = (scratch.getUint16(0) >> 4) & 0x7ff;
  const mantissa = BigInt.asUintN(52, scratch.getBigUint64(0)) | (field ? 1n << 52n : 0n);
  return { mantissa: value < 0 ? -mantissa : mantissa, exponent: Math.max(field, 1) - 1075 };
}

function round({ mantissa, exponent }: Dyadic, rounding: Rounding): number {
  const negative = mantissa < 0n;
  const magnitude = negative ? -mantissa : mantissa;
  const last = Math.max(exponent + magnitude.toString(2).length - 53, -1074);
  const dropped = BigInt(last - exponent);
  const kept = magnitude >> dropped;
  const twiceRest = dropped > 0n ? (magnitude - (kept << dropped)) << 1n : 0n;
  const away = rounding === (negative ? 'rm' : 'rp');
  const up = twiceRest > 0n && (away || (rounding === 'rn' && twiceRest + (kept & 1n) > 1n << dropped));
  const result = Number(kept + BigInt(up)) * 2 ** Math.max(last, -1000) * 2 ** Math.min(last + 1000, 0);
  const bounded = away || rounding === 'rn' ? result : Math.min(result, Number.MAX_VALUE);
  return negative ? -bounded : bounded;
}

/** A last bit of one stands for the remainder. */
function sticky(mantissa: bigint, exponent: number, exact: boolean): Dyadic {
  return { mantissa: 2n * mantissa + (exact ? 0n : mantissa < 0n ? -1n : 1n), exponent: exponent - 1 };
}

const isOrdinary = (value: number): boolean => Number.isFinite(value) && value !== 0;

function fma(a: number, b: number, c: number, rounding: Rounding): number {
  if (!isOrdinary(a) || !isOrdinary(b)) return rounding === 'rm' ? -(-a * b - c) : a * b + c;
  if (!Number.isFinite(c)) return c;
  const [x, y, z] = [split(a), split(b), split(c)];
  const exponent = Math.min(x.exponent + y.exponent, z.exponent);
  const product = (x.mantissa * y.mantissa) << BigInt(x.exponent + y.exponent - exponent);
  const mantissa = product + (z.mantissa << BigInt(z.exponent - exponent));
  if (mantissa === 0n) return rounding === 'rm' ? -0 : 0;
  return round({ mantissa, exponent }, rounding);
}

function div(a: number, b: number, rounding: Rounding): number {
  if (!isOrdinary(a) || !isOrdinary(b)) return a / b;
  const [x, y] = [split(a), split(b)];
  const scaled = x.mantissa << BigInt(GUARD_BITS);
  return round(sticky(scaled / y.mantissa, x.exponent - y.exponent - GUARD_BITS, scaled % y.mantissa === 0n), rounding);
}

function sqrt(a: number, rounding: Rounding): number {
  if (!isOrdinary(a) || a < 0) return Math.sqrt(a);
  const { mantissa, exponent } = split(a);
  const shift = GUARD_BITS + (exponent & 1);
  const square = mantissa << BigInt(shift);
  let root = BigInt(Math.sqrt(Number(square)));
  do root = (root + square / root) >> 1n;
  while (root * root > square);
  return round(sticky(root, (exponent - shift) / 2, root * root === square), rounding);
}

const OPERATIONS: Readonly<Record<ExactOperation, (rounding: Rounding) => Ternary>> = {
  mul: (rounding) => (a, b) => (isOrdinary(a) && isOrdinary(b) ? fma(a, b, 0, rounding) : a * b),
  fma: (rounding) => (a, b, c) => fma(a, b, c, rounding),
  div: (rounding) => (a, b) => div(a, b, rounding),
  sqrt: (rounding) => (a) => sqrt(a, rounding),
};

export function exact(operation: ExactOperation, rounding: Rounding): Ternary {
  return OPERATIONS[operation](rounding);
}
