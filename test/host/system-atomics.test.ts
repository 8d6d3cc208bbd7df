import assert from 'node:assert/strict';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';

const PROGRAM = `
#include <stdio.h>
__managed__ int variable;
__global__ void count(int *block) {
  atomicAdd_system(block, 1);
  atomicAdd_system(&variable, 2);
}
int main() {
  int *block;
  cudaMallocManaged(&block, 4);
  *block = 0;
  for (int round = 0; round < 2; round++) {
    count<<<1, 32>>>(block);
    __sync_fetch_and_add(block, 5);
    __sync_fetch_and_add(&variable, 7);
  }
  cudaDeviceSynchronize();
  printf("%d %d", *block, variable);
  cudaFree(block);
}`;

describe('atomics of system scope', () => {
  needsCompiler();

  it("add up with the host's, with no synchronisation between them", () => {
    const result = warpstep(['run', 'a.cu'], { cwd: folderWith({ 'a.cu': PROGRAM }) });
    assert.deepEqual(result, { status: 0, stdout: `${2 * (32 + 5)} ${2 * (64 + 7)}`, stderr: '' });
  });
});
