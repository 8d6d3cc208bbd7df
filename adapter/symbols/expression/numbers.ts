import { f16round, getFloat16, setFloat16 } from '@petamoriken/float16';
import type { FloatType, ScalarType } from '../types';
import { Problem } from './error';

/** An integer or pointer is a `bigint` only where a `number` could not hold it exactly, so `===` compares them. */
export type Scalar = number | bigint;

const SAFE = BigInt(Number.MAX_SAFE_INTEGER);
const NEGATIVE_SAFE = -SAFE;

function narrow(value: bigint): Scalar {
  return value <= SAFE && value >= NEGATIVE_SAFE ? Number(value) : value;
}

export function divisor<T extends Scalar>(value: T): T {
  if (!value) throw new Problem('Division by zero');
  return value;
}

export function wrapBits(value: Scalar, bits: number, signed: boolean): Scalar {
  return narrow(signed ? BigInt.asIntN(bits, BigInt(value)) : BigInt.asUintN(bits, BigInt(value)));
}

/** Reduces any integer to the range of a type. */
export function wrapperOf(type: Exclude<ScalarType, FloatType>): (value: Scalar) => Scalar {
  const bits = 8 * type.size;
  const signed = type.kind === 'integer' && type.signed;
  const spare = 32 - bits;
  if (spare < 0) {
    // V8 works on machine words where the width is a literal 64.
    const wrap64 = (v: bigint): bigint => (signed ? BigInt.asIntN(64, v) : BigInt.asUintN(64, v));
    const slow = (v: Scalar): Scalar => (bits === 64 ? narrow(wrap64(BigInt(v))) : wrapBits(v, bits, signed));
    return (v) => (typeof v === 'number' && (signed || v >= 0) ? v + 0 : slow(v));
  }
  if (signed) return (v) => (typeof v === 'number' ? (v << spare) >> spare : wrapBits(v, bits, true));
  return (v) => (typeof v === 'number' ? (v << spare) >>> spare : wrapBits(v, bits, false));
}

/** A bfloat16 is a float with 8 significant bits. */
function roundBfloat16(value: number): number {
  if (!Number.isFinite(value) || value === 0) return value;
  const unit = 2 ** (Math.max(Math.floor(Math.log2(Math.abs(value))), -126) - 7);
  return Math.fround(roundToEven(value / unit) * unit);
}

export function roundToEven(value: number): number {
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

export const ROUNDERS: Record<FloatType['format'], (value: number) => number> = {
  half: f16round,
  bfloat16: roundBfloat16,
  float: Math.fround,
  double: (value) => value,
};

/** Keeps a trace of the low bits that a double would drop, so that rounding to a narrower format happens once. */
function toOdd(value: bigint): number {
  const magnitude = value < 0n ? -value : value;
  const dropped = BigInt(magnitude.toString(2).length - 53);
  const kept = (magnitude >> dropped) | (magnitude & ((1n << dropped) - 1n) ? 1n : 0n);
  return Number(kept << dropped) * (value < 0n ? -1 : 1);
}

/** Converts as C++ does. Where C++ leaves it open, a float that is out of range saturates, as on the device. */
export function converter(from: ScalarType, to: ScalarType): (value: Scalar) => Scalar {
  if (to.kind === 'float') {
    const round = ROUNDERS[to.format];
    return to.format === 'double' ? Number : (v): number => round(typeof v === 'number' ? v : toOdd(v));
  }
  if (to.kind === 'integer' && to.style === 'bool') return (v) => (v === 0 ? 0 : 1);
  if (from.kind !== 'float') return wrapperOf(to);
  const signed = to.kind === 'integer' && to.signed;
  const limit = 2 ** (8 * to.size - (signed ? 1 : 0));
  const [lowest, highest] = [narrow(signed ? -BigInt(limit) : 0n), narrow(BigInt(limit) - 1n)];
  return (v) => {
    const whole = Math.trunc(v as number) + 0;
    if (whole >= limit) return highest;
    if (whole <= lowest) return lowest;
    return Number.isSafeInteger(whole) ? whole : Number.isNaN(whole) ? 0 : BigInt(whole);
  };
}

/** Holds the bytes of one scalar on its way to or from the machine. Nothing may stay in it across a call. */
export const scratch = new Uint8Array(24);
export const scratchWords = new Int32Array(scratch.buffer);
const view = new DataView(scratch.buffer);

export function scratchBits(size: number): bigint {
  return scratch.subarray(0, size).reduceRight((bits, byte) => (bits << 8n) | BigInt(byte), 0n);
}

export function setScratchBits(bits: bigint, size: number): void {
  view.setBigUint64(0, bits, true);
  for (let offset = 8; offset < size; offset += 8) view.setBigUint64(offset, bits >> BigInt(8 * offset), true);
}

const FLOAT_DECODERS: Record<FloatType['format'], () => number> = {
  half: () => getFloat16(view, 0, true),
  bfloat16: () => {
    view.setUint32(0, view.getUint16(0, true) << 16, true);
    return view.getFloat32(0, true);
  },
  float: () => view.getFloat32(0, true),
  double: () => view.getFloat64(0, true),
};

/** Gives the function that reads a value from `scratch`. */
export function decoderOf(type: ScalarType): () => Scalar {
  if (type.kind === 'float') return FLOAT_DECODERS[type.format];
  const wrap = wrapperOf(type);
  if (type.size === 4 && type.kind === 'integer' && type.signed) return () => scratchWords[0];
  if (type.size <= 4) return () => wrap(view.getInt32(0, true));
  if (type.size > 8) return () => wrap(scratchBits(type.size));
  return () => {
    const value = view.getInt32(4, true) * 2 ** 32 + view.getUint32(0, true);
    return wrap(Number.isSafeInteger(value) ? value : view.getBigInt64(0, true));
  };
}

/** Puts a value into `scratch`. */
export function encode(type: ScalarType, value: Scalar): void {
  if (type.kind !== 'float') setScratchBits(BigInt(value), type.size);
  else if (type.format === 'double') view.setFloat64(0, Number(value), true);
  else if (type.format === 'half') setFloat16(view, 0, Number(value), true);
  else view.setFloat32(0, Number(value), true);
  if (type.kind === 'float' && type.format === 'bfloat16') scratch.copyWithin(0, 2, 4);
}

export function hex(value: Scalar): string {
  return `${value < 0 ? '-' : ''}0x${(value < 0 ? -value : value).toString(16)}`;
}
