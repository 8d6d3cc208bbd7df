import type { DeviceFunction } from './code/device-function';
import { LIMITS, volume, type Dim3 } from './limits';

export interface LaunchShape {
  readonly grid: Dim3;
  readonly block: Dim3;
  /** Dynamic shared memory. */
  readonly sharedBytes: number;
  /** For a cooperative launch: the address of the zeroed words with which its blocks wait for each other. */
  readonly workspace?: number;
}

/** A launch that the device refuses. */
export class LaunchError extends Error {
  constructor(
    readonly reason: 'shape' | 'launch-bounds' | 'shared-memory' | 'out-of-memory',
    message: string,
  ) {
    super(message);
  }
}

function checkShape(kernel: DeviceFunction, shape: LaunchShape): void {
  for (const name of ['grid', 'block'] as const) {
    if (shape[name].every((size, axis) => size >= 1 && size <= LIMITS[name][axis])) continue;
    throw new LaunchError(
      'shape',
      `a ${name} of (${shape[name].join()}) is not between (1,1,1) and (${LIMITS[name].join()})`,
    );
  }
  const threads = volume(shape.block);
  if (threads > LIMITS.threadsPerBlock)
    throw new LaunchError('shape', `a block of ${threads} threads exceeds the limit of ${LIMITS.threadsPerBlock}`);
  const [most, exact] = [kernel.ptx.directives.get('maxntid'), kernel.ptx.directives.get('reqntid')];
  const bound = most?.reduce((a, b) => a * b, 1) ?? Infinity;
  if (threads > bound)
    throw new LaunchError(
      'launch-bounds',
      `a block of ${threads} threads exceeds the kernel's launch bounds of ${bound}`,
    );
  if (exact && shape.block.some((size, axis) => size !== (exact[axis] ?? 1))) {
    throw new LaunchError('launch-bounds', `the kernel requires a block of (${exact.join()})`);
  }
}

function checkMemory(kernel: DeviceFunction, { sharedBytes }: LaunchShape): void {
  const { staticSharedBytes, maxDynamicSharedBytes, localBytes } = kernel;
  if (staticSharedBytes > LIMITS.sharedBytes) {
    throw new LaunchError(
      'shared-memory',
      `the kernel's ${staticSharedBytes} bytes of shared variables exceed the limit of ${LIMITS.sharedBytes}`,
    );
  }
  const most = Math.min(maxDynamicSharedBytes, LIMITS.sharedBytesOptIn - staticSharedBytes);
  if (sharedBytes > most)
    throw new LaunchError(
      'shared-memory',
      `${sharedBytes} bytes of dynamic shared memory exceed the kernel's limit of ${most}`,
    );
  if (localBytes > LIMITS.localBytes) {
    throw new LaunchError(
      'out-of-memory',
      `the kernel's ${localBytes} bytes of local memory for each thread exceed the limit of ${LIMITS.localBytes}`,
    );
  }
}

/** Throws `LaunchError`. */
export function checkLaunch(kernel: DeviceFunction, shape: LaunchShape): void {
  checkShape(kernel, shape);
  checkMemory(kernel, shape);
}
