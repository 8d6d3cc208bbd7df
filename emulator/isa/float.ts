import type { Decoder, Definition, Family } from './decoder';
import { FLOATS, Format, limiter, ROUNDINGS, type FloatType } from './float-formats';
import { Float, type AnyRounding } from './values/float';
import type { Int } from './values/int';
import { add, arithmetic, fusedMultiplyAdd } from './values/rounding';

const FULL = ['f32', 'f64'] as const;

type Rounded = (rounding: AnyRounding, values: Float[], native: boolean, format: Format) => Float;

/**
 * An f64 result carries the payload of a NaN operand. Which of two it takes would be up to V8's choice of registers,
 * so all operands after the first NaN become zero.
 */
export function withOneNaN(values: Float[]): Float[] {
  if (!values[0].isDouble) return values;
  return values.map((value, i) => values.slice(0, i).reduce((kept, earlier) => kept.zeroWhereNaN(earlier), value));
}

function rounded(sources: number, compute: Rounded, types: readonly FloatType[] = FLOATS): Definition {
  return (c) => {
    const format = Format.of(c, types);
    const rounding = c.option(ROUNDINGS) ?? 'rn';
    const limit = limiter(c);
    const working = sources === 2 ? format.workingOnTwo(rounding) : format.working(rounding);
    const { nativeFma } = c.machine;
    format.map(c, sources, (...values) => limit(compute(working, withOneNaN(values), nativeFma, format)), rounding);
  };
}

/** The correctly rounded result lies inside the error bound of `.approx` and `.full`. */
function approximable(sources: number, compute: Rounded): Definition {
  return (c) => {
    c.option(['approx', 'full']);
    rounded(sources, compute, FULL)(c);
  };
}

/** `div.approx` multiplies by a reciprocal, which is zero for a divisor above this. */
const LARGEST_APPROXIMATE_DIVISOR = 2 ** 126;

function divide(c: Decoder): void {
  const approximate = c.has('approx');
  approximable(2, (rounding, [a, b], native) => {
    const exact = arithmetic('div', a, b, rounding, native);
    return approximate ? exact.unless(b.abs().gt(LARGEST_APPROXIMATE_DIVISOR), a.mul(b.like(1).div(b).mul(0))) : exact;
  })(c);
}

function extreme(which: 'min' | 'max'): Definition {
  return (c) => {
    const format = Format.of(c);
    const keepsNaN = c.has('NaN');
    const magnitudes = c.has('xorsign') && c.required(['abs']);
    const pick = (a: Float, b: Float): Float =>
      keepsNaN ? a.extreme(which, b) : a.unless(a.isNaN(), b).extreme(which, b.unless(b.isNaN(), a));
    format.map(c, 2, (a, b) => {
      if (!magnitudes) return pick(a, b);
      const magnitude = pick(a.abs(), b.abs());
      return magnitude.unless(a.hasSign().xor(b.hasSign()), magnitude.neg());
    });
  };
}

function onSign(change: (bits: Int, signBits: bigint) => Int): Definition {
  return (c) => {
    const flushes = c.instruction.opcode.includes('.ftz');
    const format = Format.of(c);
    const bits = flushes ? format.pack(format.read(c, 1)) : c.read(1, format.type);
    c.write(0, format.type, change(bits, format.signBits));
  };
}

/** The product of two halves is exact as an f32. */
const fma = rounded(3, (rounding, [a, b, c], native, { type }) =>
  type.startsWith('f16') ? add(a.mul(b), c, rounding) : fusedMultiplyAdd(a, b, c, rounding, native),
);

export const float: Family = {
  add: rounded(2, (rounding, [a, b]) => add(a, b, rounding)),
  sub: rounded(2, (rounding, [a, b]) => (rounding === 'rn' ? a.sub(b) : add(a, b.neg(), rounding))),
  mul: rounded(2, (rounding, [a, b], native) => arithmetic('mul', a, b, rounding, native)),
  fma,
  mad: fma,
  div: divide,
  rcp: approximable(1, (rounding, [a], native) => arithmetic('div', a.like(1), a, rounding, native)),
  sqrt: approximable(1, (rounding, [a], native) => arithmetic('sqrt', a, a, rounding, native)),
  min: extreme('min'),
  max: extreme('max'),
  abs: onSign((bits, signBits) => bits.and(~signBits)),
  neg: onSign((bits, signBits) => bits.xor(signBits)),

  copysign(c) {
    const { type, signBits } = new Format(c.type(FULL));
    c.write(0, type, c.read(1, type).and(signBits).or(c.read(2, type).and(~signBits)));
  },

  testp(c) {
    const a = Float.fromBits(c.read(1, c.type(FULL)));
    const subnormal = a.flush().eq(0).and(a.eq(0).not());
    const classes = {
      finite: a.isFinite(),
      infinite: a.abs().eq(Infinity),
      number: a.isNaN().not(),
      notanumber: a.isNaN(),
      normal: a.isFinite().and(subnormal.not()),
      subnormal,
    };
    c.write(0, 'pred', classes[c.required(Object.keys(classes) as (keyof typeof classes)[])]);
  },
};
