import assert from 'node:assert/strict';
import type { TexelFormat } from '../../emulator/index';
import { Random } from '../support/random';
import { bitsOf, INSPECTED, PLAIN, registers, shapeOf } from './support/rig';

/** The sizes, and which of x, y and the slice each coordinate is. */
const GEOMETRIES = {
  '1d': { layout: 'plane', sizes: [12, 1, 1], axes: [0] },
  '2d': { layout: 'plane', sizes: [8, 3, 1], axes: [0, 1] },
  '3d': { layout: 'volume', sizes: [4, 2, 3], axes: [0, 1, 2] },
  a1d: { layout: 'layered', sizes: [8, 1, 3], axes: [2, 0] },
  a2d: { layout: 'cubemap', sizes: [4, 4, 6], axes: [2, 0, 1] },
} as const;
/** The bytes that a type moves, and how it goes from the input at `%r4` and to the output. */
const TYPES = {
  b8: [1, '{%r4}', '{%r12}'],
  'v2.b16': [4, '{%h0, %h1}', '{%h0, %h1}'],
  b64: [8, '{%rd1}', '{%rd1}'],
  'v4.b32': [16, '{%r4, %r5, %r6, %r7}', '{%r12, %r13, %r14, %r15}'],
} as const;
const UNPACK = 'mov.b32 {%h0, %h1}, %r4; mov.b64 %rd1, {%r4, %r5};';
const PACK: Record<string, string> = { 'v2.b16': 'mov.b32 %r12, {%h0, %h1};', b64: 'mov.b64 {%r12, %r13}, %rd1;' };

const integers = (kind: TexelFormat['kind'], bits: number, channels = 1, normalized = false) => ({
  format: { kind, bits, channels, normalized },
});

describe('surfaces', () => {
  for (const [geometry, { layout, sizes, axes }] of Object.entries(GEOMETRIES)) {
    it(`loads and stores in ${geometry}, clamping or dropping what lies outside`, () => {
      const random = new Random(geometry);
      for (const [type, [bytes, from, to]] of Object.entries(TYPES)) {
        for (const boundary of ['clamp', 'zero']) {
          const rig = random.pick([PLAIN, INSPECTED]);
          const counts = [(4 * sizes[0]) / bytes, sizes[1], sizes[2]];
          const memory = Buffer.from(Array.from({ length: 4 * sizes[0] * sizes[1] * sizes[2] }, () => random.word()));
          const { handle, address } = rig.create(shapeOf([...sizes], { layout }), memory);
          const lanes = Array.from({ length: 40 }, () => {
            const at = [0, 0, 0];
            for (const axis of axes) at[axis] = random.below(9) ? random.below(counts[axis] + 2) - 1 : 2 ** 26;
            const [x, y, z] = at.map((index, axis) => Math.min(Math.max(index, 0), counts[axis] - 1));
            const dropped = boundary === 'zero' && at.join() !== [x, y, z].join();
            const data = Int32Array.from({ length: 4 }, () => random.word());
            const coordinates = [0, 1, 2, 3].map((i) => at[axes[i]] * (axes[i] === 0 ? bytes : 1));
            const offset = dropped ? undefined : ((z * counts[1] + y) * counts[0] + x) * bytes;
            return { offset, data, row: [handle, ...coordinates, ...data] };
          });
          const [form, place] = [`b.${geometry}.${type}.${boundary}`, `[%rd0, ${registers(0, axes.length)}]`];
          const rows = lanes.map(({ row }) => row);
          const expected = lanes.map(({ offset }) => {
            const words = new Int32Array(4);
            if (offset !== undefined) memory.copy(new Uint8Array(words.buffer), 0, offset, offset + bytes);
            return [...words];
          });
          assert.deepEqual(rig.run(`suld.${form} ${to}, ${place}; ${PACK[type] ?? ''}`, rows), expected, form);
          rig.run(`${UNPACK} sust.${form} ${place}, ${from};`, rows);
          for (const { offset, data } of lanes)
            if (offset !== undefined) memory.set(new Uint8Array(data.buffer, 0, bytes), offset);
          assert.deepEqual(Buffer.from(rig.device.memory.bytes(address, memory.length)!), memory, form);
        }
      }
    });
  }

  it('faults outside under .trap, and on a misaligned x', () => {
    for (const rig of [PLAIN, INSPECTED]) {
      const { handle } = rig.create(shapeOf([4, 2]), new Float32Array(8));
      const store = (x: number, y: number) =>
        rig.problem('sust.b.2d.b32.trap [%rd0, {%r0, %r1}], {%r2};', [[handle, x, y]]);
      assert.equal(store(12, 1), '');
      assert.equal(
        store(16, 0),
        'invalid surface write of 4 bytes at (16, 0): the surface has 4 x 2 elements. x counts bytes, of which a row has 16',
      );
      assert.match(store(0, -1), /at \(0, -1\)/);
      assert.match(store(1, 0), /^misaligned write of 4 bytes/);
    }
  });

  it('converts a formatted store to the format of the surface', () => {
    const stored = (mode: ReturnType<typeof integers>, values: number[]) => {
      const { handle, address } = PLAIN.create(shapeOf([2], mode), new Uint8Array(8));
      PLAIN.run('sust.p.1d.v4.b32.trap [%rd0, {%r0}], {%r1, %r2, %r3, %r4};', [[handle, 1, ...values]]);
      return Buffer.from(PLAIN.device.memory.bytes(address + 4, 4)!).toString('hex');
    };
    assert.equal(stored(integers('unsigned', 8, 4), [1, 255, 256, -1]), '01ffffff');
    assert.equal(stored(integers('signed', 8, 4), [-1, 200, -200, 5]), 'ff7f8005');
    assert.equal(stored(integers('unsigned', 8, 4, true), [0.2, 2, -1, NaN].map(bitsOf)), '33ff0000');
    assert.equal(stored(integers('signed', 16, 2, true), [-3, 1].map(bitsOf)), '0180ff7f');
    assert.equal(stored(integers('float', 16, 2), [1, -2].map(bitsOf)), '003c00c0');
  });

  it('reduces, with the signedness of the instruction or of the surface', () => {
    const reduced = (form: string, kind: TexelFormat['kind'], x: number) => {
      const { handle, address } = PLAIN.create(shapeOf([2], integers(kind, 32)), Int32Array.of(0, 14));
      const rows = [[x, 7], [x, -2], [x, 6], [8, 1]].map((row) => [handle, ...row]); // prettier-ignore
      PLAIN.run(`sured.${form}.zero [%rd0, {%r0}], %r1;`, rows);
      return Buffer.from(PLAIN.device.memory.bytes(address, 8)!).readInt32LE(4);
    };
    const byBytes = ['add.1d.s32', 'min.1d.s32', 'min.1d.u32', 'max.1d.u32', 'and.1d.b32', 'or.1d.b32'];
    assert.deepEqual(
      byBytes.map((form) => reduced(`b.${form}`, 'signed', 4)),
      [25, -2, 6, -2, 6, -1],
    );
    assert.deepEqual([reduced('p.min.1d.b32', 'signed', 1), reduced('p.min.1d.b32', 'unsigned', 1)], [-2, 6]);
  });

  it('answers queries', () => {
    const { handle } = PLAIN.create(shapeOf([4, 3, 2], { layout: 'volume' }), new Float32Array(24));
    const queries = ['width', 'height', 'depth', 'array_size'].map((name, i) => `suq.${name}.b32 %r${12 + i}, [%rd0];`);
    assert.deepEqual(PLAIN.run(queries.join(''), [[handle]]), [[4, 3, 2, 0]]);
  });
});
