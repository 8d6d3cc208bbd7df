#include <algorithm>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

struct Scramble {
  __device__ unsigned operator()(unsigned index) const {
    return index * 2654435761u; // @functor
  }
};

int main() {
  thrust::device_vector<unsigned> keys(1000000);
  thrust::tabulate(keys.begin(), keys.end(), Scramble());
  thrust::sort(keys.begin(), keys.end());
  thrust::host_vector<unsigned> sorted = keys;
  for (unsigned index = 0; index < sorted.size(); index += 997) {
    if (!std::binary_search(sorted.begin(), sorted.end(), index * 2654435761u)) return 1;
  }
  return !std::is_sorted(sorted.begin(), sorted.end());
}
