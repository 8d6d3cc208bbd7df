// What a generated program needs around its kernels. nvcc and g++ both compile it.
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int INPUT_BYTES = 1 << 14, REGION_BYTES = 257 * 4 * 16, OUTPUT_BYTES = 24 * REGION_BYTES, SHARED_BYTES = 4096;

#ifdef __CUDACC__
#define DYNAMIC_SHARED(name) extern __shared__ __align__(16) unsigned char name[]
#define LAUNCH(kernel, grid, block, ...) kernel<<<grid, block, SHARED_BYTES>>>(__VA_ARGS__)
#else
#include "host.h"
#endif

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

struct Record { u8 tag; i16 small; f32 real; u16 list[3]; i64 wide; };
template <class T> struct Pair {
  T first, second;
  __device__ Pair swapped() const { return {second, first}; }
};
using Kernel = void(const u8 *a, const u8 *b, u8 *out, u8 *other, int n, u64 big, f32 scale, Record given);

__constant__ i32 table[8] = {3, -1, 4, 1, -5, 9, 1 << 30, -6};
__device__ u16 primes[8] = {2, 3, 5, 7, 11, 13, 17, 65521};

#define COORDINATES                                                                         \
  const int tid = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;      \
  const int bid = blockIdx.y * gridDim.x + blockIdx.x;                                      \
  const int gid = bid * (blockDim.x * blockDim.y * blockDim.z) + tid;                       \
  const int lane = tid & 31

// The sign and payload of a NaN differ between processors, and a conversion out of range is undefined.
template <class T> __device__ T tame(T x) { return x == x ? x : T(7); }
template <class T> __device__ T within(T x, T low, T high) { return x > low && x < high ? x : T(1); }
template <class T> __device__ u64 bitsOf(T x) {
  u64 bits = 0;
  x = tame(x);
  memcpy(&bits, &x, sizeof x);
  return bits;
}

// An update that commutes, made from a loop of compare-and-swap.
__device__ void atomicScale(u32 *at, u32 by) {
  for (u32 seen = 0, old; (old = atomicCAS(at, seen, seen * (by | 1) + (by >> 1))) != seen;) seen = old;
}

static u8 *filled(int size, u32 state) {
  static u8 bytes[OUTPUT_BYTES];
  for (int i = 0; i < size; i++) bytes[i] = state ? (state = state * 1664525 + 1013904223) >> 24 : 0;
  u8 *buffer;
  cudaMalloc(&buffer, size);
  cudaMemcpy(buffer, bytes, size, cudaMemcpyDefault);
  return buffer;
}

// Prints a hash of each region that is not all zero or, with WORDS set, the words themselves.
static void print(const char *kernel, const char *name, const u8 *buffer) {
  static u32 words[OUTPUT_BYTES / REGION_BYTES][REGION_BYTES / 4];
  cudaMemcpy(words, buffer, OUTPUT_BYTES, cudaMemcpyDefault);
  const bool inFull = getenv("WORDS");
  for (auto &region : words) {
    u64 hash = 0;
    for (u32 &word : region) {
      hash = hash * 1099511628211 + word;
      if (word && inFull) printf("%s %s %d[%d] %08x\n", kernel, name, int(&region - words), int(&word - region), word);
    }
    if (hash) printf("%s %s %d %016llx\n", kernel, name, int(&region - words), hash);
  }
}

static void run(const char *name, Kernel *kernel, dim3 grid, dim3 block, int n) {
  u8 *a = filled(INPUT_BYTES, 1), *b = filled(INPUT_BYTES, 2), *out = filled(OUTPUT_BYTES, 0), *other = filled(OUTPUT_BYTES, 0);
  const Record given = {200, -300, 0.1f, {1, 40000, 3}, -(5ll << 33)};
  LAUNCH(kernel, grid, block, a, b, out, other, n, 0x1fffffff0ull + n, n * 0.3f - 1, given);
  print(name, "out", out);
  print(name, "other", other);
  cudaFree(a), cudaFree(b), cudaFree(out), cudaFree(other);
}
