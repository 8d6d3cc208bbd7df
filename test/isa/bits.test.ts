import { form, itComputes, type Form } from './support/forms';
import { product, widthOf } from './support/values';

const BITS = ['b16', 'b32', 'b64'];
const LONG_BITS = ['b32', 'b64'];
const LONG_INTEGERS = ['u32', 's32', 'u64', 's64'];
const counts = (...values: number[]) => ({ type: 'u32', values: values.map(BigInt) });
const SHIFT = counts(0, 1, 5, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257, 2 ** 31, 2 ** 32 - 1);
const POSITION = counts(0, 1, 4, 8, 13, 16, 24, 31, 32, 33, 63, 64, 200, 255);

const bit = (value: bigint, index: bigint) => (value >> index) & 1n;
const bitLength = (value: bigint) => (value === 0n ? 0n : BigInt(value.toString(2).length));
const least = (a: bigint, b: bigint) => (a < b ? a : b);

function build(width: number, bitAt: (index: bigint) => bigint): bigint {
  let value = 0n;
  for (let index = 0n; index < width; index++) value |= bitAt(index) << index;
  return value;
}

describe('logic and bit fields', () => {
  itComputes('and, or, xor, not and cnot', [
    ...[...BITS, 'pred'].flatMap((type) => [
      form(`and.${type}`, type, [type, type], (a, b) => a & b),
      form(`or.${type}`, type, [type, type], (a, b) => a | b),
      form(`xor.${type}`, type, [type, type], (a, b) => a ^ b),
      form(`not.${type}`, type, [type], (a) => ~a),
    ]),
    ...BITS.map((type) => form(`cnot.${type}`, type, [type], (a) => BigInt(a === 0n))),
  ]);

  itComputes(
    'lop3',
    [0x00n, 0x01n, 0x1an, 0x80n, 0x96n, 0xcan, 0xe8n, 0xfen, 0xffn].map((table) => ({
      code: `lop3.b32 $0, $a, $b, $c, ${table};`,
      inputs: ['b32', 'b32', 'b32'],
      outputs: ['b32'],
      reference: (a, b, c) => build(32, (i) => bit(table, 4n * bit(a, i) + 2n * bit(b, i) + bit(c, i))),
    })),
  );

  itComputes(
    'lop3 with a predicate',
    ['and', 'or'].map((operation) => ({
      code: `lop3.${operation}.b32 $0|$1, $a, $b, $c, 0x80, $d;`,
      inputs: ['b32', 'b32', 'b32', 'pred'],
      outputs: ['b32', 'pred'],
      reference: (a, b, c, q) => [
        a & b & c,
        operation === 'and' ? BigInt((a & b & c) !== 0n) & q : BigInt((a & b & c) !== 0n) | q,
      ],
    })),
  );

  itComputes('shl and shr, which clamp the count', [
    ...BITS.map((type) => form(`shl.${type}`, type, [type, SHIFT], (a, b) => a << least(b, 64n))),
    ...[...BITS, 'u16', 's16', ...LONG_INTEGERS].map((type) =>
      form(`shr.${type}`, type, [type, SHIFT], (a, b) => a >> least(b, 64n)),
    ),
  ]);

  itComputes(
    'shf',
    product(['l', 'r'], ['clamp', 'wrap']).map(([direction, mode]) =>
      form(`shf.${direction}.${mode}.b32`, 'b32', ['b32', 'b32', SHIFT], (a, b, c) => {
        const count = mode === 'clamp' ? least(c, 32n) : c % 32n;
        return ((b << 32n) | a) >> (direction === 'l' ? 32n - count : count);
      }),
    ),
  );

  itComputes(
    'bfe',
    LONG_INTEGERS.map((type) =>
      form(`bfe.${type}`, type, [type, POSITION, POSITION], (a, start, length) => {
        if (length === 0n) return 0n;
        return (type[0] === 's' ? BigInt.asIntN : BigInt.asUintN)(Number(length), a >> start);
      }),
    ),
  );

  itComputes(
    'bfi',
    LONG_BITS.map((type) =>
      form(`bfi.${type}`, type, [type, type, POSITION, POSITION], (a, b, start, length) => {
        const mask = ((1n << length) - 1n) << start;
        return (b & ~mask) | ((a << start) & mask);
      }),
    ),
  );

  itComputes('bfind, clz, popc and brev', [
    ...LONG_INTEGERS.flatMap((type) => {
      const length = (a: bigint) => bitLength(a < 0n ? ~a : a);
      return [
        form(`bfind.${type}`, 'u32', [type], (a) => length(a) - 1n),
        form(`bfind.shiftamt.${type}`, 'u32', [type], (a) => (length(a) ? BigInt(widthOf(type)) - length(a) : -1n)),
      ];
    }),
    ...LONG_BITS.flatMap((type) => [
      form(`clz.${type}`, 'u32', [type], (a) => BigInt(widthOf(type)) - bitLength(a)),
      form(`popc.${type}`, 'u32', [type], (a) => BigInt(a.toString(2).replaceAll('0', '').length)),
      form(`brev.${type}`, type, [type], (a) => build(widthOf(type), (i) => bit(a, BigInt(widthOf(type) - 1) - i))),
    ]),
  ]);

  /** For each mode, the selector of a byte of the result: a byte of the source, plus 8 for its sign alone. */
  const SELECTORS: Record<string, (byte: number, c: number) => number> = {
    '': (byte, c) => (c >> (4 * byte)) & 15,
    '.f4e': (byte, c) => (c & 3) + byte,
    '.b4e': (byte, c) => ((c & 3) - byte) & 7,
    '.rc8': (_, c) => c & 3,
    '.ecl': (byte, c) => Math.max(byte, c & 3),
    '.ecr': (byte, c) => Math.min(byte, c & 3),
    '.rc16': (byte, c) => 2 * (c & 1) + (byte & 1),
  };
  itComputes(
    'prmt',
    Object.entries(SELECTORS).map(([mode, select]) =>
      form(`prmt.b32${mode}`, 'b32', ['b32', 'b32', 'b32'], (a, b, c) =>
        build(32, (i) => {
          const selector = select(Number(i / 8n), Number(c));
          return bit((b << 32n) | a, 8n * BigInt(selector & 7) + (selector & 8 ? 7n : i % 8n));
        }),
      ),
    ),
  );
});

