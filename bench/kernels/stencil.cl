kernel void compute(global const float *image, global const float *weights, global float *blurred, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int dy = -2; dy <= 2; dy++) {
    int row = min(max(y + dy, 0), n - 1);
    for (int dx = -2; dx <= 2; dx++) {
      int column = min(max(x + dx, 0), n - 1);
      sum += image[row * n + column] * weights[(dy + 2) * 5 + dx + 2];
    }
  }
  blurred[y * n + x] = sum;
}
