// Programs for the figures of history. The first argument chooses one, and the second is its size.
#include <cstdlib>

__global__ void compute(float* data, int rounds) {
  __shared__ float tile[256];
  int t = threadIdx.x;
  float sum = 0;
  for (int round = 0; round < rounds; round++) {
    tile[t] = data[t] + round;
    __syncthreads();
    for (int k = 0; k < 16; k++) {
      sum += tile[(t + k) % 256];
    }
    __syncthreads();
  }
  data[256 + blockIdx.x * 256 + t] = sum;
}

__global__ void stream(float* data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = 2 * data[i] + 1; // @stream
}

__global__ void last(float* first, float* second) {
  second[0] = first[0]; // @last
}

int main(int, char** arguments) {
  const int threads = 1 << 20;
  char which = arguments[1][0];
  int size = atoi(arguments[2]);
  float *first, *second;
  cudaMalloc(&first, threads * sizeof(float));
  cudaMalloc(&second, threads * sizeof(float));
  cudaMemset(first, 0, threads * sizeof(float));
  cudaMemset(second, 0, threads * sizeof(float));
  if (which == 'c') compute<<<16, 256>>>(first, size);
  for (int i = 0; which == 's' && i < size; i++) stream<<<threads / 256, 256>>>(i == 0 ? first : second);
  for (int i = 0; which == 'l' && i < size; i++) stream<<<1, 256>>>(first);
  last<<<1, 1>>>(first, second);
  cudaFree(first);
  cudaFree(second);
}
