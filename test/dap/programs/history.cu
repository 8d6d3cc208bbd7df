#include <cstdio>

__device__ int total;

__device__ int triple(int value) {
  int doubled = 2 * value; // @doubled
  return doubled + value;  // @tripled
}

__global__ void fill(int *data) {
  __shared__ int tile[64];
  int t = threadIdx.x;             // @first
  int i = blockIdx.x * 64 + t;     // @index
  tile[t] = triple(data[i]);       // @call
  __syncthreads();                 // @barrier
  int sum = tile[63 - t];          // @read
  for (int k = 0; k < 3; k++) {    // @for
    sum += k;                      // @loop
  }
  if (t % 2 == 1) {                // @if
    sum = -sum;                    // @odd
  }
  data[i] = sum;                   // @store
}                                  // @end

__global__ void gather(int *data) {
  int *scratch = (int *)malloc(sizeof(int)); // @malloc
  *scratch = data[threadIdx.x];              // @keep
  atomicAdd(&total, *scratch);               // @atomic
  free(scratch);                             // @free
  if (threadIdx.x == 0) printf("gathered\n"); // @print
}                                            // @done

int main() {
  int host[200], *data;
  for (int i = 0; i < 200; i++) host[i] = i;
  cudaMalloc(&data, 256 * sizeof(int));
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice); // @upload
  fill<<<3, 64>>>(data);
  cudaMemset(data + 190, 0, sizeof(int)); // @clear
  gather<<<1, 4>>>(data);
  cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  printf("%d %d\n", host[0], host[70]);
  cudaFree(data);
}
