#include <cuda_fp16.h>

__device__ float4 corners[3] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}};

__global__ void split(float* out, __half* halves, long long* wide) {
  __shared__ int tile[4][16];
  int t = threadIdx.x;
  int own[2] = {t, -t};
  float ratio;
  if (t >= 60) return;
  if (t % 32 < 8) {
    ratio = t / float(t); // @low
    out[t] = ratio; // @store
  } else {
    tile[t / 16][t % 16] = t; // @high
  }
  __syncthreads(); // @barrier
  halves[t] = __float2half(t - 0.5f);
  wide[t] = -(1ll << 40) * t;
  __syncthreads();
  if (t == 0) corners[0].x = own[0]; // @end
}

int main() {
  float* out;
  __half* halves;
  long long* wide;
  cudaMalloc(&out, 1000 * 1000 * sizeof(float));
  cudaMalloc(&halves, 60 * sizeof(__half));
  cudaMalloc(&wide, 60 * sizeof(long long));
  split<<<1, 64>>>(out, halves, wide);
  cudaFree(out);
  cudaFree(halves);
  cudaFree(wide);
}
