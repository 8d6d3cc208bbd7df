// One small case for each argument. The comments that start with @ name lines for the tests.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <unistd.h>
#include "vendor/others.cuh"

__global__ void swap(int *out) {
  __shared__ int tile[8][8];
  tile[threadIdx.x / 8][threadIdx.x % 8] = threadIdx.x; // @write
  if (threadIdx.x == 63) out[blockIdx.x] = tile[3][7]; // @read
}

__global__ void commented(int *out) {
  out[threadIdx.x] = threadIdx.x; // warpstep: ignore leak, data-race
  out[64 + threadIdx.x] = out[63 - threadIdx.x] + 1;
  out[128] = threadIdx.x; /* warpstep: ignore uninitialized-value */ // @loud
}

__global__ void unset(int *fresh, int *out) {
  int digits[4];
  int *first = digits;
  digits[0] = 5;
  int loaded = fresh[threadIdx.x]; // @load
  digits[threadIdx.x % 2 + 1] = 6; // @store
  out[threadIdx.x] = loaded + *first; // @use
}

__global__ void lockstep(int *out) {
  __shared__ volatile int sums[64];
  sums[threadIdx.x] = sums[threadIdx.x + 32] = 1;
  __syncwarp();
  sums[threadIdx.x] += sums[threadIdx.x + 16]; // @volatile
  if (threadIdx.x == 0) out[0] = sums[0];
}

__global__ void stuck(int *out) {
  if (threadIdx.x < 16) __syncwarp(); // @warp
  __syncthreads(); // @block
}

__global__ void endless(volatile int *flag) {
  if (threadIdx.x < 32) while (!*flag) {} // @spin
  __syncthreads(); // @wait
}

__global__ void divide(int *out, float by) {
  float ratio = 1 / by; // @divide
  out[threadIdx.x] = ratio > 0;
}

__global__ void fill(int *out) { out[threadIdx.x] = 1; }

int main(int, char **argv) {
  std::string name = argv[1];
  static int host[1024];
  int *out, *fresh;
  cudaMalloc(&out, sizeof host);
  cudaMalloc(&fresh, sizeof host); // @fresh
  cudaMemset(out, 0, sizeof host);
  if (name == "swap") for (int i = 0; i < 3; i++) swap<<<2, 64>>>(out);
  if (name == "commented") commented<<<1, 64>>>(out);
  if (name == "vendor") theirs<<<1, 64>>>(out), swap<<<1, 64>>>(out);
  if (name == "unset") unset<<<1, 32>>>(fresh, out);
  if (name == "lockstep") lockstep<<<1, 32>>>(out);
  if (name == "stuck") stuck<<<1, 64>>>(out);
  if (name == "endless") endless<<<1, 128>>>(out);
  if (name == "divide") divide<<<1, 32>>>(out, 0);
  if (name == "sleep") pause();
  if (name == "copy") {
    fill<<<1, 256>>>(fresh);
    cudaMemcpy(out, fresh, sizeof host, cudaMemcpyDeviceToDevice);
    cudaMemcpy(host, out, 300 * sizeof(int), cudaMemcpyDeviceToHost);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost); // @copy
  }
  if (name == "leak") {
    int *lost;
    for (int i = 0; i < 3; i++) cudaMalloc(&lost, 1000); // @leak
    std::string end = argv[2];
    fill<<<1, 32>>>(end == "fault" ? nullptr : lost);
    if (end == "reset") return cudaDeviceReset();
    if (end == "failure") return 1;
    if (end == "crash") abort();
  }
  cudaFree(out);
  cudaFree(fresh);
  puts("done");
}
