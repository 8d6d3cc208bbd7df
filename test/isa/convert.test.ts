import { Random } from '../support/random';
import { finish, halves, has, roundingOf } from './support/floats';
import { form, itComputes, type Form } from './support/forms';
import {
  formatOf,
  FORMATS,
  fromInteger,
  integral,
  ROUNDINGS,
  toInteger,
  type FloatType,
  type Real,
} from './support/ieee';
import { clamp, edgesOf, interpret, product, randomValue, spell, tuplesFor, widthOf } from './support/values';

const INTEGERS = ['u8', 's8', 'u16', 's16', 'u32', 's32', 'u64', 's64'];
const FLOATS = ['f16', 'bf16', 'f32', 'f64'] as const;
const TO_INTEGRAL = ROUNDINGS.map((rounding) => `${rounding}i`);

/** There are no 8-bit registers. A wider source is cut to the type, and a wider destination is extended. */
const holder = (type: string) => (widthOf(type) === 8 ? 'b16' : type);
const around = (value: bigint) => [value - 1n, value, value + 1n];

/** Source values at which the result changes: ties of the destination and the ends of its range, with neighbours. */
function boundaries(to: string, from: string, random: Random): bigint[] {
  const [source, target] = [formatOf(from), formatOf(to)];
  let points = [0.5, 1.5, 2.5, 2 ** 22 + 0.5, 2 ** 51 + 0.5].map((x) => FORMATS.f64.decode(FORMATS.f64.fromNumber(x)));
  if (target) {
    const large = Array.from({ length: 30 }, () => target.encode(fromInteger(random.bits(1 + random.below(64))), 'rz'));
    const values = [...edgesOf(to), ...large, ...Array.from({ length: 20 }, () => randomValue(to, random))];
    const halfwayAbove = (x: Real): Real => ({ ...x, significand: 2n * x.significand + 1n, exponent: x.exponent - 1 });
    points = [...points, ...values.map((bits) => halfwayAbove(target.decode(bits)))];
  } else {
    points = [...points, ...[1n, 2n].flatMap((n) => around(n << BigInt(widthOf(to) - 1))).map(fromInteger)];
  }
  return product(points, [false, true])
    .map(([x, negative]) => (source ? source.encode({ ...x, negative }, 'rn') : toInteger({ ...x, negative }, 'rz')))
    .flatMap(around)
    .map((bits) => BigInt.asUintN(widthOf(from), bits));
}

function exactSource(opcode: string, from: string, bits: bigint): Real {
  const source = formatOf(from);
  if (!source) return fromInteger(interpret(from, bits));
  return source.decode(from === 'f32' && has(opcode, 'ftz') ? source.flush(bits) : bits);
}

function convert(opcode: string, to: string, from: string, bits: bigint) {
  const [x, target, rounding] = [exactSource(opcode, from, bits), formatOf(to), roundingOf(opcode)];
  if (target) {
    const exact = /\.r.i\./.test(opcode) ? integral(x, rounding) : x;
    return finish(opcode, target, exact, to === 'f32' && has(opcode, 'ftz'));
  }
  if (x.kind === 'nan') return from === 'f64' || widthOf(to) === 64 ? interpret(to, 1n << BigInt(widthOf(to) - 1)) : 0n;
  const whole = x.kind === 'infinite' ? (x.negative ? -1n : 1n) << 64n : toInteger(x, rounding);
  return formatOf(from) || has(opcode, 'sat') ? clamp(to, whole) : interpret(to, whole);
}

function conversion(opcode: string, registers?: [result: string, source: string]): Form {
  const [to, from] = opcode.split('.').slice(-2);
  const [output, input] = registers ?? [holder(to), holder(from)];
  const random = new Random(opcode);
  const tuples = [...tuplesFor([input], random), ...boundaries(to, from, random).map((bits) => [bits])];
  return { ...form(opcode, output, [input], (a) => convert(opcode, to, from, a)), tuples };
}

const conversions = (...parts: (readonly string[])[]) => spell(['cvt'], ...parts).map((opcode) => conversion(opcode));
/** bfloat16 has no conversions to or from 8 bits. */
const integersFor = (type: FloatType) => (type === 'bf16' ? INTEGERS.slice(2) : INTEGERS);

describe('cvt', () => {
  itComputes('between integers', conversions(INTEGERS, INTEGERS));

  const canOverflow = ([to, from]: readonly string[]) =>
    [-(2n ** 64n), 2n ** 64n].some((far) => clamp(to, clamp(from, far)) !== clamp(from, far));
  itComputes(
    'between integers with .sat',
    conversions(
      ['sat'],
      product(INTEGERS, INTEGERS)
        .filter(canOverflow)
        .map((pair) => pair.join('.')),
    ),
  );

  itComputes(
    'between integers in wider registers',
    product(spell(['cvt'], ['u8', 's8', 'u16', 's16', 's32'], ['u8', 's8', 's16', 'u32']), ['b32', 'b64']).map(
      ([opcode, register]) => conversion(opcode, [register, register]),
    ),
  );

  for (const type of FLOATS) {
    itComputes(`from integers to ${type}`, conversions(ROUNDINGS, [type], integersFor(type)));
    itComputes(`from ${type} to integers`, conversions(TO_INTEGRAL, integersFor(type), [type]));
    itComputes(`from ${type} to an integral ${type}`, conversions(TO_INTEGRAL, [type], [type]));
  }

  itComputes('to a wider float', conversions(['f32.f16', 'f32.bf16', 'f64.f16', 'f64.bf16', 'f64.f32']));
  itComputes('to a narrower float', conversions(ROUNDINGS, ['f32.f64', 'f16.f64', 'bf16.f64', 'f16.f32', 'bf16.f32']));
  itComputes('between half and bfloat16', conversions(ROUNDINGS, ['f16.bf16', 'bf16.f16']));

  itComputes('with .ftz, which applies to f32 alone', [
    ...conversions(TO_INTEGRAL, ['ftz'], ['s32', 'u64', 'f32'], ['f32']),
    ...conversions(ROUNDINGS, ['ftz'], ['f32.f64', 'f16.f32']),
    ...conversions(['ftz'], ['f64.f32', 'f32.f32', 'f32.f16']),
  ]);

  itComputes(
    'with .sat to a float',
    conversions([
      'sat.f32.f32',
      'ftz.sat.f32.f32',
      'sat.f64.f64',
      'sat.f32.f16',
      'rn.sat.f32.f64',
      'rn.sat.f16.f32',
      'rn.sat.f32.s32',
    ]),
  );
  itComputes('with .relu and .satfinite', conversions(['rn', 'rz'], ['relu', 'satfinite'], ['f16', 'bf16'], ['f32']));

  itComputes(
    'to a packed pair, with the first operand in the upper half',
    product(spell(['cvt'], ['rn', 'rz'], ['', 'relu']), ['f16', 'bf16']).map(([start, type]) => {
      const opcode = `${start}.${type}x2.f32`;
      return form(opcode, 'b32', ['f32', 'f32'], (a, b) =>
        halves(type, convert(opcode, type, 'f32', b), convert(opcode, type, 'f32', a)),
      );
    }),
  );
});
