kernel void compute(global const uint *starts, global int *counts, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  uint value = starts[i];
  int steps = 0;
  while (value != 1) {
    if (value & 1) {
      value = 3 * value + 1;
    } else {
      value >>= 1;
    }
    steps++;
  }
  counts[i] = steps;
}
