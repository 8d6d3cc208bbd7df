import { exact } from './exact';
import { Float, type Rounding } from './float';
import { Int } from './int';
import { Word } from './word';

/**
 * Rounding to odd truncates and then sets the last bit if anything was lost. A later rounding to a format with two
 * bits fewer or less then gives what one rounding would have.
 */
export type AnyRounding = Rounding | 'odd';

/** Moves a value that was rounded to nearest, given where the exact value lies. */
function redirect(nearest: Float, exactIsAbove: Word, exactIsBelow: Word, rounding: AnyRounding): Float {
  if (rounding === 'rn') return nearest;
  const negative = nearest.hasSign();
  const inexact = exactIsAbove.or(exactIsBelow);
  const { bits } = nearest;
  const one = bits.like(1);
  const truncated = bits.sub(one.where(negative.select(exactIsAbove, exactIsBelow)));
  if (rounding === 'rz') return Float.fromBits(truncated);
  if (rounding === 'odd') return Float.fromBits(truncated.or(one.where(inexact)));
  return Float.fromBits(truncated.add(one.where(inexact.and(rounding === 'rm' ? negative : negative.not()))));
}

export function toSingle(value: Float, rounding: AnyRounding): Float {
  if (!value.isDouble) return value;
  const nearest = value.toSingle();
  const back = nearest.toDouble();
  return redirect(nearest, back.lt(value), back.gt(value), rounding);
}

export function add(a: Float, b: Float, rounding: AnyRounding): Float {
  // Only this mode gives -0 when the operands cancel.
  if (rounding === 'rm') return add(a.neg(), b.neg(), 'rp').neg();
  const sum = a.add(b);
  if (rounding === 'rn') return sum;
  // With the larger operand first the error is exact, and after an overflow it is an infinity of the right sign.
  const swap = a.abs().lt(b.abs());
  const error = b.unless(swap, a).sub(sum.sub(a.unless(swap, b)));
  return redirect(sum, error.gt(0), error.lt(0), rounding);
}

/** The product of two f32 is exact as an f64, and a quotient or root is too near to be taken for an f32. */
export function arithmetic(operation: 'mul' | 'div' | 'sqrt', a: Float, b: Float, rounding: AnyRounding): Float {
  if (rounding === 'rn') return a[operation](b);
  if (a.isDouble && rounding !== 'odd') return a.each(exact(operation, rounding), b, b);
  return toSingle(a.toDouble()[operation](b.toDouble()), rounding);
}

/** `native` says whether this processor's multiply-add rounds only once. */
export function fusedMultiplyAdd(a: Float, b: Float, c: Float, rounding: AnyRounding, native: boolean): Float {
  if (native && rounding === 'rn') return a.relaxedMultiplyAdd(b, c);
  if (a.isDouble && rounding !== 'odd') return a.each(exact('fma', rounding), b, c);
  if (rounding === 'rm') return fusedMultiplyAdd(a.neg(), b, c.neg(), 'rp', native).neg();
  return toSingle(add(a.toDouble().mul(b.toDouble()), c.toDouble(), 'odd'), rounding);
}

export function fromInt(value: Int, double: boolean, rounding: AnyRounding): Float {
  const { low, high, signed } = value;
  if (!high && (double || rounding === 'rn')) return Float.fromWord(low, signed, double);
  if (!high) return toSingle(Float.fromWord(low, signed, true), rounding);
  const upper = Float.fromWord(high, signed, true).mul(2 ** 32);
  const sum = add(upper, Float.fromWord(low, false, true), double ? rounding : 'odd');
  return double ? sum : toSingle(sum, rounding);
}

/** A format narrower than f32. */
export interface SmallFormat {
  readonly exponentBits: number;
  readonly fractionBits: number;
  /** It has no infinity, and its one NaN is all ones. */
  readonly finite?: boolean;
}

export const SMALL_FORMATS = {
  f16: { exponentBits: 5, fractionBits: 10 },
  bf16: { exponentBits: 8, fractionBits: 7 },
  e5m2: { exponentBits: 5, fractionBits: 2 },
  e4m3: { exponentBits: 4, fractionBits: 3, finite: true },
} as const;

const single = (bits: Word): Float => Float.fromBits(Int.fromWords([bits]));
const biasOf = (format: SmallFormat): number => 2 ** (format.exponentBits - 1) - 1;
const signBitOf = (format: SmallFormat): number => format.exponentBits + format.fractionBits;

/** The bits that follow those of the largest number. */
const infinityOf = (format: SmallFormat): number =>
  2 ** signBitOf(format) - (format.finite ? 1 : 1 << format.fractionBits);

function valueOfSmall(bits: number, format: SmallFormat): number {
  const magnitude = bits & ((1 << signBitOf(format)) - 1);
  const sign = bits === magnitude ? 1 : -1;
  if (magnitude >= infinityOf(format)) return magnitude > infinityOf(format) || format.finite ? NaN : sign * Infinity;
  const binade = Math.max((magnitude >> format.fractionBits) - 1, 0);
  return (
    sign * (magnitude - (binade << format.fractionBits)) * 2 ** (binade + 1 - biasOf(format) - format.fractionBits)
  );
}

export const largestOf = (format: SmallFormat): number => valueOfSmall(infinityOf(format) - 1, format);

export function flushSmall(bits: Word, format: SmallFormat): Word {
  const tiny = bits.and(infinityOf(format)).eq(0);
  return tiny.select(bits.and(1 << signBitOf(format)), bits);
}

export function fromSmall(bits: Word, format: SmallFormat): Float {
  if (format.exponentBits === 8) return single(bits.shl(23 - format.fractionBits));
  const magnitude = bits.field(0, signBitOf(format));
  const moved = magnitude.shl(23 - format.fractionBits);
  const finite = single(moved).mul(2 ** (127 - biasOf(format))).bits.low;
  const sign = bits.shr(signBitOf(format)).shl(31);
  return single(magnitude.lt(infinityOf(format), true).select(finite, moved.or(0x7f800000)).or(sign));
}

export function toSmall(source: Float, format: SmallFormat, rounding: Rounding): Word {
  const value = toSingle(source, 'odd');
  const lowest = 128 - biasOf(format);
  const exponent = value.bits.low.field(23, 8).max(lowest).min(254);
  // Scaled so that one unit is the last place of the result. It takes two steps to stay inside f32's range.
  const scaled = value.mul(single(Word.of(255).sub(exponent).shl(23))).mul(2 ** (format.fractionBits - 1));
  const units = scaled
    .integral(rounding)
    .abs()
    .clamp(0, 2 ** 16)
    .toInt(false, true).low;
  const magnitude = exponent.sub(lowest).shl(format.fractionBits).add(units);
  const negative = value.hasSign();
  const overflows = { rn: Word.of(-1), rz: Word.of(0), rm: negative, rp: negative.not() }[rounding];
  const highest = overflows.or(value.isFinite().not()).select(infinityOf(format), infinityOf(format) - 1);
  const signBit = 1 << signBitOf(format);
  return value.isNaN().select(signBit - 1, magnitude.min(highest).or(negative.and(signBit)));
}
