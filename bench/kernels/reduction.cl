kernel void compute(global const int *values, global int *sums, int n) {
  local int partial[256];
  int t = get_local_id(0), sum = 0;
  for (int i = get_group_id(0) * 256 + t; i < n; i += get_num_groups(0) * 256) sum += values[i];
  partial[t] = sum;
  for (int stride = 128; stride > 0; stride >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < stride) partial[t] += partial[t + stride];
  }
  if (t == 0) sums[get_group_id(0)] = partial[0];
}
