#include <cstdio>

__global__ void square(int *values) { values[threadIdx.x] = threadIdx.x * threadIdx.x; }

int main() {
  int host[64], *device;
  cudaMalloc(&device, sizeof host);
  square<<<1, 64>>>(device);
  cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
  cudaFree(device);
  printf("%d\n", host[63]);
}
