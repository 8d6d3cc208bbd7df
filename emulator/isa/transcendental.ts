import type { Definition, Family } from './decoder';
import { Format, type FloatType } from './float-formats';
import { Float, single } from './values/float';
import { Word } from './values/word';

// Each function is a Taylor series in f32 on a short range, and good to about one unit in the last place. None uses a
// fused multiply-add, so results are the same on every processor.

const NARROW = ['f16', 'f16x2', 'bf16', 'bf16x2', 'f32'] as const;

const factorial = (n: number): number => (n < 2 ? 1 : n * factorial(n - 1));

function series(x: Float, terms: number, coefficient: (power: number) => number): Float {
  let sum = x.like(coefficient(terms - 1));
  for (let power = terms - 2; power >= 0; power--) sum = sum.mul(x).add(coefficient(power));
  return sum;
}

/** The nearest whole number, and its low bits. A sum with a constant whose last place is 1 leaves them in its own. */
function nearestWhole(x: Float): [Float, Word] {
  const constant = 1.5 * 2 ** (x.isDouble ? 52 : 23);
  const sum = x.add(constant);
  return [sum.sub(constant), sum.bits.low];
}

/** 2 to a whole power that an f32 holds. Only the low nine bits of it count. */
const powerOfTwo = (exponent: Word): Float => single(exponent.add(127).shl(23));

/** 2 to a power, as a factor near 1 and the whole power that is left. */
function splitPower(x: Float): [Float, Word] {
  const [whole, exponent] = nearestWhole(x);
  return [series(x.sub(whole), 8, (i) => Math.LN2 ** i / factorial(i)), exponent];
}

/** The scale comes in two steps, since it may be beyond an f32. */
function exp2(x: Float): Float {
  const [factor, exponent] = splitPower(x.clamp(-160, 160));
  const half = exponent.shr(1);
  return factor.mul(powerOfTwo(half)).mul(powerOfTwo(exponent.sub(half)));
}

function log2(x: Float): Float {
  const subnormal = x.lt(2 ** -126);
  const bits = x.unless(subnormal, x.mul(2 ** 32)).bits.low;
  const exponent = bits.sub(x.like(Math.SQRT1_2).bits.low).shr(23, true);
  const mantissa = single(bits.sub(exponent.shl(23)));
  const ratio = mantissa.sub(1).div(mantissa.add(1));
  const fraction = series(ratio.mul(ratio), 5, (power) => (2 * Math.LOG2E) / (2 * power + 1)).mul(ratio);
  const ordinary = fraction.add(Float.fromWord(exponent.sub(subnormal.and(32)), true, false));
  // The root is right for an infinity, a NaN and a negative number.
  return x
    .sqrt()
    .unless(x.gt(0).and(x.lt(Infinity)), ordinary)
    .unless(x.eq(0), -Infinity);
}

/** The sine of an angle and some quarter turns. Whole quarters are taken off in f64. */
function sine(x: Float, quarters: number): Float {
  const turned = x.toDouble().mul(2 / Math.PI);
  const [whole, low] = nearestWhole(turned);
  const angle = turned
    .sub(whole)
    .mul(Math.PI / 2)
    .toSingle()
    .clamp(-1, 1);
  const [odd, even] = [1, 0].map((first) => series(angle.mul(angle), 5, (i) => (-1) ** i / factorial(2 * i + first)));
  const quadrant = low.add(quarters);
  return odd
    .mul(angle)
    .unless(quadrant.field(0, 1, true), even)
    .timesSignOf(single(quadrant.shl(30)));
}

/** Near zero the quotient would lose its digits, and from 10 on it is 1. */
function tanh(x: Float): Float {
  const [factor, exponent] = splitPower(x.clamp(-10, 10).mul(2 * Math.LOG2E));
  const square = factor.mul(powerOfTwo(exponent));
  const nearZero = series(x.mul(x), 3, (power) => [1, -1 / 3, 2 / 15][power]).mul(x);
  return x.ifBelow(0.125, nearZero, square.sub(1).div(square.add(1)));
}

function approximate(types: readonly FloatType[], compute: (x: Float) => Float): Definition {
  return (c) => {
    c.required(['approx']);
    Format.of(c, types).map(c, 1, compute);
  };
}

export const transcendental: Family = {
  ex2: approximate(NARROW, exp2),
  lg2: approximate(['f32'], log2),
  sin: approximate(['f32'], (x) => sine(x, 0)),
  cos: approximate(['f32'], (x) => sine(x, 1)),
  tanh: approximate(NARROW, tanh),
  rsqrt: approximate(['f32', 'f64'], (x) => x.like(1).div(x.sqrt())),
};
