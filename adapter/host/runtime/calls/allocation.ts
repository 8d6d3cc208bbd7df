import { alignUp, LIMITS } from '../../../../emulator/index';
import { call, type Call } from '../call';
import type { Context } from '../context';
import { PITCHED } from '../memory/copy-3d';
import type { MemoryKind } from '../memory/host-memory';
import { CudaError, hex, invalidValue } from '../status';
import { requirePointer } from '../transport/caller';
import { bytesOf } from '../transport/struct';

const PITCH_ALIGNMENT = 512;
/** `cudaMemoryType` */
const MEMORY_TYPES = { pinned: 1, device: 2, managed: 3 };
const NO_DEVICE = -2;
/** `cudaHostAllocMapped`. With one address space, all pinned memory is. */
const MAPPED = 2;

function allocate(result: number, size: number, kind: MemoryKind, context: Context, flags = 0): Promise<number> {
  requirePointer(result);
  context.streams.forbidDuringCapture();
  return context.memory.allocate(size, kind, { flags });
}

function allocating(kind: MemoryKind): Call {
  return call({ result: 'pointer', size: 'size' }, async ({ result, size }, context, caller) =>
    caller.setWord(result, await allocate(result, size, kind, context)),
  );
}

function freeing(pinned: boolean): Call {
  return call({ address: 'pointer' }, async ({ address }, context) => {
    if (address) context.streams.forbidDuringCapture();
    await (pinned ? context.memory.freeInCall(address, true) : context.free(address));
    await context.memory.synchronize();
  });
}

/** There is nowhere to move pages to. Some GPUs take hints for ordinary host memory too, so that is no error. */
function takeHint({ address }: { address: number }, { memory }: Context): void {
  if (memory.kindAt(address) === 'managed') return;
  throw new CudaError('cudaErrorInvalidValue', `${hex(address)} is not managed memory`, { severity: 'warning' });
}

const placementHint = call({ address: 'pointer' }, takeHint);

export const ALLOCATION_CALLS = {
  cudaMalloc: allocating('device'),
  cudaMallocManaged: allocating('managed'),
  cudaMallocHost: allocating('pinned'),
  cudaFree: freeing(false),
  cudaFreeHost: freeing(true),
  cudaMemPrefetchAsync: placementHint,
  cudaMemPrefetchAsync_v2: placementHint,
  cudaMemAdvise: placementHint,
  cudaMemAdvise_v2: placementHint,
  cudaStreamAttachMemAsync: call({ stream: 'pointer', address: 'pointer' }, takeHint),

  cudaMallocPitch: call(
    { result: 'pointer', pitchResult: 'pointer', width: 'size', height: 'size' },
    async ({ result, pitchResult, width, height }, context, caller) => {
      const pitch = alignUp(width, PITCH_ALIGNMENT);
      requirePointer(pitchResult);
      caller.setWord(result, await allocate(result, pitch * height, 'device', context));
      caller.setWord(pitchResult, pitch);
    },
  ),

  cudaMalloc3D: call(
    { result: 'pointer', extent: 'extent' },
    async ({ result, extent: [width, height, depth] }, context, caller) => {
      const pitch = alignUp(width, PITCH_ALIGNMENT);
      const address = await allocate(result, pitch * height * depth, 'device', context);
      caller.set(result, bytesOf(PITCHED, { address, pitch, width, height }));
    },
  ),

  cudaHostAlloc: call(
    { result: 'pointer', size: 'size', flags: 'int' },
    async ({ result, size, flags }, context, caller) =>
      caller.setWord(result, await allocate(result, size, 'pinned', context, flags)),
  ),

  cudaHostRegister: call({ address: 'pointer', size: 'size', flags: 'int' }, ({ address, size, flags }, { memory }) =>
    memory.register(address, size, flags),
  ),

  cudaHostUnregister: call({ address: 'pointer' }, ({ address }, { memory }) => memory.unregister(address)),

  cudaHostGetDevicePointer: call(
    { result: 'pointer', address: 'pointer' },
    async ({ result, address }, { memory }, caller) => caller.setWord(result, await memory.map(address)),
  ),

  cudaHostGetFlags: call({ result: 'pointer', address: 'pointer' }, ({ result, address }, { memory }, caller) => {
    const range = memory.rangeAt(address);
    // This is also how programs ask whether memory is pinned.
    if (range?.kind !== 'pinned')
      throw new CudaError('cudaErrorInvalidValue', `${hex(address)} is not pinned memory`, { severity: 'none' });
    caller.setInt(result, range.flags | MAPPED);
  }),

  cudaPointerGetAttributes: call(
    { result: 'pointer', address: 'pointer' },
    async ({ result, address }, { memory }, caller) => {
      if (!result) throw invalidValue('the result is null');
      const kind = memory.rangeAt(address)?.kind;
      const pointers = await memory.pointersTo(address);
      caller.set(result, kind ? Int32Array.of(MEMORY_TYPES[kind], 0) : Int32Array.of(0, NO_DEVICE));
      caller.setWord(result + 8, pointers.device);
      caller.setWord(result + 16, pointers.host);
    },
  ),

  cudaMemGetInfo: call({ free: 'pointer', total: 'pointer' }, ({ free, total }, { device }, caller) => {
    const used = [...device.memory.allocations()].reduce((sum, { size }) => sum + size, 0);
    if (free) caller.setWord(free, Math.max(0, LIMITS.globalBytes - used));
    if (total) caller.setWord(total, LIMITS.globalBytes);
  }),
};
