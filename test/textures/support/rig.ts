import assert from 'node:assert/strict';
import {
  Device,
  parsePtx,
  texelBytes,
  type DeviceFunction,
  type Launch,
  type Outcome,
  type Sampler,
  type TexelFormat,
  type Texture,
  type TextureMode,
} from '../../../emulator/index';
import { entry, HEADER } from '../../support/kernel';

export type Shape = Omit<Texture, 'address'>;

/** Each lane has this many words of input after its handle, in `%r0` and up, and four of output, from `%r12`. */
const INPUTS = 12;
const LANE_WORDS = 2 + INPUTS;

const F32: TexelFormat = { kind: 'float', bits: 32, channels: 1, normalized: false };
export const NEAREST: Sampler = {
  addressModes: ['clamp', 'clamp', 'clamp'],
  normalizedCoordinates: false,
  filtersTexels: false,
  filtersLevels: false,
  sRGB: false,
  seamless: false,
  border: [0, 0, 0, 0],
  levelBias: 0,
  levelRange: [0, 99],
};

export const bitsOf = (value: number) => new Int32Array(Float32Array.of(value).buffer)[0];
export const floatsOf = (words: number[]) => [...new Float32Array(Int32Array.from(words).buffer)];

export function shapeOf([width, height = 1, depth = 1]: number[], mode: Partial<TextureMode> = {}): Shape {
  const whole: TextureMode = { layout: 'plane', format: F32, levels: 1, ...mode };
  return { width, height, depth, pitch: width * texelBytes(whole.format), mode: whole };
}

/** A device that runs one texture or surface instruction on `%rd0`, in one lane for each row of operands. */
export class Rig {
  readonly device: Device;
  /** Equal statements run the same code again, with all that it has learnt of objects. */
  private readonly kernels = new Map<string, DeviceFunction>();
  private output = 0;

  constructor(inspectable: boolean, checks = false) {
    this.device = new Device({ inspectable, checks, print: () => {} });
  }

  upload({ buffer, byteOffset, byteLength }: ArrayBufferView): number {
    const { address } = this.device.memory.allocate(byteLength, {})!;
    this.device.memory.bytes(address, byteLength)!.set(new Uint8Array(buffer, byteOffset, byteLength));
    return address;
  }

  create(shape: Shape, data: ArrayBufferView): { handle: number; address: number } {
    const address = this.upload(data);
    return { address, handle: this.device.textures.create({ ...shape, address }) };
  }

  launch(statements: string, rows: number[][]): Launch {
    const input = new Int32Array(LANE_WORDS * rows.length);
    rows.forEach(([handle, ...words], lane) => input.set([handle, handle / 2 ** 32, ...words], LANE_WORDS * lane));
    const loads = Array.from({ length: INPUTS }, (_, i) => `ld.u32 %r${i}, [%in+${8 + 4 * i}];`);
    const ptx = entry(
      ['in', 'out'],
      `mad.wide.u32 %in, %id, ${4 * LANE_WORDS}, %in; mad.wide.u32 %out, %id, 16, %out;
      ld.u64 %rd0, [%in]; ${loads.join(' ')}
      mov.b32 %r12, 0; mov.b32 %r13, 0; mov.b32 %r14, 0; mov.b32 %r15, 0;
      ${statements}
      st.v4.u32 [%out], {%r12, %r13, %r14, %r15};`,
    );
    const kernel = this.kernels.get(ptx) ?? this.device.load(parsePtx(HEADER + ptx, 'test.ptx')).functions.get('test')!;
    this.kernels.set(ptx, kernel);
    this.output = this.upload(new Int32Array(4 * rows.length));
    const parameters = new Uint8Array(BigUint64Array.from([this.upload(input), this.output], BigInt).buffer);
    return this.device.launch(kernel, { grid: [1, 1, 1], block: [rows.length, 1, 1], sharedBytes: 0 }, parameters);
  }

  results(count: number): number[][] {
    const words = new Int32Array(this.device.memory.bytes(this.output, 16 * count)!.slice().buffer);
    return Array.from({ length: count }, (_, lane) => [...words.subarray(4 * lane, 4 * lane + 4)]);
  }

  run(statements: string, rows: number[][]): number[][] {
    const outcome = this.launch(statements, rows).run(1e6);
    assert.equal(outcome.kind, 'finished', problemOf(outcome));
    return this.results(rows.length);
  }

  problem(statements: string, rows: number[][]): string {
    return problemOf(this.launch(statements, rows).run(1e6));
  }
}

function problemOf(outcome: Outcome): string {
  return outcome.kind === 'fault' ? outcome.fault.message : outcome.kind === 'unsupported' ? outcome.message : '';
}

export const [PLAIN, INSPECTED] = [new Rig(false), new Rig(true)];
export const RESULT = '{%r12, %r13, %r14, %r15}';

/** Input registers as a vector operand, which has no length of three. */
export function registers(first: number, count: number): string {
  return `{${Array.from({ length: count === 3 ? 4 : count }, (_, i) => `%r${first + Math.min(i, count - 1)}`).join()}}`;
}
