// n rounds of 64-bit multiplication, shifts and remainders.
__global__ void compute(const unsigned long long *seeds, unsigned long long *hashes, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long long state = seeds[i], hash = 0;
  for (int step = 0; step < n; step++) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    hash = (hash << 5) + hash + (state ^ (state >> 29)) % 1000000007ull;
  }
  hashes[i] = hash;
}

#include "../harness/cuda.cuh"
