#include <cstdio>
#include <cub/block/block_scan.cuh>
#include <cub/util_allocator.cuh>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

__global__ void scan(int *values) {
  using Scan = cub::BlockScan<int, 64>;
  __shared__ Scan::TempStorage storage;
  Scan(storage).InclusiveSum(values[threadIdx.x], values[threadIdx.x]);
}

int main() {
  // It keeps what it is given back, to the end.
  static cub::CachingDeviceAllocator cache(true);
  void *spare;
  cache.DeviceAllocate(&spare, 100);
  cache.DeviceFree(spare);

  thrust::device_vector<int> values(5000, 1);
  scan<<<1, 64>>>(thrust::raw_pointer_cast(values.data()));
  printf("%d\n", thrust::reduce(values.begin(), values.end()));
}
