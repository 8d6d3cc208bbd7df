import assert from 'node:assert/strict';
import { exactMultiplyAdd } from '../../emulator/isa/values/exact';
import { Random } from '../support/random';
import { elementOf, elementwise, finish, has, roundingOf } from './support/floats';
import { form, itComputes, type Expected, type Form } from './support/forms';
import { add, divide, FORMATS, fromInteger, multiply, negate, ROUNDINGS, squareRoot } from './support/ieee';
import type { Format, Real, Rounding } from './support/ieee';
import { product, randomValue, spell, tuplesFor } from './support/values';

type Operation = (operands: Real[], rounding: Rounding) => Real;

const fused: Operation = ([a, b, c], rounding) => add(multiply(a, b), c, rounding);
const OPERATIONS: Record<string, [arity: number, exact: Operation]> = {
  add: [2, ([a, b], rounding) => add(a, b, rounding)],
  sub: [2, ([a, b], rounding) => add(a, negate(b), rounding)],
  mul: [2, ([a, b]) => multiply(a, b)],
  fma: [3, fused],
  mad: [3, fused],
  div: [2, ([a, b]) => divide(a, b)],
  rcp: [1, ([a]) => divide(fromInteger(1n), a)],
  sqrt: [1, ([a]) => squareRoot(a)],
};
const HALVES = ['f16', 'f16x2'];
const BFLOATS = ['bf16', 'bf16x2'];

const typeOf = (opcode: string) => opcode.split('.').at(-1)!;

function onBits(opcode: string, arity: number, reference: (format: Format, ...operands: bigint[]) => Expected): Form {
  const type = typeOf(opcode);
  const scalar = (...operands: bigint[]) => reference(FORMATS[elementOf(type)], ...operands);
  return form(opcode, type, Array(arity).fill(type), elementwise(opcode, type, scalar));
}

function arithmetic(opcode: string): Form {
  const [arity, exact] = OPERATIONS[opcode.split('.')[0]];
  return onBits(opcode, arity, (format, ...operands) =>
    finish(
      opcode,
      format,
      exact(
        operands.map((bits) => format.decode(bits)),
        roundingOf(opcode),
      ),
    ),
  );
}

/** Operands on which rounding twice goes wrong: the addend cancels the product, or only breaks a tie in it. */
function hardFusedTuples(opcode: string): bigint[][] {
  const [type, random] = [elementOf(typeOf(opcode)), new Random(opcode)];
  const format = FORMATS[type];
  const tiny = () => random.pick([1n, format.smallestNormal, format.fromNumber(2 ** (-3 * format.fractionBits))]);
  const cancelling = tuplesFor([type, type], random)
    .slice(-300)
    .map(([a, b]) => [a, b, format.encode(negate(multiply(format.decode(a), format.decode(b))), 'rn')]);
  const tied = Array.from({ length: 100 }, () => [
    format.fromNumber(1.5),
    randomValue(type, random) | 1n,
    tiny() | (random.bits(1) * format.sign),
  ]);
  return [...cancelling, ...tied];
}

/** Operands whose product or quotient is near an end of the range, where what rounding loses is hard to hold. */
function extremeTuples(opcode: string): bigint[][] {
  const [format, random] = [FORMATS.f64, new Random(opcode)];
  const [arity] = OPERATIONS[opcode.split('.')[0]];
  const near = (exponent: number) => {
    const zeros = BigInt(random.pick([0, 26, 51, 52]));
    const fraction = random.pick([(random.bits(52) >> zeros) << zeros, 1n, (1n << 52n) - 1n]);
    const field = Math.min(exponent + 1023 + random.below(5) - 2, 2046);
    const subnormal = ((1n << 52n) | fraction) >> BigInt(Math.min(1 - field, 52));
    return (random.bits(1) * format.sign) | (field > 0 ? (BigInt(field) << 52n) | fraction : subnormal);
  };
  return Array.from({ length: Number(process.env.TUPLES ?? 150) }, () => {
    const result = random.pick([-2100, -1130, -1075, -1050, -1022, -970, -900, 900, 970, 1023, 1025]);
    const first = random.pick([-1074, -1000, -900, -500, 0, 500, 1023, result >> 1]);
    const second = opcode.startsWith('div') ? first - result : result - first;
    const third = random.pick([result, result - 53, result + 53, result - 106, -1074, -200, 1023]);
    const [a, b] = [near(first), near(second)];
    const cancelling = format.encode(negate(multiply(format.decode(a), format.decode(b))), 'rz');
    return [a, b, random.below(4) ? near(third) : cancelling].slice(0, arity);
  });
}

