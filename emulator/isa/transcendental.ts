import type { Definition, Family } from './decoder';
import { Format, type FloatType } from './float-formats';
import { Float } from './values/float';
import { Int } from './values/int';
import { Word } from './values/word';

// Each function is a Taylor series in f64, on a range so short that the error is far below one unit of an f32.

const NARROW = ['f16', 'f16x2', 'bf16', 'bf16x2', 'f32'] as const;

const factorial = (n: number): number => (n < 2 ? 1 : n * factorial(n - 1));

function series(x: Float, terms: number, coefficient: (power: number) => number): Float {
  let sum = x.like(coefficient(terms - 1));
  for (let power = terms - 2; power >= 0; power--) sum = sum.mul(x).add(coefficient(power));
  return sum;
}

function exp2(argument: Float): Float {
  const x = argument.clamp(-160, 160);
  const whole = x.integral('rn');
  const exponent = whole.toInt(false, true).low.add(1023).shl(20);
  const scale = Float.fromBits(Int.fromWords([Word.of(0), exponent]));
  return series(x.sub(whole), 9, (power) => Math.LN2 ** power / factorial(power)).mul(scale);
}

function log2(x: Float): Float {
  const { low, high } = x.bits;
  const upperWordOfRootHalf = 0x3fe6a09e;
  const exponent = high!.sub(upperWordOfRootHalf).shr(20, true);
  const mantissa = Float.fromBits(Int.fromWords([low, high!.sub(exponent.shl(20))]));
  const ratio = mantissa.sub(1).div(mantissa.add(1));
  const fraction = series(ratio.mul(ratio), 6, (power) => (2 * Math.LOG2E) / (2 * power + 1)).mul(ratio);
  const ordinary = fraction.add(Float.fromWord(exponent, true, true));
  return ordinary.unless(x.isFinite().not(), x).unless(x.lt(0), NaN).unless(x.eq(0), -Infinity);
}

/** The sine of `halfTurns * pi`. */
function sine(halfTurns: Float): Float {
  const whole = halfTurns.integral('rn');
  const angle = halfTurns.sub(whole).mul(Math.PI);
  const value = series(angle.mul(angle), 8, (power) => (-1) ** power / factorial(2 * power + 1)).mul(angle);
  const half = whole.mul(0.5);
  return value.unless(half.eq(half.integral('rn')).not(), value.neg());
}

function tanh(x: Float): Float {
  const square = exp2(x.mul(2 * Math.LOG2E));
  const tiny = x.abs().lt(2 ** -14);
  return square.sub(1).div(square.add(1)).unless(tiny, x);
}

function approximate(types: readonly FloatType[], compute: (x: Float) => Float): Definition {
  return (c) => {
    c.required(['approx']);
    Format.of(c, types).map(c, 1, (x) => compute(x.toDouble()));
  };
}

export const transcendental: Family = {
  ex2: approximate(NARROW, exp2),
  lg2: approximate(['f32'], log2),
  sin: approximate(['f32'], (x) => sine(x.mul(1 / Math.PI)).unless(x.eq(0), x)),
  cos: approximate(['f32'], (x) => sine(x.mul(1 / Math.PI).add(0.5))),
  tanh: approximate(NARROW, tanh),
  rsqrt: approximate(['f32', 'f64'], (x) => x.like(1).div(x.sqrt())),
};