describe('mov', () => {
  itComputes(
    'copies every bit',
    [...BITS, 'pred', 'u16', 's16', ...LONG_INTEGERS, 'f32', 'f64'].map((type) =>
      form(`mov.${type}`, type[0] === 'f' ? `b${widthOf(type)}` : type, [type], (a) => a),
    ),
  );

  itComputes('packs and unpacks vectors, lowest element first', [
    ...[
      ['b32', 'b16'],
      ['b64', 'b32'],
      ['b64', 'b16'],
    ].flatMap(([whole, part]): Form[] => {
      const parts: string[] = Array(widthOf(whole) / widthOf(part)).fill(part);
      const shift = (index: number) => BigInt(index * widthOf(part));
      return [
        {
          code: `mov.${whole} $0, {${parts.map((_, index) => `$${'abcd'[index]}`)}};`,
          inputs: parts,
          outputs: [whole],
          reference: (...items) => items.reduce((sum, item, index) => sum | (item << shift(index))),
        },
        {
          code: `mov.${whole} {${parts.map((_, index) => `$${index}`)}}, $a;`,
          inputs: [whole],
          outputs: parts,
          reference: (a) => parts.map((_, index) => a >> shift(index)),
        },
      ];
    }),
    { code: 'mov.b64 {_, $0}, $a;', inputs: ['b64'], outputs: ['b32'], reference: (a) => a >> 32n },
  ]);
});
