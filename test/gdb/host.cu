#include <cstdio>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

struct Job {
  int count;
  float scale;
  float *data;
};

__device__ int launches;

__host__ __device__ float twice(float x) {
  return 2 * x; // @twice
}

__global__ void scale(float *values, float factor, int count) {
  int i = threadIdx.x; // @kernel
  if (i < count) values[i] = twice(values[i]) * factor; // @store
  if (i == 0) launches++;
}

int square(int x) {
  int result = x * x; // @square
  return result; // @squared
}

void launch(const Job &job) {
  scale<<<1, 4>>>(job.data, job.scale, job.count); // @launch
  cudaDeviceSynchronize(); // @sync
}

void work(int id) {
  printf("worker %d\n", id); // @work
}

int main(int argc, char **argv) {
  std::string mode = argc > 1 ? argv[1] : ""; // @first
  std::vector<float> host = {0.1f, 1, 2, 3};
  int sum = 0;
  // @comment
  for (int i = 0; i < 4; i++) { // @loop
    sum += square(i); // @add
  }
  float *device; // @declare
  cudaMalloc(&device, 16); // @malloc
  int *shared;
  cudaMallocManaged(&shared, 12); // @managed
  shared[1] = 7;
  cudaMemcpy(device, host.data(), 16, cudaMemcpyHostToDevice); // @upload
  Job job = {4, 1.5f, device}; // @job
  launch(job); // @call
  launch(job); // @again
  if (mode == "crash") printf("%f\n", device[2]); // @crash
  if (mode == "fail") cudaMalloc(&job.data, size_t(1) << 50); // @fail
  if (mode == "threads") std::thread(work, 5).join(); // @join
  for (volatile bool spins = mode == "spin"; spins;) // @spin
    shared[0] = sum; // @spinning
  for (int number; mode == "read" && scanf("%d", &number) == 1;) sum += number;
  cudaMemcpy(host.data(), device, 16, cudaMemcpyDeviceToHost); // @download
  printf("sum %d, last %g\n", sum, host[3]); // @print
  cudaFree(device);
  cudaFree(shared);
}