function extremum(opcode: string): Form {
  return onBits(opcode, 2, (format, a, b) => {
    const numbers = [a, b].filter((bits) => !format.isNaN(bits));
    if (numbers.length < (has(opcode, 'NaN') ? 2 : 1)) return format.sign - 1n;
    // -0 counts as less than +0.
    const rank = (bits: bigint) => format.ordinal(bits) - BigInt(bits >= format.sign);
    const sorted = numbers.sort((x, y) => Number(rank(x) - rank(y)));
    return sorted.at(has(opcode, 'min') ? 0 : -1);
  });
}

describe('floating-point arithmetic', () => {
  for (const name of Object.keys(OPERATIONS)) {
    const roundings = ['add', 'sub', 'mul'].includes(name) ? ['', ...ROUNDINGS] : ROUNDINGS;
    const modifiers = ['div', 'rcp', 'sqrt'].includes(name) ? ['', 'ftz'] : ['', 'ftz', 'sat', 'ftz.sat'];
    itComputes(`${name}.f32 in each rounding mode`, spell([name], roundings, modifiers, ['f32']).map(arithmetic));
    itComputes(`${name}.f64 in each rounding mode`, spell([name], roundings, ['f64']).map(arithmetic));
  }

  itComputes(
    'fma rounds once',
    [...spell(['fma'], ROUNDINGS, ['f32', 'f64']), 'fma.rn.f16', 'fma.rn.bf16'].map((opcode) => ({
      ...arithmetic(opcode),
      tuples: hardFusedTuples(opcode),
    })),
  );

  itComputes(
    'directed f64 rounding near underflow and overflow',
    spell(['mul', 'div', 'sqrt', 'fma'], ['rz', 'rm', 'rp'], ['f64']).map((opcode) => ({
      ...arithmetic(opcode),
      tuples: extremeTuples(opcode),
    })),
  );

  it('has a multiply-add that rounds once for processors without one', () => {
    const { f64 } = FORMATS;
    for (const tuple of [...hardFusedTuples('fma.rn.f64'), ...extremeTuples('fma.rn.f64')]) {
      const [a, b, c] = tuple.map((bits) => f64.toNumber(bits));
      const exact = fused(
        tuple.map((bits) => f64.decode(bits)),
        'rn',
      );
      assert.equal(exactMultiplyAdd(a, b, c), f64.toNumber(f64.encode(exact, 'rn')), `${a} * ${b} + ${c}`);
    }
  });

  itComputes('half arithmetic', spell(['add', 'sub.rn', 'mul', 'fma.rn'], ['', 'ftz', 'sat'], HALVES).map(arithmetic));
  itComputes('bfloat16 arithmetic', spell(['add', 'sub.rn', 'mul', 'fma.rn'], BFLOATS).map(arithmetic));
  itComputes('fma.relu', spell(['fma.rn.relu'], [...HALVES, ...BFLOATS]).map(arithmetic));

  itComputes(
    'min and max',
    [
      ...spell(['min', 'max'], ['', 'ftz', 'NaN'], ['f32', ...HALVES]),
      ...spell(['min', 'max'], ['', 'NaN'], BFLOATS),
      ...spell(['min', 'max'], ['f64']),
    ].map(extremum),
  );

  itComputes(
    'abs and neg',
    [...spell(['abs', 'neg'], ['', 'ftz'], ['f32', ...HALVES]), ...spell(['abs', 'neg'], ['f64', ...BFLOATS])].map(
      (opcode) => onBits(opcode, 1, (format, a) => (has(opcode, 'abs') ? format.magnitude(a) : a ^ format.sign)),
    ),
  );

  itComputes(
    'copysign',
    ['copysign.f32', 'copysign.f64'].map((opcode) =>
      onBits(opcode, 2, (format, a, b) => (a & format.sign) | format.magnitude(b)),
    ),
  );

  const CLASSES: Record<string, (magnitude: bigint, format: Format) => boolean> = {
    finite: (x, { infinity }) => x < infinity,
    infinite: (x, { infinity }) => x === infinity,
    number: (x, { infinity }) => x <= infinity,
    notanumber: (x, { infinity }) => x > infinity,
    // The specification counts the zeros as normal.
    normal: (x, { infinity, smallestNormal }) => x === 0n || (x >= smallestNormal && x < infinity),
    subnormal: (x, { smallestNormal }) => x > 0n && x < smallestNormal,
  };
  itComputes(
    'testp',
    product(Object.keys(CLASSES), ['f32', 'f64']).map(([name, type]) =>
      form(`testp.${name}.${type}`, 'pred', [type], (a) =>
        BigInt(CLASSES[name](FORMATS[type].magnitude(a), FORMATS[type])),
      ),
    ),
  );
});
