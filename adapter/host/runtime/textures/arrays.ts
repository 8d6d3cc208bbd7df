import { texelBytes, type TexelFormat, type Texture, type TextureMode } from '../../../../emulator/index';
import type { Context } from '../context';
import { hex, invalidValue, unsupported } from '../status';
import { TEXTURE_LIMITS } from './limits';

/** Array flags, which the two APIs share. */
const LAYERED = 0x01;
const CUBEMAP = 0x04;
const GATHER = 0x08;
const SPARSE_OR_DEFERRED = 0xc0;
const FACES = 6;

/** Sizes count elements, and are 0 for a dimension that is absent. Layers and faces count as depth. */
export interface ArrayShape {
  readonly format: TexelFormat;
  readonly width: number;
  readonly height: number;
  readonly depth: number;
  readonly flags: number;
}

/** An allocation, or one level's part of it, whose rows and planes follow each other with no gaps. */
export interface CudaArray extends ArrayShape {
  readonly address: number;
  readonly elementBytes: number;
  /** A level is freed with its mipmapped array. */
  readonly isLevel: boolean;
}

function layoutOf({ depth, flags }: ArrayShape): TextureMode['layout'] {
  return flags & CUBEMAP ? 'cubemap' : flags & LAYERED ? 'layered' : depth ? 'volume' : 'plane';
}

export function sizeOf({ format, width, height, depth }: ArrayShape): number {
  return texelBytes(format) * width * (height || 1) * (depth || 1);
}

/** The array as an object without a sampler, which is a surface. */
export function textureOver(array: CudaArray, levels = 1): Texture {
  const { address, format, width, height, depth, elementBytes } = array;
  const mode = { layout: layoutOf(array), format, levels };
  return { address, width, height: height || 1, depth: depth || 1, pitch: width * elementBytes, mode };
}

/** The kind of texture that a shape is, and its sizes in the order of that kind's limits. */
function classify(shape: ArrayShape, mipmapped: boolean): [keyof typeof TEXTURE_LIMITS, number[]] {
  const { width, height, depth, flags } = shape;
  const layout = layoutOf(shape);
  if (layout === 'cubemap') {
    if (width !== height || (flags & LAYERED ? depth % FACES !== 0 : depth !== FACES))
      throw invalidValue(`a cubemap must be square, with a depth of ${flags & LAYERED ? '6 for each layer' : 6}`);
    return flags & LAYERED ? ['CubemapLayered', [width, depth / FACES]] : ['Cubemap', [width]];
  }
  if (layout === 'layered') return height ? ['2DLayered', [width, height, depth]] : ['1DLayered', [width, depth]];
  if (layout === 'volume') return [depth > TEXTURE_LIMITS['3D'][2] ? '3DAlt' : '3D', [width, height, depth]];
  if (!height) return [mipmapped ? '1DMipmap' : '1D', [width]];
  return [flags & GATHER ? '2DGather' : mipmapped ? '2DMipmap' : '2D', [width, height]];
}

export function checkSizes(kind: keyof typeof TEXTURE_LIMITS, sizes: readonly number[]): void {
  const limits = TEXTURE_LIMITS[kind];
  if (sizes.every((size, i) => size >= 1 && size <= limits[i])) return;
  throw invalidValue(`the sizes (${sizes.join(', ')}) of a ${kind} texture must be from 1 to (${limits.join(', ')})`);
}

/** The levels lie in one allocation. */
async function allocate(shapes: readonly ArrayShape[], isLevel: boolean, context: Context): Promise<CudaArray[]> {
  if (shapes[0].flags & SPARSE_OR_DEFERRED) throw unsupported('asked for a sparse or deferred-mapping array');
  checkSizes(...classify(shapes[0], isLevel));
  const total = shapes.reduce((sum, shape) => sum + sizeOf(shape), 0);
  let end = await context.memory.allocate(total, 'device');
  return shapes.map((shape) => {
    const address = end;
    end += sizeOf(shape);
    return { ...shape, address, elementBytes: texelBytes(shape.format), isLevel };
  });
}

export async function createArray(shape: ArrayShape, context: Context): Promise<number> {
  const [array] = await allocate([shape], false, context);
  return context.arrays.add(array);
}

/** As on a GPU, the count of levels is brought into the range that the shape allows. */
export async function createMipmap(shape: ArrayShape, wanted: number, context: Context): Promise<number> {
  const { width, height, depth } = shape;
  const shrinks = layoutOf(shape) === 'volume';
  const most = 32 - Math.clz32(Math.max(width, height, shrinks ? depth : 0));
  const shapes = Array.from({ length: Math.max(1, Math.min(wanted, most)) }, (_, level) => {
    const halved = (size: number): number => size && Math.max(1, Math.floor(size / 2 ** level));
    return { ...shape, width: halved(width), height: halved(height), depth: shrinks ? halved(depth) : depth };
  });
  const levels = await allocate(shapes, true, context);
  return context.mipmaps.add(levels.map((level) => context.arrays.add(level)));
}

export async function destroyArray(handle: number, { arrays, memory }: Context): Promise<void> {
  const { address, isLevel } = arrays.get(handle);
  if (isLevel) throw invalidValue(`${hex(handle)} is a level of a mipmapped array. Free that instead`);
  await memory.freeInCall(address, false);
  arrays.delete(handle);
}

export async function destroyMipmap(handle: number, { arrays, mipmaps, memory }: Context): Promise<void> {
  const levels = mipmaps.get(handle);
  await memory.freeInCall(arrays.get(levels[0]).address, false);
  for (const level of levels) arrays.delete(level);
  mipmaps.delete(handle);
}
