// Running totals of each block's 256 values, by doubling strides between two rows of shared memory.
__global__ void compute(const int *values, int *totals, int n) {
  __shared__ int rows[2][256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t, from = 0;
  rows[0][t] = i < n ? values[i] : 0;
  for (int stride = 1; stride < 256; stride <<= 1) {
    __syncthreads();
    int total = rows[from][t];
    if (t >= stride) total += rows[from][t - stride];
    from = 1 - from;
    rows[from][t] = total;
  }
  if (i < n) totals[i] = rows[from][t];
}

#include "../harness/cuda.cuh"
