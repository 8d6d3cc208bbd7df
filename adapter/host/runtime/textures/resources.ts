import { texelBytes, type Texture } from '../../../../emulator/index';
import type { Context } from '../context';
import { CudaError, hex, invalidValue, unsupported } from '../status';
import { readU64 } from '../transport/caller';
import { checkSizes, textureOver, type CudaArray } from './arrays';
import type { Dialect, Sampling } from './descriptions';
import { viewFormat } from './formats';
import { PITCH_ALIGNMENT, TEXTURE_ALIGNMENT } from './limits';

/** The parts of the two structs that have a meaning. */
export const RESOURCE_BYTES = 64;
export const VIEW_BYTES = 48;
/** `cudaResourceType` */
const TYPES = ['array', 'mipmap', 'linear', 'pitched'] as const;

function overMemory(resource: Buffer, pitched: boolean, dialect: Dialect, { memory }: Context): Texture {
  const address = readU64(resource, 8);
  const format = dialect.formats.read(resource, 16);
  const [size, height, pitch] = [0, 8, 16].map((offset) => readU64(resource, dialect.sizes + offset));
  const kind = memory.kindAt(address);
  if (!kind) throw invalidValue(`the resource's pointer ${hex(address)} is not in device memory`);
  if (address % TEXTURE_ALIGNMENT !== 0)
    throw invalidValue(`the resource's pointer ${hex(address)} is not a multiple of ${TEXTURE_ALIGNMENT}`);
  if (kind === 'pinned') memory.markMapped(address);
  if (!pitched) {
    const width = Math.floor(size / texelBytes(format));
    if (width > 0) checkSizes('1DLinear', [width]);
    return { address, width, height: 1, depth: 1, pitch: size, mode: { layout: 'linear', format, levels: 1 } };
  }
  checkSizes('2DLinear', [size, height, pitch]);
  if (pitch % PITCH_ALIGNMENT !== 0 || pitch < size * texelBytes(format))
    throw invalidValue(
      `the pitch (${pitch}) must be a multiple of ${PITCH_ALIGNMENT} that holds a row, as cudaMallocPitch gives`,
    );
  return { address, width: size, height, depth: 1, pitch, mode: { layout: 'plane', format, levels: 1 } };
}

function throughView(levels: readonly CudaArray[], view: Buffer): Texture {
  const [firstLevel, lastLevel, firstLayer, lastLayer] = [32, 36, 40, 44].map((offset) => view.readUInt32LE(offset));
  if (firstLevel > lastLevel || lastLevel >= levels.length)
    throw invalidValue(`the view has levels ${firstLevel} to ${lastLevel}, but the array has ${levels.length}`);
  const whole = textureOver(levels[firstLevel], lastLevel - firstLevel + 1);
  const format = viewFormat(view.readUInt32LE(0)) ?? whole.mode.format;
  if (texelBytes(format) !== levels[0].elementBytes)
    throw invalidValue("the view's texels differ in size from the array's");
  const mode = { ...whole.mode, format };
  if (mode.layout !== 'layered' && mode.layout !== 'cubemap') return { ...whole, mode };
  const slices = mode.layout === 'cubemap' ? 6 : 1;
  const depth = slices * (lastLayer - firstLayer + 1);
  if (depth < 1 || slices * (lastLayer + 1) > whole.depth)
    throw invalidValue(`the view has layers ${firstLayer} to ${lastLayer}, but the array has ${whole.depth / slices}`);
  if (depth < whole.depth && mode.levels > 1) throw unsupported('made a view of some layers of several mipmap levels');
  return { ...whole, mode, depth, address: whole.address + slices * firstLayer * whole.height * whole.pitch };
}

export function surfaceOf(resource: Buffer, { arrays }: Context): Texture {
  if (TYPES[resource.readInt32LE(0)] !== 'array') throw invalidValue("a surface's resource must be an array");
  return textureOver(arrays.get(readU64(resource, 8)));
}

function withSampler(texture: Texture, { normalizes, ...given }: Sampling, mipmapped: boolean): Texture {
  const { layout, format } = texture.mode;
  const integers = format.kind !== 'float' && !format.normalized;
  if (integers && normalizes === true && format.bits === 32)
    throw new CudaError(
      'cudaErrorInvalidNormSetting',
      'only integers of 8 or 16 bits can be read as normalised floats',
    );
  const normalized = format.normalized || (integers && normalizes !== false && format.bits < 32);
  if (integers && !normalized && given.filtersTexels && layout !== 'linear')
    throw new CudaError(
      'cudaErrorInvalidFilterSetting',
      'integers can be filtered only if they are read as normalised floats',
    );
  const seamless = given.seamless && layout === 'cubemap';
  const sampler = {
    ...given,
    seamless,
    normalizedCoordinates: given.normalizedCoordinates || mipmapped || layout === 'cubemap',
    addressModes: given.addressModes.map((mode) => (seamless ? 'clamp' : mode)),
  };
  return { ...texture, mode: { ...texture.mode, format: { ...format, normalized }, sampler } };
}

export function textureOf(
  { resource, sampling, view }: { resource: Buffer; sampling: Buffer; view?: Buffer },
  dialect: Dialect,
  context: Context,
): Texture {
  const type = TYPES[resource.readInt32LE(0)];
  if (!type) throw invalidValue(`${resource.readInt32LE(0)} is not a resource type`);
  const sampled = (texture: Texture): Texture => withSampler(texture, dialect.sampling(sampling), type === 'mipmap');
  if (type === 'linear' || type === 'pitched') {
    if (view) throw invalidValue('only an array can have a resource view');
    return sampled(overMemory(resource, type === 'pitched', dialect, context));
  }
  const handle = readU64(resource, 8);
  const levels = (type === 'array' ? [handle] : context.mipmaps.get(handle)).map((level) => context.arrays.get(level));
  return sampled(view ? throughView(levels, view) : textureOver(levels[0], levels.length));
}
