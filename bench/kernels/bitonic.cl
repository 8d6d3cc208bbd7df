kernel void compute(global const unsigned *keys, global unsigned *sorted, int n) {
  local unsigned own[256];
  int t = get_local_id(0), i = get_group_id(0) * 256 + t;
  own[t] = i < n ? keys[i] : 0;
  for (int size = 2; size <= 256; size <<= 1) {
    for (int stride = size >> 1; stride > 0; stride >>= 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
      int other = t ^ stride;
      if (other > t) {
        unsigned a = own[t], b = own[other];
        if ((a > b) == ((t & size) == 0)) own[t] = b, own[other] = a;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i < n) sorted[i] = own[t];
}
