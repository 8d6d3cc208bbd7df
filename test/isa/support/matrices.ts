import type { Random } from '../../support/random';
import { nearestByte, valueOfByte } from './bytes';
import { formatOf } from './ieee';

export type Matrix = number[][];

export const bitsOf = (type: string) => (type[0] === 'e' ? 8 : Number(/\d+/.exec(type)![0]));
export const sizesOf = (shape: string) => shape.match(/\d+/g)!.map(Number);

export const matrixOf = (rows: number, columns: number, value: (row: number, column: number) => number): Matrix =>
  Array.from({ length: rows }, (_, row) => Array.from({ length: columns }, (_, column) => value(row, column)));

export const transpose = (matrix: Matrix) => matrixOf(matrix[0].length, matrix.length, (i, j) => matrix[j][i]);

/** Floats are so short that a sum is exact in any order. An s32 is often about to overflow. */
export function randomMatrix(type: string, rows: number, columns: number, random: Random): Matrix {
  const span = 2 ** bitsOf(type);
  return matrixOf(rows, columns, () => {
    if (type === 's32') return random.pick([1, -1]) * random.pick([random.below(1000), 2 ** 31 - 1 - random.below(50)]);
    if (/^[us]|^b1$/.test(type)) return random.below(span) - (type[0] === 's' ? span / 2 : 0);
    return (random.below(9) - 4) / 2;
  });
}

export function multiplyAdd(a: Matrix, b: Matrix, c: Matrix, opcode: string): Matrix {
  const term = (x: number, y: number) => (opcode.includes('.xor') ? x ^ y : x * y);
  return matrixOf(c.length, c[0].length, (i, j) => {
    const sum = a[i].reduce((total, x, k) => total + term(x, b[k][j]), c[i][j]);
    return opcode.includes('.satfinite') ? Math.min(Math.max(sum, -(2 ** 31)), 2 ** 31 - 1) : sum;
  });
}

function encode(type: string, value: number): bigint {
  // The bits below those of a tf32 must make no difference.
  if (type === 'tf32') return encode('f32', value) | 0x1fffn;
  if (type[0] !== 'e') return formatOf(type)?.fromNumber(value + 0) ?? BigInt.asUintN(bitsOf(type), BigInt(value));
  const byte = nearestByte(type, value);
  if (valueOfByte(type, byte) !== value) throw new Error(`${value} is not exact as ${type}`);
  return BigInt(byte);
}

/** Lays elements end to end, lowest bits first. */
export function pack(type: string, values: readonly number[]): Uint32Array {
  const bits = bitsOf(type);
  const words = new Uint32Array((values.length * bits) / 32);
  values.forEach((value, i) => {
    const encoded = encode(type, value) << BigInt((i * bits) % 32);
    words[(i * bits) >> 5] |= Number(encoded & 0xffff_ffffn);
    if (bits === 64) words[2 * i + 1] = Number(encoded >> 32n);
  });
  return words;
}

/** Declares `count` registers for a fragment, and gives their vector. */
export function vector(name: string, type: string, count: number) {
  const kind = type === 'f64' ? 'f64' : type === 'f32' ? 'f32' : 'b32';
  const names = Array.from({ length: count }, (_, i) => `%${name}${i}`);
  const bytes = bitsOf(kind) / 8;
  const move = (buffer: string, statement: (register: string, address: string) => string) =>
    `mad.wide.u32 %rd0, %id, ${bytes * count}, %${buffer}; ${names.map((each, i) => statement(each, `[%rd0+${bytes * i}]`)).join(' ')}`;
  return {
    declaration: `.reg .${kind} %${name}<${count}>;`,
    text: `{${names.join(', ')}}`,
    /** Each lane has its own stretch of the buffer. */
    load: (buffer: string) => move(buffer, (register, address) => `ld.global.${kind} ${register}, ${address};`),
    store: (buffer: string) => move(buffer, (register, address) => `st.global.${kind} ${address}, ${register};`),
  };
}
