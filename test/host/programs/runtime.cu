// Each scenario checks itself against the runtime's manual. The first argument picks one.
#include <iostream>
#include <thread>
#include <unistd.h>
#include <vector>
#include "check.h"

struct Mixed { char c; double d; short s; };
__constant__ int table[4] = {1, 2, 3, 4};
__device__ int counter = 7;
__managed__ int tally = 5;

__global__ void add(int *data, int amount) { data[blockIdx.x * blockDim.x + threadIdx.x] += amount; }
__global__ void lookUp(int *out) { out[threadIdx.x] = table[threadIdx.x] + counter; }
__global__ void mix(char a, Mixed m, short b, double *out) { *out = a + m.c + m.d + m.s + b; }
__global__ void bump() { tally += 1; }
__global__ void follow(int **pointer) { **pointer += 1; }
__global__ void say(int n) { printf("device %d\n", n); }
__global__ void __launch_bounds__(64) bounded() { extern __shared__ int spare[]; }

template <class T> T *allocate(size_t count) {
  T *pointer;
  OK(cudaMalloc(&pointer, count * sizeof(T)));
  OK(cudaMemset(pointer, 0, count * sizeof(T)));
  return pointer;
}

template <class T> T fetch(const T *pointer) {
  T value;
  OK(cudaMemcpy(&value, pointer, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

void copies() {
  const size_t count = 3000017;
  std::vector<int> in(count), out(count);
  for (size_t i = 0; i < count; i++) in[i] = i * 2654435761u;
  int *a = allocate<int>(count), *b = allocate<int>(count);
  OK(cudaMemcpy(a, in.data(), count * 4, cudaMemcpyHostToDevice));
  OK(cudaMemcpyAsync(b, a, count * 4, cudaMemcpyDefault));
  OK(cudaMemcpy(out.data(), b, count * 4, cudaMemcpyDefault));
  CHECK(in == out);
  add<<<1, 1>>>(a, 1);
  OK(cudaMemset(a + 1, 0x101, 4));
  CHECK(fetch(a + 1) == 0x01010101 && fetch(a + 2) == in[2]);

  char *pitched, rows[3][5] = {"abcd", "efgh", "ijkl"}, back[3][4];
  size_t pitch;
  memset(back, '.', sizeof back);
  OK(cudaMallocPitch(&pitched, &pitch, 3, 3));
  OK(cudaMemcpy2D(pitched, pitch, rows, 5, 3, 3, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(pitched + 1, pitch, '-', 1, 2));
  OK(cudaMemcpy2D(back, 4, pitched, pitch, 3, 3, cudaMemcpyDeviceToHost));
  CHECK(!memcmp(back, "a-c.e-g.ijk.", 12));

  void *none = &pitch;
  OK(cudaMalloc(&none, 0));
  CHECK(!none);
  OK(cudaFree(none));
  OK(cudaFree(a));
}

void symbols() {
  int *out = allocate<int>(4), value = 30, *address;
  size_t size;
  OK(cudaMemcpyToSymbol(table, &value, 4, 8));
  lookUp<<<1, 4>>>(out);
  CHECK(fetch(out + 1) == 9 && fetch(out + 2) == 37);
  OK(cudaGetSymbolAddress((void **)&address, counter));
  add<<<1, 1>>>(address, 1);
  OK(cudaMemcpyFromSymbol(&value, counter, 4));
  OK(cudaGetSymbolSize(&size, table));
  CHECK(value == 8 && size == 16);
  OK(cudaDeviceReset());
  OK(cudaMemcpyFromSymbol(&value, counter, 4));
  CHECK(value == 7);
}

void arguments() {
  double *out = allocate<double>(1);
  mix<<<1, 1>>>(1, Mixed{2, 0.5, 300}, -4000, out);
  CHECK(fetch(out) == -3696.5);
  int *data = allocate<int>(6), amount = 3;
  void *list[] = {&data, &amount};
  OK(cudaLaunchKernel((void *)add, dim3(2), dim3(3), list, 0, 0));
  add<<<1, 2>>>(data, (add<<<2, 3>>>(data, 10), 100));
  CHECK(fetch(data + 1) == 113 && fetch(data + 5) == 13);
}

void managed() {
  const int count = 40 * 256;
  int *data, **indirect;
  OK(cudaMallocManaged(&data, count * 4));
  OK(cudaMallocManaged(&indirect, 8));
  for (int i = 0; i < count; i++) data[i] = i;
  *indirect = data + 9000;
  add<<<40, 256>>>(data, 1);
  follow<<<1, 1>>>(indirect);
  OK(cudaDeviceSynchronize());
  for (int i = 0; i < count; i++) CHECK(data[i] == i + 1 + (i == 9000));
  data[3] = 0;
  add<<<1, 4>>>(data, 2);
  OK(cudaMemsetAsync(data + 1, 0, 4));
  add<<<1, 4>>>(data, 2);
  CHECK(fetch(data + 3) == 4 && data[1] == 2 && data[2] == 7);

  add<<<1, 1>>>(data, 1);
  data[100] = 50;
  add<<<1, 1>>>(data + 100, 1);
  OK(cudaDeviceSynchronize());
  CHECK(data[0] == 6 && data[100] == 51);

  CHECK(tally == 5);
  tally = 10;
  bump<<<1, 1>>>();
  OK(cudaDeviceSynchronize());
  CHECK(tally == 11);
}

void pinned() {
  int *host, *device = allocate<int>(2);
  OK(cudaMallocHost(&host, 8));
  host[0] = 1;
  add<<<1, 1>>>(host, 1);
  host[1] = 20;
  add<<<1, 1>>>(host + 1, 1);
  OK(cudaMemcpyAsync(device, host, 8, cudaMemcpyHostToDevice));
  CHECK(fetch(device) == 2 && fetch(device + 1) == 21 && host[1] == 21);
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, host + 1));
  CHECK(attributes.type == cudaMemoryTypeHost && attributes.devicePointer == host + 1);
  OK(cudaPointerGetAttributes(&attributes, &attributes));
  CHECK(attributes.type == cudaMemoryTypeUnregistered);
  OK(cudaFreeHost(host));
}

void events() {
  cudaStream_t stream;
  cudaEvent_t start, middle, end;
  float first, second;
  int *data = allocate<int>(64 * 256);
  OK(cudaStreamCreate(&stream));
  for (cudaEvent_t *event : {&start, &middle, &end}) OK(cudaEventCreate(event));
  OK(cudaEventRecord(start, stream));
  add<<<1, 1, 0, stream>>>(data, 1);
  OK(cudaEventRecord(middle, stream));
  add<<<64, 256, 0, stream>>>(data, 1);
  OK(cudaEventRecord(end, stream));
  OK(cudaEventSynchronize(end));
  OK(cudaEventElapsedTime(&first, start, middle));
  OK(cudaEventElapsedTime(&second, middle, end));
  CHECK(first > 0 && second > first);
  OK(cudaStreamDestroy(stream));
}

int attribute(cudaDeviceAttr which) {
  int value;
  OK(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

void properties() {
  struct { cudaDeviceProp p; int guard = 77; } s;
  const cudaDeviceProp &p = s.p;
  OK(cudaGetDeviceProperties(&s.p, 0));
  CHECK(s.guard == 77 && p.reserved[sizeof p.reserved / 4 - 1] == 0);
  CHECK(p.major == 8 && p.minor == 9 && p.warpSize == 32 && p.maxThreadsDim[2] == 64 && p.maxGridSize[1] == 65535);
  CHECK(p.sharedMemPerBlock == 49152 && p.totalConstMem == 65536 && p.maxThreadsPerMultiProcessor == 1536);
  CHECK(p.unifiedAddressing == 1 && p.managedMemory == 1 && p.concurrentManagedAccess == 0);
  CHECK(p.sharedMemPerBlockOptin == 101376 && p.maxBlocksPerMultiProcessor == 24 && p.reservedSharedMemPerBlock == 1024);
  CHECK(attribute(cudaDevAttrMultiProcessorCount) == p.multiProcessorCount && attribute(cudaDevAttrMaxBlockDimZ) == 64);
  CHECK(attribute(cudaDevAttrComputeCapabilityMinor) == 9 && attribute(cudaDevAttrL2CacheSize) == p.l2CacheSize);
  CHECK(cudaSetDevice(1) == cudaErrorInvalidDevice);

  int blocks, grid, block, version;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 0));
  CHECK(blocks == 6);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 32, 40000));
  CHECK(blocks == 2);
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, bounded));
  CHECK(block == 64 && grid == 24 * p.multiProcessorCount);
  OK(cudaRuntimeGetVersion(&version));
  CHECK(version / 1000 == CUDART_VERSION / 1000);
  OK(cudaFuncSetAttribute(bounded, cudaFuncAttributeMaxDynamicSharedMemorySize, 70000));
  bounded<<<1, 1, 70000>>>();
  CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
}

