// Each scenario is chosen by the first argument, and prints "done" if its checks hold.
#include "../host/programs/check.h"
#include <cuda.h>
#include <cuda_fp16.h>

template <typename F> __global__ void evaluate(float *result, F f) { *result = f(); }

static float *result;
#define ON_DEVICE(expression)                                                \
  (evaluate<<<1, 1>>>(result, [=] __device__() { return (float)(expression); }), \
   cudaDeviceSynchronize() == cudaSuccess ? *result : -999)

cudaResourceDesc over(cudaArray_t array) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}

cudaTextureObject_t textureOf(cudaResourceDesc resource, cudaTextureDesc how = {}, cudaResourceViewDesc *view = 0) {
  cudaTextureObject_t texture;
  OK(cudaCreateTextureObject(&texture, &resource, &how, view));
  return texture;
}

// Element i holds i.
cudaArray_t counting(size_t width, size_t height, size_t depth, unsigned flags) {
  float values[256];
  for (int i = 0; i < 256; i++) values[i] = i;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaArray_t array;
  OK(cudaMalloc3DArray(&array, &format, {width, height, depth}, flags));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = {values, width * sizeof(float), width, height ? height : 1};
  copy.dstArray = array;
  copy.extent = {width, height ? height : 1, depth ? depth : 1};
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
  return array;
}

void arrays() {
  cudaTextureDesc linear = {{cudaAddressModeBorder, cudaAddressModeClamp}, cudaFilterModeLinear};
  linear.borderColor[0] = 100;
  auto plane = textureOf(over(counting(4, 3, 0, cudaArrayTextureGather)), linear);
  CHECK(ON_DEVICE(tex2D<float>(plane, 1.75f, 2)) == 7.25f);
  CHECK(ON_DEVICE(tex2D<float>(plane, 0, 9)) == 54);
  CHECK(ON_DEVICE(tex2Dgather<float4>(plane, 2, 1).x) == 5);
  auto volume = textureOf(over(counting(4, 3, 2, 0)), linear);
  CHECK(ON_DEVICE(tex3D<float>(volume, 1.5f, 0.5f, 1)) == 7);
  cudaArray_t layers = counting(4, 0, 3, cudaArrayLayered);
  auto layered = textureOf(over(layers));
  CHECK(ON_DEVICE(tex1DLayered<float>(layered, 1, 2)) == 9);
  cudaResourceViewDesc view = {cudaResViewFormatSignedInt1, 4, 0, 3, 0, 0, 1, 2};
  auto viewed = textureOf(over(layers), {}, &view);
  CHECK(ON_DEVICE(tex1DLayered<int>(viewed, 0, 0) == __float_as_int(4)));
  auto cubes = textureOf(over(counting(1, 1, 12, cudaArrayLayered | cudaArrayCubemap)));
  CHECK(ON_DEVICE(texCubemapLayered<float>(cubes, 0.1f, -1, 0.2f, 1)) == 9);

  cudaChannelFormatDesc format;
  cudaExtent extent;
  unsigned flags;
  OK(cudaArrayGetInfo(&format, &extent, &flags, layers));
  CHECK(format.x == 32 && format.y == 0 && format.f == cudaChannelFormatKindFloat);
  CHECK(extent.width == 4 && extent.height == 0 && extent.depth == 3 && flags == cudaArrayLayered);
  cudaResourceDesc resource;
  OK(cudaGetTextureObjectResourceDesc(&resource, layered));
  CHECK(resource.res.array.array == layers);
  OK(cudaDestroyTextureObject(layered));
  OK(cudaFreeArray(layers));
  cudaDeviceProp properties;
  OK(cudaGetDeviceProperties(&properties, 0));
  CHECK(properties.maxTexture2D[1] == 65536 && properties.maxSurfaceCubemapLayered[1] == 2046);
}

void copies() {
  cudaArray_t first = counting(4, 3, 0, 0), second = counting(4, 3, 0, 0);
  float patch[2][3] = {{20, 21, -1}, {22, 23, -1}}, all[12];
  OK(cudaMemcpy2DToArrayAsync(first, 4, 1, patch, 12, 8, 2, cudaMemcpyHostToDevice));
  OK(cudaMemcpy2DArrayToArray(second, 0, 0, first, 8, 1, 8, 2));
  OK(cudaMemcpyToArray(second, 12, 1, patch, 8, cudaMemcpyDefault));
  OK(cudaMemcpy2DFromArray(all, 16, second, 0, 0, 16, 3, cudaMemcpyDeviceToHost));
  float expected[] = {21, 7, 2, 3, 23, 11, 6, 20, 21, 9, 10, 11};
  CHECK(!memcmp(all, expected, sizeof all));
}

