// The potential at each of n bodies, in double precision. Coordinates are integers, so the squares are exact.
struct Body {
  double x, y, z, mass;
};

__global__ void compute(const struct Body *bodies, double *potentials, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  struct Body own = bodies[i];
  double sum = 0;
  for (int j = 0; j < n; j++) {
    double dx = bodies[j].x - own.x, dy = bodies[j].y - own.y, dz = bodies[j].z - own.z;
    sum += bodies[j].mass / sqrt(dx * dx + dy * dy + dz * dz + 1);
  }
  potentials[i] = sum;
}

#include "../harness/cuda.cuh"
