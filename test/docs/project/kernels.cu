#include "count.h"

__device__ int total;

__global__ void count() { atomicAdd(&total, 1); }

int countTo(int size) {
  int result;
  count<<<size, N>>>();
  cudaMemcpyFromSymbol(&result, total, sizeof result);
  return result;
}
