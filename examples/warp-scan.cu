// Running totals across one warp, passed from lane to lane with shuffles.
// Set a breakpoint in the loop, press F5, and compare the lanes at each stop.
#include <cstdio>

__global__ void scan() {
  int lane = threadIdx.x;
  int sum = lane + 1;

  for (int distance = 1; distance < warpSize; distance *= 2) {
    int before = __shfl_up_sync(0xffffffff, sum, distance);
    if (lane >= distance) {
      sum += before;
    }
  }

  if (lane == warpSize - 1) printf("1 + 2 + ... + %d = %d\n", lane + 1, sum);
}

int main() {
  scan<<<1, 32>>>();
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
