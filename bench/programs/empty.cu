#include <chrono>
#include <cstdio>
#include <cstdlib>

__global__ void empty() {}

// Prints the microseconds of each launch. With an argument, each is checked for errors as it is made.
int main(int count, char **) {
  const int launches = 50000;
  auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < launches; i++) {
    empty<<<1, 256>>>();
    if (count > 1 && cudaGetLastError()) return 1;
  }
  if (cudaDeviceSynchronize()) return 1;
  printf("%f\n", std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / launches);
}
