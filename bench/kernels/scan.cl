kernel void compute(global const int *values, global int *totals, int n) {
  local int rows[2][256];
  int t = get_local_id(0), i = get_group_id(0) * 256 + t, from = 0;
  rows[0][t] = i < n ? values[i] : 0;
  for (int stride = 1; stride < 256; stride <<= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int total = rows[from][t];
    if (t >= stride) total += rows[from][t - stride];
    from = 1 - from;
    rows[from][t] = total;
  }
  if (i < n) totals[i] = rows[from][t];
}
