// Each bug is faulty with OK false and mended with OK true. A comment "=> kind: pattern" marks the line that its
// finding names, and gives the debug build's message. "=> debug kind" is one that the optimiser may remove.
#include <cassert>
#include <cstring>
#include <cuda_pipeline.h>

#define BUG(name) template <bool OK> __global__ void name
#define T ((int)threadIdx.x)
constexpr int N = 1000;
constexpr unsigned ALL = 0xffffffff;

struct Particle { float mass; int cell; };
struct Matrix { int width; float *elements; };
__device__ int table[16], neighbour[16], total, flag, lock;
__constant__ int weights[4] = {1, 2, 3, 4};

// Races

BUG(transposeWithoutBarrier)(int *out) {
  __shared__ int tile[8][8];
  tile[T / 8][T % 8] = T; // => data-race: of tile\[\d\]\[\d\] is not ordered
  if (OK) __syncthreads();
  if (T == 59) out[0] = tile[3][7];
}

BUG(overwriteWhileOthersRead)(int *out) {
  __shared__ int cells[64];
  cells[T] = T;
  __syncthreads();
  int next = cells[(T + 32) % 64]; // => data-race: of cells\[\d+\] .*__syncthreads
  if (OK) __syncthreads();
  cells[T] = next + 1;
  __syncthreads();
  out[T] = cells[63 - T];
}

BUG(lanesOfOneWarp)(int *out) {
  __shared__ int row[32];
  row[T] = T;
  __syncwarp();
  int other = row[T ^ 1]; // => data-race: of row\[\d+\] .*__syncwarp
  if (OK) __syncwarp();
  row[T] = other;
  __syncwarp();
  out[T] = row[31 - T];
}

BUG(plainHistogram)(int *bins) {
  if (OK) atomicAdd(&bins[T % 4], 1);
  else bins[T % 4] += 1; // => data-race: of bins\[\d\]
}

BUG(sumOverBlocks)(int *) {
  if (OK) atomicAdd(&total, 1);
  else total += 1; // => data-race: of total .*Blocks run in any order
}

BUG(stencilInPlace)(int *data, int *out) {
  int i = blockIdx.x;
  (OK ? out : data)[i] = data[i + 1] + 1; // => data-race: of data\[\d\] .*of block
}

BUG(lastWriterWins)(int *out) {
  if (!OK || T == 0) out[0] = T; // => data-race: this write of out\[0\] .* the write by
}

BUG(atomicOfBlockScope)(int *count) {
  if (OK) atomicAdd(count, 1);
  else atomicAdd_block(count, 1); // => data-race: of count\[0\] .*block scope
}

BUG(flagWithoutFence)(int *message, int *out) {
  if (blockIdx.x == 0) {
    message[0] = 7; // => data-race: of message\[0\]
    if (OK) __threadfence();
    atomicExch(&flag, 1);
  } else {
    while (atomicAdd(&flag, 0) == 0) {}
    if (OK) __threadfence();
    out[0] = message[0];
  }
}

BUG(fenceBeforeTheStore)(int *message, int *out) {
  if (blockIdx.x == 0) {
    if (!OK) __threadfence();
    if (T == 40) message[0] = 7; // => data-race: of message\[0\]
    if (OK) __threadfence();
    __syncthreads();
    if (T == 0) atomicExch(message + 1, 1);
  } else if (T == 0) {
    while (atomicAdd(message + 1, 0) == 0) {}
    out[0] = message[0];
  }
}

BUG(maximumOfUnfinishedSums)(int *sums) {
  atomicAdd(sums, 1);
  if (OK) __syncthreads();
  atomicMax(sums + 1, sums[0]); // => data-race: of sums\[0\]
}

BUG(shuffleIsNoBarrier)(int *out) {
  __shared__ int slots[32];
  slots[T] = T; // => data-race: of slots\[\d+\]
  int partner = __shfl_xor_sync(ALL, T, 1);
  if (OK) __syncwarp();
  out[T] = slots[partner];
}

BUG(oneMemberOfAStruct)(Particle *particles) {
  particles[OK ? T : T / 2].cell = T; // => data-race: of particles\[\d+\]\.cell
}

BUG(copyNotAwaited)(int *in, int *out) {
  __shared__ int staged[32];
  __pipeline_memcpy_async(&staged[T], &in[T], 4); // => data-race: of staged\[\d+\] .*asynchronous
  __pipeline_commit();
  if (OK) __pipeline_wait_prior(0);
  out[T] = staged[T];
  __pipeline_wait_prior(0);
}

// Unwritten values

BUG(accumulateIntoFreshMemory)(int *fresh) {
  if (OK) fresh[T] = 0;
  fresh[T] += T; // => uninitialized-value: stored to global memory
}

BUG(branchOnFreshMemory)(int *fresh, int *zeros) {
  if ((OK ? zeros : fresh)[T] > 0) atomicAdd(&total, 1); // => uninitialized-value: decides a branch
}

