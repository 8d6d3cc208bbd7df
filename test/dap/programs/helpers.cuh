template <typename T>
__device__ T twice(T value) {
  T result = value + value; // @twice
  return result; // @twice-return
}
