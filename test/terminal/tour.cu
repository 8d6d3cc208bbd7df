#include <cstdio>
#include <cstdlib>

struct Pair {
  int key;
  float weight;
};

__device__ int total;

__device__ int twice(int value) {
  int doubled = 2 * value; // @twice
  return doubled;
}

__global__ void tour(float *out, int limit) {
  __shared__ int tile[64];
  int t = threadIdx.x; // @first
  [[maybe_unused]] Pair pair = {t, 0.5f * t};
  int sum = 0;
  for (int i = 0; i < 3; i++) {
    sum += i; // @loop
  } // @loop-end
  tile[t] = twice(t); // @call
  if (t >= 40) {
    sum = -1; // @branch
  }
  __syncthreads(); // @barrier
  out[blockIdx.x * limit + t] = 0.25f * tile[63 - t]; // @store
  atomicAdd(&total, sum); // @add
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) printf("<%s>", argv[i]);
  float *out;
  cudaMalloc(&out, 128 * sizeof(float));
  tour<<<2, 64>>>(out, getenv("STRAY") ? 65 : 64);
  int sum;
  cudaMemcpyFromSymbol(&sum, total, sizeof sum);
  cudaFree(out);
  printf("total %d\n", sum);
  return argc - 1;
}