BUG(indexFromFreshMemory)(int *fresh, int *zeros) {
  zeros[64 + T] = zeros[(OK ? zeros : fresh)[T] & 15]; // => uninitialized-value: forms an address
}

BUG(sharedCounterNeverCleared)(int *out) {
  __shared__ int count;
  if (OK && T == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, 1);
  __syncthreads();
  if (T == 0) out[0] = count; // => uninitialized-value: never written
}

BUG(halfATile)(int *out) {
  __shared__ int part[64];
  part[T] = T;
  if (OK) part[T + 32] = 0;
  __syncthreads();
  out[T] = part[T] + part[63 - T]; // => uninitialized-value: stored to global memory
}

BUG(unsetSum)(int *in, int *out) {
  int sum;
  if (OK) sum = 0;
  for (int i = 0; i < 4; i++) sum += in[i];
  out[T] = sum; // => debug uninitialized-value: stored to global memory
}

BUG(unsetLocalElement)(int *out) {
  int digits[8];
  for (int i = 0; i < (OK ? 8 : 7); i++) digits[i] = i;
  out[T] = digits[T % 8] * 2; // => debug uninitialized-value: stored to global memory
}

BUG(freshDeviceHeap)(int *out) {
  int *block = (int *)malloc(16);
  if (OK) memset(block, 0, 16);
  out[T] = block[1] + 1; // => debug uninitialized-value: stored to global memory
  free(block);
}

// Synchronisation

BUG(barrierInEachBranch)(int *out) {
  if (OK || T < 32) {
    out[T] = 1;
    __syncthreads(); // => debug barrier-divergence: waits at one __syncthreads
  } else {
    out[T] = 2;
    __syncthreads();
  }
}

BUG(laneOutsideItsMask)(int *out) {
  out[T] = __ballot_sync(OK ? ALL : 0xffff, T & 1); // => warp-sync: not in its own mask, 0x0000ffff
}

BUG(shuffleFromAbsentLane)(int *out) {
  if (T >= 16) return;
  int above = __shfl_down_sync(0xffff, T, 8); // => warp-sync: took no part in a shuffle
  out[T] = OK && T >= 8 ? 0 : above + 1;
}

BUG(warpWaitsForBlock)(int *out) {
  if (OK || T < 16) __syncwarp(); // => deadlock: waits for another
  __syncthreads();
  out[T] = 1;
}

// Bad addresses

BUG(onePastTheEnd)(float *out) {
  int i = blockIdx.x * blockDim.x + T;
  if (OK ? i < N : i <= N) out[i] = 1; // => invalid-access: out\[1000\] is one past the 1,000 floats allocated at bugs\.cu:\d+$
}

BUG(oneBeforeTheStart)(int *in, int *out) {
  out[T] = OK && T == 0 ? 0 : in[T - 1]; // => invalid-access: in\[-1\] is one before the 1,000 ints allocated at
}

BUG(pointerInAStruct)(Matrix m) {
  m.elements[(OK ? 9 : 10) * m.width + 4] = 1; // => invalid-access: m\.elements\[1004\] is 5 past the 1,000 floats
}

BUG(pastASharedArray)(int *out) {
  __shared__ int first[4][8], second[32];
  second[T] = 0;
  first[T / 8 + (OK ? 0 : 1)][T % 8] = T; // => invalid-access: first\[4\]\[0\] is one past the 32 ints of first$
  __syncthreads();
  out[T] = second[31 - T] + first[3][T % 8];
}

BUG(pastADeviceArray)(int *) {
  if (T < 16) neighbour[T] = 0;
  if (T < (OK ? 16 : 17)) table[T] = T; // => invalid-access: table\[16\] is one past the 16 ints of table$
}

BUG(pastAConstantArray)(int *out) {
  out[T] = weights[T % (OK ? 4 : 5)]; // => invalid-access: weights\[4\] is one past the 4 ints of weights$
}

BUG(pastALocalArray)(int *out) {
  int low[4] = {}, high[4] = {};
  for (int i = 0; i < (OK ? 4 : 5); i++) low[i] = i; // => debug invalid-access: low\[4\] is one past the 4 ints of low$
  out[T] = low[1] + high[1];
}

struct Triple {
  float parts[3];
  __device__ float &operator[](int i) { return parts[i]; }
};

BUG(pastAMemberArray)(int *out) {
  Triple low = {}, high = {};
  for (int i = 0; i < (OK ? 3 : 4); i++) low[i] = i; // => debug invalid-access: just past the end of the 12 bytes of low$
  out[T] = low[1] + high[0];
}

BUG(dynamicSharedInElements)(int *out) {
  extern __shared__ float scratch[];
  scratch[T] = T; // => invalid-access: scratch\[8\] is one past the 8 floats of dynamic shared memory\. .* 32 bytes
  __syncthreads();
  out[T] = scratch[31 - T];
}

