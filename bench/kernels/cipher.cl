void stir(unsigned *sum, unsigned addend, unsigned *other, int bits) {
  *sum += addend;
  *other ^= *sum;
  *other = (*other << bits) + (*other >> 3);
}

kernel void compute(global const unsigned *blocks, global unsigned *stirred, int n) {
  int i = 4 * get_global_id(0);
  unsigned a = blocks[i], b = blocks[i + 1], c = blocks[i + 2], d = blocks[i + 3];
  for (int turn = 0; turn < n; turn++) {
    stir(&a, b, &d, 16);
    stir(&c, d, &b, 12);
    stir(&a, b, &d, 8);
    stir(&c, d, &b, 7);
  }
  stirred[i] = a, stirred[i + 1] = b, stirred[i + 2] = c, stirred[i + 3] = d;
}
