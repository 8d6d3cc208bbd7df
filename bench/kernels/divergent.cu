// Collatz step counts: neighbouring lanes take different branches and leave the loop at different times.
__global__ void compute(const unsigned *starts, int *counts, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned value = starts[i];
  int steps = 0;
  while (value != 1) {
    if (value & 1) {
      value = 3 * value + 1;
    } else {
      value >>= 1;
    }
    steps++;
  }
  counts[i] = steps;
}

#include "../harness/cuda.cuh"
