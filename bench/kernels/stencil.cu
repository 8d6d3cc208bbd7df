// A 5 x 5 blur of an n x n image, clamped at its edges.
__global__ void compute(const float *image, const float *weights, float *blurred, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int dy = -2; dy <= 2; dy++) {
    int row = min(max(y + dy, 0), n - 1);
    for (int dx = -2; dx <= 2; dx++) {
      int column = min(max(x + dx, 0), n - 1);
      sum += image[row * n + column] * weights[(dy + 2) * 5 + dx + 2];
    }
  }
  blurred[y * n + x] = sum;
}

#include "../harness/cuda.cuh"
