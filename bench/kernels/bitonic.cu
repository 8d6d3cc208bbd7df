// Each block sorts its 256 keys with a bitonic network.
__global__ void compute(const unsigned *keys, unsigned *sorted, int n) {
  __shared__ unsigned own[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  own[t] = i < n ? keys[i] : 0;
  for (int size = 2; size <= 256; size <<= 1) {
    for (int stride = size >> 1; stride > 0; stride >>= 1) {
      __syncthreads();
      int other = t ^ stride;
      if (other > t) {
        unsigned a = own[t], b = own[other];
        if ((a > b) == ((t & size) == 0)) own[t] = b, own[other] = a;
      }
    }
  }
  __syncthreads();
  if (i < n) sorted[i] = own[t];
}

#include "../harness/cuda.cuh"
