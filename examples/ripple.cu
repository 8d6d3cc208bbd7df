// This program has a bug: its mean height comes out as nan.
// View `height` as a buffer, and ask who wrote the bad cell.
#include <cstdio>

constexpr int SIDE = 64;

__device__ float height[SIDE][SIDE];

__global__ void ripple(float radius) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  float dx = x - SIDE / 2;
  float dy = y - SIDE / 2;
  float r = sqrtf(dx * dx + dy * dy);

  float h;
  if (r < radius) {
    float wave = __sinf(r / 2);
    h = wave / sqrtf(r);
  } else {
    h = 0;
  }
  height[y][x] = h;
}

int main() {
  ripple<<<dim3(SIDE / 32, SIDE / 8), dim3(32, 8)>>>(31);

  static float result[SIDE * SIDE];
  cudaMemcpyFromSymbol(result, height, sizeof result);
  float sum = 0;
  for (float h : result) sum += h;
  printf("mean height = %g\n", sum / (SIDE * SIDE));
}
