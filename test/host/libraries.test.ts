import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler, NVCC } from '../support/compiler';

const FILES = {
  'kernels.cu': `__managed__ int calls = 10;
__device__ char ballast[600 << 20];
__global__ void add(int n) { calls += n + ballast[n]; }
extern "C" int bump(int n) { add<<<1, 1>>>(n); return cudaDeviceSynchronize() ? -1 : calls; }`,
  'linked.cu': `#include <cstdio>
extern "C" int bump(int);
__global__ void own(int n) { printf("%d\\n", n); }
int main() { own<<<1, 1>>>(bump(5)); return cudaDeviceSynchronize(); }`,
  'opener.c': `#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **paths) {
  for (int round = 1; round <= 8; round++) {
    void *library = dlopen(paths[1], RTLD_NOW);
    int (*bump)(int) = dlsym(library, "bump");
    bump(round);
    printf("%d ", bump(round));
    dlclose(library);
  }
}`,
  'blas.c': 'int cublasCreate_v2(void) { return 0; }',
  'user.c': 'int cublasCreate_v2(void);\nint main(void) { return cublasCreate_v2(); }',
};

describe('shared libraries', () => {
  needsCompiler();
  let cwd: string;
  const tool = (command: string, ...args: string[]) => execFileSync(command, args, { cwd });

  before(() => {
    cwd = folderWith(FILES);
    tool(NVCC!, '-c', '-Xcompiler=-fPIC', 'kernels.cu');
    tool(NVCC!, '-shared', 'kernels.o', '-o', 'libprivate.so');
    tool(NVCC!, '-shared', '-cudart=shared', 'kernels.o', '-o', 'libshared.so');
    tool('gcc', 'opener.c', '-ldl', '-o', 'opener');
  });

  it('runs the kernels of a linked one that holds its own static runtime', () => {
    tool(NVCC!, 'linked.cu', '-L.', '-lprivate', '-Xlinker=-rpath=.', '-o', 'linked');
    assert.deepEqual(warpstep(['run', './linked'], { cwd }), { status: 0, stdout: '15\n', stderr: '' });
  });

  // Eight copies of the ballast are more than the device holds.
  it('starts one afresh each time it is opened, and frees its variables once it is closed', () => {
    for (const library of ['./libprivate.so', './libshared.so']) {
      const result = warpstep(['run', './opener', '--', library], { cwd });
      assert.deepEqual(result, { status: 0, stdout: '12 14 16 18 20 22 24 26 ', stderr: '' });
    }
  });

  it('names a stripped one, and the flag that mends it', () => {
    tool('strip', 'libprivate.so', '-o', 'libstripped.so');
    const { status, stderr } = warpstep(['run', './opener', '--', './libstripped.so'], { cwd });
    assert.equal(status, 125);
    assert.match(stderr, /libstripped.so holds nvcc's static runtime and is stripped.*-cudart=shared/);
  });

  it('refuses cuBLAS by name, whether or not it is installed', () => {
    tool('gcc', '-shared', 'blas.c', '-o', 'libcublas.so.13');
    tool('gcc', 'user.c', '-L.', '-l:libcublas.so.13', '-Wl,-rpath=.', '-o', 'user');
    const installed = warpstep(['run', './user'], { cwd });
    rmSync(join(cwd, 'libcublas.so.13'));
    const missing = warpstep(['run', './user'], { cwd });
    const source = warpstep(['run', 'user.c', '--compiler-arg=-lcublas'], { cwd });
    for (const { status, stderr } of [installed, missing, source]) {
      assert.equal(status, 125);
      assert.match(stderr, /uses cuBLAS, which warpstep does not support/);
    }
  });
});
