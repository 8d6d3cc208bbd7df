import assert from 'node:assert/strict';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';

const PROGRAM = `
__global__ void deep() {
  volatile char stack[40000];
  int barrier;
  asm volatile("mov.u32 %0, %%envreg1;" : "=r"(barrier));
  stack[threadIdx.x] = barrier;
}
int main() {
  int blocks, threads;
  cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, deep);
  return cudaLaunchCooperativeKernel((void *)deep, blocks, threads, 0);
}`;

describe('the suggested block size', () => {
  needsCompiler();

  it('allows a cooperative launch of a kernel with a large stack', () => {
    const result = warpstep(['run', 'a.cu'], { cwd: folderWith({ 'a.cu': PROGRAM }) });
    assert.deepEqual(result, { status: 0, stdout: '', stderr: '' });
  });
});
