// Sums 1, 2, ..., 1024 with a tree in shared memory.
// Set a breakpoint in the loop and press F5. Then ask for a break when an element of `partial` changes.
#include <cstdio>

constexpr int BLOCK = 128;
constexpr int COUNT = 1024;

__device__ int total;

__global__ void reduce(const int *values, int count) {
  __shared__ int partial[BLOCK];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;

  partial[t] = i < count ? values[i] : 0;
  __syncthreads();

  for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
    if (t < stride) {
      partial[t] += partial[t + stride];
    }
    __syncthreads();
  }

  if (t == 0) {
    atomicAdd(&total, partial[0]);
  }
}

int main() {
  int values[COUNT];
  for (int i = 0; i < COUNT; i++) values[i] = i + 1;

  int *deviceValues;
  cudaMalloc(&deviceValues, sizeof values);
  cudaMemcpy(deviceValues, values, sizeof values, cudaMemcpyHostToDevice);

  printf("Summing %d numbers\n", COUNT);
  reduce<<<(COUNT + BLOCK - 1) / BLOCK, BLOCK>>>(deviceValues, COUNT);

  int sum;
  cudaMemcpyFromSymbol(&sum, total, sizeof sum);
  cudaFree(deviceValues);

  printf("sum = %d\n", sum);
  return sum == COUNT * (COUNT + 1) / 2 ? 0 : 1;
}
