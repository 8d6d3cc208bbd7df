// The driver API, alone and then mixed with the runtime. It checks itself against the driver's manual.
#include <cuda.h>
#include "check.h"

#define CU(call) CHECK((call) == CUDA_SUCCESS)

const char PTX[] = R"(.version 8.0
.target sm_75
.address_size 64
.visible .global .u32 bias = 100;
.visible .entry add(.param .u32 term, .param .u64 cell) {
  .reg .u32 %r<3>;
  .reg .u64 %p;
  ld.param.u64 %p, [cell];
  ld.param.u32 %r0, [term];
  ld.global.u32 %r1, [bias];
  add.u32 %r2, %r0, %r1;
  red.global.add.u32 [%p], %r2;
  ret;
})";

__global__ void twice(int *cell) { *cell *= 2; }

int addFrom(CUmodule module, CUdeviceptr cell, int term) {
  CUfunction add;
  int result;
  void *arguments[] = {&term, &cell};
  CU(cuModuleGetFunction(&add, module, "add"));
  CU(cuLaunchKernel(add, 2, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  struct { int term; CUdeviceptr cell; } packed = {term, cell};
  size_t size = sizeof packed;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  CU(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  CU(cuMemcpyDtoH(&result, cell, 4));
  return result;
}

int main(int argc, char **) {
  CUdevice device;
  CUcontext context, current;
  CUmodule module;
  CUdeviceptr cell, bias;
  const char *name;
  if (argc > 1) {
    CHECK(cuDeviceGet(&device, 0) == CUDA_ERROR_NOT_INITIALIZED);
    CU(cuInit(0));
    CHECK(cuMemAlloc(&cell, 4) == CUDA_ERROR_INVALID_CONTEXT);
    OK(cudaFree(nullptr));
    CHECK(cuModuleLoadData(&module, "not PTX") == CUDA_ERROR_INVALID_PTX);
    OK(cudaGetLastError());
    return puts("done") < 0;
  }
  CU(cuGetErrorName(CUDA_ERROR_OUT_OF_MEMORY, &name));
  CHECK(!strcmp(name, "CUDA_ERROR_OUT_OF_MEMORY"));
  CU(cuInit(0));
  CU(cuDeviceGet(&device, 0));
#if CUDA_VERSION >= 13000
  CU(cuCtxCreate(&context, nullptr, 0, device));
#else
  CU(cuCtxCreate(&context, 0, device));
#endif
  CU(cuMemAlloc(&cell, 8));
  CU(cuMemsetD32(cell, 1000, 2));
  CU(cuModuleLoadData(&module, PTX));
  CHECK(addFrom(module, cell, 1) == 1303);
  CU(cuModuleGetGlobal(&bias, nullptr, module, "bias"));
  CU(cuMemsetD16(bias, 0, 2));
  CHECK(addFrom(module, cell, 1) == 1306);
  CU(cuModuleUnload(module));

  CUlinkState link;
  void *image;
  CU(cuLinkCreate(0, nullptr, nullptr, &link));
  CU(cuLinkAddData(link, CU_JIT_INPUT_PTX, (void *)PTX, sizeof PTX, "add.ptx", 0, nullptr, nullptr));
  CU(cuLinkComplete(link, &image, nullptr));
  FILE *file = fopen("linked.ptx", "w");
  fputs((char *)image, file), fclose(file);
  CU(cuLinkDestroy(link));
  CU(cuModuleLoad(&module, "linked.ptx"));
  twice<<<1, 1>>>((int *)cell);
  CHECK(addFrom(module, cell, 0) == 2912);

  int rows[2][2] = {};
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcDevice = cell, copy.srcPitch = 4;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST, copy.dstHost = rows, copy.dstPitch = 8, copy.dstXInBytes = 4;
  copy.WidthInBytes = 4, copy.Height = 2;
  CU(cuMemcpy2D(&copy));
  CHECK(rows[0][1] == 2912 && rows[1][0] == 0 && rows[1][1] == 1000);
  CU(cuCtxDestroy(context));
  CU(cuCtxGetCurrent(&current));
  CHECK(!current);
  puts("done");
}
