__global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

int main() {
  float *x;
  cudaMalloc(&x, 2048 * sizeof(float));
  cudaMemset(x, 0, 2048 * sizeof(float));
  saxpy<<<4, 256>>>(1024, 2, x, x + 1024);
  return cudaFree(x) != cudaSuccess;
}
