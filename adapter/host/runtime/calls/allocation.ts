import { alignUp, LIMITS } from '../../../../emulator/index';
import { call, type Call } from '../call';
import { requirePointer } from '../caller';
import type { Context } from '../context';
import type { MemoryKind } from '../host-memory';
import { CudaError, hex } from '../status';

const PITCH_ALIGNMENT = 512;
/** `cudaMemoryType` */
const MEMORY_TYPES = { pinned: 1, device: 2, managed: 3 };
const NO_DEVICE = -2;

function allocating(kind: MemoryKind): Call {
  return call({ result: 'pointer', size: 'size' }, async ({ result, size }, { memory }, caller) => {
    caller.setWord(requirePointer(result), await memory.allocate(size, kind));
  });
}

function freeing(pinned: boolean): Call {
  return call({ address: 'pointer' }, ({ address }, { memory }) => {
    memory.free(address, pinned);
    return memory.synchronize();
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
  cudaMallocAsync: allocating('device'),
  cudaMallocManaged: allocating('managed'),
  cudaMallocHost: allocating('pinned'),
  cudaHostAlloc: allocating('pinned'),
  cudaFree: freeing(false),
  cudaFreeAsync: freeing(false),
  cudaFreeHost: freeing(true),
  cudaMemPrefetchAsync: placementHint,
  cudaMemPrefetchAsync_v2: placementHint,
  cudaMemAdvise: placementHint,
  cudaMemAdvise_v2: placementHint,
  cudaStreamAttachMemAsync: call({ stream: 'pointer', address: 'pointer' }, takeHint),

  cudaMallocPitch: call(
    { result: 'pointer', pitchResult: 'pointer', width: 'size', height: 'size' },
    async ({ result, pitchResult, width, height }, { memory }, caller) => {
      const pitch = alignUp(width, PITCH_ALIGNMENT);
      caller.setWord(pitchResult, pitch);
      caller.setWord(requirePointer(result), await memory.allocate(pitch * height, 'device'));
    },
  ),

  cudaHostGetDevicePointer: call(
    { result: 'pointer', address: 'pointer' },
    ({ result, address }, { memory }, caller) => {
      memory.markMapped(address);
      caller.setWord(result, address);
    },
  ),

  cudaPointerGetAttributes: call(
    { result: 'pointer', address: 'pointer' },
    ({ result, address }, { memory }, caller) => {
      const kind = memory.kindAt(address);
      caller.set(result, kind ? Int32Array.of(MEMORY_TYPES[kind], 0) : Int32Array.of(0, NO_DEVICE));
      caller.setWord(result + 8, kind ? address : 0);
      caller.setWord(result + 16, kind === 'device' ? 0 : address);
    },
  ),

  cudaMemGetInfo: call({ free: 'pointer', total: 'pointer' }, ({ free, total }, { device }, caller) => {
    const used = [...device.memory.allocations()].reduce((sum, { size }) => sum + size, 0);
    if (free) caller.setWord(free, Math.max(0, LIMITS.globalBytes - used));
    if (total) caller.setWord(total, LIMITS.globalBytes);
  }),
};
