#include <cstdio>

__global__ void spin(unsigned *states) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x;;) states[i] = states[i] * 3 + 1;
}

int main() {
  unsigned *states;
  cudaMalloc(&states, 4096);
  cudaMemset(states, 0, 4096);
  puts("launching");
  fflush(stdout);
  spin<<<4, 256>>>(states);
  cudaDeviceSynchronize();
}
