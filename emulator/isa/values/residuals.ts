import type { Float } from './float';

// Each function here takes a result that was rounded to nearest, and gives a value with the sign of what was lost: the
// exact result less the rounded one. Where nothing was lost it gives zero or NaN. All but the sum are for f64.

/** A multiply-add that rounds once, to nearest. */
export type Fuse = (a: Float, b: Float, c: Float) => Float;

/** Below this the last bits of a product would be lost to underflow, so its operands are scaled up first. */
const TINY = 2 ** -900;
/** Its square lifts the least product of all, 2 ** -2148, to a value that an f64 holds. */
const LIFT = 2 ** 540;
/** A difference of two values above this may overflow. */
const HUGE = 2 ** 900;

/** The term of the larger operand is exact, and the other never has the opposite sign. That holds for an overflow too. */
export function ofSum(a: Float, b: Float, sum: Float): Float {
  return b.sub(sum.sub(a)).add(a.sub(sum.sub(b)));
}

export function ofProduct(a: Float, b: Float, product: Float, fuse: Fuse): Float {
  const scale = product.ifBelow(TINY, LIFT, 1);
  return fuse(a.mul(scale), b.mul(scale), product.neg().mul(scale).mul(scale));
}

export function ofQuotient(a: Float, b: Float, quotient: Float, fuse: Fuse): Float {
  const scale = a.ifBelow(TINY, LIFT, 1);
  return fuse(quotient.neg().mul(scale), b, a.mul(scale)).timesSignOf(b);
}

export function ofRoot(a: Float, root: Float, fuse: Fuse): Float {
  const scale = a.ifBelow(TINY, LIFT, 1);
  const scaled = root.mul(scale);
  return fuse(scaled.neg(), scaled, a.mul(scale).mul(scale));
}

/** Knuth's sum and its exact error. */
function twoSum(a: Float, b: Float): [Float, Float] {
  const sum = a.add(b);
  const share = sum.sub(a);
  return [sum, a.sub(sum.sub(share)).add(b.sub(share))];
}

/**
 * It is `a * b + step + rest`, where the last two are exactly `c - result`. Adding the first two rounds, which cannot
 * change the sign of the whole. Nor can it give zero wrongly: a product that so nearly cancels leaves an exact sum.
 */
export function ofMultiplyAdd(a: Float, b: Float, c: Float, result: Float, fuse: Fuse): Float {
  const product = a.mul(b);
  const shrink = product.abs().atMost(c.abs()).ifBelow(HUGE, 1, 0.5);
  const [step, rest] = twoSum(c.mul(shrink), result.neg().mul(shrink));
  const lift = product.ifBelow(TINY, LIFT, 1);
  const most = fuse(a.mul(shrink).mul(lift), b.mul(lift), step.mul(lift).mul(lift));
  // After an overflow the step is an infinity of the right sign, and the rest is NaN.
  return most.add(rest.zeroWhereNaN(rest).mul(lift).mul(lift));
}
