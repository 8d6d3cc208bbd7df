kernel void compute(global const unsigned char *letters, global int *distances, int n) {
  int word = get_global_id(0);
  if (word >= n) return;
  int row[17];
  for (int j = 0; j <= 16; j++) row[j] = j;
  for (int i = 1; i <= 16; i++) {
    int diagonal = row[0];
    row[0] = i;
    for (int j = 1; j <= 16; j++) {
      int changed = diagonal + (letters[16 * word + i - 1] != letters[j - 1]);
      diagonal = row[j];
      row[j] = min(changed, min(row[j], row[j - 1]) + 1);
    }
  }
  distances[word] = row[16];
}
