#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

int main() {
  thrust::device_vector<int> values(1000);
  thrust::sequence(values.begin(), values.end());
  thrust::sort(values.begin(), values.end(), thrust::greater<int>());
  return thrust::reduce(values.begin(), values.end()) != 499500;
}
