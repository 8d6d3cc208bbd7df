import { call, type Call } from '../call';
import type { Context } from '../context';
import { invalidValue } from '../status';
import { type ArrayShape, createArray, createMipmap, destroyArray, destroyMipmap } from '../textures/arrays';
import { CHANNEL_DESC_BYTES, DRIVER_FORMATS, RUNTIME_FORMATS } from '../textures/formats';
import { type Caller, readU64, requirePointer } from '../transport/caller';

async function runtimeShape(
  { format, extent, flags }: { format: number; extent: readonly number[]; flags: number },
  caller: Caller,
): Promise<ArrayShape> {
  const [width, height, depth = 0] = extent;
  return {
    format: RUNTIME_FORMATS.read(await caller.read(format, CHANNEL_DESC_BYTES), 0),
    width,
    height,
    depth,
    flags,
  };
}

/** `CUDA_ARRAY_DESCRIPTOR` has two sizes and a format. `CUDA_ARRAY3D_DESCRIPTOR` has three, a format and flags. */
async function driverShape(address: number, axes: 2 | 3, caller: Caller): Promise<ArrayShape> {
  const bytes = await caller.read(address, axes === 3 ? 36 : 24);
  const [width, height, depth = 0] = Array.from({ length: axes }, (_, axis) => readU64(bytes, 8 * axis));
  const flags = axes === 3 ? bytes.readUInt32LE(32) : 0;
  return { format: DRIVER_FORMATS.read(bytes, 8 * axes), width, height, depth, flags };
}

const extentOf = ({ width, height, depth }: ArrayShape): BigUint64Array =>
  BigUint64Array.from([width, height, depth], BigInt);

const creatingArray = (axes: 2 | 3): Call =>
  call({ result: 'pointer', shape: 'pointer' }, async ({ result, shape }, context, caller) =>
    caller.setWord(requirePointer(result), await createArray(await driverShape(shape, axes, caller), context)),
  );

const describingArray = (axes: 2 | 3): Call =>
  call({ result: 'pointer', handle: 'pointer' }, ({ result, handle }, { arrays }, caller) => {
    const array = arrays.get(handle);
    caller.set(result, extentOf(array).subarray(0, axes));
    caller.set(result + 8 * axes, DRIVER_FORMATS.write(array.format));
    if (axes === 3) caller.setInt(result + 32, array.flags);
  });

const freeing = (destroy: (handle: number, context: Context) => Promise<void>): Call =>
  call({ handle: 'pointer' }, async ({ handle }, context) => {
    if (handle) await destroy(handle, context);
    return context.memory.synchronize();
  });

const getLevel = call(
  { result: 'pointer', handle: 'pointer', level: 'int' },
  ({ result, handle, level }, { mipmaps }, caller) => {
    const levels = mipmaps.get(handle);
    if (!levels[level]) throw invalidValue(`there is no level ${level >>> 0}: the array has ${levels.length}`);
    caller.setWord(result, levels[level]);
  },
);

export const ARRAY_CALLS = {
  cudaMallocArray: call(
    { result: 'pointer', format: 'pointer', width: 'size', height: 'size', flags: 'int' },
    async (values, context, caller) => {
      const shape = await runtimeShape({ ...values, extent: [values.width, values.height] }, caller);
      caller.setWord(requirePointer(values.result), await createArray(shape, context));
    },
  ),
  cudaMalloc3DArray: call(
    { result: 'pointer', format: 'pointer', extent: 'extent', flags: 'int' },
    async (values, context, caller) =>
      caller.setWord(requirePointer(values.result), await createArray(await runtimeShape(values, caller), context)),
  ),
  cudaMallocMipmappedArray: call(
    { result: 'pointer', format: 'pointer', extent: 'extent', levels: 'int', flags: 'int' },
    async (values, context, caller) => {
      const shape = await runtimeShape(values, caller);
      caller.setWord(requirePointer(values.result), await createMipmap(shape, values.levels >>> 0, context));
    },
  ),
  cuArrayCreate_v2: creatingArray(2),
  cuArray3DCreate_v2: creatingArray(3),
  cuMipmappedArrayCreate: call(
    { result: 'pointer', shape: 'pointer', levels: 'int' },
    async ({ result, shape, levels }, context, caller) =>
      caller.setWord(
        requirePointer(result),
        await createMipmap(await driverShape(shape, 3, caller), levels >>> 0, context),
      ),
  ),

  cudaFreeArray: freeing(destroyArray),
  cuArrayDestroy: freeing(destroyArray),
  cudaFreeMipmappedArray: freeing(destroyMipmap),
  cuMipmappedArrayDestroy: freeing(destroyMipmap),
  cudaGetMipmappedArrayLevel: getLevel,
  cuMipmappedArrayGetLevel: getLevel,

  cuArrayGetDescriptor_v2: describingArray(2),
  cuArray3DGetDescriptor_v2: describingArray(3),
  cudaGetChannelDesc: call({ result: 'pointer', handle: 'pointer' }, ({ result, handle }, { arrays }, caller) =>
    caller.set(result, RUNTIME_FORMATS.write(arrays.get(handle).format)),
  ),
  cudaArrayGetInfo: call(
    { format: 'pointer', extent: 'pointer', flags: 'pointer', handle: 'pointer' },
    ({ format, extent, flags, handle }, { arrays }, caller) => {
      const array = arrays.get(handle);
      if (format) caller.set(format, RUNTIME_FORMATS.write(array.format));
      if (extent) caller.set(extent, extentOf(array));
      if (flags) caller.setInt(flags, array.flags);
    },
  ),
};
