import assert from 'node:assert/strict';
import { Device } from '../../emulator/index';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';

describe('the number of allocations', () => {
  it('ends at 524,287, and a free makes room', () => {
    const { memory } = new Device({ inspectable: false, print() {} });
    const all = Array.from({ length: 530_000 }, () => memory.allocate(1, {}));
    assert.equal(all.indexOf(undefined), 524_287);
    assert.match(memory.whyNoRoom(1), /at most 524287 allocations/);
    memory.free(all[1000]!);
    assert.equal(memory.allocate(1, {})?.address, all[1000]!.address);
  });
});

describe('the limits of a host program', () => {
  needsCompiler();

  it('fail a call, and let the program go on', () => {
    const source = `#include <cstdio>
      __device__ int down(int n) { return n ? down(n - 1) + 1 : 0; }
      __global__ void deep(char *last, int n) { *last = 1; printf("%d\\n", down(n)); }
      __global__ void heap(size_t size) { void *block = malloc(size); printf("%d\\n", block != NULL); free(block); }
      int main() {
        size_t all = 3ul << 30;
        char *whole, *more;
        puts(cudaGetErrorName(cudaMalloc(&whole, all + 1)));
        puts(cudaGetErrorName(cudaMalloc(&whole, all - 4096)));
        puts(cudaGetErrorName(cudaMalloc(&more, 4097)));
        cudaDeviceSetLimit(cudaLimitStackSize, 32 * 1024);
        deep<<<1, 1>>>(whole + all - 4097, 5000);
        cudaFree(whole);
        heap<<<1, 1>>>((8 << 20) - 16);
        heap<<<1, 1>>>((8 << 20) - 15);
        return cudaDeviceSynchronize();
      }`;
    const { status, stdout, stderr } = warpstep(['run', 'a.cu'], { cwd: folderWith({ 'a.cu': source }) });
    const [refused, granted] = ['cudaErrorMemoryAllocation', 'cudaSuccess'];
    assert.deepEqual(stdout.split('\n'), [refused, granted, refused, '5000', '1', '0', ''], stderr);
    assert.match(stderr, /a\.cu:8.*no room for 3221225473 bytes: \d+ of its 3221225472 are free/);
    assert.equal(status, 0, stderr);
  });
});