BUG(afterFree)(int *stale) {
  stale[T] = 1; // => invalid-access: stale\[0\] is in the 1,000 ints allocated at bugs\.cu:\d+, which the program freed at bugs\.cu:\d+$
}

BUG(hostPointer)(int *out) {
  out[T] = 2; // => invalid-access: a host pointer
}

BUG(nullPointer)(int *out) {
  out[T] = 3; // => invalid-access: null
}

BUG(oddAddress)(char *bytes) {
  *(int *)(bytes + (OK ? 4 : 1)) = 1; // => misaligned-access: multiple of 4
}

BUG(brokenPromise)(int *) {
  assert(T < (OK ? 32 : 31)); // => assertion: T <
}

__global__ void nothing() {}

template <typename Element = int> Element *fresh() {
  Element *memory;
  cudaMalloc(&memory, N * sizeof(Element));
  return memory;
}

template <typename Element = int> Element *zeros() {
  Element *memory = fresh<Element>();
  cudaMemset(memory, 0, N * sizeof(Element));
  return memory;
}

// A reset after each lets the next one run, whatever happened.
#define RUN(name, grid, block, ...) name<OK><<<grid, block>>>(__VA_ARGS__), cudaDeviceReset()

template <bool OK> void runAll() {
  static int host[N];
  RUN(transposeWithoutBarrier, 1, 64, zeros());
  RUN(overwriteWhileOthersRead, 1, 64, zeros());
  RUN(lanesOfOneWarp, 1, 32, zeros());
  RUN(plainHistogram, 1, 64, zeros());
  RUN(sumOverBlocks, 4, 1, nullptr);
  RUN(stencilInPlace, 8, 1, zeros(), zeros());
  RUN(lastWriterWins, 1, 64, zeros());
  RUN(atomicOfBlockScope, 2, 32, zeros());
  RUN(flagWithoutFence, 2, 1, zeros(), zeros());
  RUN(fenceBeforeTheStore, 2, 64, zeros(), zeros());
  RUN(maximumOfUnfinishedSums, 1, 64, zeros());
  RUN(shuffleIsNoBarrier, 1, 32, zeros());
  RUN(oneMemberOfAStruct, 1, 64, zeros<Particle>());
  RUN(copyNotAwaited, 1, 32, zeros(), zeros());

  RUN(accumulateIntoFreshMemory, 1, 32, fresh());
  RUN(branchOnFreshMemory, 1, 32, fresh(), zeros());
  RUN(indexFromFreshMemory, 1, 32, fresh(), zeros());
  RUN(sharedCounterNeverCleared, 1, 64, zeros());
  RUN(halfATile, 1, 32, zeros());
  RUN(unsetSum, 1, 32, zeros(), zeros());
  RUN(unsetLocalElement, 1, 32, zeros());
  RUN(freshDeviceHeap, 1, 4, zeros());

  RUN(barrierInEachBranch, 1, 64, zeros());
  RUN(laneOutsideItsMask, 1, 32, zeros());
  RUN(shuffleFromAbsentLane, 1, 32, zeros());
  RUN(warpWaitsForBlock, 1, 32, zeros());

  RUN(onePastTheEnd, 4, 256, zeros<float>());
  RUN(oneBeforeTheStart, 1, 32, zeros(), zeros());
  RUN(pointerInAStruct, 1, 1, Matrix{100, zeros<float>()});
  RUN(pastASharedArray, 1, 32, zeros());
  RUN(pastADeviceArray, 1, 32, nullptr);
  RUN(pastAConstantArray, 1, 32, zeros());
  RUN(pastALocalArray, 1, 32, zeros());
  RUN(pastAMemberArray, 1, 32, zeros());
  dynamicSharedInElements<OK><<<1, 32, OK ? 32 * sizeof(float) : 32>>>(zeros());
  cudaDeviceReset();
  int *stale = zeros();
  if (!OK) cudaFree(stale);
  RUN(afterFree, 1, 32, stale);
  RUN(hostPointer, 1, 32, OK ? zeros() : host);
  RUN(nullPointer, 1, 32, OK ? zeros() : nullptr);
  RUN(oddAddress, 1, 1, zeros<char>());
  RUN(brokenPromise, 1, 32, nullptr);

  nothing<<<1, OK ? 1024 : 2048>>>(); // => api-error: 2048
  int *buffer = zeros();
  cudaMemcpy(buffer, host, OK ? sizeof host : 2 * sizeof host, cudaMemcpyHostToDevice); // => api-error: do not fit
  cudaFree(buffer);
  if (!OK) cudaFree(buffer); // => api-error: already been freed
}

int main(int, char **argv) {
  if (strcmp(argv[1], "mended") == 0) runAll<true>();
  else runAll<false>();
}
