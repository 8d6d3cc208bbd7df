#include <cstdio>
#include "helpers.cuh"

__device__ __forceinline__ int bump(int value) {
  int bumped = value + 1; // @bump
  return twice(bumped); // @bump-return
}

void report(const int* values) {
  printf("out[33] = %d\n", values[33]); // @host
}

__global__ void flow(int* out, int rounds) { // @signature
  __shared__ int slots[64];
  int t = threadIdx.x; // @first
  // @comment
  int sum = 0; // @sum
  for (int i = 0; i < rounds; i++) { // @for
    sum += i; // @loop
  }
  if (t % 2 == 0) { // @if
    sum += 100; // @even
  } else {
    sum += 200; // @odd
  }
  slots[t] = twice(t); // @call
  __syncthreads(); // @barrier
  int other = slots[63 - t]; // @other
  sum += bump(other); // @inline
  atomicAdd(&out[128], 1); // @atomic
  out[blockIdx.x * 64 + t] = twice(sum) + // @long
                             twice(0); // @long-tail
} // @end

__global__ void halve(float* value) {
  *value = twice(0.25f); // @halve
} // @halve-end

int main() {
  int* out;
  float* half;
  cudaMalloc(&out, 129 * sizeof(int));
  cudaMalloc(&half, sizeof(float));
  cudaMemset(out, 0, 129 * sizeof(int));
  flow<<<2, 64>>>(out, 3); // @launch
  halve<<<1, 1>>>(half);
  int values[129];
  cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
  report(values);
}
