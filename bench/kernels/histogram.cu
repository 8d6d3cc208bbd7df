// Counts n bytes with atomics in shared memory, then adds each block's counts to the global ones.
__global__ void compute(const unsigned char *bytes, int *counts, int n) {
  __shared__ int bins[256];
  int t = threadIdx.x;
  bins[t] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + t; i < n; i += gridDim.x * 256) atomicAdd(&bins[bytes[i]], 1);
  __syncthreads();
  atomicAdd(&counts[t], bins[t]);
}

#include "../harness/cuda.cuh"
