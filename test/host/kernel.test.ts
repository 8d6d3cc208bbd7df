import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseBuffer } from '../../adapter/host/kernel/buffers';
import { parseNpy } from '../../adapter/host/kernel/npy';
import { folderWith, warpstep } from '../support/cli';
import { Mutator, unlessRefused } from '../support/mutator';

const PTX = join(__dirname, 'programs/kernels.ptx');
const NO_COMPILER = { PATH: '', CUDA_HOME: '', CUDA_PATH: '' };

const bytesOf = (array: ArrayBufferView) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);

/** As version 1.0 of NumPy's format lays it out. */
function npy(descriptor: string, shape: string, data: ArrayBufferView, fortran = 'False'): Buffer {
  const header = `{'descr': '${descriptor}', 'fortran_order': ${fortran}, 'shape': ${shape}, }`.padEnd(117) + '\n';
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, 'latin1'), bytesOf(data)]);
}

describe('one kernel with no host program', () => {
  const input = npy('<f4', '(2, 2)', Float32Array.of(1, 2, 3, 4));
  const cwd = folderWith({
    'in, é.npy': input,
    'in.bin': bytesOf(Int16Array.of(-1, 2, 3)),
    'big-endian.npy': npy('>f4', '(1,)', Float32Array.of(1)),
    'fortran.npy': npy('<f4', '(2, 2)', new Float32Array(4), 'True'),
    'short.npy': input.subarray(0, -1),
  });
  const launch = (kernel: string, params: string[], ...options: string[]) =>
    warpstep(['run', PTX, '--kernel', kernel, ...params.flatMap((text) => ['--param', text]), ...options], {
      cwd,
      env: NO_COMPILER,
    });

  it('reads and saves .npy files, keeping their shape, with no compiler', () => {
    assert.deepEqual(launch('scale', ['@in, é.npy,save=out.npy', '-0.5'], '--block', '4'), {
      status: 0,
      stdout: '',
      stderr: '',
    });
    assert.deepEqual(readFileSync(join(cwd, 'out.npy')), npy('<f4', '(2, 2)', Float32Array.of(-0.5, -1, -1.5, -2)));
  });

  it('passes integers and structs, and saves raw bytes', () => {
    assert.equal(launch('store', ['u64[2],save=out.bin', '-2', '{i8=1,u64=0xffffffffffffff01}']).stderr, '');
    assert.deepEqual(readFileSync(join(cwd, 'out.bin')), bytesOf(BigUint64Array.of(0xfffffffen, 0xffffffffffffff01n)));
  });

  it('saves nothing after a fault', () => {
    assert.equal(launch('_Z5scalePff', ['f32[2],save=none.bin', '1'], '--block', '4').status, 66);
    assert.ok(!existsSync(join(cwd, 'none.bin')));
  });

  const LAUNCH_REFUSALS: [string, string[], string[], RegExp][] = [
    ['gone', [], [], /no kernel called gone[^]*scale\(float\*, float\)/],
    ['scale', ['f32[1]'], [], /takes 2 parameters, but got 1/],
    ['scale', ['f32[1]', 'f32[1]'], [], /Parameter 2 of scale.*takes a \.f32 value here, not a buffer/],
    ['scale', ['f32[1]', 'i32=1'], [], /takes \.f32/],
    ['store', ['u64[2]', '1.5', '{u64=0,u64=0}'], [], /"1.5" is not an integer/],
    ['store', ['u64[2]', '1', '{u64=0}'], [], /takes 16 bytes, not 8/],
    ['keep', ['0'], ['--block', '2048'], /Cannot launch keep\(\.u64\)/],
  ];
  for (const [kernel, params, options, message] of LAUNCH_REFUSALS) {
    it(`refuses ${[kernel, ...params, ...options].join(' ')}`, () => {
      const { status, stderr } = launch(kernel, params, ...options);
      assert.equal(status, 125);
      assert.match(stderr, message);
    });
  }

  const BUFFERS: [string, ArrayBufferView][] = [
    ['f32[2]', Float32Array.of(0, 0)],
    ['float[3]=1.5f', Float32Array.of(1.5, 1.5, 1.5)],
    ['u8[2][2]=iota', Uint8Array.of(0, 1, 2, 3)],
    ['s64[] = -1, 9007199254740993', BigInt64Array.of(-1n, 9007199254740993n)],
    ['f64[2]=-inf,1e-3', Float64Array.of(-Infinity, 0.001)],
    ['f16[]=1,-2,65504', Uint16Array.of(0x3c00, 0xc000, 0x7bff)],
    // A tie goes to even, and a value just past it, which rounds to the tie as an f32, goes up.
    ['bf16[]=1,1.00390625,1.0039062501,1.01171875', Uint16Array.of(0x3f80, 0x3f80, 0x3f81, 0x3f82)],
    ['i16[]=@in.bin', Int16Array.of(-1, 2, 3)],
    ['f32[4]=@in, é.npy', Float32Array.of(1, 2, 3, 4)],
  ];
  for (const [text, expected] of BUFFERS) {
    it(`reads ${text}`, () => assert.deepEqual(bytesOf(parseBuffer(text, cwd).bytes), bytesOf(expected)));
  }

  const BUFFER_REFUSALS: [string, RegExp][] = [
    ['f33[1]', /"f33" is not a type/],
    ['f32[]', /needs a length/],
    ['f32[-1]', /not a positive integer/],
    ['f32[99999999999]', /the device has only/],
    ['f32[3]=1,2', /has 3 elements, but 2 are given/],
    ['u8[300]=iota', /256 does not fit in u8/],
    ['f16[1]=1e6', /does not fit in f16/],
    ['f32[]=@in.bin', /6 bytes are not a whole number/],
    ['@in.bin', /needs a type/],
    ['i32[]=@in, é.npy', /holds f32, not i32/],
    ['@gone.npy', /gone\.npy: no such file/],
    ['@big-endian.npy', /dtype is >f4/],
    ['@fortran.npy', /Fortran order/],
    ['@short.npy', /promises 16 bytes of data, and it has 15/],
    ['f32[1],save=gone/out.npy', /its folder does not exist/],
  ];
  for (const [text, message] of BUFFER_REFUSALS) {
    it(`refuses ${text}`, () => assert.throws(() => parseBuffer(text, cwd), message));
  }

  it('reads or cleanly refuses a damaged .npy file', () => {
    const mutator = new Mutator('npy');
    const header = input.toString('latin1', 10, input.length - 16);
    const reworded = () => Buffer.from(input).fill(mutator.text(header).padEnd(header.length), 10, 10 + header.length);
    for (const file of mutator.rounds(2000, (round) => (round % 2 ? mutator.bytes(input, 12) : reworded()))) {
      unlessRefused(() => {
        const { type, shape, bytes } = parseNpy(file);
        assert.equal(
          bytes.length,
          shape.reduce((size, length) => size * length, type.bytes),
        );
      });
    }
  });

  it('reads or cleanly refuses a mistyped buffer', () => {
    const mutator = new Mutator('buffers');
    const samples = ['f32[4][2]=1.5', 'i64[]=1,-2,0x3', 'u8[4,4]=iota,save=out.npy', 'f32[]=@in.bin', '@in, é.npy'];
    for (const text of mutator.rounds(500, () => mutator.text(mutator.pick(samples))))
      if (!/\d{5}/.test(text)) unlessRefused(() => parseBuffer(text, cwd));
  });
});
