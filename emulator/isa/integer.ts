import { bitsOf, type TypeName } from '../ptx/types';
import { INTEGERS, SIGNED, type Decoder, type Definition, type Family } from './decoder';
import { Float } from './values/float';
import { Int } from './values/int';
import { Word } from './values/word';

const WORDS = ['u32', 's32'] as const;
const CARRYING = [...WORDS, 'u64', 's64'] as const;

/** An instruction whose sources and destination all have one type. */
export function lanewise(types: readonly TypeName[], compute: (...sources: Int[]) => Int): Definition {
  return (c) => {
    const type = c.type(types);
    const sources = Array.from({ length: compute.length }, (_, i) => c.read(i + 1, type));
    c.write(0, type, compute(...sources));
  };
}

/** Adds or subtracts, with the carry flag coming in for `addc` and its kin, and going out under `.cc`. */
function accumulate(c: Decoder, type: TypeName, a: Int, b: Int, operation: 'add' | 'sub', carryIn: boolean): void {
  const carryOut = c.has('cc');
  if (type === 's32' && !carryIn && !carryOut && c.has('sat')) {
    return c.write(0, type, a.widen()[operation](b).saturate(32, true));
  }
  if (!carryIn && !carryOut) return c.write(0, type, a[operation](b));
  // Hardware subtracts by adding the complement, so after a subtraction the flag is set if nothing was borrowed.
  const partial = a.as(false).add(operation === 'add' ? b : b.not());
  const result = partial.add(carryIn ? c.machine.readCarry() : Number(operation === 'sub'));
  if (carryOut) c.machine.writeCarry(partial.lt(a).or(result.lt(partial)).and(1));
  c.write(0, type, result);
}

function additive(operation: 'add' | 'sub', carryIn: boolean): Definition {
  return (c) => {
    const type = c.type(carryIn ? CARRYING : INTEGERS);
    accumulate(c, type, c.read(1, type), c.read(2, type), operation, carryIn);
  };
}

function product(c: Decoder): [Int, TypeName] {
  const type = c.type(INTEGERS);
  const bits = bitsOf(type);
  const half = c.required(bits === 64 ? ['lo', 'hi'] : ['lo', 'hi', 'wide']);
  const [a, b] = [c.read(1, type), c.read(2, type)];
  if (half === 'lo') return [a.mul(b), type];
  if (half === 'hi') return [bits === 16 ? a.mul(b).shr(16) : a.mulHigh(b), type];
  return [bits === 16 ? a.mul(b) : a.mulWide(b), `${type[0]}${2 * bits}` as TypeName];
}

function product24(c: Decoder): [Int, TypeName] {
  const type = c.type(WORDS);
  const [a, b] = [1, 2].map((i) => c.read(i, type).shl(8).shr(8));
  return [c.required(['lo', 'hi']) === 'lo' ? a.mul(b) : a.mulWide(b).shr(16).narrow(), type];
}

const multiply =
  (multiplied: typeof product): Definition =>
  (c) => {
    const [value, type] = multiplied(c);
    c.write(0, type, value);
  };

const multiplyAdd =
  (multiplied: typeof product, carryIn: boolean): Definition =>
  (c) => {
    const [value, type] = multiplied(c);
    accumulate(c, type, value, c.read(3, type), 'add', carryIn);
  };

/** Unspecified for a zero divisor. */
function quotient(a: Int, b: Int): Int {
  const shift = b.high && b.high.constant !== 0 ? undefined : b.low.exponent;
  if (shift !== undefined) return a.add(a.like(2 ** shift - 1).where(a.isNegative())).shr(shift);
  // Negating apart from dividing keeps the one quotient that overflows from trapping or saturating.
  const negates = a.signed ? b.eq(-1) : Word.of(0);
  const double = (value: Int): Float => Float.fromWord(value.low, value.signed, true);
  const divided = a.high
    ? a.scalar(a.signed ? 'i64.div_s' : 'i64.div_u', b.unless(negates.or(b.eq(0)), 1))
    : double(a).div(double(b)).toInt(false, a.signed);
  return divided.unless(negates, a.neg());
}

/** The product of the `count` parts of `a` with the bytes of `b`, added to a third operand. */
function dotProduct(count: 2 | 4): Definition {
  return (c) => {
    const [a, b] = [c.read(1, c.type(WORDS)), c.read(2, c.type(WORDS))];
    const firstByte = count === 2 && c.required(['lo', 'hi']) === 'hi' ? 2 : 0;
    const width = 32 / count;
    let sum = c.word(3);
    for (let i = 0; i < count; i++) {
      sum = sum.add(a.low.field(i * width, width, a.signed).mul(b.low.field(8 * (firstByte + i), 8, b.signed)));
    }
    c.write(0, 'u32', sum);
  };
}

export const integer: Family = {
  add: additive('add', false),
  sub: additive('sub', false),
  addc: additive('add', true),
  subc: additive('sub', true),
  mul: multiply(product),
  mul24: multiply(product24),
  mad: multiplyAdd(product, false),
  madc: multiplyAdd(product, true),
  mad24: multiplyAdd(product24, false),
  // The specification leaves division by zero to the machine. Ours gives all ones.
  div: lanewise(INTEGERS, (a, b) => quotient(a, b).unless(b.eq(0), -1)),
  rem: lanewise(INTEGERS, (a, b) => a.sub(quotient(a, b).mul(b)).unless(b.eq(0), -1)),
  abs: lanewise(SIGNED, (a) => a.abs()),
  neg: lanewise(SIGNED, (a) => a.neg()),
  min: lanewise(INTEGERS, (a, b) => a.min(b)),
  max: lanewise(INTEGERS, (a, b) => a.max(b)),
  sad: lanewise(INTEGERS, (a, b, sum) => a.max(b).sub(a.min(b)).add(sum)),
  dp2a: dotProduct(2),
  dp4a: dotProduct(4),
};
