kernel void compute(global const uint *increments, global uint *states, int n) {
  int i = get_global_id(0);
  if (i < n) states[i] = states[i] * 3 + increments[i];
}
