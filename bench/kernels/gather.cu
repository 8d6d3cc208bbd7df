// Each thread follows 64 links through a random table of n entries, and sums the values that it meets.
__global__ void compute(const int *links, const float *values, float *sums, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int at = i % n;
  float sum = 0;
  for (int hop = 0; hop < 64; hop++) {
    at = links[at];
    sum += values[at];
  }
  sums[i] = sum;
}

#include "../harness/cuda.cuh"
