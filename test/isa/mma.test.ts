import assert from 'node:assert/strict';
import { entry, runKernel } from '../support/kernel';
import { Random } from '../support/random';
import { add, FORMATS, multiply, ROUNDINGS } from './support/ieee';
import { bitsOf, matrixOf, multiplyAdd, pack, randomMatrix, sizesOf, vector, type Matrix } from './support/matrices';
import { product, randomValue, spell } from './support/values';

/** The row and column of element `i`, in the specification's terms: `g` is the lane's group of four and `t` its place there. */
type Layout = (g: number, t: number, i: number) => [number, number];

/** By the width of the elements. The smaller shapes of a type use the first of these elements. */
const A_LAYOUTS: Record<number, Layout> = {
  1: (g, t, i) => [i & 32 ? g + 8 : g, 32 * t + (i & 31) + (i < 64 ? 0 : 128)],
  4: (g, t, i) => [i & 8 ? g + 8 : g, 8 * t + (i & 7) + (i < 16 ? 0 : 32)],
  8: (g, t, i) => [i & 4 ? g + 8 : g, 4 * t + (i & 3) + (i < 8 ? 0 : 16)],
  16: (g, t, i) => [i & 2 ? g + 8 : g, 2 * t + (i & 1) + (i < 4 ? 0 : 8)],
  32: (g, t, i) => [i & 1 ? g + 8 : g, i < 2 ? t : t + 4],
  64: (g, t) => [g, t],
};
const B_LAYOUTS: Record<number, Layout> = {
  1: (g, t, i) => [32 * t + (i & 31) + 128 * (i >> 5), g],
  4: (g, t, i) => [8 * t + (i & 7) + 32 * (i >> 3), g],
  8: (g, t, i) => [4 * t + (i & 3) + 16 * (i >> 2), g],
  16: (g, t, i) => [2 * t + (i & 1) + 8 * (i >> 1), g],
  32: (g, t, i) => [t + 4 * i, g],
  64: (g, t) => [t, g],
};
const C_LAYOUT: Layout = (g, t, i) => [i < 2 ? g : g + 8, 2 * t + (i & 1)];

function deal(matrix: Matrix, layout: Layout): number[] {
  return matrixOf(32, (matrix.length * matrix[0].length) / 32, (lane, i) => {
    const [row, column] = layout(lane >> 2, lane & 3, i);
    return matrix[row][column];
  }).flat();
}

/** Takes the words of A, B and C, lane after lane, and gives those of D. */
function run(
  opcode: string,
  types: string[],
  inputs: Uint32Array[],
  resultWords: number,
  metadata?: [Uint32Array, number],
) {
  const [d, a, b, c] = [resultWords, ...inputs.map(({ length }) => length)].map((words, i) =>
    vector('dabc'[i], types[i], words / (types[i] === 'f64' ? 64 : 32)),
  );
  const e = vector('e', 'b32', 1);
  const ptx = entry(
    ['out', 'ina', 'inb', 'inc', 'ine'],
    `${[d, a, b, c, e].map(({ declaration }) => declaration).join(' ')}
    ${a.load('ina')} ${b.load('inb')} ${c.load('inc')} ${e.load('ine')}
    ${opcode} ${d.text}, ${a.text}, ${b.text}, ${c.text}${metadata ? `, %e0, ${metadata[1]}` : ''};
    ${d.store('out')}`,
  );
  const buffers = [new Uint32Array(resultWords), ...inputs, metadata?.[0] ?? new Uint32Array(32)];
  return new Uint32Array(runKernel({ ptx, buffers })[0]);
}

function describeOpcode(opcode: string) {
  const [m, n, k] = sizesOf(/m\d+n\d+k\d+/.exec(opcode)![0]);
  const types = opcode.split('.').filter((word) => /^(?:[usb]|[bt]?f)\d+$|^e\dm\d$/.test(word));
  return { m, n, k, types, bits: bitsOf(types[1]), random: new Random(opcode) };
}

/** `stored` is what the registers hold of `a`. */
function check(opcode: string, random: Random, a: Matrix, stored = a, metadata?: [Uint32Array, number]): void {
  const { m, n, k, types, bits } = describeOpcode(opcode);
  const [b, c] = [randomMatrix(types[2], k, n, random), randomMatrix(types[3], m, n, random)];
  const inputs = [deal(stored, A_LAYOUTS[bits]), deal(b, B_LAYOUTS[bits]), deal(c, C_LAYOUT)].map((values, i) =>
    pack(types[i + 1], values),
  );
  const expected = pack(types[0], deal(multiplyAdd(a, b, c, opcode), C_LAYOUT));
  assert.deepEqual(run(opcode, types, inputs, expected.length, metadata), expected, opcode);
}

function checkDense(opcode: string): void {
  const { m, k, types, random } = describeOpcode(opcode);
  check(opcode, random, randomMatrix(types[1], m, k, random));
}