void threads() {
  std::vector<std::thread> workers;
  CHECK(cudaSetDevice(3) == cudaErrorInvalidDevice);
  for (int n = 1; n <= 4; n++)
    workers.emplace_back([n] {
      int *data = allocate<int>(1);
      for (int i = 0; i < 200; i++) add<<<1, 1>>>(data, n);
      OK(cudaGetLastError());
      CHECK(fetch(data) == 200 * n);
    });
  for (auto &worker : workers) worker.join();
  CHECK(cudaPeekAtLastError() == cudaErrorInvalidDevice && cudaGetLastError() == cudaErrorInvalidDevice);
  OK(cudaGetLastError());
}

void mistakes() {
  int *data = allocate<int>(4), host[8];
  add<<<1, 2048>>>(data, 1);  // api-error: cudaErrorInvalidConfiguration
  CHECK(!strcmp(cudaGetErrorString(cudaGetLastError()), "invalid configuration argument"));
  for (int i = 0; i < 3; i++) add<<<0, 1>>>(data, 1);  // api-error: cudaErrorInvalidConfiguration
  bounded<<<1, 1, 50000>>>();  // api-error: cudaErrorInvalidValue
  CHECK(!strcmp(cudaGetErrorName(cudaGetLastError()), "cudaErrorInvalidValue"));
  CHECK(cudaMemcpy(host, data, 32, cudaMemcpyDeviceToHost) == 1);  // api-error: 32 bytes do not fit in the source
  CHECK(cudaMemcpy(host, data, 4, cudaMemcpyHostToDevice) == 1);  // api-error: destination .* is a host pointer
  CHECK(cudaMemcpyToSymbol(table, host, 32) == 1);  // api-error: do not fit in the symbol
  CHECK(cudaMemcpyToSymbol(host, host, 4) == cudaErrorInvalidSymbol);  // api-error: not a __device__
  CHECK(cudaStreamSynchronize((cudaStream_t)64) == 400);  // api-error: never created
  CHECK(cudaFree(data + 1) == 1);  // api-error: 4 bytes past the start
  OK(cudaFree(data));
  CHECK(cudaFree(data) == 1);  // api-error: already been freed
}

