// Each block sums its share of n values: a strided loop, then a tree in shared memory.
__global__ void compute(const int *values, int *sums, int n) {
  __shared__ int partial[256];
  int t = threadIdx.x, sum = 0;
  for (int i = blockIdx.x * 256 + t; i < n; i += gridDim.x * 256) sum += values[i];
  partial[t] = sum;
  for (int stride = 128; stride > 0; stride >>= 1) {
    __syncthreads();
    if (t < stride) partial[t] += partial[t + stride];
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

#include "../harness/cuda.cuh"
