import { single, type Float, type Rounding } from './float';
import { add, toSingle } from './rounding';
import type { Word } from './word';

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

const INFINITY = 0x7f800000;
const SIGN = 1 << 31;

const biasOf = (format: SmallFormat): number => 2 ** (format.exponentBits - 1) - 1;
const signBitOf = (format: SmallFormat): number => format.exponentBits + format.fractionBits;

/** The bits that follow those of the largest number. */
const infinityOf = (format: SmallFormat): number =>
  2 ** signBitOf(format) - (format.finite ? 1 : 1 << format.fractionBits);

/** How many more bits of fraction an f32 has. */
const spareBitsOf = (format: SmallFormat): number => 23 - format.fractionBits;

export function largestOf(format: SmallFormat): number {
  const [bits, one] = [infinityOf(format) - 1, 1 << format.fractionBits];
  return (1 + (bits % one) / one) * 2 ** (Math.floor(bits / one) - biasOf(format));
}

export function flushSmall(bits: Word, format: SmallFormat): Word {
  const tiny = bits.and(infinityOf(format)).eq(0);
  return tiny.select(bits.and(1 << signBitOf(format)), bits);
}

/** Ignores the bits above the format's own. */
export function fromSmall(bits: Word, format: SmallFormat): Float {
  const top = bits.shl(31 - signBitOf(format));
  if (format.exponentBits === 8) return single(top);
  const moved = top.shr(8 - format.exponentBits, true).and(SIGN | (2 ** (23 + format.exponentBits) - 1));
  const finite = single(moved).mul(2 ** (127 - biasOf(format))).bits.low;
  const special = bits.and(infinityOf(format)).eq(infinityOf(format));
  return single(finite.or(special.and(INFINITY)));
}

/** For a format with the exponents of an f32, rounding is a carry into the bits that stay. */
function shortened(value: Float, format: SmallFormat, rounding: Rounding): Word {
  const [bits, spare] = [value.bits.low, spareBitsOf(format)];
  const dropped = 2 ** spare - 1;
  const negative = value.hasSign();
  const carry = {
    rn: bits.field(spare, 1).add(dropped >> 1),
    rz: 0,
    rm: negative.and(dropped),
    rp: negative.select(0, dropped),
  };
  return bits.add(carry[rounding]).shr(spare);
}

/** A sum with a power of two whose last place is that of the result does the rounding, for subnormal values too. */
function rescaled(value: Float, format: SmallFormat, rounding: Rounding): Word {
  const [bits, spare] = [value.bits.low, spareBitsOf(format)];
  const lowest = (128 - biasOf(format)) << 23;
  const overflow = (infinityOf(format) << spare) + lowest - (1 << 23);
  const [sign, size] = [bits.and(SIGN), bits.and(~SIGN)];
  // Just below an overflow, the rounding decides between the largest number and infinity.
  const bounded = size.min(rounding === 'rn' ? overflow : size.eq(INFINITY).select(overflow, overflow - 1));
  const exponent = bounded.and(INFINITY).max(lowest);
  const signed = (word: Word): Float => single(rounding === 'rn' ? word : word.or(sign));
  const unit = signed(exponent.add(spare << 23));
  const units = add(signed(bounded), unit, rounding).bits.low.sub(unit.bits.low);
  return exponent
    .sub(lowest)
    .shr(spare)
    .add(units)
    .or(sign.shr(31 - signBitOf(format)));
}

export function toSmall(source: Float, format: SmallFormat, rounding: Rounding): Word {
  const value = toSingle(source, 'odd');
  const number = (format.exponentBits === 8 ? shortened : rescaled)(value, format, rounding);
  return value.isNaN().select(2 ** signBitOf(format) - 1, number);
}
