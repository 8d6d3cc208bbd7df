// One stop at which everything that a debugger shows is large, in proportion to SIZE.
struct Particle {
  float position[3];
  int neighbours[16];
};

struct World {
  Particle particles[1000 * SIZE];
  int count;
};

__device__ World world;

#define TEN(step) step step step step step step step step step step
#if SIZE > 1
#define MANY(step) TEN(TEN(TEN(step)))
#else
#define MANY(step) TEN(TEN(step))
#endif

__device__ int lengthy(float* data) {
  int sum = threadIdx.x;
  MANY(sum = 3 * sum + 1;)
  return sum + data[0]; // @bottom
}

__device__ int descend(int levels, float* data) {
  return levels > 0 ? descend(levels - 1, data) + 1 : lengthy(data);
}

__global__ void deep(float* data, int levels) {
  __shared__ float tile[1000 * SIZE];
  int window[1000 * SIZE];
  for (int i = 0; i < 1000 * SIZE; i++) window[i] = i;
  tile[threadIdx.x] = descend(levels, data);
  data[1 + threadIdx.x] = tile[threadIdx.x] + window[threadIdx.x];
}

__global__ void bump(float* data, int index) {
  data[index + threadIdx.x] += 1; // @bump
}

int main() {
  const int count = 1600000 * SIZE, spares = 1000 * SIZE;
  float *data, *spare[spares];
  cudaDeviceSetLimit(cudaLimitStackSize, 8 * 1024);
  cudaMalloc(&data, count * sizeof(float));
  cudaMemset(data, 0, count * sizeof(float));
  for (int i = 0; i < spares; i++) cudaMalloc(&spare[i], 64);
  bump<<<1, 32>>>(data, 4096);
  for (int i = 0; i < 1000 * SIZE; i++) bump<<<1, 32>>>(data, 2048);
  deep<<<1, 1024>>>(data, 50 * SIZE);
  for (int i = 0; i < spares; i++) cudaFree(spare[i]);
  cudaFree(data);
}
