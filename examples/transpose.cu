// Three ways to transpose a matrix. See what each costs with:
//   warpstep run transpose.cu --profile --optimize
#include <cstdio>
#include <vector>

constexpr int N = 128, TILE = 32;

// A warp reads along a row, but writes down a column: a sector for each lane.
__global__ void naive(float *out, const float *in) {
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  out[x * N + y] = in[y * N + x];
}

// Both global accesses run along rows, but a column of the tile lies in one bank.
__global__ void tiled(float *out, const float *in) {
  __shared__ float tile[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  tile[y][x] = in[(top + y) * N + left + x];
  __syncthreads();
  out[(left + y) * N + top + x] = tile[x][y];
}

// One more float in each row spreads a column over all the banks.
__global__ void padded(float *out, const float *in) {
  __shared__ float wide[TILE][TILE + 1];
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  wide[y][x] = in[(top + y) * N + left + x];
  __syncthreads();
  out[(left + y) * N + top + x] = wide[x][y];
}

int main() {
  const size_t bytes = N * N * sizeof(float);
  std::vector<float> matrix(N * N), result(N * N);
  for (int i = 0; i < N * N; i++) matrix[i] = i;

  float *in, *out;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, matrix.data(), bytes, cudaMemcpyHostToDevice);

  int wrong = 0;
  for (auto kernel : {naive, tiled, padded}) {
    cudaMemset(out, 0, bytes);
    kernel<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(out, in);
    cudaMemcpy(result.data(), out, bytes, cudaMemcpyDeviceToHost);
    for (int i = 0; i < N * N; i++) wrong += result[i] != matrix[i % N * N + i / N];
  }
  printf("%d wrong elements\n", wrong);

  cudaFree(in);
  cudaFree(out);
  return wrong != 0;
}
