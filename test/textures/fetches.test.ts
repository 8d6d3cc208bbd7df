import { Float16Array } from '@petamoriken/float16';
import assert from 'node:assert/strict';
import { texelBytes, type Sampler, type TexelFormat } from '../../emulator/index';
import { Random } from '../support/random';
import { cubeFace, Reference } from './support/reference';
import {
  bitsOf,
  floatsOf,
  INSPECTED,
  NEAREST,
  PLAIN,
  registers,
  RESULT,
  Rig,
  type Shape,
  shapeOf,
} from './support/rig';

const GEOMETRIES = {
  '1d': { axes: 1, layout: 'plane' },
  '2d': { axes: 2, layout: 'plane' },
  '3d': { axes: 3, layout: 'volume' },
  a1d: { axes: 1, layout: 'layered' },
  a2d: { axes: 2, layout: 'layered' },
  cube: { axes: 3, layout: 'cubemap' },
  acube: { axes: 3, layout: 'cubemap' },
} as const;
type Geometry = keyof typeof GEOMETRIES;

const LANES = 45;
const ROUNDS = 14;
const EDGES = [0, -0, 1, -1, 0.5, 2, 1 - 2 ** -24, -(2 ** -30), 1e-40, 1e9, -1e9, 3e38, Infinity, -Infinity, NaN];

const times = <T>(count: number, make: (i: number) => T) => Array.from({ length: count }, (_, i) => make(i));
const givesFloats = ({ kind, normalized }: TexelFormat) => kind === 'float' || normalized;

/** A random texture, and the fetches to try on it. */
class Trial {
  readonly shape: Shape;
  readonly reference: Reference;
  readonly axes: number;
  readonly cube: boolean;
  private readonly layered: boolean;
  private readonly layers: number;
  private readonly data: Uint8Array;

  constructor(
    private readonly random: Random,
    geometry: Geometry,
    mipmapped: boolean,
  ) {
    const { axes, layout } = GEOMETRIES[geometry];
    [this.axes, this.cube, this.layered] = [axes, layout === 'cubemap', geometry[0] === 'a'];
    this.layers = this.layered ? 1 + random.below(3) : 1;
    const [width, height, depth] = times(3, (axis) => (axis < axes ? random.pick([1, 2, 3, 7, 8, 13]) : 1));
    const sizes = this.cube ? [width, width, 6 * this.layers] : [width, height, depth * this.layers];
    const levels = mipmapped ? 1 + Math.floor(Math.log2(this.cube ? width : Math.max(width, height, depth))) : 1;
    const format = this.format();
    const dense = shapeOf(sizes, { layout, format, levels, sampler: this.sampler(format, mipmapped) });
    this.shape = { ...dense, pitch: dense.pitch + (geometry === '2d' && !mipmapped ? 32 : 0) };
    const count = (2 * this.shape.pitch * sizes[1] * sizes[2] * 8) / format.bits;
    const Floats = format.bits === 32 ? Float32Array : Float16Array;
    this.data =
      format.kind === 'float'
        ? new Uint8Array(new Floats(times(count, () => this.between(-100, 100))).buffer)
        : Uint8Array.from(times((count * format.bits) / 8, () => random.pick([0, 127, 128, 255, random.word()])));
    this.reference = new Reference(this.shape, this.data);
  }

  between(low: number, high: number): number {
    return Math.fround(low + ((high - low) * this.random.word()) / 2 ** 32);
  }

  /** Some lie on the edges of texels, or halfway between two steps of the filter. */
  coordinates(): number[] {
    const { random } = this;
    if (this.cube) return times(3, () => random.pick([1, -1, this.between(-2, 2), this.between(-2, 2)]));
    return times(this.axes, (axis) => {
      const size = this.reference.sizes(0)[axis];
      const texels = random.pick([
        this.between(-2, 3) * size,
        random.below(2 * size) / 2,
        random.below(512 * size) / 512,
      ]);
      const scaled = this.shape.mode.sampler!.normalizedCoordinates ? texels / size : texels;
      return Math.fround(random.below(8) ? scaled : random.pick(EDGES));
    });
  }

