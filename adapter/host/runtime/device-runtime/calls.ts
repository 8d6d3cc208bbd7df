import { checkAttribute, checkOrdinal, limitOf } from '../calls/device';
import { functionAttributes } from '../calls/kernels';
import { activeBlocks } from '../execution/occupancy';
import { COPY_3D, decodeCopy } from '../memory/copy-3d';
import { DEFAULT_KIND, linear, type Copy, type Fill } from '../memory/transfer';
import { deviceAttribute } from '../properties';
import { runtimeVersion } from '../release';
import { codeOf, CudaError, describeCode, hex, invalidValue } from '../status';
import type { DeviceCall, DeviceCalls } from './call';
import { checkHandle } from './grid';
import { LAUNCHES } from './launches';

const NON_BLOCKING = 1;
const DISABLE_TIMING = 2;
/** `cudaSharedMemBankSizeFourByte` */
const FOUR_BYTE_BANKS = 1;

type Handler = DeviceCalls[string];

const answering =
  (value: (call: DeviceCall) => number): Handler =>
  (call) =>
    call.setInt(call.word(), value(call));

function creating(kind: 'streams' | 'events', required: number, name: string): Handler {
  return (call) => {
    const result = call.word();
    if (!(call.int() & required)) throw invalidValue(`in device code the flags must have ${name}`);
    const handle = call.context.deviceRuntime.newHandle();
    call.grid[kind].add(handle);
    call.setWord(result, handle);
  };
}

function destroying(kind: 'streams' | 'events', noun: string): Handler {
  return (call) => {
    const handle = call.word();
    checkHandle(call.grid[kind], noun, handle);
    call.grid[kind].delete(handle);
  };
}

const recordEvent: Handler = (call) => call.grid.checkEvent(call.word(), call.word());

const describing =
  (part: 'name' | 'text'): Handler =>
  (call) =>
    call.context.deviceRuntime.keep(describeCode(call.int())[part]);

const occupancy = answering((call) => activeBlocks(call.context.device, call.kernel(), call.int(), call.word()));

function inGlobalMemory({ context }: DeviceCall, address: number): void {
  if (!context.device.memory.find(address)) throw invalidValue(`${hex(address)} is not in global memory`);
}

function copying(decode: (call: DeviceCall) => Copy): Handler {
  return (call) => {
    const copy = decode(call);
    if (copy.width > 0) for (const address of [copy.to, copy.from]) inGlobalMemory(call, address);
    call.grid.enqueue(call.word(), { kind: 'memcpy', copy: { ...copy, kind: DEFAULT_KIND }, site: call.site() });
  };
}

function filling(decode: (call: DeviceCall) => Fill): Handler {
  return (call) => {
    const fill = decode(call);
    if (fill.width > 0) inGlobalMemory(call, fill.to);
    call.grid.enqueue(call.word(), { kind: 'memset', fill, site: call.site() });
  };
}

/** By the name without `cuda`. */
export const DEVICE_RUNTIME: DeviceCalls = {
  ...LAUNCHES,

  GetLastError: ({ grid, thread }) => codeOf(grid.lastError(thread, 'cudaSuccess')),
  PeekAtLastError: ({ grid, thread }) => codeOf(grid.lastError(thread)),
  GetErrorName: describing('name'),
  GetErrorString: describing('text'),

  StreamCreateWithFlags: creating('streams', NON_BLOCKING, 'cudaStreamNonBlocking'),
  StreamDestroy: destroying('streams', 'stream'),
  EventCreateWithFlags: creating('events', DISABLE_TIMING, 'cudaEventDisableTiming'),
  EventDestroy: destroying('events', 'event'),
  EventRecord: recordEvent,
  EventRecordWithFlags: recordEvent,
  StreamWaitEvent(call) {
    const stream = call.word();
    call.grid.checkEvent(call.word(), stream);
  },

  Malloc(call) {
    const [result, size] = [call.word(), call.word()];
    const address = call.context.device.mallocHeap.allocate(size);
    call.setWord(result, address);
    if (address) return;
    const cause = `the heap has no room for ${size} bytes. Raise cudaLimitMallocHeapSize`;
    throw new CudaError('cudaErrorMemoryAllocation', cause, { severity: 'warning' });
  },
  Free(call) {
    const address = call.word();
    const problem = address && call.context.device.mallocHeap.free(address);
    if (problem) throw invalidValue(problem);
  },

  MemcpyAsync: copying((call) => linear(call.word(), call.word(), call.word(), call.int())),
  Memcpy2DAsync: copying((call) => {
    const [to, toPitch, from, fromPitch, width, height] = call.words(6);
    return { to, toPitch, from, fromPitch, width, height, kind: call.int() };
  }),
  Memcpy3DAsync: copying((call) => {
    const bytes = call.thread.read(BigInt(call.word()), COPY_3D.size);
    return decodeCopy(COPY_3D.decode(Buffer.from(bytes), 0), call.context);
  }),
  MemsetAsync: filling((call) => {
    const [to, value, width] = [call.word(), call.int(), call.word()];
    return { to, value, width, height: 1, pitch: width };
  }),
  Memset2DAsync: filling((call) => {
    const [to, pitch, value, width, height] = [...call.words(2), call.int(), ...call.words(2)];
    return { to, pitch, value, width, height };
  }),
  Memset3DAsync: filling((call) => {
    const [to, pitch, , rows, value, width, height, depth] = [...call.words(4), call.int(), ...call.words(3)];
    return { to, pitch, slice: pitch * rows, value, width, height, depth };
  }),

  GetDevice: answering(() => 0),
  GetDeviceCount: answering(() => 1),
  RuntimeGetVersion: answering(({ context }) => runtimeVersion(context)),
  DeviceGetCacheConfig: answering(({ context }) => context.cacheConfig),
  DeviceGetSharedMemConfig: answering(() => FOUR_BYTE_BANKS),
  DeviceGetLimit: (call) => call.setWord(call.word(), limitOf(call.int(), call.context)),
  DeviceGetAttribute: answering((call) => {
    const attribute = call.int();
    checkOrdinal(call.int());
    checkAttribute(attribute);
    return deviceAttribute(attribute);
  }),
  FuncGetAttributes: (call) => call.set(call.word(), functionAttributes(call.context.device, call.kernel())),
  OccupancyMaxActiveBlocksPerMultiprocessor: occupancy,
  OccupancyMaxActiveBlocksPerMultiprocessorWithFlags: occupancy,
};
