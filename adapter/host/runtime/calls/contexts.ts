import { LIMITS } from '../../../../emulator/index';
import { call, type Call, hostCall } from '../call';
import type { Context } from '../context';
import type { DriverContext } from '../driver/contexts';
import { unloadImage } from '../driver/images';
import { deviceProperties, UUID } from '../properties';
import { CudaError, describeDriverCode, invalidValue, unsupported } from '../status';
import { loadWords } from '../transport/struct';
import { checkOrdinal } from './device';

/** What `cuCtxGetApiVersion` has answered since the last change to the contexts' interface. */
const API_VERSION = 3020;

function create(
  { result, flags, ordinal }: Record<'result' | 'flags' | 'ordinal', number>,
  { contexts, caller }: Context,
): void {
  checkOrdinal(ordinal, 'error');
  const created: DriverContext = { flags, images: new Set() };
  caller.setWord(result, contexts.handles.add(created));
  contexts.stack.push(created);
}

function empty(ended: DriverContext, context: Context): void {
  context.memory.freeAll(ended);
  for (const modules of ended.images) unloadImage(modules, context);
  ended.images.clear();
  context.stickyError = undefined;
}

function resetPrimary(context: Context): Promise<void> {
  empty(context.contexts.primary, context);
  return context.reset();
}

function describing(part: 'name' | 'text'): Call {
  return hostCall({ code: 'int', result: 'pointer' }, async ({ code, result }, _, caller) => {
    const description = describeDriverCode(code);
    caller.setWord(result, description ? await caller.keepText(description[part]) : 0);
    if (!description) throw new CudaError('cudaErrorInvalidValue', `there is no error ${code}`, { severity: 'none' });
  });
}

function aboutDevice(answer: () => ArrayBufferView): Call {
  return hostCall({ result: 'pointer', ordinal: 'int' }, ({ result, ordinal }, _, caller) => {
    checkOrdinal(ordinal);
    caller.set(result, answer());
  });
}

const uuid = aboutDevice(() => deviceProperties(13).subarray(...UUID));

export const CONTEXT_CALLS = {
  cuInit: hostCall({ flags: 'int' }, ({ flags }) => {
    if (flags !== 0) throw invalidValue('the flags must be 0');
  }),
  cuGetErrorName: describing('name'),
  cuGetErrorString: describing('text'),

  cuDeviceGet: aboutDevice(() => Int32Array.of(0)),
  cuDeviceTotalMem_v2: aboutDevice(() => BigUint64Array.of(BigInt(LIMITS.globalBytes))),
  cuDeviceGetUuid: uuid,
  cuDeviceGetUuid_v2: uuid,
  cuDeviceComputeCapability: hostCall(
    { major: 'pointer', minor: 'pointer', ordinal: 'int' },
    ({ major, minor, ordinal }, _, caller) => {
      checkOrdinal(ordinal);
      [major, minor].forEach((result, index) => caller.setInt(result, LIMITS.computeCapability[index]));
    },
  ),

  cuCtxCreate_v2: hostCall({ result: 'pointer', flags: 'int', ordinal: 'int' }, create),
  cuCtxCreate_v4: hostCall(
    { result: 'pointer', options: 'pointer', flags: 'int', ordinal: 'int' },
    async (values, context, caller) => {
      const [affinity, , graphics] = await loadWords(values.options, values.options ? 3 : 0, caller);
      if (affinity || graphics) throw unsupported('created a context with an execution affinity or for graphics');
      create(values, context);
    },
  ),
  cuCtxDestroy_v2: hostCall({ handle: 'pointer' }, ({ handle }, context) => {
    const ended = context.contexts.handles.get(handle);
    if (ended === context.contexts.primary)
      throw new CudaError('cudaErrorDeviceUninitialized', 'the primary context is released, not destroyed');
    empty(ended, context);
    context.contexts.destroy(ended);
  }),
  cuCtxPushCurrent_v2: hostCall(
    { handle: 'pointer' },
    ({ handle }, { contexts }) => void contexts.stack.push(contexts.handles.get(handle)),
  ),
  cuCtxPopCurrent_v2: hostCall({ result: 'pointer' }, ({ result }, { contexts }, caller) => {
    const popped = contexts.stack.pop() ?? contexts.current();
    if (result) caller.setWord(result, contexts.handles.handleOf(popped));
  }),
  cuCtxSetCurrent: hostCall({ handle: 'pointer' }, ({ handle }, { contexts }) => {
    contexts.stack.splice(-1, 1, ...(handle ? [contexts.handles.get(handle)] : []));
  }),
  cuCtxGetCurrent: hostCall({ result: 'pointer' }, ({ result }, { contexts }, caller) => {
    const current = contexts.stack.at(-1);
    caller.setWord(result, current ? contexts.handles.handleOf(current) : 0);
  }),
  cuCtxGetDevice: call({ result: 'pointer' }, ({ result }, _, caller) => caller.setInt(result, 0)),
  cuCtxGetFlags: call({ result: 'pointer' }, ({ result }, { contexts }, caller) =>
    caller.setInt(result, contexts.current().flags),
  ),
  cuCtxGetApiVersion: hostCall({ handle: 'pointer', result: 'pointer' }, ({ handle, result }, { contexts }, caller) => {
    if (handle) contexts.handles.get(handle);
    else contexts.current();
    caller.setInt(result, API_VERSION);
  }),

  cuDevicePrimaryCtxRetain: hostCall(
    { result: 'pointer', ordinal: 'int' },
    ({ result, ordinal }, { contexts }, caller) => {
      checkOrdinal(ordinal, 'error');
      caller.setWord(result, contexts.handles.handleOf(contexts.primary));
      contexts.retained++;
    },
  ),
  cuDevicePrimaryCtxRelease_v2: hostCall({ ordinal: 'int' }, async ({ ordinal }, context) => {
    const { contexts } = context;
    checkOrdinal(ordinal, 'error');
    if (contexts.retained === 0)
      throw new CudaError('cudaErrorDeviceUninitialized', 'the primary context has not been retained');
    if (--contexts.retained === 0 && !contexts.heldByRuntime) await resetPrimary(context);
  }),
  cuDevicePrimaryCtxReset_v2: hostCall({ ordinal: 'int' }, ({ ordinal }, context) => {
    checkOrdinal(ordinal, 'error');
    return resetPrimary(context);
  }),
  cuDevicePrimaryCtxSetFlags_v2: hostCall({ ordinal: 'int', flags: 'int' }, ({ ordinal, flags }, { contexts }) => {
    checkOrdinal(ordinal, 'error');
    contexts.primary.flags = flags;
  }),
  cuDevicePrimaryCtxGetState: hostCall(
    { ordinal: 'int', flags: 'pointer', active: 'pointer' },
    ({ ordinal, flags, active }, { contexts }, caller) => {
      checkOrdinal(ordinal);
      caller.setInt(flags, contexts.primary.flags);
      caller.setInt(active, Number(contexts.retained > 0 || contexts.heldByRuntime));
    },
  ),
};
