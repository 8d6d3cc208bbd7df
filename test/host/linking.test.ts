import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Device, parsePtx } from '../../emulator/index';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler, NVCC } from '../support/compiler';

const SHARED_HEADER = `
extern __device__ int counter;
extern __constant__ int weights[2];
extern __managed__ int total;
extern __shared__ int tile[32];
struct Shape { __device__ virtual int sides() const = 0; };
__device__ int depth(int n);
__device__ int useSquare(int (*use)(const Shape &));
inline __device__ __noinline__ int ticket() { static int next; return ++next; }
extern "C" int fromC(void);
int fromCpp();`;

const PROGRAM = {
  'shared.h': SHARED_HEADER,
  'main.cu': `#include <cstdio>
#include "shared.h"
static __device__ int mine = 1;
__device__ int *pointer = &counter;
__device__ int count(const Shape &shape) { return shape.sides(); }
__global__ void k() {
  int first = ticket(), sum = depth(10);
  printf("%d %d %d %d %d %d %d\\n", first, ticket(), sum, tile[3], *pointer + mine, weights[1], useSquare(count));
  total += 1;
}
int main() {
  int value = 40;
  cudaMemcpyToSymbol(counter, &value, sizeof value);
  k<<<1, 1>>>();
  cudaDeviceSynchronize();
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, k);
  printf("%d %zu %d %d\\n", total, attributes.sharedSizeBytes, fromC(), fromCpp());
}`,
  'other.cu': `#include "shared.h"
__device__ int counter;
__constant__ int weights[2] = {5, 6};
__managed__ int total = 7;
__shared__ int tile[32];
static __device__ int mine = 100;
struct Square : Shape { __device__ int sides() const { return 4; } };
__device__ int useSquare(int (*use)(const Shape &)) { return use(Square()); }
__device__ int depth(int n) {
  __shared__ volatile int own[8];
  volatile int room[300];
  for (int i = 0; i < 300; i++) room[i] = n;
  own[1] = ticket();
  tile[3] = mine;
  return room[299] + own[1];
}`,
  'plain.c': 'int fromC(void) { int class = 11; return class; }',
  'plain.cpp': '#include <cuda_runtime.h>\nint fromCpp() { int n; cudaGetDeviceCount(&n); return n; }',
};
// The inline function's static is one object (1, 2, 3), each `mine` is its file's own, and shared memory is 128 + 32.
const EXPECTED = { status: 0, stdout: '1 3 12 100 41 6 4\n8 160 11 1\n', stderr: '' };
const SOURCES = ['main.cu', 'other.cu', 'plain.c', 'plain.cpp'];

describe('separate compilation', () => {
  describe('of sources', () => {
    needsCompiler();

    it("is chosen when one file needs another's device code", () => {
      const quiet = '--compiler-arg=-Xnvlink=--suppress-stack-size-warning';
      assert.deepEqual(warpstep(['run', ...SOURCES, quiet], { cwd: folderWith(PROGRAM) }), EXPECTED);
    });

    it('is chosen for an extern variable, of which nvcc would only warn', () => {
      const cwd = folderWith({
        'a.cu':
          '#include <cstdio>\nextern __device__ int n;\n__global__ void k() { printf("%d", n); }\n' +
          'int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }',
        'b.cu': '__device__ int n = 5;',
      });
      assert.deepEqual(warpstep(['run', 'a.cu', 'b.cu'], { cwd }), { status: 0, stdout: '5', stderr: '' });
    });

    it('names a device function that no file defines, and the source that calls it', () => {
      const cwd = folderWith({ 'a.cu': '__device__ int f(int);\n__global__ void k() { f(1); }\nint main() {}' });
      const { status, stderr } = warpstep(['run', 'a.cu'], { cwd });
      assert.equal(status, 125);
      assert.match(stderr, /Undefined reference to 'f\(int\)' in '.*\/a.cu'/);
    });

    it("runs from the user's own optimised build, with its static runtime", () => {
      const cwd = folderWith(PROGRAM);
      execFileSync(NVCC!, ['-rdc=true', ...SOURCES], { cwd, stdio: 'pipe' });
      assert.deepEqual(warpstep(['run', './a.out'], { cwd }), EXPECTED);
    });
  });

  describe('of PTX', () => {
    const HEAD = '.version 8.0\n.target sm_89\n.address_size 64\n';
    const device = () => new Device({ inspectable: false, print() {} });
    const parse = (texts: string[]) => texts.map((text, index) => parsePtx(HEAD + text, `${index}.ptx`));

    it('gives every module the strongest definition, in any order', () => {
      const texts = ['.extern .global .u32 x;', '.weak .global .u32 x = 1;', '.visible .global .u32 x = 2;'];
      for (const order of [texts, texts.toReversed()]) {
        const gpu = device();
        const modules = gpu.link(parse([...order, '.global .u32 x = 3;']));
        const values = modules.map(({ variables }) => gpu.memory.bytes(variables.get('x')!.address, 4)![0]);
        assert.deepEqual(values, [2, 2, 2, 3]);
      }
    });

    it('keeps the largest common variable, and refuses two strong definitions', () => {
      const [small] = device().link(parse(['.common .global .u8 x[4];', '.common .global .u8 x[64];']));
      assert.equal(small.variables.get('x')!.declaration.size, 64);
      const twice = parse(['.visible .global .u32 x;', '.visible .global .u32 x;']);
      assert.throws(() => device().link(twice), /x is already defined in 0.ptx/);
    });

    it('reads lines that end in a carriage return alone', () => {
      const body =
        '// a comment\n.visible .entry k(.param .u64 p) {\n.reg .u64 a;\nld.param.u64 a, [p];\nst.u8 [a], 9;\n}\n';
      const cwd = folderWith({ 'k.ptx': (HEAD + body).replaceAll('\n', '\r') });
      assert.equal(warpstep(['run', 'k.ptx', '--param', 'u8[1],save=out'], { cwd }).stderr, '');
      assert.deepEqual([...readFileSync(join(cwd, 'out'))], [9]);
      assert.match(warpstep(['run', 'k.ptx', '--param', '0'], { cwd }).stderr, /^k.ptx:8: error/);
    });
  });
});
