__global__ void copy(float* values) {
  values[threadIdx.x] = values[8]; // @copy
}

int main() {
  float* values;
  cudaMallocManaged(&values, 16 * sizeof(float));
  copy<<<1, 8>>>(values);
  cudaDeviceSynchronize();
  values[8] = 2.5f;
  copy<<<1, 8>>>(values); // @launch
  cudaDeviceSynchronize();
  cudaFree(values);
}
