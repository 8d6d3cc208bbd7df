// This program has a bug. On a GPU it would give the right answer on most runs, but not on all.
// Press F5 to stop on the race, or run: warpstep run examples/race.cu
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
