// Correct programs that look like faulty ones. Each checks its own result.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>

#define T ((int)threadIdx.x)
constexpr int N = 1024;
constexpr unsigned ALL = 0xffffffff;

struct Padded { char tag; double value; };
__device__ int lock, arrived, symbol[N];

__global__ void sameValue(int *out) { out[0] = 1; }

__global__ void neighbouringBytes(int *out) {
  __shared__ char bytes[64];
  bytes[T] = T;
  ((char *)(out + 1))[T] = T;
  __syncthreads();
  if (T == 0) out[0] = bytes[63];
}

__global__ void spinLock(int *out) {
  while (atomicCAS(&lock, 0, 1) != 0) {}
  __threadfence();
  out[0] += 1;
  __threadfence();
  atomicExch(&lock, 0);
}

__global__ void lastBlock(int *out) {
  __shared__ bool isLast;
  if (T == 0) {
    out[1 + blockIdx.x] = blockIdx.x;
    __threadfence();
    isLast = atomicAdd(&arrived, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!isLast || T >= gridDim.x) return;
  __threadfence();
  atomicAdd(out, out[1 + T]);
}

// Each thread fences its own store, and one thread signals for all that it has met since.
__global__ void signalsForOthers(int *out, bool byWarp) {
  __shared__ bool isLast[2];
  int team = byWarp ? T / 32 : 0, size = byWarp ? 32 : 64;
  if (T % 2) {
    out[2 + 64 * blockIdx.x + T] = 1;
    __threadfence();
  }
  byWarp ? __syncwarp() : __syncthreads();
  if (T % size == 0) isLast[team] = atomicAdd(out + 1, size) == 64 * gridDim.x - size;
  byWarp ? __syncwarp() : __syncthreads();
  if (!isLast[team] || T % size) return;
  for (int i = 0; i < 64 * gridDim.x; i++) out[0] += out[2 + i];
}

__global__ void lastWarpLearnsByShuffle(int *out) {
  out[2 + 32 * blockIdx.x + T] = 1;
  __threadfence();
  __syncwarp();
  int ticket = T == 0 ? atomicAdd(out + 1, 1) : 0;
  if (__shfl_sync(ALL, ticket, 0) < gridDim.x - 1) return;
  __threadfence();
  for (int block = 0; block < gridDim.x; block++) atomicAdd(out, out[2 + 32 * block + T]);
}

__global__ void ticketLock(int *out) {
  volatile int *serving = out + 2;
  if (T % 16) return;
  int ticket = atomicAdd(out + 1, 1);
  while (*serving != ticket) __nanosleep(20);
  __threadfence();
  out[0] += 1;
  __threadfence();
  *serving = ticket + 1;
}

__global__ void looksBeforeAnAtomic(int *out) {
  int mine = 64 * blockIdx.x + T;
  if (mine > out[0]) atomicMax(out, mine);
  if (!(out[1] & 1 << T % 8)) atomicOr(out + 1, 1 << T % 8);
}

__global__ void swapsOneByte(int *out) {
  __shared__ unsigned word;
  if (T == 0) *(char *)&word = 0;
  __syncthreads();
  unsigned old = word, assumed;
  do {
    assumed = old;
    old = atomicCAS(&word, assumed, (assumed & ~255) | ((assumed + 1) & 255));
  } while (old != assumed);
  __syncthreads();
  if (T == 0) out[0] = word & 255;
}

__global__ void masksByMultiplying(int *out, const int *zeros) {
  __shared__ int cells[32];
  if (T < 10) cells[T] = T;
  atomicAdd(out, cells[T] * (zeros[T] + (T < 10)));
}

__global__ void compareAndSwapLoop(int *out) {
  int old = *out, assumed;
  do {
    assumed = old;
    old = atomicCAS(out, assumed, assumed + 2);
  } while (old != assumed);
}

__global__ void copiesPadding(int *out, Padded *items) {
  Padded item;
  item.tag = 1;
  item.value = T;
  items[T] = item;
  __syncthreads();
  Padded other = items[31 - T];
  if (T == 0) out[0] = other.tag + other.value;
}

__global__ void copiesSpareCells(int *out) {
  __shared__ int tile[32], moved[32];
  if (T < 20) tile[T] = T;
  __syncthreads();
  moved[31 - T] = tile[T];
  __syncthreads();
  if (T >= 12) atomicAdd(out, moved[T]);
}

__global__ void barrierAfterReturns(int *out) {
  __shared__ int cells[64];
  if (T >= 40) return;
  cells[T] = T;
  __syncthreads();
  if (T == 0) out[0] = cells[39];
}

__global__ void fullMaskInAShortWarp(int *out, int lanes) {
  if (T >= lanes) return;
  __syncwarp(ALL);
  int votes = __popc(__ballot_sync(ALL, true)) + __shfl_sync(ALL, T, 1);
  if (T == 0) out[0] = votes;
}

__global__ void unusedShuffleResult(int *out) {
  int sum = 1;
  for (int step = 16; step > 0; step /= 2) {
    int other = __shfl_down_sync(ALL, sum, step);
    if (T + step < blockDim.x) sum += other;
  }
  if (T == 0) out[0] = sum;
}

__global__ void tiles(int *out) {
  auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
  atomicAdd(out, tile.shfl(T, 0));
}

__device__ int sumBetween(const int *first, const int *end) {
  int sum = 0;
  while (first != end) sum += *first++;
  return sum;
}

__global__ void localArrays(int *out) {
  int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
  { int small[2] = {7, 8}; out[0] += sumBetween(small, small + 2); }
  { int large[5] = {1, 1, 1, 1, 1}; out[0] += sumBetween(large, large + 5); }
  out[0] += sumBetween(&grid[0][0], &grid[0][0] + 6);
}

__global__ void countOnes(int *out, const int *in, int count) {
  for (int i = T; i < count; i += blockDim.x)
    if (in[i] & 1) atomicAdd(out, 1);
}

int *out;

void expect(const char *name, int expected) {
  int result = -1;
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  cudaMemset(out, 0, N);
  if (result != expected) printf("%s gave %d, not %d\n", name, result, expected);
}

#define CHECK(expected, name, grid, block, ...) name<<<grid, block>>>(out, ##__VA_ARGS__), expect(#name, expected)

// Whichever way the host fills memory, it counts as written.
template <typename Fill> void filledBy(const char *name, Fill fill) {
  int *memory;
  cudaMalloc(&memory, 4 * N);
  fill(memory);
  cudaDeviceSynchronize();
  countOnes<<<1, 64>>>(out, memory, N);
  expect(name, N);
  cudaFree(memory);
}

void hostWrites() {
  static int ones[N];
  for (int &one : ones) one = 1;
  int *source, *managed, *pinned;
  cudaMalloc(&source, 4 * N);
  cudaMallocManaged(&managed, 4 * N);
  cudaMallocHost(&pinned, 4 * N);
  cudaMemcpy(source, ones, 4 * N, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(symbol, ones, 4 * N);
  for (int i = 0; i < N; i++) managed[i] = pinned[i] = 1;
  const auto any = cudaMemcpyDefault;
  filledBy("halves", [&](int *to) { for (int i : {0, N / 2}) cudaMemcpy(to + i, ones, 2 * N, any); });
  filledBy("device", [&](int *to) { cudaMemcpy(to, source, 4 * N, any); });
  filledBy("managed", [&](int *to) { cudaMemcpy(to, managed, 4 * N, any); });
  filledBy("async", [&](int *to) { cudaMemcpyAsync(to, pinned, 4 * N, any); });
  filledBy("symbol", [&](int *to) { cudaMemcpyFromSymbol(to, symbol, 4 * N, 0, any); });
  filledBy("rows", [&](int *to) { for (int i : {0, 16}) cudaMemcpy2D(to + i, 128, ones, 64, 64, N / 32, any); });
  filledBy("memset", [&](int *to) { cudaMemsetAsync(to, 1, 4 * N); });
  filledBy("memset of rows", [&](int *to) { for (int i : {0, 16}) cudaMemset2D(to + i, 128, 1, 64, N / 32); });
  filledBy("memset of planes", [&](int *to) { cudaMemset3D({to, 256, 256, 4}, 1, {256, 4, 4}); });
  filledBy("peer", [&](int *to) { cudaMemcpyPeer(to, 0, source, 0, 4 * N); });
  filledBy("array", [&](int *to) {
    cudaArray_t array;
    auto format = cudaCreateChannelDesc<int>();
    cudaMallocArray(&array, &format, 32, N / 32);
    cudaMemcpy2DToArray(array, 0, 0, ones, 128, 128, N / 32, any);
    cudaMemcpy2DFromArray(to, 128, array, 0, 0, 128, N / 32, any);
    cudaFreeArray(array);
  });
  filledBy("graph", [&](int *to) {
    cudaStream_t stream = cudaStreamPerThread;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    int *between;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&between, 4 * N, stream);
    cudaMemsetAsync(between, 1, 4 * N, stream);
    cudaMemcpyAsync(to, between, 4 * N, any, stream);
    cudaFreeAsync(between, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphLaunch(executable, stream);
  });
  CHECK(N, countOnes, 1, 64, managed, N);
  cudaFree(source);
  cudaFree(managed);
  cudaFreeHost(pinned);
}

int main() {
  Padded *items, copied[32];
  cudaMalloc(&out, N);
  cudaMemset(out, 0, N);
  cudaMalloc(&items, sizeof copied);
  CHECK(1, sameValue, 4, 64);
  CHECK(63, neighbouringBytes, 1, 64);
  CHECK(3 * 40, spinLock, 3, 40);
  CHECK(28, lastBlock, 8, 32);
  CHECK(96, signalsForOthers, 3, 64, false);
  CHECK(96, signalsForOthers, 3, 64, true);
  CHECK(96, lastWarpLearnsByShuffle, 3, 32);
  CHECK(12, ticketLock, 3, 64);
  CHECK(191, looksBeforeAnAtomic, 3, 64);
  CHECK(40, swapsOneByte, 1, 40);
  CHECK(45, masksByMultiplying, 1, 32, out + 1);
  CHECK(2 * 3 * 40, compareAndSwapLoop, 3, 40);
  CHECK(32, copiesPadding, 1, 32, items);
  cudaMemcpy(copied, items, sizeof copied, cudaMemcpyDeviceToHost);
  CHECK(190, copiesSpareCells, 1, 32);
  CHECK(39, barrierAfterReturns, 1, 64);
  CHECK(21, fullMaskInAShortWarp, 1, 20, 32);
  CHECK(11, fullMaskInAShortWarp, 1, 32, 10);
  CHECK(20, unusedShuffleResult, 1, 20);
  CHECK(8 * (8 + 16 + 24), tiles, 1, 32);
  CHECK(41, localArrays, 1, 1);
  hostWrites();

  // Queries whose answer is a failure.
  cudaPointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, copied);
  cudaStreamQuery(0);
  cudaFree(items);
  cudaFree(out);
  puts("done");
}
