// Programs for the figures of scale. The first argument names one, and the second is its size. Each checks its result.
#include <cstdio>
#include <cstdlib>
#include <cstring>

__global__ void number(int* data, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) data[i] = i;
}

__global__ void increment(int4* data, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    int4 cell = data[i];
    cell.w++;
    data[i] = cell;
  }
}

__global__ void print(int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) printf("line %d holds %f\n", i, i / 8.0);
}

__device__ int depthOf(int levels) {
  return levels == 0 ? 0 : depthOf(levels - 1) + 1;
}

__global__ void descend(int* data, int levels) {
  data[blockIdx.x * blockDim.x + threadIdx.x] = depthOf(levels);
}

static int* allocate(size_t count) {
  int* data;
  cudaMalloc(&data, count * sizeof(int));
  return data;
}

/** Frees the buffer, and says whether an element was right. */
static bool held(int* data, size_t index, int expected) {
  int value = -1;
  cudaMemcpy(&value, data + index, sizeof value, cudaMemcpyDefault);
  return cudaFree(data) == cudaSuccess && value == expected;
}

static bool threads(int count) {
  int* data = allocate(count);
  number<<<(count + 255) / 256, 256>>>(data, count);
  return held(data, count - 1, count - 1);
}

static bool memory(int mebibytes) {
  int count = mebibytes << 18;
  int* data = allocate(count);
  cudaMemset(data, 0, count * sizeof(int));
  increment<<<1024, 256>>>((int4*)data, count / 4);
  return held(data, count - 1, 1);
}

static bool launches(int count) {
  int* data = allocate(128);
  cudaMemset(data, 0, 128 * sizeof(int));
  for (int i = 0; i < count; i++) increment<<<1, 32>>>((int4*)data, 32);
  return held(data, 3, count);
}

/** The host and the device take turns on a corner of 16 MiB, beside many small allocations. */
static bool managed(int count) {
  int *data, *others[200];
  cudaMallocManaged(&data, 16 << 20);
  for (int*& other : others) cudaMallocManaged(&other, 1024);
  for (int i = 0; i < count; i++) {
    data[3]++;
    increment<<<1, 32>>>((int4*)data, 32);
    cudaDeviceSynchronize();
  }
  for (int* other : others) cudaFree(other);
  return held(data, 3, 2 * count);
}

static bool calls(int levels) {
  cudaDeviceSetLimit(cudaLimitStackSize, 8 * 1024);
  int* data = allocate(16384);
  descend<<<64, 256>>>(data, levels);
  return held(data, 16383, levels);
}

static bool allocations(int count) {
  int** all = new int*[count];
  for (int i = 0; i < count; i++) cudaMemcpy(all[i] = allocate(16), &i, sizeof i, cudaMemcpyHostToDevice);
  bool right = true;
  for (int i = 0; i < count; i++) right &= held(all[i], 0, i);
  return right;
}

static bool deviceLines(int count) {
  print<<<(count + 255) / 256, 256>>>(count);
  return cudaDeviceSynchronize() == cudaSuccess;
}

static bool hostLines(int count) {
  for (int i = 0; i < count; i++) printf("line %d holds %f\n", i, i / 8.0);
  return threads(1);
}

int main(int, char** arguments) {
#define TRY(job) \
  if (!strcmp(arguments[1], #job)) return !job(atoi(arguments[2]));
  TRY(threads) TRY(memory) TRY(launches) TRY(managed) TRY(calls) TRY(allocations) TRY(deviceLines) TRY(hostLines)
  return 2;
}
