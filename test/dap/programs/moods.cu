#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <unistd.h>

__global__ void greet(int round) {
  printf("device é %d\n", round); // @greet
  round++; // @greeted
}

__global__ void spin(volatile int* flag) {
  while (*flag == 0) {} // @spin
  *flag = 2; // @spun
}

__device__ void tally(int* bin) {
  atomicAdd(bin, 1); // @tally
}

__global__ void overrun(int* bins) {
  tally(bins + threadIdx.x); // @overrun
}

__global__ void doubt() {
  assert(threadIdx.x != 3); // @assert
}

__global__ void skew(char* bytes) {
  *(int*)(bytes + 2) = 1; // @skew
}

__device__ int dive(int depth) {
  return dive(depth + 1) + 1; // @dive
}

__global__ void sink(int* out) {
  *out = dive(0);
}

__global__ void standoff() {
  if (threadIdx.x == 0) __syncthreads();
  else __syncwarp(); // @standoff
}

int main(int, char** argv) {
  std::string mood = argv[1];
  int* data;
  cudaMalloc(&data, 37 * sizeof(int));
  cudaMemset(data, 0, 37 * sizeof(int));
  printf("pid %d\n", getpid());
  if (mood == "greet") {
    fprintf(stderr, "%s\n", getenv("GREETING"));
    for (int round = 0; round < 2; round++) {
      printf("host %d\n", round);
      greet<<<1, 1>>>(round);
      cudaDeviceSynchronize();
    }
    return 3;
  }
  if (mood == "spin") spin<<<1, 32>>>(data);
  if (mood == "overrun") overrun<<<1, 64>>>(data);
  if (mood == "doubt") doubt<<<1, 8>>>();
  if (mood == "skew") skew<<<1, 1>>>((char*)data);
  if (mood == "sink") sink<<<1, 1>>>(data);
  if (mood == "standoff") standoff<<<1, 32>>>();
  if (mood == "hoard") {
    for (int i = 0; i < 500; i++) cudaMalloc(&data, 8);
    cudaMemset(data, 0, 8);
    overrun<<<1, 1>>>(data);
  }
  if (mood == "shape") doubt<<<1, 2000>>>(); // @shape
  if (mood == "crash") raise(SIGSEGV);
  if (mood == "wait") {
    while (access(argv[2], F_OK) != 0) usleep(1000);
    greet<<<1, 1>>>(9);
  }
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