/** Each chunk of a row is four units, of which the metadata's nibble names the two that are stored. */
function checkSparse(opcode: string): void {
  const { k, types, bits, random } = describeOpcode(opcode);
  const chunk = { 4: 8, 32: 2 }[bits] ?? 4;
  const nibbles = matrixOf(16, k / chunk, () => random.pick(bits === 32 ? [4, 14] : [4, 8, 9, 12, 13, 14]));
  const isStored = (row: number, column: number) => {
    const nibble = nibbles[row][Math.floor(column / chunk)];
    return [nibble & 3, nibble >> 2].includes(Math.floor((4 * (column % chunk)) / chunk));
  };
  const full = randomMatrix(types[1], 16, k, random);
  const holders = k / chunk / 4;
  const selector = random.below(4 / holders);
  const metadata = new Uint32Array(32).map((_, lane) => {
    const [g, t] = [lane >> 2, (lane & 3) - selector * holders];
    if (t < 0 || t >= holders) return random.word();
    const own =
      bits >= 16
        ? [g, g + 8].flatMap((row) => nibbles[row].slice(4 * t, 4 * t + 4))
        : nibbles[g + 8 * (t & 1)].slice(8 * (t >> 1), 8 * (t >> 1) + 8);
    return pack('u4', own)[0];
  });
  const stored = full.map((values, row) => values.filter((_, column) => isStored(row, column)));
  check(
    opcode,
    random,
    matrixOf(16, k, (row, column) => (isStored(row, column) ? full[row][column] : 0)),
    stored,
    [metadata, selector],
  );
}

/** Lanes 0-3 and 16-19 make the first product, lanes 4-7 and 20-23 the second, and so on. */
function checkFourProducts(opcode: string): void {
  const { types, random } = describeOpcode(opcode);
  const four = (type: string, rows: number, columns: number) =>
    [0, 1, 2, 3].map(() => randomMatrix(type, rows, columns, random));
  const [a, b, c] = [four('f16', 8, 4), four('f16', 4, 8), four(types[3], 8, 8)];
  const d = a.map((_, i) => multiplyAdd(a[i], b[i], c[i], opcode));
  const words = (type: string, matrices: Matrix[], count: number, layout: Layout) =>
    pack(
      type,
      matrixOf(32, count, (lane, i) => {
        const [row, column] = layout(lane < 16 ? 0 : 4, lane & 3, i);
        return matrices[(lane >> 2) & 3][row][column];
      }).flat(),
    );
  const sums = (type: string, matrices: Matrix[]) =>
    words(type, matrices, 8, (half, t, i) =>
      type === 'f16' ? [t + half, i] : [(t & 1) + (i & 2) + half, (i & 4) + (t & 2) + (i & 1)],
    );
  const inputs = [
    words('f16', a, 4, (half, t, i) => (opcode.includes('k4.row') ? [t + half, i] : [i + half, t])),
    words('f16', b, 4, (half, t, i) => (opcode.includes('.row.f') ? [t, i + half] : [i, t + half])),
    sums(types[3], c),
  ];
  const expected = sums(types[0], d);
  assert.deepEqual(run(opcode, types, inputs, expected.length), expected, opcode);
}

const HALVES = ['f16.f16.f16.f16', 'f32.f16.f16.f32', 'f32.bf16.bf16.f32'];
const pairs = (accumulator: string, types: string[]) => spell([accumulator], types, types, [accumulator]);
const integers = (width: number) => spell(['', 'satfinite'], pairs('s32', [`u${width}`, `s${width}`]));
const opcodes = (start: string, families: [shapes: string[], types: string[]][]) =>
  families.flatMap(([shapes, types]) => spell([`${start}.sync.aligned`], shapes, ['row.col'], types));

