import assert from 'node:assert/strict';
import { rig } from '../machine/rig';
import { entry, runKernel, tryKernel } from '../support/kernel';
import { Random } from '../support/random';
import {
  bitsOf,
  matrixOf,
  multiplyAdd,
  pack,
  randomMatrix,
  sizesOf,
  transpose,
  vector,
  type Matrix,
} from './support/matrices';
import { product } from './support/values';

const SHAPES = ['m16n16k16', 'm8n32k16', 'm32n8k16'];

function registerCount(type: string, elements: number, isMultiplicand: boolean): number {
  return type === 'f16' && isMultiplicand ? 8 : (elements * bitsOf(type)) / 32 / Math.max(bitsOf(type), 32);
}

/** Loads three matrices, multiplies and stores. Layouts are drawn at random, and so is whether a stride is given. */
function check(shape: string, types: string[], start = 'wmma.mma', end = ''): void {
  const random = new Random(shape + types.join() + start + end);
  const [m, n, k] = sizesOf(shape);
  const [a, b, c] = [
    randomMatrix(types[1], m, k, random),
    randomMatrix(types[2], k, n, random),
    randomMatrix(types[3], m, n, random),
  ];
  const [d, ...inputs] = [multiplyAdd(a, b, c, start + end), a, b, c].map((matrix, i) => {
    const [name, type, isMultiplicand] = ['dabc'[i], types[i], i === 1 || i === 2];
    const layout = bitsOf(type) < 8 ? ['row', 'col'][i - 1] : random.pick(['row', 'col']);
    const lines = layout === 'row' ? matrix : transpose(matrix);
    const padding = random.below(2) * (256 / bitsOf(type));
    const registers = vector(name, type, registerCount(type, lines.flat().length, isMultiplicand));
    const opcode = `${name}.sync.aligned.${layout}.${shape}${random.pick(['', '.global'])}.${type}`;
    const operands = i === 0 ? `[%m${name}], ${registers.text}` : `${registers.text}, [%m${name}]`;
    return {
      ...registers,
      layout,
      move: `wmma.${i === 0 ? 'store' : 'load'}.${opcode} ${operands}${padding ? `, ${lines[0].length + padding}` : ''};`,
      words: pack(
        type,
        lines.flatMap((line) => [...line, ...Array(padding).fill(0)]),
      ),
    };
  });
  const named = types[1] === 'f16' ? [types[0], types[3]] : types;
  const ptx = entry(
    ['md', 'ma', 'mb', 'mc'],
    `${d.declaration} ${inputs.map(({ declaration, move }) => declaration + move).join('\n')}
    ${start}.sync.aligned.${inputs[0].layout}.${inputs[1].layout}.${shape}.${named.join('.')}${end} ${[d, ...inputs].map(({ text }) => text).join(', ')};
    ${d.move}`,
  );
  const [out] = runKernel({ ptx, buffers: [new Uint32Array(d.words.length), ...inputs.map(({ words }) => words)] });
  assert.deepEqual(new Uint32Array(out), d.words, ptx);
}

/** Checks which row and column each lane's elements come from. */
function checkLayout(
  which: string,
  shape: string,
  type: string,
  place: (g: number, t: number, i: number) => number[],
): void {
  const [m, n, k] = sizesOf(shape);
  const [rows, columns] = { a: [m, k], b: [k, n], c: [m, n] }[which]!;
  const matrix: Matrix = matrixOf(rows, columns, (row, column) => row * columns + column);
  const registers = vector('x', type, 8);
  const expected = pack(
    type,
    matrixOf(32, 256 / bitsOf(type), (lane, i) => {
      const [row, column] = place(lane >> 2, lane & 3, i);
      return matrix[row][column];
    }).flat(),
  );
  const ptx = entry(
    ['out', 'in'],
    `${registers.declaration} wmma.load.${which}.sync.aligned.row.${shape}.${type} ${registers.text}, [%in]; ${registers.store('out')}`,
  );
  const [out] = runKernel({ ptx, buffers: [new Uint32Array(256), pack(type, matrix.flat())] });
  assert.deepEqual(new Uint32Array(out), expected, ptx);
}

