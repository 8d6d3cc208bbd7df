import { setFloat16 } from '@petamoriken/float16';
import { UserError } from '../../errors';

export interface ElementType {
  readonly name: string;
  readonly bytes: number;
  /** NumPy's code, less the byte order. */
  readonly npy: string | undefined;
  /** Throws `UserError` for text that is not a value of this type. */
  write(view: DataView, offset: number, text: string): void;
}

const INTEGER = /^([+-]?)(\d+|0x[\da-f]+)$/i;
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const SPECIAL_FLOATS = new Map([
  ['nan', NaN],
  ['inf', Infinity],
  ['+inf', Infinity],
  ['-inf', -Infinity],
]);

/** `either` takes signed and unsigned values alike, as PTX does: nvcc declares an `int` parameter as `.u32`. */
export function integerType(sign: 'i' | 'u' | 'either', bits: number): ElementType {
  const name = sign === 'either' ? `a ${bits}-bit integer` : `${sign}${bits}`;
  const least = sign === 'u' ? 0n : -(1n << BigInt(bits - 1));
  const most = (1n << BigInt(sign === 'i' ? bits - 1 : bits)) - 1n;
  const write = (view: DataView, offset: number, text: string): void => {
    const match = INTEGER.exec(text);
    if (!match) throw new UserError(`"${text}" is not an integer`);
    const value = match[1] === '-' ? -BigInt(match[2]) : BigInt(match[2]);
    if (value < least || value > most) throw new UserError(`${text} does not fit in ${name}`);
    for (let byte = 0; byte < bits / 8; byte++)
      view.setUint8(offset + byte, Number((value >> BigInt(byte * 8)) & 255n));
  };
  return { name, bytes: bits / 8, npy: `${sign}${bits / 8}`, write };
}

function floatType(
  name: string,
  bytes: number,
  largest: number,
  set: (view: DataView, offset: number, value: number) => void,
): ElementType {
  const write = (view: DataView, offset: number, text: string): void => {
    const special = SPECIAL_FLOATS.get(text.toLowerCase());
    const digits = text.replace(/(?<=[\d.])f$/i, '');
    if (special === undefined && !DECIMAL.test(digits)) throw new UserError(`"${text}" is not a number`);
    if (special === undefined && Math.abs(Number(digits)) >= largest)
      throw new UserError(`${text} does not fit in ${name}`);
    set(view, offset, special ?? Number(digits));
  };
  return { name, bytes, npy: name === 'bf16' ? undefined : `f${bytes}`, write };
}

/** Rounds to nearest even in one step: going through a rounded f32 could round twice. */
function setBfloat16(view: DataView, offset: number, value: number): void {
  const single = Math.fround(value);
  const bits = new Uint32Array(Float32Array.of(single).buffer)[0];
  const tieGoesUp = single === value ? (bits >>> 16) & 1 : Number(Math.abs(value) > Math.abs(single));
  view.setUint16(offset, Number.isNaN(value) ? 0x7fff : (bits + 0x7fff + tieGoesUp) >>> 16, true);
}

/** A float's `largest` is the least magnitude that rounds to infinity. */
export const ELEMENT_TYPES: readonly ElementType[] = [
  ...(['i', 'u'] as const).flatMap((sign) => [8, 16, 32, 64].map((bits) => integerType(sign, bits))),
  floatType('f16', 2, 65520, (view, offset, value) => setFloat16(view, offset, value, true)),
  floatType('bf16', 2, 2 ** 128 - 2 ** 119, setBfloat16),
  floatType('f32', 4, 2 ** 128 - 2 ** 103, (view, offset, value) => view.setFloat32(offset, value, true)),
  floatType('f64', 8, Infinity, (view, offset, value) => view.setFloat64(offset, value, true)),
];

const C_NAMES: Readonly<Record<string, string>> = {
  ...{ i8: 'signed char', i16: 'short', i32: 'int', i64: 'long long' },
  ...{ u8: 'unsigned char', u16: 'unsigned short', u32: 'unsigned', u64: 'unsigned long long' },
  ...{ f16: '__half', bf16: '__nv_bfloat16', f32: 'float', f64: 'double' },
};

export function cNameOf(type: ElementType): string {
  return C_NAMES[type.name];
}

export function elementType(name: string): ElementType {
  const canonical = name === 'half' ? 'f16' : name.replace(/^s(?=\d)/, 'i');
  const type = ELEMENT_TYPES.find((candidate) => candidate.name === canonical || cNameOf(candidate) === name);
  if (type) return type;
  throw new UserError(`"${name}" is not a type. The types are ${ELEMENT_TYPES.map((known) => known.name).join(', ')}`);
}

export function encode(type: ElementType, count: number, textAt: (index: number) => string): Buffer {
  const bytes = Buffer.alloc(count * type.bytes);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let index = 0; index < count; index++) type.write(view, index * type.bytes, textAt(index));
  return bytes;
}
