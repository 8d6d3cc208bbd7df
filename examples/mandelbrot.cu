// Draws the Mandelbrot set in text: a block for each row, a thread for each character.
// It has no main(), and mandelbrot.ptx is its debug build, so it runs with no compiler:
//
//   warpstep run examples/mandelbrot.ptx --grid 23 --block 76
#include <cstdio>

constexpr int MAX_COLUMNS = 255;
constexpr int MAX_ROWS = 128;
constexpr int MAX_STEPS = 256;

__constant__ char shades[] = "   ..,,::;;==++**##%%";
__device__ char picture[MAX_ROWS][MAX_COLUMNS + 1];
__device__ unsigned rowsDone;
__device__ unsigned totalSteps;

// Neighbouring lanes leave this loop at different times, so the warp diverges here.
__device__ int stepsToEscape(float re, float im) {
  float x = 0, y = 0;
  int steps = 0;
  while (steps < MAX_STEPS && x * x + y * y <= 4) {
    float nextX = x * x - y * y + re;
    y = 2 * x * y + im;
    x = nextX;
    steps++;
  }
  return steps;
}

__device__ char shade(int steps) {
  int darkest = sizeof shades - 2;
  if (steps == MAX_STEPS) return '@';
  return shades[steps < darkest ? steps : darkest];
}

__global__ void mandelbrot() {
  __shared__ int steps[MAX_COLUMNS];
  int row = blockIdx.x, column = threadIdx.x;

  float re = -2.1f + 2.8f * column / blockDim.x;
  float im = 2.3f * (row + 0.5f) / gridDim.x - 1.15f;
  steps[column] = stepsToEscape(re, im);
  __syncthreads();
  if (column != 0) return;

  unsigned rowSteps = 0;
  for (int i = 0; i < blockDim.x; i++) {
    picture[row][i] = shade(steps[i]);
    rowSteps += steps[i];
  }
  atomicAdd(&totalSteps, rowSteps);

  // Blocks run in any order, so the one that finishes last prints.
  __threadfence();
  if (atomicAdd(&rowsDone, 1) != gridDim.x - 1) return;
  __threadfence();
  for (int i = 0; i < gridDim.x; i++) printf("%s\n", picture[i]);
  printf("\n%u CUDA threads in %u blocks took %u steps to draw this.\n", gridDim.x * blockDim.x, gridDim.x, totalSteps);
}
