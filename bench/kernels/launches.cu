// One small step, launched many times.
__global__ void compute(const unsigned *increments, unsigned *states, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) states[i] = states[i] * 3 + increments[i];
}

#include "../harness/cuda.cuh"
