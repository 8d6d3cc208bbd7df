#include <cstdio>

struct Totals {
  int count;
  float sum;
};

__device__ Totals totals;
__constant__ int weights[4] = {1, 2, 3, 4};

__global__ void transpose(const float* in, float* out, int* big) {
  __shared__ float tile[8][8];
  int x = threadIdx.x; // @first
  int y = threadIdx.y;
  tile[y][x] = 1; // @clear
  tile[y][x] = in[y * 8 + x] + blockIdx.x * 100; // @fill
  __syncthreads(); // @barrier
  float value = tile[x][y] * weights[1]; // @read
  out[blockIdx.x * 64 + y * 8 + x] = value; // @store
  atomicAdd(&totals.count, 1); // @count
  big[999999] = 7; // @last
} // @end

int main() {
  float values[128], *in, *out;
  int* big;
  for (int i = 0; i < 64; i++) values[i] = i;
  cudaMalloc(&in, 64 * sizeof(float));
  cudaMalloc(&out, sizeof values);
  cudaMalloc(&big, 1000000 * sizeof(int));
  cudaMemcpy(in, values, 64 * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemset(out, 0, sizeof values);
  cudaMemset(big, 0, 1000000 * sizeof(int));
  transpose<<<2, dim3(8, 8)>>>(in, out, big);
  cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
  printf("%g %g\n", values[0], values[1]);
}
