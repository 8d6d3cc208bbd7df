// Stands in for Thrust, which takes too long to compile: the debugger tells a library by its path.
#line 1 "/usr/include/apply.cuh"
template <typename F>
__global__ void apply(int* values, F f) {
  for (int i = 0; i < 2; i++) values[threadIdx.x * 2 + i] = f(threadIdx.x * 2 + i);
}
#line 8 "functor.cu"

struct Square {
  __device__ int operator()(int x) const {
    return x * x; // @square
  }
};

int main() {
  int* values;
  cudaMalloc(&values, 128 * sizeof(int));
  apply<<<1, 64>>>(values, Square());
  cudaDeviceSynchronize();
}
