#include <cstdio>
#include <unistd.h>
__global__ void add(int *data, int *managed) {
  data[threadIdx.x] += managed[threadIdx.x]; // @add
}
int main() {
  int *data, *managed;
  static int host[1 << 18];
  cudaMalloc(&data, sizeof host);
  cudaMallocManaged(&managed, sizeof host);
  for (int round = 0;; round++) {
    printf("round %d\n", round); // @round
    cudaMemcpy(data, host, sizeof host, cudaMemcpyDefault);
    add<<<1, 32>>>(data, managed);
    cudaMemcpy(host, data, sizeof host, cudaMemcpyDefault);
    managed[round % 32]++;
  }
}
