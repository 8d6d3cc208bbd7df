// A sparse matrix with n rows of different lengths, times a vector.
__global__ void compute(const int *starts, const int *columns, const float *entries, const float *factors, float *product, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  float sum = 0;
  for (int at = starts[row]; at < starts[row + 1]; at++) sum += entries[at] * factors[columns[at]];
  product[row] = sum;
}

#include "../harness/cuda.cuh"
