// n rounds of add, shift and xor on four words, through functions that take pointers.
__device__ void stir(unsigned *sum, unsigned addend, unsigned *other, int bits) {
  *sum += addend;
  *other ^= *sum;
  *other = (*other << bits) + (*other >> 3);
}

__global__ void compute(const unsigned *blocks, unsigned *stirred, int n) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  unsigned a = blocks[i], b = blocks[i + 1], c = blocks[i + 2], d = blocks[i + 3];
  for (int turn = 0; turn < n; turn++) {
    stir(&a, b, &d, 16);
    stir(&c, d, &b, 12);
    stir(&a, b, &d, 8);
    stir(&c, d, &b, 7);
  }
  stirred[i] = a, stirred[i + 1] = b, stirred[i + 2] = c, stirred[i + 3] = d;
}

#include "../harness/cuda.cuh"
