import { nearestByte, valueOfByte } from './support/bytes';
import { halves } from './support/floats';
import { form, itComputes, type Form } from './support/forms';
import { Format, FORMATS } from './support/ieee';
import { edgesOf, product } from './support/values';

const KINDS = product(['e4m3', 'e5m2'], ['', '.relu']);
const limited = (relu: string, value: number) => (relu && value <= 0 ? 0 : value);

/** Every value of the type, every tie between two, their neighbours, and the source's own edges, in both signs. */
function sources(type: string, source: 'f16' | 'f32'): bigint[] {
  const format = FORMATS[source];
  const ties = Array.from({ length: 126 }, (_, i) => (valueOfByte(type, i) + valueOfByte(type, i + 1)) / 2);
  const exact = Array.from({ length: 127 }, (_, i) => valueOfByte(type, i));
  const near = ties
    .filter(Number.isFinite)
    .flatMap((tie) => [-1n, 0n, 1n].map((step) => format.fromNumber(tie) + step));
  const all = [...near, ...[...exact, 464, 480, 61440].map((value) => format.fromNumber(value)), ...edgesOf(source)];
  return all.flatMap((bits) => [bits, bits ^ format.sign]);
}

function narrowing(type: string, relu: string, source: 'f16' | 'f32'): Form {
  const byte = (bits: bigint) => BigInt(nearestByte(type, limited(relu, FORMATS[source].toNumber(bits))));
  const values = sources(type, source);
  const pairs = values.slice(0, values.length / 2).map((bits, i) => [bits, values[values.length - 1 - i]]);
  const opcode = `cvt.rn.satfinite${relu}.${type}x2`;
  if (source === 'f32')
    return { ...form(`${opcode}.f32`, 'b16', ['f32', 'f32'], (a, b) => (byte(a) << 8n) | byte(b)), tuples: pairs };
  return {
    ...form(`${opcode}.f16x2`, 'b16', ['f16x2'], (a) => (byte(a >> 16n) << 8n) | byte(a & 0xffffn)),
    tuples: pairs.map(([a, b]) => [(a << 16n) | b]),
  };
}

function widening(type: string, relu: string): Form {
  const half = (bits: bigint) => FORMATS.f16.fromNumber(limited(relu, valueOfByte(type, Number(bits))));
  return {
    ...form(`cvt.rn${relu}.f16x2.${type}x2`, 'b32', ['b16'], (a) => halves('f16', half(a & 255n), half(a >> 8n))),
    tuples: Array.from({ length: 256 }, (_, i) => [BigInt(i + 256 * ((7 * i + 3) % 256))]),
  };
}

function toTensorFloat(satfinite: string): Form {
  const tf32 = new Format(8, 10);
  const ties = [0x3f801000n, 0xbf803000n, 0x1000n, 0x7f7ff000n].flatMap((tie) => [tie - 1n, tie, tie + 1n]);
  return form(`cvt.rna${satfinite}.tf32.f32`, 'b32', [{ type: 'f32', values: [...ties, ...edgesOf('f32')] }], (a) => {
    const rounded = tf32.encode(FORMATS.f32.decode(a), 'rna');
    return (satfinite && tf32.magnitude(rounded) === tf32.infinity ? rounded - 1n : rounded) << 13n;
  });
}

describe('cvt for tensor cores', () => {
  itComputes(
    'to 8-bit floats',
    KINDS.flatMap(([type, relu]) => [narrowing(type, relu, 'f32'), narrowing(type, relu, 'f16')]),
  );
  itComputes(
    'from 8-bit floats',
    KINDS.map(([type, relu]) => widening(type, relu)),
  );
  itComputes('to tf32', ['', '.satfinite'].map(toTensorFloat));
});
