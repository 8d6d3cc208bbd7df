import { alignUp, type DeviceFunction, LIMITS } from '../../../emulator/index';

export const WARP_SIZE = 32;
/** What the system takes of a multiprocessor's shared memory for each block, in bytes. */
export const RESERVED_SHARED_BYTES = 1024;
const SHARED_GRANULE = 128;

export function maxThreadsOf(kernel: DeviceFunction): number {
  const bound = kernel.ptx.directives.get('maxntid') ?? kernel.ptx.directives.get('reqntid');
  return Math.min(LIMITS.threadsPerBlock, bound?.reduce((product, extent) => product * extent) ?? Infinity);
}

/** How many blocks fit on a multiprocessor. PTX has no limit on registers, so they never decide. */
export function activeBlocks(kernel: DeviceFunction, threads: number, dynamicBytes: number): number {
  if (threads > maxThreadsOf(kernel) || dynamicBytes > kernel.maxDynamicSharedBytes) return 0;
  const shared = alignUp(kernel.staticSharedBytes + dynamicBytes + RESERVED_SHARED_BYTES, SHARED_GRANULE);
  return Math.min(
    LIMITS.blocksPerMultiprocessor,
    Math.floor(LIMITS.threadsPerMultiprocessor / alignUp(threads, WARP_SIZE)),
    Math.floor(LIMITS.sharedBytesPerMultiprocessor / shared),
  );
}