void memory() {
  cudaResourceDesc resource = {cudaResourceTypePitch2D};
  auto &pitched = resource.res.pitch2D;
  pitched = {0, cudaCreateChannelDesc<uchar2>(), 2, 2};
  OK(cudaMallocPitch(&pitched.devPtr, &pitched.pitchInBytes, 4, 2));
  unsigned char bytes[] = {0, 11, 0, 12, 0, 51, 0, 255};
  OK(cudaMemcpy2D(pitched.devPtr, pitched.pitchInBytes, bytes, 4, 4, 2, cudaMemcpyHostToDevice));
  cudaTextureDesc how = {{}, cudaFilterModeLinear, cudaReadModeNormalizedFloat};
  how.normalizedCoords = 1;
  auto image = textureOf(resource, how);
  CHECK(ON_DEVICE(tex2D<float2>(image, 1.25f, -0.25f).y) == 0.2f);

  __half *halves;
  OK(cudaMallocManaged(&halves, 4));
  halves[0] = 0, halves[1] = -1.5f;
  resource = {cudaResourceTypeLinear};
  resource.res.linear = {halves, cudaCreateChannelDescHalf(), 4};
  auto row = textureOf(resource);
  CHECK(ON_DEVICE(tex1Dfetch<float>(row, 1) + tex1Dfetch<float>(row, 2)) == -1.5f);
}

__global__ void paint(cudaSurfaceObject_t surface, float value) {
  surf2Dwrite(value, surface, 4 * threadIdx.x, threadIdx.y, cudaBoundaryModeZero);
}

void mipmaps() {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
  OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, {4, 2, 0}, 3, cudaArraySurfaceLoadStore));
  for (int level = 0; level < 3; level++) {
    cudaArray_t array;
    OK(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
    cudaResourceDesc own = over(array);
    cudaSurfaceObject_t surface;
    OK(cudaCreateSurfaceObject(&surface, &own));
    paint<<<1, dim3(4, 4)>>>(surface, 10 * level);
    CHECK(ON_DEVICE(surf2Dread<float>(surface, 400, -1, cudaBoundaryModeClamp)) == 10 * level);
    OK(cudaDestroySurfaceObject(surface));
  }
  cudaTextureDesc how = {};
  how.normalizedCoords = 1, how.mipmapFilterMode = cudaFilterModeLinear, how.maxMipmapLevelClamp = 2;
  auto texture = textureOf(resource, how);
  CHECK(ON_DEVICE(tex2DLod<float>(texture, 0.9f, 0.9f, 1.25f)) == 12.5f);
  CHECK(ON_DEVICE(tex2DGrad<float>(texture, 0.5f, 0.5f, {0.5f, 0}, {0, 0.5f})) == 10);
  OK(cudaFreeMipmappedArray(resource.res.mipmap.mipmap));
}

void driver() {
  CUDA_ARRAY_DESCRIPTOR shape = {2, 0, CU_AD_FORMAT_UNSIGNED_INT8, 1}, found;
  CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY};
  CUarray &array = resource.res.array.hArray;
  CHECK(cuInit(0) == CUDA_SUCCESS && cuArrayCreate(&array, &shape) == CUDA_SUCCESS);
  CHECK(cuArrayGetDescriptor(&found, array) == CUDA_SUCCESS && !memcmp(&found, &shape, sizeof shape));
  unsigned char bytes[] = {0, 255};
  CHECK(cuMemcpyHtoA(array, 0, bytes, 2) == CUDA_SUCCESS);
  CUDA_TEXTURE_DESC how = {{CU_TR_ADDRESS_MODE_MIRROR}, CU_TR_FILTER_MODE_POINT, CU_TRSF_NORMALIZED_COORDINATES};
  CUtexObject texture;
  CHECK(cuTexObjectCreate(&texture, &resource, &how, 0) == CUDA_SUCCESS);
  CHECK(ON_DEVICE(tex1D<float>(texture, 1.25f)) == 1);
  CHECK(cuTexObjectDestroy(texture) == CUDA_SUCCESS && cuArrayDestroy(array) == CUDA_SUCCESS);
}

void mistakes() {
  cudaArray_t array;
  cudaChannelFormatDesc three = {8, 8, 8, 0, cudaChannelFormatKindUnsigned}, ints = cudaCreateChannelDesc<int>();
  CHECK(cudaMallocArray(&array, &three, 4) == cudaErrorInvalidChannelDescriptor); // finding: 1, 2 or 4 equal channels
  CHECK(cudaMalloc3DArray(&array, &ints, {4, 2, 6}, cudaArrayCubemap) == cudaErrorInvalidValue); // finding: square
  OK(cudaMallocArray(&array, &ints, 4, 2, cudaArraySurfaceLoadStore));
  int row[5];
  CHECK(cudaMemcpy2DToArray(array, 4, 0, row, 20, 16, 1, cudaMemcpyHostToDevice)); // finding: fit in the array
  cudaResourceDesc resource = over(array);
  cudaTextureDesc how = {{}, cudaFilterModeLinear};
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &how, 0) == cudaErrorInvalidFilterSetting); // finding: filtered
  cudaSurfaceObject_t surface;
  OK(cudaCreateSurfaceObject(&surface, &resource));
  CHECK(ON_DEVICE(surf2Dread<int>(surface, 0, 2)) == -999); // finding: invalid surface read of 4 bytes at \(0, 2\)
}

int main(int, char **argv) {
  OK(cudaMallocManaged(&result, sizeof *result));
  if (!strcmp(argv[1], "mistakes")) mistakes();
  else arrays(), copies(), memory(), mipmaps(), driver(), cudaDeviceReset();
  puts("done");
}
