import type { Float } from './float';

// Each function here takes a result that was rounded to nearest, and gives a value with the sign of what was lost: the
// exact result less the rounded one. Where nothing was lost it gives zero or NaN. All but the sum are for f64.

/** A multiply-add that rounds once, to nearest. */
export type Fuse = (a: Float, b: Float, c: Float) => Float;

/** Below this the last bits of a product would be lost to underflow, so its operands are scaled up first. */
const TINY = 2 ** -900;
/** Its square lifts the least product of all, 2 ** -2148, to a value that an f64 holds. */
const LIFT = 2 ** 540;
/** Above this a sum with a product may overflow on the way to a result that does not. */
const HUGE = 2 ** 900;
/** An addend this large is not changed by a tiny product, and can still be lifted. */
const DOMINANT = 2 ** -200;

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

/** After Boldo and Muller's error of a fused multiply-add, which needs operands that are far from the ends of the range. */
export function ofMultiplyAdd(a: Float, b: Float, c: Float, result: Float, fuse: Fuse): Float {
  const unscaled = a.mul(b);
  const scale = unscaled.ifBelow(TINY, LIFT, unscaled.ifBelow(HUGE, 1, 0.5));
  const bound = unscaled.ifBelow(TINY, DOMINANT, Infinity);
  const scaled = (value: Float): Float => value.clamp(bound.neg(), bound).mul(scale).mul(scale);
  // Beside a huge product only the sign of a tiny addend counts, and halving must not lose it.
  const addend = scaled(c).ifBelow(Number.MIN_VALUE, c, scaled(c));
  const [x, y] = [a.mul(scale), b.mul(scale)];
  const product = x.mul(y);
  const [small, lost] = twoSum(addend, fuse(x, y, product.neg()));
  const [large, rest] = twoSum(product, small);
  const residual = large.sub(scaled(result)).add(rest).add(lost);
  // Zero times an operand is NaN unless that is finite.
  const overflow = a.mul(0).mul(b).mul(c).sub(result);
  return result.ifBelow(Infinity, residual, overflow);
}
