import { call, type Call, hostCall } from '../call';
import type { Context } from '../context';
import { deviceAttribute, deviceProperties } from '../properties';
import { CudaError } from '../status';

const LAST_ATTRIBUTE = 147;
const STACK_LIMIT = 0;
/** The defaults of the other `cudaLimit` values. They are remembered, and limit nothing. */
const DEFAULT_LIMITS = new Map([
  [1, 2 ** 20],
  [2, 8 * 2 ** 20],
  [4, 2048],
  [5, 64],
  [6, 0],
]);
const NEWEST_RUNTIME = 13000;

/** Programs count devices by asking until one fails, so this is not a finding. */
function checkOrdinal(ordinal: number): void {
  if (ordinal !== 0) throw new CudaError('cudaErrorInvalidDevice', 'the only device is 0', { severity: 'none' });
}

function limitOf(limit: number, { device, limits }: Context): number {
  const value = limit === STACK_LIMIT ? device.stackBytes : (limits.get(limit) ?? DEFAULT_LIMITS.get(limit));
  if (value === undefined)
    throw new CudaError('cudaErrorUnsupportedLimit', `there is no limit ${limit}`, { severity: 'none' });
  return value;
}

/** PTX 8.8 came with CUDA 12.9, and 9.0 with 13.0. */
function runtimeVersion({ loaded }: Context): number {
  if (loaded.length === 0) return NEWEST_RUNTIME;
  const [major, minor] = loaded[0].ptx.version.split('.').map(Number);
  return (major + 4) * 1000 + (major === 8 && minor === 8 ? 9 : major === 8 && minor === 7 ? 8 : minor) * 10;
}

function answering(value: (context: Context) => number): Call {
  return hostCall({ result: 'pointer' }, ({ result }, context, caller) => caller.setInt(result, value(context)));
}

function properties(release: 12 | 13): Call {
  return hostCall({ result: 'pointer', ordinal: 'int' }, ({ result, ordinal }, _, caller) => {
    checkOrdinal(ordinal);
    caller.set(result, deviceProperties(release));
  });
}

/** A setting for caches or a profiler, neither of which the device has. */
const noEffect = call({}, () => {});

export const DEVICE_CALLS = {
  cudaGetDeviceCount: answering(() => 1),
  cudaGetDevice: answering(() => 0),
  cudaSetDevice: hostCall({ ordinal: 'int' }, ({ ordinal }) => checkOrdinal(ordinal)),
  cudaChooseDevice: answering(() => 0),
  cudaGetDeviceFlags: answering(({ deviceFlags }) => deviceFlags),
  cudaSetDeviceFlags: hostCall({ flags: 'int' }, ({ flags }, context) => void (context.deviceFlags = flags)),
  cudaRuntimeGetVersion: answering(runtimeVersion),
  cudaDriverGetVersion: answering((context) => Math.max(NEWEST_RUNTIME, runtimeVersion(context))),
  cudaGetDeviceProperties: properties(13),
  cudaGetDeviceProperties_v2: properties(12),
  cudaDeviceReset: hostCall({}, (_, context) => context.reset()),
  cudaDeviceSetCacheConfig: noEffect,
  cudaDeviceSetSharedMemConfig: noEffect,
  cudaProfilerStart: noEffect,
  cudaProfilerStop: noEffect,

  cudaDeviceGetAttribute: hostCall(
    { result: 'pointer', attribute: 'int', ordinal: 'int' },
    ({ result, attribute, ordinal }, _, caller) => {
      checkOrdinal(ordinal);
      if (attribute < 1 || attribute > LAST_ATTRIBUTE) {
        throw new CudaError('cudaErrorInvalidValue', `there is no attribute ${attribute}`, { severity: 'none' });
      }
      caller.setInt(result, deviceAttribute(attribute));
    },
  ),

  cudaDeviceGetLimit: call({ result: 'pointer', limit: 'int' }, ({ result, limit }, context, caller) =>
    caller.setWord(result, limitOf(limit, context)),
  ),

  cudaDeviceSetLimit: call({ limit: 'int', value: 'size' }, ({ limit, value }, context) => {
    limitOf(limit, context);
    if (limit === STACK_LIMIT) context.device.stackBytes = value;
    else context.limits.set(limit, value);
  }),
};
