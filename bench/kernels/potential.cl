struct Body {
  double x, y, z, mass;
};

kernel void compute(global const struct Body *bodies, global double *potentials, int n) {
  int i = get_global_id(0);
  struct Body own = bodies[i];
  double sum = 0;
  for (int j = 0; j < n; j++) {
    double dx = bodies[j].x - own.x, dy = bodies[j].y - own.y, dz = bodies[j].z - own.z;
    sum += bodies[j].mass / sqrt(dx * dx + dy * dy + dz * dz + 1);
  }
  potentials[i] = sum;
}
