kernel void compute(global const uchar *bytes, global int *counts, int n) {
  local int bins[256];
  int t = get_local_id(0);
  bins[t] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_group_id(0) * 256 + t; i < n; i += get_num_groups(0) * 256) atomic_add(&bins[bytes[i]], 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&counts[t], bins[t]);
}
