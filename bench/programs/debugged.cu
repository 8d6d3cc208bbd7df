// Kernels for the debugger's figures. Each is launched by itself, with no host program.

struct Cell {
  float weight;
  int next;
};

__global__ void arrive(const Cell* cells, const float* values, int rounds) {
  int i = threadIdx.x;
  unsigned long long key = 0x9e3779b97f4a7c15ull * (i + 1);
  int sum = 0;
  for (int round = 0; round < rounds; round++) {
    sum += round; // @arrive
  }
}

__device__ void accumulate(float& total, float value) {
  total += value;
}

// Every 1,024th element is left alone, so that a watchpoint can lie in the midst of the traffic.
__global__ void sweep(float* data, int length, int rounds) {
  int spare = 0;
  float total = 0; // @total
  for (int round = 0; round < rounds; round++) {
    for (int i = threadIdx.x; i < length; i += blockDim.x) {
      int at = i % 1024 == 7 ? i - 1 : i;
      accumulate(total, data[at]);
      data[at] = total;
    }
  }
}

__global__ void walk(const float* in, int rounds) {
  __shared__ float tile[1024];
  int t = threadIdx.x;
  float window[4] = {1, 2, 3, 4};
  Cell cell = {0.5f, t};
  float sum = 0;
  for (int round = 0; round < rounds; round++) {
    tile[t] = in[t] + round; // @walk
    __syncthreads();
    sum += tile[1023 - t] * window[round % 4];
    accumulate(cell.weight, sum);
    __syncthreads();
  }
}

__global__ void scatter(float* data, int rounds) {
  for (int round = 0; round < rounds; round++) {
    data[round * 200003 + threadIdx.x] = round + 1; // @scatter
    __syncthreads();
  }
}
