kernel void compute(global const int *starts, global const int *columns, global const float *entries, global const float *factors, global float *product, int n) {
  int row = get_global_id(0);
  if (row >= n) return;
  float sum = 0;
  for (int at = starts[row]; at < starts[row + 1]; at++) sum += entries[at] * factors[columns[at]];
  product[row] = sum;
}
