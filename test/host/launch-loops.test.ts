import assert from 'node:assert/strict';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';

const SOURCE = `#include <cstdio>
#include <cstdlib>
#include <string>
#include <unistd.h>
__global__ void step(unsigned *state, int i, int at) { state[at] = state[0] * 3 + i; }
__global__ void say(int i) { if (i == 900) printf("device %d\\n", i); }
int main(int, char **args) {
  std::string mode = args[1];
  unsigned *state, result = 0;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  mode == "managed" ? cudaMallocManaged(&state, 4) : cudaMalloc(&state, 4);
  cudaMemset(state, 0, 4);
  for (int i = 0; i < 1000; i++) {
    if (mode == "print") say<<<1, 1>>>(i);
    else step<<<1, 1, 0, stream>>>(state, i, i == 990 && (mode == "exit" || mode == "abort" || mode == "sticky"));
    if (mode == "print" && i >= 899 && i <= 900) printf("host %d\\n", i);
    if (mode == "managed") cudaDeviceSynchronize(), *state += 1;
    if (mode == "destroyed" && i == 998) cudaStreamDestroy(stream);
  }
  if (mode == "exit") _exit(0);
  if (mode == "abort") abort();
  cudaMemcpy(&result, state, 4, cudaMemcpyDefault);
  printf("%u %s\\n", result, cudaGetErrorName(cudaGetLastError()));
  cudaFree(state);
}`;

function after(launches: number, added = 0): number {
  let state = 0;
  for (let i = 0; i < launches; i++) state = (Math.imul(state, 3) + i + added) >>> 0;
  return state;
}

describe('a loop of short launches', () => {
  needsCompiler();
  const cwd = folderWith({ 'loop.cu': SOURCE });
  const run = (mode: string) => warpstep(['run', 'loop.cu', '--', mode], { cwd });

  it('runs each with its own arguments, in order', () => {
    assert.deepEqual(run('plain'), { status: 0, stdout: `${after(1000)} cudaSuccess\n`, stderr: '' });
    assert.equal(run('managed').stdout, `${after(1000, 1)} cudaSuccess\n`);
  });

  it('keeps the order of what host and device print', () => {
    assert.match(run('print').stdout, /^host 899\ndevice 900\nhost 900\n/);
  });

  it('reports a fault, even if the program does not wait to hear of it', () => {
    assert.equal(run('sticky').stdout, '0 cudaErrorIllegalAddress\n');
    for (const mode of ['sticky', 'exit', 'abort']) assert.match(run(mode).stderr, /loop\.cu:5.*invalid-access/s, mode);
  });

  it('refuses the same launch once another call has made it wrong', () => {
    const { stdout, stderr } = run('destroyed');
    assert.equal(stdout, `${after(999)} cudaErrorInvalidResourceHandle\n`);
    assert.match(stderr, /loop\.cu:16.*cudaErrorInvalidResourceHandle/s);
  });
});
