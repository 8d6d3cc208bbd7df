export const TEXTURE_ALIGNMENT = 512;
export const PITCH_ALIGNMENT = 32;

/** The largest sizes of compute capability 8.9. Layers come last, and a cubemap has one size for its two sides. */
export const TEXTURE_LIMITS = {
  '1D': [131072],
  '1DMipmap': [32768],
  '1DLinear': [2 ** 28],
  '2D': [131072, 65536],
  '2DMipmap': [32768, 32768],
  /** The third is the pitch in bytes. */
  '2DLinear': [131072, 65000, 2097120],
  '2DGather': [32768, 32768],
  '3D': [16384, 16384, 16384],
  '3DAlt': [8192, 8192, 32768],
  Cubemap: [32768],
  '1DLayered': [32768, 2048],
  '2DLayered': [32768, 32768, 2048],
  CubemapLayered: [32768, 2046],
} as const;
