import assert from 'node:assert/strict';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';

const PROGRAM = String.raw`
#include <stdio.h>
const int COUNT = 1 << 16;
__managed__ int addend;
__global__ void add(int *data, int first) { data[first + blockIdx.x * blockDim.x + threadIdx.x] += addend; }
int main() {
  int *small, *large;
  cudaMallocManaged(&small, 8);
  cudaMallocManaged(&large, COUNT * sizeof(int));
  small[0] = small[1] = large[0] = large[1] = large[2] = 0;
  addend = 1;

  add<<<1, 1>>>(small, 0);
  small[1] = 40;
  add<<<1, 1>>>(small, 1);
  add<<<1, 1>>>(large, 0);
  large[1] = 50;
  add<<<COUNT / 512, 256>>>(large, 1);
  large[COUNT - 1] = 60;
  cudaDeviceSynchronize();
  printf("%d %d %d %d %d\n", small[0], small[1], large[0], large[1], large[COUNT - 1]);

  fprintf(stderr, "%p\n", small);
  add<<<1, 1>>>(small, 0);
  small[0] = 70;
  cudaFree(large);
  cudaFree(small);
}`;

describe('a write by the host to managed memory, with no synchronisation', () => {
  needsCompiler();

  it('reaches the next kernel and is kept, or else is reported as lost', () => {
    const { stdout, stderr } = warpstep(['run', 'a.cu'], { cwd: folderWith({ 'a.cu': PROGRAM }) });
    assert.equal(stdout, '1 41 1 51 60\n');
    assert.match(stderr, /^(0x\w+)\nwarpstep: warning: the host's write .* at \1 is lost[^\n]*\n$/);
  });
});
