// Each scenario is chosen by the first argument, and prints "done" if its checks hold.
#include "../host/programs/check.h"
#include <cassert>

__managed__ char order[32];
__device__ int count, totals[8], copied[8];

__global__ void note(char letter) {
  if (threadIdx.x == 0) order[atomicAdd(&count, 1)] = letter;
}

__global__ void nested(char letter) {
  note<<<1, 1, 0, cudaStreamTailLaunch>>>(letter + 1);
  note<<<1, 1>>>(letter);
}

// Every step here waits for the one before it, so there is one legal order.
__global__ void ordered() {
  nested<<<1, 1, 0, cudaStreamTailLaunch>>>('e');
  note<<<1, 1, 0, cudaStreamTailLaunch>>>('g');
  cudaStream_t first, second;
  cudaEvent_t event;
  assert(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking) == cudaSuccess);
  assert(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking) == cudaSuccess);
  assert(cudaEventCreateWithFlags(&event, cudaEventDisableTiming) == cudaSuccess);
  nested<<<1, 1, 0, first>>>('a');
  note<<<1, 1, 0, first>>>('c');
  assert(cudaEventRecord(event, first) == cudaSuccess && cudaStreamWaitEvent(second, event) == cudaSuccess);
  note<<<1, 1, 0, second>>>('d');
  assert(!cudaEventDestroy(event) && !cudaStreamDestroy(first) && !cudaStreamDestroy(second));
}

struct Weights {
  char small;
  double large;
};

__global__ void add(int slot, Weights weights) {
  extern __shared__ int scratch[];
  scratch[threadIdx.x] = weights.small * weights.large; // @child
  atomicAdd(&totals[slot], scratch[threadIdx.x]);
}

__global__ void finish(int *block, int *out) {
  for (int i = 0; i < 8; i++) out[i] = copied[i] + block[i];
  assert(cudaFree(block) == cudaSuccess);
}

__global__ void collect(int *out) {
  int *block, value;
  assert(cudaMalloc(&block, sizeof totals) == cudaSuccess);
  assert(cudaMemsetAsync(block, 1, sizeof totals) == cudaSuccess);
  assert(cudaMemcpyAsync(copied, totals, sizeof totals, cudaMemcpyDeviceToDevice) == cudaSuccess);
  finish<<<1, 1>>>(block, out);
  assert(cudaMemset2DAsync(out + 8, 8, 0xff, 4, 2) == cudaSuccess);
  assert(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0) == cudaSuccess && value == 32);
  cudaFuncAttributes attributes;
  assert(cudaFuncGetAttributes(&attributes, (void *)finish) == cudaSuccess && attributes.maxThreadsPerBlock == 1024);
}

__global__ void spread(int *out) {
  int slot = 4 * blockIdx.x + threadIdx.x;
  add<<<slot + 1, 3, 3 * sizeof(int), cudaStreamFireAndForget>>>(slot, {2, 2.5});
  if (slot == 0) collect<<<1, 1, 0, cudaStreamTailLaunch>>>(out);
}

__global__ void again(int left) {
  count++;
  if (left) again<<<1, 1, 0, cudaStreamTailLaunch>>>(left - 1);
}

void correct() {
  int *out, total;
  OK(cudaMallocManaged(&out, 12 * sizeof(int)));
  out[9] = 5;
  ordered<<<1, 1>>>();
  spread<<<2, 4>>>(out);
  again<<<1, 1>>>(999);
  OK(cudaMemcpyFromSymbol(&total, count, sizeof total));
  OK(cudaDeviceSynchronize());
  CHECK(!strcmp(order, "abcdefg") && total == 1007);
  for (int i = 0; i < 8; i++) CHECK(out[i] == 15 * (i + 1) + 0x01010101);
  CHECK(out[8] == -1 && out[9] == 5 && out[10] == -1);
  OK(cudaFree(out));
}

__global__ void store(int *to) { *to = 1; } // finding: the pointer is null

__global__ void careless() {
  __shared__ int tile[1];
  note<<<1, 1024 + threadIdx.x>>>('x'); // finding: 1025,1,1
  assert(cudaPeekAtLastError() == (threadIdx.x ? cudaErrorInvalidConfiguration : cudaSuccess));
  if (!threadIdx.x) return;
  printf("%s\n", cudaGetErrorName(cudaGetLastError()));
  assert(cudaGetLastError() == cudaSuccess);
  int *volatile hidden = tile;
  store<<<1, 1>>>(hidden); // finding: argument 1 points to shared memory
  note<<<1, 1, 0, (cudaStream_t)80>>>('x'); // finding: not created by this grid
  store<<<1, 1>>>(nullptr);
}

int main(int, char **argv) {
  if (strcmp(argv[1], "mistakes")) correct();
  else {
    careless<<<1, 2>>>();
    CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  }
  puts("done");
}
