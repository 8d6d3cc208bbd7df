export type Dim3 = readonly [number, number, number];

/** The emulated device: compute capability 8.9, with few multiprocessors so that a full device stays small. */
export const LIMITS = {
  computeCapability: [8, 9],
  multiprocessors: 16,
  threadsPerBlock: 1024,
  threadsPerMultiprocessor: 1536,
  blocksPerMultiprocessor: 24,
  block: [1024, 1024, 64] as Dim3,
  grid: [2 ** 31 - 1, 65535, 65535] as Dim3,
  sharedBytes: 48 * 1024,
  sharedBytesOptIn: 99 * 1024,
  sharedBytesPerMultiprocessor: 100 * 1024,
  localBytes: 512 * 1024,
  constantBytes: 64 * 1024,
  /** By one call of `printf`. */
  printedBytes: 2 ** 20,
  globalBytes: 3 * 2 ** 30,
} as const;

export const volume = ([x, y, z]: Dim3): number => x * y * z;

export function coordinates(index: number, [x, y]: Dim3): Dim3 {
  return [index % x, Math.floor(index / x) % y, Math.floor(index / (x * y))];
}
