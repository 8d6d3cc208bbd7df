#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>
#include <cuda/atomic>
#include <thrust/device_vector.h>
#include <thrust/set_operations.h>
#include <thrust/tabulate.h>
#include <thrust/unique.h>

namespace cg = cooperative_groups;

struct Third {
  __device__ int operator()(int index) const {
    return index / 3;
  }
};

// Tiles larger than a warp meet in reserved shared memory.
__global__ void total(const int *values, int *sum) {
  auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  int part = cg::reduce(tile, values[threadIdx.x], cg::plus<int>());
  if (tile.thread_rank() == 0) cuda::atomic_ref<int, cuda::thread_scope_block>(*sum) += part;
}

int main() {
  thrust::device_vector<int> all(6000), common(6000), sum(1);
  thrust::tabulate(all.begin(), all.end(), Third());
  thrust::device_vector<int> distinct = all;
  // The first works in place, and the second looks at spare cells of its tiles.
  auto end = thrust::unique(distinct.begin(), distinct.end());
  auto last = thrust::set_intersection(all.begin(), all.end(), distinct.begin(), distinct.begin() + 700, common.begin());
  total<<<1, 128>>>(distinct.data().get(), sum.data().get());
  printf("%d %d %d\n", int(end - distinct.begin()), int(last - common.begin()), int(sum[0]));
}
