import { type Device, type DeviceFunction, LIMITS } from '../../../../emulator/index';
import { call } from '../call';
import { activeBlocks, bestBlockSize, statedThreads, spareSharedBytes } from '../execution/occupancy';
import { CudaError, invalidValue, unsupported } from '../status';

/** `cudaFuncAttribute`, which has the values of `CUfunction_attribute`. Those between the last two are about clusters. */
const ATTRIBUTE = { maxDynamicShared: 8, carveout: 9, last: 15 };
const FUNCTION_ATTRIBUTES_BYTES = 144;
/** Few enough that a full multiprocessor has registers for every thread, which keeps occupancy sums consistent. */
const NOMINAL_REGISTERS = 32;
const NO_PREFERENCE = -1;

const carveouts = new WeakMap<DeviceFunction, number>();

/** In the order of `CUfunction_attribute`. */
function attributesOf(device: Device, kernel: DeviceFunction): number[] {
  const { ptx, variables } = kernel.module;
  const constants = [...variables.values()].filter(({ declaration }) => declaration.space === 'const');
  const constantBytes = constants.reduce((total, { declaration }) => total + declaration.size, 0);
  const [major, minor] = LIMITS.computeCapability;
  const architectures = [Number(/\d+/.exec(ptx.target[0])), major * 10 + minor];
  const sizes = [kernel.staticSharedBytes, constantBytes, kernel.localBytes];
  const settings = [kernel.maxDynamicSharedBytes, carveouts.get(kernel) ?? NO_PREFERENCE];
  return [statedThreads(device, kernel), ...sizes, NOMINAL_REGISTERS, ...architectures, 0, ...settings];
}

/** `cudaFuncAttributes` */
export function functionAttributes(device: Device, kernel: DeviceFunction): Int32Array {
  const [threads, shared, constant, local, ...rest] = attributesOf(device, kernel);
  const fields = new Int32Array(FUNCTION_ATTRIBUTES_BYTES / 4);
  fields.set([shared, 0, constant, 0, local, 0, threads, ...rest]);
  return fields;
}

function checkThreads(threads: number): number {
  if (threads <= 0) throw invalidValue(`a block cannot have ${threads} threads`);
  return threads;
}

const occupancy = call(
  { result: 'pointer', kernel: 'pointer', threads: 'int', dynamicBytes: 'size' },
  ({ result, kernel, threads, dynamicBytes }, context, caller) =>
    caller.setInt(result, activeBlocks(context.device, context.kernel(kernel), checkThreads(threads), dynamicBytes)),
);

const potentialBlockSize = call(
  { blocks: 'pointer', threads: 'pointer', kernel: 'pointer', callback: 'pointer', dynamicBytes: 'size', limit: 'int' },
  async ({ blocks, threads, kernel, callback, dynamicBytes, limit }, context, caller) => {
    const bytesFor = (size: number): Promise<number> | number =>
      callback ? caller.callBack(callback, [BigInt(size), 0n]) : dynamicBytes;
    const best = await bestBlockSize(context.device, context.kernel(kernel), limit || Infinity, bytesFor);
    caller.setInt(blocks, best.blocks * LIMITS.multiprocessors);
    caller.setInt(threads, best.threads);
  },
);

const cacheHint = call({ kernel: 'pointer' }, ({ kernel }, context) => void context.kernel(kernel));

/** A kernel has one handle, whether it is asked for as a function, a `cudaKernel_t` or a `CUfunction`. */
const sameHandle = call({ result: 'pointer', kernel: 'pointer' }, ({ result, kernel }, context, caller) => {
  context.kernel(kernel);
  caller.setWord(result, kernel);
});

export const KERNEL_CALLS = {
  cudaOccupancyMaxActiveBlocksPerMultiprocessor: occupancy,
  cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags: occupancy,
  cuOccupancyMaxPotentialBlockSize: potentialBlockSize,
  cuOccupancyMaxPotentialBlockSizeWithFlags: potentialBlockSize,
  cudaFuncSetCacheConfig: cacheHint,
  cudaFuncSetSharedMemConfig: cacheHint,
  cudaGetKernel: sameHandle,
  cudaGetFuncBySymbol: sameHandle,

  cudaOccupancyAvailableDynamicSMemPerBlock: call(
    { result: 'pointer', kernel: 'pointer', blocks: 'int', threads: 'int' },
    ({ result, kernel: handle, blocks, threads }, context, caller) => {
      const kernel = context.kernel(handle);
      if (blocks < 1 || blocks > activeBlocks(context.device, kernel, checkThreads(threads), 0)) {
        throw invalidValue(`a multiprocessor cannot hold ${blocks} blocks of ${threads} threads`);
      }
      caller.setWord(result, spareSharedBytes(kernel, blocks));
    },
  ),

  cudaFuncGetName: call({ result: 'pointer', kernel: 'pointer' }, async ({ result, kernel }, context, caller) =>
    caller.setWord(result, await caller.keepText(context.kernel(kernel).name)),
  ),

  cudaFuncGetParamInfo: call(
    { kernel: 'pointer', index: 'size', offset: 'pointer', size: 'pointer' },
    ({ kernel, index, offset, size }, context, caller) => {
      const parameter = context.kernel(kernel).parameters.at(index);
      // Asking until it fails is the only way to count them.
      if (!parameter)
        throw new CudaError('cudaErrorInvalidValue', `there is no parameter ${index}`, { severity: 'none' });
      caller.setWord(offset, parameter.offset);
      if (size) caller.setWord(size, parameter.declaration.size);
    },
  ),

  cudaFuncGetAttributes: call({ result: 'pointer', kernel: 'pointer' }, ({ result, kernel }, context, caller) =>
    caller.set(result, functionAttributes(context.device, context.kernel(kernel))),
  ),

  cuFuncGetAttribute: call(
    { result: 'pointer', attribute: 'int', kernel: 'pointer' },
    ({ result, attribute, kernel }, context, caller) => {
      if (attribute < 0 || attribute > ATTRIBUTE.last) throw invalidValue(`there is no attribute ${attribute}`);
      caller.setInt(result, attributesOf(context.device, context.kernel(kernel)).at(attribute) ?? 0);
    },
  ),

  cudaFuncSetAttribute: call(
    { kernel: 'pointer', attribute: 'int', value: 'int' },
    ({ kernel: handle, attribute, value }, context) => {
      const kernel = context.kernel(handle);
      if (attribute < ATTRIBUTE.maxDynamicShared || attribute > ATTRIBUTE.last)
        throw invalidValue(`attribute ${attribute} cannot be set`);
      if (attribute > ATTRIBUTE.carveout) throw unsupported("set an attribute of a kernel's clusters");
      if (attribute === ATTRIBUTE.carveout) {
        if (value < NO_PREFERENCE || value > 100) throw invalidValue(`a carveout is a percentage, not ${value}`);
        return void carveouts.set(kernel, value);
      }
      const most = LIMITS.sharedBytesOptIn - kernel.staticSharedBytes;
      if (value < 0 || value > most)
        throw invalidValue(`this kernel can have ${most} bytes of dynamic shared memory, not ${value}`);
      kernel.maxDynamicSharedBytes = value;
    },
  ),
};
