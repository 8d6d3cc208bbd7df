import { form, itComputes, type Form } from './support/forms';
import { clamp, product, widthOf } from './support/values';

const TYPES = ['u16', 's16', 'u32', 's32', 'u64', 's64'];
const SIGNED = ['s16', 's32', 's64'];
const NARROW = TYPES.slice(0, 4);
const WORDS = ['u32', 's32'];

const high = (type: string, value: bigint) => value >> BigInt(widthOf(type));
const wider = (type: string) => `${type[0]}${2 * widthOf(type)}`;
const absolute = (value: bigint) => (value < 0n ? -value : value);
const field = (type: string, bits: bigint, start: number, width: number) =>
  (type[0] === 's' ? BigInt.asIntN : BigInt.asUintN)(width, bits >> BigInt(start));

function each(opcode: string, types: string[], arity: number, reference: (type: string) => Form['reference']): Form[] {
  return types.map((type) => form(`${opcode}.${type}`, type, Array(arity).fill(type), reference(type)));
}

describe('integer arithmetic', () => {
  itComputes('add and sub', [
    ...each('add', TYPES, 2, () => (a, b) => a + b),
    ...each('sub', TYPES, 2, () => (a, b) => a - b),
    ...each('add.sat', ['s32'], 2, (type) => (a, b) => clamp(type, a + b)),
    ...each('sub.sat', ['s32'], 2, (type) => (a, b) => clamp(type, a - b)),
  ]);

  itComputes('mul', [
    ...each('mul.lo', TYPES, 2, () => (a, b) => a * b),
    ...each('mul.hi', TYPES, 2, (type) => (a, b) => high(type, a * b)),
    ...NARROW.map((type) => form(`mul.wide.${type}`, wider(type), [type, type], (a, b) => a * b)),
  ]);

  itComputes('mad', [
    ...each('mad.lo', TYPES, 3, () => (a, b, c) => a * b + c),
    ...each('mad.hi', TYPES, 3, (type) => (a, b, c) => high(type, a * b) + c),
    ...each('mad.hi.sat', ['s32'], 3, (type) => (a, b, c) => clamp(type, high(type, a * b) + c)),
    ...NARROW.map((type) => form(`mad.wide.${type}`, wider(type), [type, type, wider(type)], (a, b, c) => a * b + c)),
  ]);

  const times24 = (type: string, a: bigint, b: bigint) => field(type, a, 0, 24) * field(type, b, 0, 24);
  itComputes('mul24 and mad24', [
    ...each('mul24.lo', WORDS, 2, (type) => (a, b) => times24(type, a, b)),
    ...each('mul24.hi', WORDS, 2, (type) => (a, b) => times24(type, a, b) >> 16n),
    ...each('mad24.lo', WORDS, 3, (type) => (a, b, c) => times24(type, a, b) + c),
    ...each('mad24.hi', WORDS, 3, (type) => (a, b, c) => (times24(type, a, b) >> 16n) + c),
    ...each('mad24.hi.sat', ['s32'], 3, (type) => (a, b, c) => clamp(type, (times24(type, a, b) >> 16n) + c)),
  ]);

  itComputes('div and rem, which go on after a division by zero', [
    ...each('div', TYPES, 2, () => (a, b) => (b === 0n ? undefined : a / b)),
    ...each('rem', TYPES, 2, () => (a, b) => (b === 0n ? undefined : a % b)),
  ]);

  itComputes(
    'div and rem by constants',
    product(TYPES, [1n, 2n, 3n, 7n, 32n, 1000n]).map(([type, divisor]) => ({
      code: `div.${type} $0, $a, ${divisor}; rem.${type} $1, $a, ${divisor};`,
      inputs: [type],
      outputs: [type, type],
      reference: (a) => [a / divisor, a % divisor],
    })),
  );

  itComputes('abs, neg, min, max and sad', [
    ...each('abs', SIGNED, 1, () => absolute),
    ...each('neg', SIGNED, 1, () => (a) => -a),
    ...each('min', TYPES, 2, () => (a, b) => (a < b ? a : b)),
    ...each('max', TYPES, 2, () => (a, b) => (a > b ? a : b)),
    ...each('sad', TYPES, 3, () => (a, b, c) => absolute(a - b) + c),
  ]);

  itComputes(
    'dp4a and dp2a',
    product(WORDS, WORDS).flatMap(([left, right]) => {
      const dot = (opcode: string, width: number, bytes: number[]) =>
        form(`${opcode}.${left}.${right}`, 'b32', ['b32', 'b32', 'b32'], (a, b, c) =>
          bytes.reduce((sum, byte, i) => sum + field(left, a, width * i, width) * field(right, b, 8 * byte, 8), c),
        );
      return [dot('dp4a', 8, [0, 1, 2, 3]), dot('dp2a.lo', 16, [0, 1]), dot('dp2a.hi', 16, [2, 3])];
    }),
  );
});

describe('carry chains', () => {
  const WIDE = ['u32', 's32', 'u64', 's64'];
  const unsigned = (type: string, value: bigint) => BigInt.asUintN(widthOf(type), value);
  const join = (type: string, ...words: bigint[]) =>
    words.reduceRight((sum, word) => (sum << BigInt(widthOf(type))) + unsigned(type, word), 0n);
  const split = (type: string, value: bigint) => [value, high(type, value), high(type, high(type, value))];
  const chain = (type: string, code: string, arity: number, value: (...words: bigint[]) => bigint): Form => ({
    code: code.replaceAll('.T', `.${type}`),
    inputs: Array(arity).fill(type),
    outputs: [type, type, type],
    reference: (...words) => split(type, value(...words)),
  });

  itComputes(
    'add and subtract numbers of two words',
    WIDE.flatMap((type) => [
      chain(
        type,
        'add.cc.T $0, $c, $d; addc.cc.T $1, $a, $b; addc.T $2, 0, 0;',
        4,
        (a, b, c, d) => join(type, c, a) + join(type, d, b),
      ),
      chain(
        type,
        'sub.cc.T $0, $c, $d; subc.cc.T $1, $a, $b; subc.T $2, 0, 0;',
        4,
        (a, b, c, d) => join(type, c, a) - join(type, d, b),
      ),
    ]),
  );

  // The specification speaks of a borrow, but devices subtract by adding the complement, and keep that sum's carry.
  itComputes(
    'carry from a subtraction into an addition',
    WIDE.map((type) =>
      chain(
        type,
        'sub.cc.T $0, $a, $b; addc.cc.T $1, 0, 0; addc.T $2, 0, 0;',
        2,
        (a, b) => unsigned(type, a) + unsigned(type, ~b) + 1n,
      ),
    ),
  );

  itComputes(
    'add a full product to a number of two words',
    WIDE.flatMap((type) => {
      const whole = (a: bigint, b: bigint) => join(type, a * b, high(type, a * b));
      const swapped = (a: bigint, b: bigint) => join(type, high(type, a * b), a * b);
      return [
        chain(
          type,
          'mad.lo.cc.T $0, $a, $b, $c; madc.hi.cc.T $1, $a, $b, $d; addc.T $2, 0, 0;',
          4,
          (a, b, c, d) => whole(a, b) + join(type, c, d),
        ),
        chain(
          type,
          'mad.hi.cc.T $0, $a, $b, $c; madc.lo.cc.T $1, $a, $b, $d; madc.lo.T $2, 0, 0, 0;',
          4,
          (a, b, c, d) => swapped(a, b) + join(type, c, d),
        ),
      ];
    }),
  );
});
