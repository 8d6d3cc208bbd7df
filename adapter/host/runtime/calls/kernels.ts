import { type DeviceFunction, type Launch, LaunchError, type LaunchShape, LIMITS } from '../../../../emulator/index';
import { UserError } from '../../../errors';
import { drainOutput } from '../../drain';
import { readingPtx } from '../../load';
import { call, hostCall } from '../call';
import type { Context } from '../context';
import { activeBlocks, maxThreadsOf } from '../occupancy';
import { CudaError, FAULT_STATUS, invalidValue, type Status } from '../status';

const LAUNCH_STATUS: Record<LaunchError['reason'], Status> = {
  shape: 'cudaErrorInvalidConfiguration',
  'launch-bounds': 'cudaErrorInvalidValue',
  'shared-memory': 'cudaErrorInvalidValue',
  'out-of-memory': 'cudaErrorLaunchOutOfResources',
};
/** `cudaFuncAttribute` */
const MAX_DYNAMIC_SHARED = 8;
const PREFERRED_CARVEOUT = 9;
const FUNCTION_ATTRIBUTES_BYTES = 144;
/** Few enough that a full multiprocessor has registers for every thread, which keeps occupancy sums consistent. */
const NOMINAL_REGISTERS = 32;

function sizesOf(kernel: DeviceFunction | undefined): number[] {
  return kernel?.parameters.map(({ declaration }) => declaration.size) ?? [];
}

/** Puts each packed argument at its parameter's offset. */
function layOut(kernel: DeviceFunction, packed: Buffer): Buffer {
  if (packed.length === 0 && kernel.parameterBytes > 0) throw invalidValue('the argument array is null');
  const parameters = Buffer.allocUnsafe(kernel.parameterBytes).fill(0);
  let start = 0;
  for (const { declaration, offset } of kernel.parameters)
    packed.copy(parameters, offset, start, (start += declaration.size));
  return parameters;
}

function start(context: Context, kernel: DeviceFunction, shape: LaunchShape, parameters: Buffer): Launch {
  try {
    return readingPtx(() => context.device.launch(kernel, shape, parameters));
  } catch (error) {
    if (!(error instanceof LaunchError)) throw error;
    throw new CudaError(LAUNCH_STATUS[error.reason], error.message, { kernel: kernel.name });
  }
}

const launchKernel = call(
  { kernel: 'pointer', grid: 'dim3', block: 'dim3', packed: 'arguments', sharedBytes: 'size', stream: 'pointer' },
  async ({ kernel: address, grid, block, packed, sharedBytes, stream }, context) => {
    const kernel = context.kernel(address);
    context.stream(stream);
    const parameters = layOut(kernel, packed);
    const live = await context.memory.beforeLaunch(parameters);
    if (context.executor.stdio === 'capture') await drainOutput();
    const launch = start(context, kernel, { grid, block, sharedBytes }, parameters);
    await context.executor.execute(launch);
    await context.memory.afterLaunch(live);
    if (!launch.failure) return;
    context.stickyError = FAULT_STATUS[launch.failure.kind];
    throw new CudaError(context.stickyError, launch.failure.message, { severity: 'none' });
  },
);

const occupancy = call(
  { result: 'pointer', kernel: 'pointer', threads: 'int', dynamicBytes: 'size' },
  ({ result, kernel, threads, dynamicBytes }, context, caller) => {
    if (threads <= 0) throw invalidValue(`a block cannot have ${threads} threads`);
    caller.setInt(result, activeBlocks(context.kernel(kernel), threads, dynamicBytes));
  },
);

const cacheHint = call({ kernel: 'pointer' }, ({ kernel }, context) => void context.kernel(kernel));

export const KERNEL_CALLS = {
  cudaLaunchKernel: launchKernel,
  __cudaLaunchKernel: launchKernel,
  cudaOccupancyMaxActiveBlocksPerMultiprocessor: occupancy,
  cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags: occupancy,
  cudaFuncSetCacheConfig: cacheHint,
  cudaFuncSetSharedMemConfig: cacheHint,

  __warpstepParameterSizes: hostCall({ kernel: 'pointer' }, ({ kernel }, context, caller) => {
    const sizes = sizesOf(context.kernels.get(kernel));
    return caller.keep(Buffer.from(Uint32Array.of(sizes.length, ...sizes).buffer));
  }),

  cudaFuncGetAttributes: call(
    { result: 'pointer', kernel: 'pointer' },
    ({ result, kernel: address }, context, caller) => {
      const kernel = context.kernel(address);
      const { ptx, variables } = kernel.module;
      const constants = [...variables.values()].filter(({ declaration }) => declaration.space === 'const');
      const constantBytes = constants.reduce((total, { declaration }) => total + declaration.size, 0);
      const [major, minor] = LIMITS.computeCapability;
      const architectures = [Number(/\d+/.exec(ptx.target[0])), major * 10 + minor];
      const fields = new Int32Array(FUNCTION_ATTRIBUTES_BYTES / 4);
      fields.set([kernel.staticSharedBytes, 0, constantBytes, 0, kernel.localBytes, 0]);
      fields.set([maxThreadsOf(kernel), NOMINAL_REGISTERS, ...architectures, 0, kernel.maxDynamicSharedBytes, -1], 6);
      caller.set(result, fields);
    },
  ),

  cudaFuncSetAttribute: call(
    { kernel: 'pointer', attribute: 'int', value: 'int' },
    ({ kernel: address, attribute, value }, context) => {
      const kernel = context.kernel(address);
      if (attribute === PREFERRED_CARVEOUT) return;
      if (attribute !== MAX_DYNAMIC_SHARED) {
        throw new UserError(`The program set kernel attribute ${attribute}, which warpstep does not support.`);
      }
      const most = LIMITS.sharedBytesOptIn - kernel.staticSharedBytes;
      if (value < 0 || value > most)
        throw invalidValue(`this kernel can have ${most} bytes of dynamic shared memory, not ${value}`);
      kernel.maxDynamicSharedBytes = value;
    },
  ),
};
