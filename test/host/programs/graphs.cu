// Graphs, pools, callbacks and cooperative launches. Each scenario checks itself against the runtime's manual.
#include <cooperative_groups.h>
#include <vector>
#include "check.h"

__global__ void step(int *value, int factor, int term) { *value = *value * factor + term; }
__global__ void countDown(int *value, cudaGraphConditionalHandle again) { value[1] += 10, cudaGraphSetConditional(again, --value[0]); }
__global__ void rotate(int *cells, int *out) {
  auto grid = cooperative_groups::this_grid();
  cells[grid.thread_rank()] = grid.thread_rank();
  grid.sync();
  out[grid.thread_rank()] = cells[(grid.thread_rank() + 40) % grid.size()];
}

int *value;
cudaStream_t stream;

void run(cudaGraphExec_t executable) {
  OK(cudaGraphLaunch(executable, stream));
  OK(cudaStreamSynchronize(stream));
}

cudaGraphExec_t instantiate(cudaGraph_t graph) {
  cudaGraphExec_t executable;
  OK(cudaGraphInstantiate(&executable, graph));
  return executable;
}

template <class Work> cudaGraph_t captured(Work work) {
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  OK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

void nodes() {
  cudaGraph_t graph, clone, outer;
  cudaGraphNode_t kernel, set, host, copy, child, found;
  int factor = 3, term = 4, seen = 0;
  void *arguments[] = {&value, &factor, &term};
  cudaKernelNodeParams launch = {(void *)step, 1, 1, 0, arguments}, back;
  cudaMemsetParams fill = {value, 0, 0x00020001, 4, 1, 1};
  cudaHostNodeParams twice = {[](void *data) { *(int *)data *= 2; }, value};
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
  OK(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &fill));
#if CUDART_VERSION >= 13000
  OK(cudaGraphAddDependencies(graph, &set, &kernel, nullptr, 1));
#else
  OK(cudaGraphAddDependencies(graph, &set, &kernel, 1));
#endif
  OK(cudaGraphAddHostNode(&host, graph, &kernel, 1, &twice));
  OK(cudaGraphAddMemcpyNode1D(&copy, graph, &host, 1, &seen, value, 4, cudaMemcpyDefault));
  term = 5;
  cudaGraphExec_t executable = instantiate(graph);
  run(executable);
  CHECK(seen == (0x20001 * 3 + 4) * 2);
  OK(cudaGraphExecKernelNodeSetParams(executable, kernel, &launch));
  run(executable);
  CHECK(seen == (0x20001 * 3 + 5) * 2);
  OK(cudaGraphNodeSetEnabled(executable, kernel, 0));
  run(executable);
  CHECK(seen == 0x20001 * 2);

  size_t count = 1;
  OK(cudaGraphClone(&clone, graph));
  OK(cudaGraphNodeFindInClone(&found, kernel, clone));
  OK(cudaGraphKernelNodeGetParams(found, &back));
  CHECK(back.func == (void *)step && *(int *)back.kernelParams[2] == 4);
  OK(cudaGraphGetRootNodes(graph, &found, &count));
  CHECK(found == set);
  OK(cudaGraphCreate(&outer, 0));
  OK(cudaGraphAddChildGraphNode(&child, outer, nullptr, 0, clone));
  OK(cudaGraphDestroy(clone));
  run(instantiate(outer));
  CHECK(seen == (0x20001 * 3 + 4) * 2);
}

void capture() {
  cudaStream_t side;
  cudaEvent_t event;
  OK(cudaStreamCreate(&side));
  OK(cudaEventCreate(&event));
  auto forked = [&](int term) {
    return captured([&] {
      int *scratch;
      step<<<1, 1, 0, stream>>>(value, 2, term);
      OK(cudaEventRecord(event, stream));
      OK(cudaStreamWaitEvent(side, event));
      OK(cudaMallocAsync(&scratch, 4, side));
      OK(cudaMemcpyAsync(scratch, value, 4, cudaMemcpyDefault, side));
      step<<<1, 1, 0, side>>>(scratch, 10, 0);
      OK(cudaMemcpyAsync(value, scratch, 4, cudaMemcpyDefault, side));
      OK(cudaFreeAsync(scratch, side));
      OK(cudaEventRecord(event, side));
      OK(cudaStreamWaitEvent(stream, event));
    });
  };
  cudaGraph_t first = forked(1), second = forked(3);
  cudaGraphExec_t executable = instantiate(first);
  CHECK(*value == 0);
  run(executable), run(executable);
  CHECK(*value == 210);
  cudaGraphExecUpdateResultInfo info;
  OK(cudaGraphExecUpdate(executable, second, &info));
  run(executable);
  CHECK(*value == 4230);
  CHECK(cudaGraphExecUpdate(executable, captured([] {}), &info) == cudaErrorGraphExecUpdateFailure);
  CHECK(info.result == cudaGraphExecUpdateErrorTopologyChanged);
  OK(cudaGraphDestroy(first));
  OK(cudaGraphDestroy(second));
  OK(cudaGraphExecDestroy(executable));
  size_t used;
  OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &used));
  CHECK(used == 0);
}

void loop() {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphConditionalHandleCreate(&parameters.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
  parameters.conditional.type = cudaGraphCondTypeWhile, parameters.conditional.size = 1;
#if CUDART_VERSION >= 13000
  OK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &parameters));
#else
  OK(cudaGraphAddNode(&node, graph, nullptr, 0, &parameters));