  /** Operands: the layer in `%r0`, coordinates from `%r1`, and whatever `lane` adds from `%r4`. */
  check(
    opcode: string,
    rest: string,
    lane: (coordinates: number[], within: number[], slice: number) => { words: number[]; expected: number[] },
  ): void {
    const rig = this.random.pick([PLAIN, INSPECTED]);
    const { handle } = rig.create(this.shape, this.data);
    const cases = times(LANES, () => {
      const [layer, coordinates] = [this.random.below(this.layers + 1), this.coordinates()];
      const first = Math.min(layer, this.layers - 1);
      const [face, within] = this.cube ? cubeFace(coordinates) : [0, coordinates];
      const { words, expected } = lane(coordinates, within, this.cube ? 6 * first + face : first);
      return { coordinates, expected, row: [handle, layer, ...times(3, (i) => bitsOf(coordinates[i])), ...words] };
    });
    const vector = this.layered ? registers(0, this.axes + 1) : registers(1, this.axes);
    const statement = `${opcode} ${RESULT}, [%rd0, ${vector}]${rest};`;
    const rows = cases.map(({ row }) => row);
    rig.run(statement, rows).forEach((words, i) => {
      const { format } = this.shape.mode;
      const got = givesFloats(format) ? floatsOf(words) : words.map((w) => (format.kind === 'signed' ? w : w >>> 0));
      const agrees = cases[i].expected.every((value, channel) => Math.abs(got[channel] - value) <= this.slack(value));
      if (!agrees) assert.fail(`${statement} gave ${got.join()} for ${JSON.stringify([cases[i], this.shape])}`);
    });
  }

  channels(compute: (channel: number) => number): number[] {
    return times(this.shape.mode.format.channels, compute);
  }

  offsets(): number[] {
    return this.cube ? [] : times(this.axes, () => this.random.below(16) - 8);
  }

  /** One rounding to f32. A filter gives unsigned integers 16 bits. */
  private slack(value: number): number {
    const { format, sampler } = this.shape.mode;
    if (!givesFloats(format)) return 0;
    const filtered = sampler!.filtersTexels || sampler!.filtersLevels;
    return Math.abs(value) * 2 ** -23 + (filtered && format.kind === 'unsigned' ? 2 ** -17 * 1.001 : 1e-12);
  }

  private format(): TexelFormat {
    const { random } = this;
    const kind = random.pick(['float', 'signed', 'unsigned'] as const);
    const bits = random.pick(kind === 'float' ? [16, 32] : [8, 8, 16, 32]);
    return {
      kind,
      bits,
      channels: random.pick([1, 2, 4]),
      normalized: kind !== 'float' && bits < 32 && random.below(4) > 0,
    };
  }

  private sampler(format: TexelFormat, mipmapped: boolean): Sampler {
    const { random } = this;
    const often = () => random.below(3) > 0;
    return {
      addressModes: times(3, () => random.pick(['wrap', 'clamp', 'mirror', 'border'] as const)),
      normalizedCoordinates: this.cube || mipmapped || often(),
      filtersTexels: givesFloats(format) && often(),
      filtersLevels: givesFloats(format) && mipmapped && often(),
      sRGB: !often(),
      seamless: false,
      border: times(4, () => bitsOf(random.below(5) / 4)),
      levelBias: random.pick([0, 0, 0.75, -1]),
      levelRange: random.pick([[0, 99], [0, 99], [0.5, 1.25]] as const), // prettier-ignore
    };
  }
}

function property(
  name: string,
  geometries: Geometry[],
  mipmapped: boolean,
  run: (trial: Trial, geometry: Geometry) => void,
) {
  it(name, () => {
    const random = new Random(name);
    for (const geometry of geometries)
      for (let round = 0; round < ROUNDS; round++) run(new Trial(random, geometry, mipmapped), geometry);
  });
}

const ALL = Object.keys(GEOMETRIES) as Geometry[];

