// This program has a bug: its answer depends on which warp is first.
// Press F5 to stop on the race, or run: warpstep run race.cu
#include <cstdio>

constexpr int COUNT = 128;

__global__ void reverse(int *out) {
  __shared__ int tile[COUNT];
  int t = threadIdx.x;
  int mirror = COUNT - 1 - t;

  tile[t] = t * t;
  out[t] = tile[mirror];
}

int main() {
  int *out;
  cudaMalloc(&out, COUNT * sizeof(int));

  reverse<<<1, COUNT>>>(out);

  int first;
  cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
  cudaFree(out);
  printf("the first is %d\n", first);
}
