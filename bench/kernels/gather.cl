kernel void compute(global const int *links, global const float *values, global float *sums, int n) {
  int i = get_global_id(0);
  int at = i % n;
  float sum = 0;
  for (int hop = 0; hop < 64; hop++) {
    at = links[at];
    sum += values[at];
  }
  sums[i] = sum;
}