describe('mma', () => {
  it('multiplies dense matrices of every shape and type', () => {
    opcodes('mma', [
      [['m16n8k8', 'm16n8k16'], HALVES],
      [['m16n8k4', 'm16n8k8'], pairs('f32', ['tf32'])],
      [
        ['m16n8k16', 'm16n8k32'],
        [...pairs('f32', ['e4m3', 'e5m2']), 'f16.e4m3.e5m2.f16'],
      ],
      [['m8n8k4'], pairs('f64', ['f64'])],
      [['m8n8k16', 'm16n8k16', 'm16n8k32'], integers(8)],
      [['m8n8k32', 'm16n8k32', 'm16n8k64'], integers(4)],
      [['m8n8k128', 'm16n8k128', 'm16n8k256'], spell(pairs('s32', ['b1']), ['xor.popc', 'and.popc'])],
    ]).forEach(checkDense);
  });

  it('multiplies sparse matrices', () => {
    [
      ...opcodes('mma.sp', [
        [['m16n8k16', 'm16n8k32'], HALVES],
        [['m16n8k8', 'm16n8k16'], pairs('f32', ['tf32'])],
        [['m16n8k64'], ['f32.e4m3.e5m2.f32']],
      ]),
      ...opcodes('mma.sp::ordered_metadata', [
        [
          ['m16n8k32', 'm16n8k64'],
          ['s32.u8.s8.s32', 'satfinite.s32.s8.s8.s32'],
        ],
        [['m16n8k64', 'm16n8k128'], ['s32.s4.u4.s32']],
      ]),
    ].forEach(checkSparse);
  });

  it('makes four products at once in half precision at m8n8k4', () => {
    const types = ['f16.f16.f16.f16', 'f32.f16.f16.f16', 'f32.f16.f16.f32'];
    spell(['mma.sync.aligned.m8n8k4'], ['row', 'col'], ['row', 'col'], types).forEach(checkFourProducts);
  });

  it('rounds each step of an f64 sum as a fused multiply-add does', () => {
    const { f64 } = FORMATS;
    for (const rounding of ROUNDINGS) {
      const random = new Random(rounding);
      const [a, b, c] = [32, 32, 64].map((length) => new BigUint64Array(length).map(() => randomValue('f64', random)));
      const expected = c.map((addend, i) =>
        [0, 1, 2, 3].reduce((sum, k) => {
          const term = multiply(f64.decode(a[4 * (i >> 3) + k]), f64.decode(b[4 * (i & 7) + k]));
          return f64.encode(add(term, f64.decode(sum), rounding), rounding);
        }, addend),
      );
      const opcode = `mma.sync.aligned.m8n8k4.row.col.${rounding}.f64.f64.f64.f64`;
      const words = run(
        opcode,
        Array(4).fill('f64'),
        [a, b, c].map(({ buffer }) => new Uint32Array(buffer)),
        128,
      );
      const canonical = (bits: bigint) => (f64.isNaN(bits) ? f64.sign - 1n : bits);
      assert.deepEqual(new BigUint64Array(words.buffer).map(canonical), expected, opcode);
    }
  });

  it('carries infinities, NaNs and subnormal halves into the sum', () => {
    const types = ['f32', 'f16', 'f16', 'f32'];
    const edges = [Infinity, -Infinity, NaN, 2 ** -24, -65504, 1 + 2 ** -10, 0, 2 ** -14];
    const a = matrixOf(16, 8, (row, k) => (k === row % 8 ? edges[k] : 0));
    const [b, c] = [matrixOf(8, 8, (_, column) => column - 2), matrixOf(16, 8, () => 0)];
    const inputs = [
      pack('f16', deal(a, A_LAYOUTS[16])),
      pack('f16', deal(b, B_LAYOUTS[16])),
      pack('f32', deal(c, C_LAYOUT)),
    ];
    const opcode = 'mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32';
    assert.deepEqual(run(opcode, types, inputs, 128), pack('f32', deal(multiplyAdd(a, b, c, opcode), C_LAYOUT)));
  });
});

describe('ldmatrix and movmatrix', () => {
  const halves = Uint16Array.from({ length: 256 }, (_, i) => 257 * i + 1);

  it('deal out the rows that the first lanes point to', () => {
    for (const [count, trans, space] of product([1, 2, 4], ['', '.trans'], ['', '.shared'])) {
      const d = vector('d', 'b32', count);
      // Rows are taken in a scrambled order, and the lanes that give none have a null pointer.
      const ptx = entry(
        ['out', 'in'],
        `.shared .align 16 .b8 tile[512]; ${d.declaration}
        mad.wide.u32 %rd1, %id, 16, %in; ld.global.v2.b64 {%rd2, %rd3}, [%rd1];
        mov.u64 %rd4, tile; mad.wide.u32 %rd1, %id, 16, %rd4; st.shared.v2.b64 [%rd1], {%rd2, %rd3}; bar.warp.sync -1;
        xor.b32 %r3, %id, 21; mad.wide.u32 %rd1, %r3, 16, %rd4; ${space ? '' : 'cvta.shared.u64 %rd1, %rd1;'}
        setp.ge.u32 %p0, %id, ${8 * count}; @%p0 mov.u64 %rd1, 0;
        ldmatrix.sync.aligned.m8n8.x${count}${trans}${space}.b16 ${d.text}, [%rd1]; ${d.store('out')}`,
      );
      const expected = matrixOf(32, 2 * count, (lane, i) => {
        const [row, column] = C_LAYOUT(lane >> 2, lane & 3, i & 1);
        return halves[8 * ((8 * (i >> 1) + (trans ? column : row)) ^ 21) + (trans ? row : column)];
      }).flat();
      const [out] = runKernel({ ptx, buffers: [new Uint16Array(expected.length), halves] });
      assert.deepEqual([...new Uint16Array(out)], expected, ptx);
    }
  });

  it('transpose a matrix in registers', () => {
    const d = vector('d', 'b32', 1);
    const ptx = entry(
      ['io'],
      `${d.declaration} ${d.load('io')} movmatrix.sync.aligned.m8n8.trans.b16 %d0, %d0; ${d.store('io')}`,
    );
    const [out] = runKernel({ ptx, buffers: [halves.slice(0, 64)] });
    assert.deepEqual([...new Uint16Array(out)], matrixOf(8, 8, (row, column) => halves[8 * column + row]).flat());
  });
});
