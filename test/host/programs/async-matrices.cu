#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <mma.h>

#include <cstdio>

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace wmma = nvcuda::wmma;

constexpr int THREADS = 64, ROUNDS = 4;

// Both kernels sum, for each thread, what its mirror image finds in each round.
__global__ void byBarrier(const int *in, int *out) {
  __shared__ cuda::barrier<cuda::thread_scope_block> gate;
  __shared__ __align__(16) int tile[THREADS];
  auto block = cooperative_groups::this_thread_block();
  if (threadIdx.x == 0) init(&gate, THREADS);
  block.sync();
  int sum = 0;
  for (int round = 0; round < ROUNDS; round++) {
    cuda::memcpy_async(block, tile, in + THREADS * round, cuda::aligned_size_t<16>(sizeof tile), gate);
    gate.arrive_and_wait();
    sum += tile[THREADS - 1 - threadIdx.x];
    gate.arrive_and_wait();
  }
  out[threadIdx.x] = sum;
}

__global__ void byPipeline(const int *in, int *out) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ int tiles[2][THREADS];
  auto block = cooperative_groups::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  int *sum = new int(0);
  for (int round = 0, ahead = 0; round < ROUNDS; round++) {
    for (; ahead < ROUNDS && ahead < round + 2; ahead++) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, tiles[ahead % 2], in + THREADS * ahead, sizeof tiles[0], pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    *sum += tiles[round % 2][THREADS - 1 - threadIdx.x];
    pipeline.consumer_release();
  }
  out[threadIdx.x] = *sum;
  delete sum;
}

// Only the matrix instructions themselves bring the lanes together here.
__global__ void square(const int *in, int *out) {
  __shared__ __align__(32) half tile[256];
  __shared__ __align__(32) float product[256];
  for (int i = threadIdx.x; i < 256; i += 32) tile[i] = in[i] % 7;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
  wmma::fill_fragment(c, 0);
  wmma::load_matrix_sync(a, tile, 16);
  wmma::load_matrix_sync(b, tile, 16);
  wmma::mma_sync(c, a, b, c);
  wmma::store_matrix_sync(product, c, 16, wmma::mem_row_major);
  for (int i = threadIdx.x; i < THREADS; i += 32) out[i] = product[i];
}

int main() {
  int values[THREADS * ROUNDS], *in, *out;
  for (int i = 0; i < THREADS * ROUNDS; i++) values[i] = i;
  cudaMalloc(&in, sizeof values);
  cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
  for (auto kernel : {byBarrier, byPipeline, square}) {
    cudaMalloc(&out, THREADS * sizeof(int));
    kernel<<<1, kernel == square ? 32 : THREADS>>>(in, out);
    cudaMemcpy(values, out, THREADS * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(out);
    for (int i = 0; i < THREADS; i++) printf("%d%c", values[i], i < THREADS - 1 ? ' ' : '\n');
  }
  cudaFree(in);
}