#endif
  OK(cudaStreamBeginCaptureToGraph(stream, parameters.conditional.phGraph_out[0], nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  countDown<<<1, 1, 0, stream>>>(value, parameters.conditional.handle);
  OK(cudaStreamEndCapture(stream, nullptr));
  value[0] = 4;
  run(instantiate(graph));
  CHECK(value[0] == 0 && value[1] == 40);
}

void callbacks() {
  step<<<1, 1, 0, stream>>>(value, 1, 7);
  OK(cudaLaunchHostFunc(stream, [](void *data) { *(int *)data += 1; }, value));
  step<<<1, 1, 0, stream>>>(value, 2, 0);
  OK(cudaStreamAddCallback(stream, [](cudaStream_t given, cudaError_t status, void *data) {
    CHECK(given == stream && data == (void *)-3 && !strcmp(cudaGetErrorName(status), "cudaSuccess"));
    value[1] = value[0];
  }, (void *)-3, 0));
  OK(cudaStreamSynchronize(stream));
  CHECK(value[1] == 16);
  CHECK(!strcmp(cudaGetErrorName(cudaErrorStreamCaptureUnjoined), "cudaErrorStreamCaptureUnjoined"));
}

void cooperative() {
  int *cells, *out, each;
  cudaDeviceProp device;
  OK(cudaGetDeviceProperties(&device, 0));
  CHECK(device.cooperativeLaunch && device.memoryPoolsSupported && device.hostRegisterSupported);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, rotate, 512, 0));
  int blocks = each * device.multiProcessorCount, count = blocks * 512;
  OK(cudaMalloc(&cells, count * 4));
  OK(cudaMallocManaged(&out, count * 4));
  void *arguments[] = {&cells, &out};
  OK(cudaLaunchCooperativeKernel(rotate, blocks, 512, arguments));
  OK(cudaDeviceSynchronize());
  for (int i = 0; i < count; i++) CHECK(out[i] == (i + 40) % count);
  cudaLaunchAttribute attribute = {cudaLaunchAttributeCooperative};
  attribute.val.cooperative = 1;
  cudaLaunchConfig_t configuration = {2, 32, 0, stream, &attribute, 1};
  OK(cudaLaunchKernelEx(&configuration, rotate, cells, out));
  OK(cudaDeviceSynchronize());
  CHECK(out[30] == 6);
}

void memory() {
  std::vector<int> own(5000, 2);
  int *mapped, *pooled;
  OK(cudaHostRegister(own.data(), 20000, cudaHostRegisterMapped));
  OK(cudaHostGetDevicePointer(&mapped, &own[4999], 0));
  step<<<1, 1>>>(mapped, 3, 1);
  step<<<1, 1>>>(&own[1], 5, 1);
  OK(cudaDeviceSynchronize());
  CHECK(own[4999] == 7 && own[1] == 11 && own[0] == 2);
  OK(cudaHostUnregister(own.data()));

  cudaMemPool_t pool;
  size_t used, high;
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  OK(cudaMallocFromPoolAsync(&pooled, 100, pool, stream));
  OK(cudaFreeAsync(pooled, stream));
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &high));
  CHECK(used == 0 && high >= 100);

  cudaPitchedPtr volume;
  char in[] = "abcdefgh", out[19] = {};
  OK(cudaMalloc3D(&volume, {3, 3, 2}));
  OK(cudaMemset3D(volume, '.', {3, 3, 2}));
  cudaMemcpy3DParms up = {nullptr, {}, {in, 2, 2, 2}, nullptr, {1, 1, 0}, volume, {2, 2, 2}, cudaMemcpyHostToDevice};
  cudaMemcpy3DParms down = {nullptr, {}, volume, nullptr, {}, {out, 3, 3, 3}, {3, 3, 2}, cudaMemcpyDeviceToHost};
  OK(cudaMemcpy3D(&up));
  OK(cudaMemcpy3D(&down));
  CHECK(!strcmp(out, "....ab.cd....ef.gh"));
}

// A graph that is never destroyed has still freed what it allocated.
void kept() {
  run(instantiate(captured([] {
    void *scratch;
    OK(cudaMallocAsync(&scratch, 4, stream));
    step<<<1, 1, 0, stream>>>(value, 1, 1);
    OK(cudaFreeAsync(scratch, stream));
  })));
  OK(cudaFree(value));
}

void mistakes() {
  cudaGraph_t graph;
  void *pointer, *arguments[] = {&value, &value};
  CHECK(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal) == cudaErrorStreamCaptureUnsupported);
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK(cudaMalloc(&pointer, 4) == cudaErrorStreamCaptureUnsupported);
  CHECK(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated && !graph);
  CHECK(cudaLaunchCooperativeKernel(rotate, 100000, 32, arguments) == cudaErrorCooperativeLaunchTooLarge);
  OK(cudaLaunchHostFunc(stream, [](void *) { CHECK(cudaDeviceSynchronize() == cudaErrorNotPermitted); }, nullptr));
}

#define SCENARIO(name) if (!strcmp(argv[1], #name)) name(), puts("done")

int main(int, char **argv) {
  OK(cudaMallocManaged(&value, 8));
  value[0] = value[1] = 0;
  OK(cudaStreamCreate(&stream));
  SCENARIO(nodes); SCENARIO(capture); SCENARIO(loop); SCENARIO(callbacks); SCENARIO(cooperative); SCENARIO(memory);
  SCENARIO(kept); SCENARIO(mistakes);
  if (strcmp(argv[1], "kept")) OK(cudaDeviceReset());
}
