// Just enough of CUDA for g++: each thread of a block is a coroutine, and blocks run one after another.
#include <ucontext.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <vector>

#define __global__
#define __device__
#define __constant__
#define __noinline__
#define __forceinline__ inline
#define __shared__ static
#define DYNAMIC_SHARED(name) alignas(16) static unsigned char name[SHARED_BYTES]
#define LAUNCH(kernel, grid, block, ...) launch(grid, block, [&] { kernel(__VA_ARGS__); })

struct dim3 { unsigned x, y, z; };
struct uchar4 { unsigned char x, y, z, w; };
struct uint2 { unsigned x, y; };
struct uint4 { unsigned x, y, z, w; };
struct ulonglong2 { unsigned long long x, y; };
using std::max;
using std::min;

static dim3 threadIdx, blockIdx, blockDim, gridDim;

struct Thread { ucontext_t context; bool done; char stack[1 << 16]; };
struct Meeting { std::map<int, unsigned long long> arrived, values; int round; };
static Thread threads[256];
static ucontext_t scheduler;
static int current;
static std::function<void()> body;
static std::map<std::pair<int, unsigned>, Meeting> meetings;

static void launch(dim3 grid, dim3 block, std::function<void()> kernel) {
  gridDim = grid, blockDim = block, body = kernel;
  const int count = block.x * block.y * block.z;
  for (unsigned b = 0; b < grid.x * grid.y; b++) {
    blockIdx = {b % grid.x, b / grid.x, 0};
    for (int t = 0; t < count; t++) {
      Thread &thread = threads[t];
      getcontext(&thread.context);
      thread.context.uc_stack = {thread.stack, 0, sizeof thread.stack};
      thread.context.uc_link = &scheduler;
      thread.done = false;
      makecontext(&thread.context, [] { body(), threads[current].done = true; }, 0);
    }
    for (int live = count; live > 0;) {
      for (current = 0; current < count; current++) {
        if (threads[current].done) continue;
        threadIdx = {current % block.x, current / block.x % block.y, current / block.x / block.y};
        swapcontext(&scheduler, &threads[current].context);
        live -= threads[current].done;
      }
    }
  }
}

// Waits for `count` members, and gives the value that each brought.
static std::map<int, unsigned long long> &meet(Meeting &meeting, size_t count, int member, unsigned long long value) {
  const int round = meeting.round;
  meeting.arrived[member] = value;
  if (meeting.arrived.size() == count) meeting.values = std::move(meeting.arrived), meeting.arrived = {}, meeting.round++;
  while (meeting.round == round) swapcontext(&threads[current].context, &scheduler);
  return meeting.values;
}

static auto &meetWarp(unsigned mask, unsigned long long value) {
  return meet(meetings[{current / 32, mask}], __builtin_popcount(mask), current % 32, value);
}

static int __syncthreads_count(bool vote) {
  int count = 0;
  for (auto [thread, value] : meet(meetings[{-1, 0}], blockDim.x * blockDim.y * blockDim.z, current, vote)) count += value;
  return count;
}
static void __syncthreads() { __syncthreads_count(false); }
static void __syncwarp(unsigned mask) { meetWarp(mask, 0); }

static unsigned __match_any_sync(unsigned mask, unsigned own) {
  unsigned lanes = 0;
  for (auto [lane, value] : meetWarp(mask, own)) lanes |= unsigned(value == own) << lane;
  return lanes;
}
static unsigned __ballot_sync(unsigned mask, bool vote) { return __match_any_sync(mask, vote) ^ (vote ? 0 : mask); }
static bool __any_sync(unsigned mask, bool vote) { return __ballot_sync(mask, vote) != 0; }
static bool __all_sync(unsigned mask, bool vote) { return __ballot_sync(mask, vote) == mask; }

static unsigned __reduce_add_sync(unsigned mask, unsigned own) {
  unsigned sum = 0;
  for (auto [lane, value] : meetWarp(mask, own)) sum += value;
  return sum;
}

template <class T> T __shfl_sync(unsigned mask, T own, int lane) {
  unsigned long long bits = 0;
  memcpy(&bits, &own, sizeof own);
  auto &values = meetWarp(mask, bits);
  if (lane >= 0 && lane < 32) memcpy(&own, &values.at(lane), sizeof own);
  return own;
}
template <class T> T __shfl_up_sync(unsigned mask, T own, int by) { return __shfl_sync(mask, own, current % 32 - by); }
template <class T> T __shfl_down_sync(unsigned mask, T own, int by) { return __shfl_sync(mask, own, current % 32 + by); }
template <class T> T __shfl_xor_sync(unsigned mask, T own, int by) { return __shfl_sync(mask, own, current % 32 ^ by); }

template <class T> void atomicAdd(T *at, T value) { *at += value; }
template <class T> void atomicMin(T *at, T value) { *at = min(*at, value); }
template <class T> void atomicMax(T *at, T value) { *at = max(*at, value); }
template <class T> void atomicOr(T *at, T value) { *at |= value; }
template <class T> void atomicXor(T *at, T value) { *at ^= value; }
template <class T> T atomicCAS(T *at, T expected, T value) {
  const T old = *at;
  if (old == expected) *at = value;
  return old;
}

static int __popc(unsigned x) { return __builtin_popcount(x); }
static int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
static int __ffs(unsigned x) { return __builtin_ffs(x); }
static int __clz(unsigned x) { return x ? __builtin_clz(x) : 32; }
static unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
static unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return (unsigned __int128)x * y >> 64; }

enum { cudaMemcpyDefault };
template <class T> void cudaMalloc(T **pointer, size_t size) { *pointer = (T *)malloc(size); }
static void cudaFree(void *pointer) { free(pointer); }
static void cudaMemcpy(void *to, const void *from, size_t size, int) { memcpy(to, from, size); }
