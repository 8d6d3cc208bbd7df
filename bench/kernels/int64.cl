kernel void compute(global const ulong *seeds, global ulong *hashes, int n) {
  int i = get_global_id(0);
  ulong state = seeds[i], hash = 0;
  for (int step = 0; step < n; step++) {
    state = state * 6364136223846793005ul + 1442695040888963407ul;
    hash = (hash << 5) + hash + (state ^ (state >> 29)) % 1000000007ul;
  }
  hashes[i] = hash;
}
