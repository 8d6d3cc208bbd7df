import { call, type Call, hostCall } from '../call';
import type { Context } from '../context';
import { DEVICE_NAME, deviceAttribute, deviceProperties } from '../properties';
import { NEWEST_RUNTIME, runtimeVersion } from '../release';
import { CudaError, invalidValue } from '../status';

const LAST_ATTRIBUTE = 147;
const STACK_LIMIT = 0;
const HEAP_LIMIT = 2;
/** The defaults of the other `cudaLimit` values. They are remembered, and limit nothing. */
const DEFAULT_LIMITS = new Map([
  [1, 2 ** 20],
  [4, 2048],
  [5, 64],
  [6, 0],
]);
const PCI_BUS_ID = '0000:00:00.0';

/** Programs count devices by asking until one fails, so by default this is not a finding. */
export function checkOrdinal(ordinal: number, severity: 'error' | 'none' = 'none'): void {
  if (ordinal !== 0) throw new CudaError('cudaErrorInvalidDevice', 'the only device is 0', { severity });
}

export function checkAttribute(attribute: number): void {
  if (attribute >= 1 && attribute <= LAST_ATTRIBUTE) return;
  throw new CudaError('cudaErrorInvalidValue', `there is no attribute ${attribute}`, { severity: 'none' });
}

export function limitOf(limit: number, { device, limits }: Context): number {
  if (limit === HEAP_LIMIT) return device.mallocHeap.limit;
  const value = limit === STACK_LIMIT ? device.stackBytes : (limits.get(limit) ?? DEFAULT_LIMITS.get(limit));
  if (value === undefined)
    throw new CudaError('cudaErrorUnsupportedLimit', `there is no limit ${limit}`, { severity: 'none' });
  return value;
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

function deviceText(text: string): Call {
  return hostCall({ result: 'pointer', room: 'int', ordinal: 'int' }, ({ result, room, ordinal }, _, caller) => {
    checkOrdinal(ordinal);
    if (room < 1) throw invalidValue('there is no room for the text');
    caller.set(result, Buffer.from(`${text.slice(0, room - 1)}\0`));
  });
}

/** A setting for caches or a profiler, neither of which the device has. */
const noEffect = call({}, () => {});

export const DEVICE_CALLS = {
  cudaGetDeviceCount: answering(() => 1),
  cudaGetDevice: answering(() => 0),
  cudaSetDevice: hostCall({ ordinal: 'int' }, ({ ordinal }, { contexts }) => {
    checkOrdinal(ordinal);
    contexts.stack.splice(-1, 1, contexts.primary);
  }),
  cudaInitDevice: call({ ordinal: 'int' }, ({ ordinal }) => checkOrdinal(ordinal)),
  cudaChooseDevice: answering(() => 0),
  cudaGetDeviceFlags: answering(({ contexts }) => contexts.primary.flags),
  cudaSetDeviceFlags: hostCall({ flags: 'int' }, ({ flags }, context) => void (context.contexts.primary.flags = flags)),
  cudaRuntimeGetVersion: answering(runtimeVersion),
  cudaDriverGetVersion: answering((context) => Math.max(NEWEST_RUNTIME, runtimeVersion(context))),
  cudaGetDeviceProperties: properties(13),
  cudaGetDeviceProperties_v2: properties(12),
  cudaDeviceReset: hostCall({}, (_, context) => context.reset()),
  cudaDeviceSetCacheConfig: call({ value: 'int' }, ({ value }, context) => void (context.cacheConfig = value)),
  cudaDeviceGetCacheConfig: answering(({ cacheConfig }) => cacheConfig),
  cudaCtxResetPersistingL2Cache: noEffect,
  cudaDeviceSetSharedMemConfig: noEffect,
  cudaProfilerStart: noEffect,
  cudaProfilerStop: noEffect,

  cudaDeviceCanAccessPeer: hostCall(
    { result: 'pointer', ordinal: 'int', peer: 'int' },
    ({ result, ordinal, peer }, _, caller) => {
      checkOrdinal(ordinal || peer);
      caller.setInt(result, 0);
    },
  ),

  cudaDeviceGetPCIBusId: deviceText(PCI_BUS_ID),
  cuDeviceGetName: deviceText(DEVICE_NAME),

  cudaDeviceGetAttribute: hostCall(
    { result: 'pointer', attribute: 'int', ordinal: 'int' },
    ({ result, attribute, ordinal }, _, caller) => {
      checkOrdinal(ordinal);
      checkAttribute(attribute);
      caller.setInt(result, deviceAttribute(attribute));
    },
  ),

  cudaDeviceGetLimit: call({ result: 'pointer', limit: 'int' }, ({ result, limit }, context, caller) =>
    caller.setWord(result, limitOf(limit, context)),
  ),

  cudaDeviceSetLimit: call({ limit: 'int', value: 'size' }, ({ limit, value }, context) => {
    limitOf(limit, context);
    if (limit === STACK_LIMIT) context.device.stackBytes = value;
    else if (limit === HEAP_LIMIT) context.device.mallocHeap.limit = value;
    else context.limits.set(limit, value);
  }),
};
