import type { Sampler, TexelFormat, Texture, TextureMode } from '../../emulator/index';
import { NEAREST as PLAIN } from '../../test/textures/support/rig';

const F32: TexelFormat = { kind: 'float', bits: 32, channels: 1, normalized: false };
const RGBA: TexelFormat = { kind: 'unsigned', bits: 8, channels: 4, normalized: true };

const NEAREST: Sampler = { ...PLAIN, levelRange: [0, 0] };
const LINEAR: Sampler = { ...NEAREST, filtersTexels: true };
const WRAPPED: Sampler = { ...LINEAR, addressModes: ['wrap', 'wrap', 'wrap'], normalizedCoordinates: true };

const [WIDTH, HEIGHT, DEPTH] = [128, 8, 4];
export const DATA_BYTES = 4 * WIDTH * HEIGHT * DEPTH;

function shape(layout: TextureMode['layout'], format: TexelFormat, sampler?: Sampler): Omit<Texture, 'address'> {
  const [height, depth] = [layout === 'linear' ? 1 : HEIGHT, layout === 'volume' ? DEPTH : 1];
  return { width: WIDTH, height, depth, pitch: 4 * WIDTH, mode: { layout, format, levels: 1, sampler } };
}

/** The texture and surface objects that the kernel has in registers of these names. */
export const OBJECTS = {
  linear: shape('linear', F32, NEAREST),
  nearest: shape('plane', F32, NEAREST),
  bilinear: shape('plane', F32, LINEAR),
  colour: shape('plane', RGBA, WRAPPED),
  volume: shape('volume', F32, LINEAR),
  surface: shape('plane', F32),
};