void full() {
  void *pointer;
  CHECK(cudaMalloc(&pointer, size_t(1) << 40) == cudaErrorMemoryAllocation);
}

void sticky() {
  int *data = allocate<int>(4);
  add<<<1, 6>>>(data, 1);
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress && cudaGetLastError() == cudaErrorIllegalAddress);
  CHECK(cudaFree(data) == cudaErrorIllegalAddress);
  OK(cudaDeviceReset());
  allocate<int>(1);
}

void order() {
  std::ios::sync_with_stdio(false);
  printf("printf ");
  say<<<1, 1>>>(1);
  std::cout << "cout ";
  say<<<1, 1>>>(2);
}

void echo() {
  add<<<1, 1>>>(allocate<int>(1), 1);
  for (int c; (c = getchar()) != EOF;) putchar(c);
  fputs("to stderr", stderr);
  exit(3);
}

void crash() { printf("%d", *allocate<int>(1)); }
void badCopy() { cudaMemcpy((void *)4096, allocate<int>(1), 4, cudaMemcpyDeviceToHost); }

void unsupported() {
  cudaIpcMemHandle_t handle;
  add<<<0, 1>>>(nullptr, 0);
  cudaIpcGetMemHandle(&handle, nullptr);
}

void linger() {
  printf("%d\n", getpid());
  fflush(stdout);
  pause();
}

#define SCENARIO(name) if (!strcmp(argv[1], #name)) name(), puts("done")

int main(int, char **argv) {
  SCENARIO(copies); SCENARIO(symbols); SCENARIO(arguments); SCENARIO(managed); SCENARIO(pinned); SCENARIO(events);
  SCENARIO(properties); SCENARIO(threads); SCENARIO(mistakes); SCENARIO(full); SCENARIO(sticky); SCENARIO(order);
  SCENARIO(echo); SCENARIO(crash); SCENARIO(badCopy); SCENARIO(unsupported); SCENARIO(linger);
}
