import { exactMultiplyAdd } from './exact';
import { Float, type AnyRounding } from './float';
import type { Int } from './int';
import { ofMultiplyAdd, ofProduct, ofQuotient, ofRoot, ofSum, type Fuse } from './residuals';

// `native` says whether this processor's multiply-add rounds only once.

const fuser =
  (native: boolean): Fuse =>
  (a, b, c) =>
    native ? a.relaxedMultiplyAdd(b, c) : a.each(exactMultiplyAdd, b, c);

export function toSingle(value: Float, rounding: AnyRounding): Float {
  if (!value.isDouble) return value;
  const nearest = value.toSingle();
  return rounding === 'rn' ? nearest : nearest.redirect(value.sub(nearest.toDouble()), rounding);
}

export function add(a: Float, b: Float, rounding: AnyRounding): Float {
  // Only this mode gives -0 when the operands cancel.
  if (rounding === 'rm') return add(a.neg(), b.neg(), 'rp').neg();
  const sum = a.add(b);
  return rounding === 'rn' ? sum : sum.redirect(ofSum(a, b, sum), rounding);
}

/** The product of two f32 is exact as an f64, and that settles a quotient or a root too. */
export function arithmetic(
  operation: 'mul' | 'div' | 'sqrt',
  a: Float,
  b: Float,
  rounding: AnyRounding,
  native: boolean,
): Float {
  const nearest = a[operation](b);
  if (rounding === 'rn') return nearest;
  const [x, y, result] = [a, b, nearest].map((value) => value.toDouble());
  const fuse = fuser(native);
  const residuals = {
    mul: () => (a.isDouble ? ofProduct(a, b, nearest, fuse) : x.mul(y).sub(result)),
    div: () => (a.isDouble ? ofQuotient(a, b, nearest, fuse) : x.sub(result.mul(y)).timesSignOf(y)),
    sqrt: () => (a.isDouble ? ofRoot(a, nearest, fuse) : x.sub(result.mul(result))),
  };
  return nearest.redirect(residuals[operation](), rounding);
}

export function fusedMultiplyAdd(a: Float, b: Float, c: Float, rounding: AnyRounding, native: boolean): Float {
  if (rounding === 'rm') return fusedMultiplyAdd(a.neg(), b, c.neg(), 'rp', native).neg();
  const fuse = fuser(native);
  if (a.isDouble || (native && rounding === 'rn')) {
    const nearest = fuse(a, b, c);
    return rounding === 'rn' ? nearest : nearest.redirect(ofMultiplyAdd(a, b, c, nearest, fuse), rounding);
  }
  const [product, addend] = [a.toDouble().mul(b.toDouble()), c.toDouble()];
  if (rounding === 'rn') return add(product, addend, 'odd').toSingle();
  const sum = product.add(addend);
  const near = sum.toSingle();
  return near.redirect(sum.sub(near.toDouble()).add(ofSum(product, addend, sum)), rounding);
}

export function fromInt(value: Int, double: boolean, rounding: AnyRounding): Float {
  const { low, high, signed } = value;
  if (!high && (double || rounding === 'rn')) return Float.fromWord(low, signed, double);
  if (!high) return toSingle(Float.fromWord(low, signed, true), rounding);
  const upper = Float.fromWord(high, signed, true).mul(2 ** 32);
  const sum = add(upper, Float.fromWord(low, false, true), double ? rounding : 'odd');
  return double ? sum : toSingle(sum, rounding);
}