describe('wmma', () => {
  it('loads, multiplies and stores every shape and type', () => {
    for (const [shape, d, c] of product(SHAPES, ['f16', 'f32'], ['f16', 'f32'])) check(shape, [d, 'f16', 'f16', c]);
    for (const shape of SHAPES) check(shape, ['f32', 'bf16', 'bf16', 'f32']);
    for (const [shape, sign, end] of product([...SHAPES, 'm8n8k32'], ['u', 's'], ['', '.satfinite'])) {
      const type = sign + (shape === 'm8n8k32' ? 4 : 8);
      check(shape, ['s32', type, type, 's32'], 'wmma.mma', end);
    }
    for (const operation of ['xor', 'and']) check('m8n8k128', ['s32', 'b1', 'b1', 's32'], `wmma.mma.${operation}.popc`);
    check('m16n16k8', ['f32', 'tf32', 'tf32', 'f32']);
    check('m8n8k4', ['f64', 'f64', 'f64', 'f64']);
  });

  // The specification leaves these open, but programs rely on them. They are those of the loads that ptxas makes.
  it('lays fragments out as a GPU of compute capability 8 does', () => {
    checkLayout('a', 'm16n16k16', 'f16', (g, t, i) => [g + 4 * (i & 2), 2 * t + (i & 1) + 2 * (i & 4)]);
    checkLayout('b', 'm16n16k16', 'f16', (g, t, i) => [2 * t + (i & 1) + 4 * (i & 2), g + 2 * (i & 4)]);
    checkLayout('c', 'm16n16k16', 'f32', (g, t, i) => [g + 4 * (i & 2), 2 * t + (i & 1) + 2 * (i & 4)]);
    checkLayout('a', 'm32n8k16', 'f16', (g, t, i) => [g + 4 * (i & 2) + 2 * (i & 8), 2 * t + (i & 1) + 2 * (i & 4)]);
    checkLayout('c', 'm32n8k16', 'f32', (g, t, i) => [g + 4 * (i & 6), 2 * t + (i & 1)]);
    checkLayout('b', 'm8n32k16', 'f16', (g, t, i) => [2 * t + (i & 1) + 2 * (i & 4), g + 4 * (i & 2) + 2 * (i & 8)]);
    checkLayout('c', 'm8n32k16', 'f32', (g, t, i) => [2 * t + (i & 1), g + 4 * (i & 6)]);
  });

  it('stops once at a watched element, though one instruction makes many accesses', () => {
    const { declaration, text } = vector('x', 'f32', 8);
    const ptx = entry(
      ['io'],
      `${declaration} wmma.load.c.sync.aligned.row.m16n16k16.f32 ${text}, [%io];
      wmma.store.d.sync.aligned.col.m16n16k16.f32 [%io], ${text};`,
    );
    const { device, address, expect, finish } = rig(ptx, { words: 256 });
    const matrix = matrixOf(16, 16, (row, column) => 16 * row + column);
    device.memory.bytes(address, 1024)!.set(new Uint8Array(Int32Array.from(matrix.flat()).buffer));
    device.watches.add({ address: address + 4 * 201, size: 4, read: true, write: true });
    for (const write of [false, true])
      assert.deepEqual(
        expect('watch').hits.map((hit) => hit.write),
        [write],
      );
    assert.deepEqual(finish(), transpose(matrix).flat());
  });

  it('finds a matrix that reaches past its allocation', () => {
    const { declaration, text } = vector('x', 'f32', 8);
    const ptx = entry(['in'], `${declaration} wmma.load.c.sync.aligned.row.m16n16k16.f32 ${text}, [%in], 16;`);
    const { outcome } = tryKernel({ ptx, buffers: [new Float32Array(255)] });
    assert.match(outcome.kind === 'fault' ? outcome.fault.message : '', /invalid read .* just past the end/);
  });
});
