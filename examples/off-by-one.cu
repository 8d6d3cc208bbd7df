// This program has a bug. A GPU would most likely hide it, because the stray element lands in padding.
// Press F5 to stop on the thread that goes wrong, or run: warpstep run examples/off-by-one.cu
#include <cstdio>

__global__ void squares(int *out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= count) {
    out[i] = i * i;
  }
}

int main() {
  const int count = 1000;
  int *out;
  cudaMalloc(&out, count * sizeof(int));

  squares<<<(count + 255) / 256, 256>>>(out, count);

  int last;
  cudaError_t status = cudaMemcpy(&last, out + count - 1, sizeof last, cudaMemcpyDeviceToHost);
  cudaFree(out);
  if (status != cudaSuccess) {
    printf("failed: %s\n", cudaGetErrorString(status));
    return 1;
  }
  printf("the last square is %d\n", last);
}
