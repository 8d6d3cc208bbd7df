import { bitsOf, isFloat, isSigned, type TypeName } from '../ptx/types';
import { BYTES, INTEGERS, type Decoder, type Family } from './decoder';
import { FLOATS, Format, limiter, ROUNDINGS, type FloatType } from './float-formats';
import { TF32_BITS } from './matrix/elements';
import { Float, type Rounding } from './values/float';
import { fromInt } from './values/rounding';
import { fromSmall, largestOf, SMALL_FORMATS, toSmall, type SmallFormat } from './values/small-floats';

const TO_INTEGRAL = ['rni', 'rzi', 'rmi', 'rpi'] as const;

function integral(value: Float, modifier: (typeof TO_INTEGRAL)[number] | undefined): Float {
  return modifier ? value.integral(modifier.slice(0, 2) as Rounding) : value;
}

/** In a conversion `.ftz` concerns only f32. */
const formatOf = (type: TypeName, flushes: boolean): Format => new Format(type as FloatType, flushes && type === 'f32');

function floatToInteger(c: Decoder, to: TypeName, from: TypeName): void {
  // Saturation always happens.
  c.has('sat');
  const [bits, signed] = [bitsOf(to), isSigned(to)];
  const [value] = formatOf(from, c.has('ftz')).read(c, 1, 'wider');
  const result = integral(value, c.required(TO_INTEGRAL))
    .toInt(bits === 64, signed)
    .saturate(bits, signed);
  const nanIsTopBit = from === 'f64' || bits === 64;
  c.write(0, to, nanIsTopBit ? result.unless(value.isNaN(), 1n << BigInt(bits - 1)) : result, 'wider');
}

function toFloat(c: Decoder, to: TypeName, from: TypeName): void {
  const flushes = c.has('ftz');
  const format = formatOf(to, flushes);
  const rounding = c.option(ROUNDINGS) ?? 'rn';
  const toIntegral = isFloat(from) ? c.option(TO_INTEGRAL) : undefined;
  const limit = limiter(c);
  const largest = format.small && c.has('satfinite') ? largestOf(format.small) : undefined;
  const bound = (value: Float): Float => (largest ? value.clamp(-largest, largest) : value);
  const source = (which: number): Float =>
    isFloat(from)
      ? integral(formatOf(from, flushes).read(c, which, 'wider')[0], toIntegral)
      : fromInt(c.read(which, from, 'wider'), to === 'f64', format.working(rounding));
  // The first source of a pair goes to the upper half.
  const values = format.count === 2 ? [source(2), source(1)] : [source(1)];
  c.write(0, to, format.pack(values.map(limit).map(bound), rounding), 'wider');
}

function pack(c: Decoder): void {
  c.required(['sat']);
  const to = c.required(['u2', 's2', 'u4', 's4', 'u8', 's8', 'u16', 's16']);
  const from = c.type(['s32']);
  const bits = Number(to.slice(1));
  const [a, b] = [1, 2].map((i) =>
    c
      .read(i, from)
      .saturate(bits, to[0] === 's')
      .low.field(0, bits),
  );
  const rest = bits < 16 ? c.read(3, c.type(['b32'])).low.shl(2 * bits) : 0;
  c.write(0, 'u32', a.shl(bits).or(b).or(rest));
}

const LARGEST_TF32 = 0x7f7fe000;

function toTensorFloat(c: Decoder): void {
  c.required(['rna']);
  const bits = c.read(1, c.type(['f32']));
  const rounded = bits.low.field(0, 31).add(0x1000).and(TF32_BITS);
  const result = bits.low.and(1 << 31).or(c.has('satfinite') ? rounded.min(LARGEST_TF32) : rounded);
  c.write(
    0,
    'b32',
    Float.fromBits(bits)
      .isNaN()
      .select(0x7fffffff & TF32_BITS, result),
  );
}

/** Converts two values to or from a format of 8 bits. */
function bytePair(c: Decoder, format: SmallFormat, widens: boolean): void {
  c.required(['rn']);
  const limit = limiter(c);
  const other = new Format(c.type(widens ? ['f16x2'] : ['f16x2', 'f32']));
  if (widens) {
    const bytes = [0, 8].map((start) => c.read(1, 'b16', 'wider').low.field(start, 8));
    return c.write(0, other.type, other.pack(bytes.map((byte) => limit(fromSmall(byte, format)))));
  }
  c.required(['satfinite']);
  const values = other.count === 2 ? other.read(c, 1) : [...other.read(c, 2), ...other.read(c, 1)];
  const largest = largestOf(format);
  const [low, high] = values.map((value) => toSmall(limit(value).clamp(-largest, largest), format, 'rn'));
  c.write(0, 'b16', low.or(high.shl(8)), 'wider');
}

export const conversion: Family = {
  cvt(c) {
    if (c.has('pack')) return pack(c);
    if (c.has('tf32')) return toTensorFloat(c);
    const pair = c.option(['e4m3x2', 'e5m2x2']);
    if (pair)
      return bytePair(
        c,
        SMALL_FORMATS[pair === 'e4m3x2' ? 'e4m3' : 'e5m2'],
        c.instruction.opcode.includes(`f16x2.${pair}`),
      );
    const to = c.type([...BYTES, ...INTEGERS, ...FLOATS]);
    const from = c.type([...BYTES, ...INTEGERS, 'f16', 'bf16', 'f32', 'f64']);
    if (isFloat(to)) return toFloat(c, to, from);
    if (isFloat(from)) return floatToInteger(c, to, from);
    const value = c.read(1, from, 'wider');
    c.write(0, to, c.has('sat') ? value.saturate(bitsOf(to), isSigned(to)) : value, 'wider');
  },
};
