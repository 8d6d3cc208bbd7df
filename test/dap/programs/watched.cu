#include <cstdio>

struct Settings {
  int steps[4];
  float scale;
};

struct Flags {
  unsigned low : 4, high : 4;
  int rest;
};

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ Flags flags;

__device__ void add(int& total, int amount) {
  total += amount; // @add
}

__device__ void bump(int* values, int index) {
  values[index]++; // @bump
}

__device__ int triple(int value) {
  int result = 0; // @zero
  for (int i = 0; i < 3; i++) {
    result += value; // @round
  }
  return result; // @return
}

__global__ void work(float* out, unsigned char* bytes, const __grid_constant__ Settings settings) {
  int t = threadIdx.x; // @first
  int sum = 10; // @sum
  int table[4] = {0, 0, 0, 0};
  add(sum, t); // @call-add
  table[t % 4] = triple(t); // @table
  sum += triple(1); // @again
  sum += settings.steps[t % 4]; // @parameter
  sum *= weights[t % 4]; // @constant
  reinterpret_cast<float4*>(out)[t] = make_float4(sum, 1, 2, table[1]); // @vector
  bytes[t] = t + 1; // @byte
  bump(table, 2);
  bump(table, 1);
  if (t == 0) flags.high = 9; // @flag
}

int main() {
  float *out, values[256] = {};
  unsigned char* bytes;
  cudaMalloc(&out, sizeof values);
  cudaMalloc(&bytes, 64);
  cudaMemset(out, 0, sizeof values);
  cudaMemset(bytes, 0, 64);
  work<<<1, 64>>>(out, bytes, {{100, 200, 300, 400}, 1});
  cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost); // @download
  printf("%g\n", values[0]);
  values[5] = 0.5f;
  cudaMemcpy(out, values, sizeof values, cudaMemcpyHostToDevice); // @upload
  cudaMemset(out, 0, sizeof values); // @memset
  const int heavier[4] = {1, 2, 30, 4};
  cudaMemcpyToSymbol(weights, heavier, sizeof heavier); // @symbol
  cudaFree(out);
  cudaFree(bytes);
}
