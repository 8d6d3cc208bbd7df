import { alignUp, type Device, type DeviceFunction, LIMITS } from '../../../../emulator/index';
import { maySyncGrid } from './module-traits';

export const WARP_SIZE = 32;
/** What the system takes of a multiprocessor's shared memory for each block, in bytes. */
export const RESERVED_SHARED_BYTES = 1024;
const SHARED_GRANULE = 128;

function maxThreadsOf(kernel: DeviceFunction): number {
  const bound = kernel.ptx.directives.get('maxntid') ?? kernel.ptx.directives.get('reqntid');
  return Math.min(LIMITS.threadsPerBlock, bound?.reduce((product, extent) => product * extent) ?? Infinity);
}

/** How many blocks fit on a multiprocessor. PTX has no limit on registers, so they never decide. */
function fittingBlocks(kernel: DeviceFunction, threads: number, dynamicBytes: number): number {
  if (threads > maxThreadsOf(kernel) || dynamicBytes > kernel.maxDynamicSharedBytes) return 0;
  const shared = alignUp(kernel.staticSharedBytes + dynamicBytes + RESERVED_SHARED_BYTES, SHARED_GRANULE);
  return Math.min(
    LIMITS.blocksPerMultiprocessor,
    Math.floor(LIMITS.threadsPerMultiprocessor / alignUp(threads, WARP_SIZE)),
    Math.floor(LIMITS.sharedBytesPerMultiprocessor / shared),
  );
}

/** No more than the emulator keeps resident, except that a kernel which can run at all gets one. */
export function activeBlocks(device: Device, kernel: DeviceFunction, threads: number, dynamicBytes: number): number {
  const resident = Math.floor(cooperativeBlocks(device, kernel, threads, dynamicBytes) / LIMITS.multiprocessors);
  return Math.min(fittingBlocks(kernel, threads, dynamicBytes), Math.max(1, resident));
}

/** The largest grid whose blocks can all wait for each other. */
export function cooperativeBlocks(
  device: Device,
  kernel: DeviceFunction,
  threads: number,
  dynamicBytes: number,
): number {
  const fitting = LIMITS.multiprocessors * fittingBlocks(kernel, threads, dynamicBytes);
  return fitting && Math.min(fitting, device.residentBlocks(kernel, threads, dynamicBytes));
}

/**
 * The block size that a kernel is said to allow. Programs size a cooperative grid by it, with a block on every
 * multiprocessor, so large stacks lower it as many registers do on a GPU.
 */
export function statedThreads(device: Device, kernel: DeviceFunction): number {
  const most = maxThreadsOf(kernel);
  if (!maySyncGrid(kernel)) return most;
  for (let threads = most; threads > 0; threads = alignUp(threads, WARP_SIZE) - WARP_SIZE)
    if (device.residentBlocks(kernel, threads, kernel.maxDynamicSharedBytes) >= LIMITS.multiprocessors) return threads;
  return most;
}

/** The dynamic shared memory that each of so many blocks on a multiprocessor can have. */
export function spareSharedBytes(kernel: DeviceFunction, blocks: number): number {
  const share = Math.floor(LIMITS.sharedBytesPerMultiprocessor / blocks / SHARED_GRANULE) * SHARED_GRANULE;
  return Math.min(kernel.maxDynamicSharedBytes, share - RESERVED_SHARED_BYTES - kernel.staticSharedBytes);
}

/** The largest of the block sizes that put the most threads on a multiprocessor. */
export async function bestBlockSize(
  device: Device,
  kernel: DeviceFunction,
  limit: number,
  bytesFor: (threads: number) => Promise<number> | number,
): Promise<{ threads: number; blocks: number }> {
  let best = { threads: 0, blocks: 0 };
  for (
    let threads = Math.min(limit, statedThreads(device, kernel));
    threads > 0;
    threads = alignUp(threads, WARP_SIZE) - WARP_SIZE
  ) {
    const blocks = activeBlocks(device, kernel, threads, await bytesFor(threads));
    if (blocks * threads > best.blocks * best.threads) best = { threads, blocks };
  }
  return best;
}
