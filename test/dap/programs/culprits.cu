#include <cstdio>

__device__ void put(int *cell, int value) {
  *cell = value; // @put
}

__global__ void race(int *out) {
  __shared__ int tile[64];
  int mine = 10 * threadIdx.x;
  put(&tile[threadIdx.x], mine); // @putting
  if (threadIdx.x == 40) {
    out[0] = tile[3]; // @racing
  }
}

__global__ void unwritten(int *data, int *out) {
  int sum = 0;
  for (int k = 0; k < 8; k++) {
    sum += data[k]; // @load
  }
  if (sum > 0) out[0] = 1; // @use
}

__global__ void overrun(int *out, int index) {
  int at = index + threadIdx.x; // @at
  out[at] = 7;                  // @overrun
}

__global__ void spin(int *out, int rounds) {
  int sum = 0;
  for (int k = 0; k < rounds; k++) sum += k * k;
  out[0] = sum; // @spun
}

int main(int, char **arguments) {
  int *data, *out, first;
  cudaMalloc(&data, 32);
  cudaMalloc(&out, 32);
  cudaMemset(data, 0, 20);
  cudaMemset(data + 6, 0, 8);
  char which = arguments[1][0];
  if (which == 'r') race<<<1, 64>>>(out);
  if (which == 'u') unwritten<<<1, 1>>>(data, out);
  if (which == 'o') overrun<<<1, 1>>>(out, 8);
  if (which == 'w') overrun<<<1, 64>>>(out, 0);
  if (which == 's') spin<<<1, 32>>>(out, 3000000);
  for (int i = 0; which == 'm' && i < 1500; i++) spin<<<1, 1>>>(out, i % 5);
  if (which == 'b') {
    spin<<<1, 1>>>(out, 3);
    puts("busy");
    for (volatile int i = 0;; i = 1) cudaMemset(data, 1, 4);
  }
  if (which == 'a') {
    spin<<<1, 1>>>(out, 3);
    cudaMemset(nullptr, 0, 4); // @refused
    spin<<<1, 1>>>(out, 4);
  }
  printf("%s\n", cudaGetErrorName(cudaMemcpy(&first, out, 4, cudaMemcpyDeviceToHost)));
  cudaFree(data);
  cudaFree(out);
}