describe('texture fetches', () => {
  property('filters and addresses every format, with offsets', ALL, false, (trial, geometry) =>
    trial.check(`tex.${geometry}.v4.f32.f32`, trial.cube ? '' : `, ${registers(4, trial.axes)}`, (_, within, slice) => {
      const words = trial.offsets();
      return { words, expected: trial.channels((channel) => trial.reference.sample(within, words, slice, 0, channel)) };
    }),
  );

  property('chooses and blends mipmap levels', ALL, true, (trial, geometry) =>
    trial.check(`tex.level.${geometry}.v4.f32.f32`, ', %r4', (_, within, slice) => {
      const detail = Math.round(trial.between(-1, 5) * 6) / 6;
      const expected = trial.channels((channel) => trial.reference.sample(within, [], slice, detail, channel));
      return { words: [bitsOf(detail)], expected };
    }),
  );

  property('takes the level from the longer gradient', ['1d', 'a2d', '3d'], true, (trial, geometry) => {
    const { axes, reference } = trial;
    trial.check(
      `tex.grad.${geometry}.v4.f32.f32`,
      `, ${registers(4, axes)}, ${registers(4 + axes, axes)}`,
      (_, within, slice) => {
        const gradients = times(2, () => times(axes, () => Math.fround(trial.between(-1, 1) ** 3)));
        const lengths = gradients.map((steps) => Math.hypot(...steps.map((step, i) => step * reference.sizes(0)[i])));
        const detail = Math.log2(Math.max(...lengths));
        const expected = trial.channels((channel) => reference.sample(within, [], slice, detail, channel));
        return { words: gradients.flat().map(bitsOf), expected };
      },
    );
  });

  property('gathers four texels', ['2d', 'a2d', 'cube', 'acube'], false, (trial, geometry) => {
    const channel = Math.floor(trial.between(0, trial.shape.mode.format.channels));
    trial.check(
      `tld4.${'rgba'[channel]}.${geometry}.v4.f32.f32`,
      trial.cube ? '' : ', {%r4, %r5}',
      (_, within, slice) => {
        const words = trial.offsets();
        return { words, expected: trial.reference.gather(within, words, slice, channel) };
      },
    );
  });

  it('reads linear memory by index, and gives zero outside', () => {
    const format = { kind: 'signed', bits: 16, channels: 2, normalized: false } as const;
    const { handle } = PLAIN.create(
      shapeOf([2], { layout: 'linear', format, sampler: NEAREST }),
      Int16Array.of(-1, 2, 3, -4),
    );
    const rows = [-1, 0, 1, 2, 2 ** 30].map((index) => [handle, index]);
    const got = PLAIN.run(`tex.1d.v4.s32.s32 ${RESULT}, [%rd0, {%r0}];`, rows).map((words) => words.slice(0, 2).join());
    assert.deepEqual(got, ['0,0', '-1,2', '3,-4', '0,0', '0,0']);
    assert.match(PLAIN.problem(`tex.1d.v4.s32.f32 ${RESULT}, [%rd0, {%r0}];`, rows), /only tex1Dfetch/);
  });

  it('gives half results, and reports the texel as resident', () => {
    const format = { kind: 'float', bits: 32, channels: 2, normalized: false } as const;
    const { handle } = PLAIN.create(shapeOf([1], { format, sampler: NEAREST }), Float32Array.of(1.5, -2));
    const statements = `tex.1d.v2.f16x2.f32 {%r12, _}|%p0, [%rd0, {%r0}]; selp.u32 %r13, 7, 0, %p0;
      tex.1d.v4.f16.f32 {%h0, %h1, %h2, %h3}, [%rd0, {%r0}]; mov.b32 %r14, {%h1, %h0};`;
    assert.deepEqual(PLAIN.run(statements, [[handle]]), [[0xc0003e00 | 0, 7, 0x3e00c000, 0]]);
  });

  it('filters a seamless cubemap across its edges and corners', () => {
    const sampler = { ...NEAREST, normalizedCoordinates: true, filtersTexels: true, seamless: true };
    const size = 4;
    const data = Float32Array.from(times(6 * size * size, (i) => i * i));
    const { handle } = PLAIN.create(shapeOf([size, size, 6], { layout: 'cubemap', sampler }), data);
    const texelAt = (direction: number[]) => {
      const [face, [s, t]] = cubeFace(direction);
      return data[(face * size + Math.floor(t * size)) * size + Math.floor(s * size)];
    };
    const steps = [-1, -0.75, -0.25, 0.25, 0.75, 1];
    const points = steps.flatMap((x) => steps.flatMap((y) => steps.map((z) => [x, y, z])));
    const onCube = points.filter((point) => point.some((value) => Math.abs(value) === 1));
    const rows = onCube.map((point) => [handle, ...point.map(bitsOf)]);
    PLAIN.run(`tex.cube.v4.f32.f32 ${RESULT}, [%rd0, ${registers(0, 3)}];`, rows).forEach((words, i) => {
      const point = onCube[i];
      const faces = [0, 1, 2].filter((axis) => Math.abs(point[axis]) === 1);
      const touching = faces.map((axis) =>
        texelAt(point.map((value, other) => (other === axis ? value : 0.99 * value))),
      );
      const mean = touching.reduce((a, b) => a + b) / touching.length;
      assert.ok(Math.abs(floatsOf(words)[0] - mean) <= mean * 1e-6, `at ${point.join()}`);
    });
  });

  it('projects gradients onto the face of a cube', () => {
    const sampler = { ...NEAREST, normalizedCoordinates: true, filtersLevels: true };
    const data = Float32Array.from([16, 4, 1].flatMap((count, level) => times(6 * count, () => level)));
    const { handle } = PLAIN.create(shapeOf([4, 4, 6], { layout: 'cubemap', levels: 3, sampler }), data);
    // A face of 4 texels is 4 long at a distance of 2. A step along the direction itself moves nothing.
    const rows = [[0, 2, 0], [0, 0, 4], [8, 4, 0]].map((step) => [handle, ...[2, 1, 0, ...step].map(bitsOf)]); // prettier-ignore
    const statement = `tex.grad.cube.v4.f32.f32 ${RESULT}, [%rd0, ${registers(0, 3)}], ${registers(3, 3)}, ${registers(6, 3)};`;
    assert.deepEqual(
      PLAIN.run(statement, rows).map((words) => floatsOf(words)[0]),
      [1, 2, 0],
    );
  });

  it('serves lanes that have different objects, and leaves those whose guard fails', () => {
    const bytes = { kind: 'unsigned', bits: 8, channels: 1, normalized: false } as const;
    const handles = [
      PLAIN.create(shapeOf([1], { format: bytes, sampler: NEAREST }), Uint8Array.of(5)).handle,
      PLAIN.create(shapeOf([1], { format: bytes, sampler: NEAREST }), Uint8Array.of(6)).handle,
      PLAIN.create(shapeOf([1], { sampler: NEAREST }), Int32Array.of(7)).handle,
      0,
    ];
    const statements = `setp.ne.u64 %p0, %rd0, 0; @%p0 tex.1d.v4.u32.f32 ${RESULT}, [%rd0, {%r0}];`;
    const got = PLAIN.run(
      statements,
      times(40, (lane) => [handles[lane % 4]]),
    );
    assert.deepEqual(
      got.map(([value]) => value),
      times(40, (lane) => [5, 6, 7, 0][lane % 4]),
    );
  });

  it('shows a watchpoint the texels that have weight, and no others', () => {
    const sampler = { ...NEAREST, filtersTexels: true };
    const { handle, address } = INSPECTED.create(shapeOf([3], { sampler }), Float32Array.of(1, 3, NaN));
    const rows = [0.5, 1, 1.5].map((x) => [handle, bitsOf(x)]);
    const launch = INSPECTED.launch(`tex.1d.v4.f32.f32 ${RESULT}, [%rd0, {%r0}];`, rows);
    const watch = { address: address + 4, size: 8, read: true, write: false };
    INSPECTED.device.watches.add(watch);
    const stop = launch.run(1e6);
    INSPECTED.device.watches.delete(watch);
    assert.equal(stop.kind, 'watch');
    assert.deepEqual(stop.hits.map((hit) => `${hit.lane}:${hit.address - address}`).sort(), ['1:4', '2:4']);
    assert.equal(launch.run(1e6).kind, 'finished');
    assert.deepEqual(
      INSPECTED.results(3).map((words) => floatsOf(words)[0]),
      [1, 2, 3],
    );
  });

  it('keeps many objects and modes apart when warps take turns with them', () => {
    const rig = new Rig(false);
    const handles = times(70, (i) => {
      const sampler: Sampler = { ...NEAREST, addressModes: ['border'], border: [bitsOf(-1 - (i % 40)), 0, 0, 0] };
      return rig.create(shapeOf([1], { sampler }), Float32Array.of(i)).handle;
    });
    for (const first of [0, 32, 0, 38, 38]) {
      const rows = times(1024, (thread) => [handles[first + (thread >> 5)], bitsOf(thread % 2 ? 0.5 : -3)]);
      assert.deepEqual(
        rig.run(`tex.1d.v4.f32.f32 ${RESULT}, [%rd0, {%r0}];`, rows).map((words) => floatsOf(words)[0]),
        times(1024, (thread) => (thread % 2 ? first + (thread >> 5) : -1 - ((first + (thread >> 5)) % 40))),
      );
    }
  });

  it('answers queries', () => {
    const sampler = { ...NEAREST, normalizedCoordinates: true };
    const shape = shapeOf([8, 6, 5], { layout: 'layered', levels: 3, sampler });
    const { handle } = PLAIN.create(shape, new Uint8Array(2 * 8 * 6 * 5 * texelBytes(shape.mode.format)));
    const ask = (names: string[], level = '') =>
      PLAIN.run(names.map((name, i) => `txq.${name}.b32 %r${12 + i}, [%rd0]${level};`).join(''), [[handle, 2]])[0];
    assert.deepEqual(ask(['width', 'height', 'array_size', 'num_mipmap_levels']), [8, 6, 5, 3]);
    assert.deepEqual(
      ask(['normalized_coords', 'filter_mode', 'channel_data_type', 'channel_order']),
      [1, 0, 0x10de, 0x10b0],
    );
    assert.deepEqual(ask(['level.width', 'level.height'], ', %r0'), [2, 1, 0, 0]);
  });

  for (const rig of [PLAIN, INSPECTED]) {
    it(`explains a bad handle on ${rig === PLAIN ? 'a plain' : 'an inspectable'} device`, () => {
      const fetch = (handle: number) => rig.problem(`tex.1d.v4.f32.f32 ${RESULT}, [%rd0, {%r0}];`, [[handle]]);
      const { handle, address } = rig.create(shapeOf([1], { sampler: NEAREST }), Float32Array.of(1));
      assert.equal(fetch(0), 'invalid texture object 0x0: it was never created');
      assert.match(fetch(2 ** 32 + handle), /it was never created/);
      assert.match(fetch(rig.create(shapeOf([1]), Float32Array.of(1)).handle), /it is a surface object/);
      assert.match(
        rig.problem(`tex.cube.v4.f32.f32 ${RESULT}, [%rd0, ${registers(0, 3)}];`, [[handle]]),
        /does not suit/,
      );
      rig.device.memory.free(rig.device.memory.find(address)!);
      assert.match(fetch(handle), /has been freed/);
      rig.device.textures.destroy(handle);
      assert.match(fetch(handle), /it has been destroyed/);
    });
  }

  it('refuses what CUDA programs cannot create', () => {
    assert.match(PLAIN.problem(`tex.2d.v4.f32.f32 ${RESULT}, [%rd0, {%r0, %r1}], %f0;`, [[1]]), /depth comparison/);
    assert.match(PLAIN.problem(`tex.2dms.v4.f32.s32 ${RESULT}, [%rd0, ${registers(0, 3)}];`, [[1]]), /not support/);
  });
});
