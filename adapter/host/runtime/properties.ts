import { alignUp, LIMITS } from '../../../emulator/index';
import { RESERVED_SHARED_BYTES, WARP_SIZE } from './execution/occupancy';
import { PITCH_ALIGNMENT, TEXTURE_ALIGNMENT, TEXTURE_LIMITS } from './textures/limits';

export const DEVICE_NAME = 'warpstep emulated GPU';
const NAME_BYTES = 256;
/** Where it starts and ends in the struct. */
export const UUID = [NAME_BYTES, NAME_BYTES + 16] as const;
/** Where the numbers start, after the name, the UUID, the LUID and its mask. */
const HEADER_BYTES = 284;
const STRUCT_BYTES = { 12: 1032, 13: 1008 };
const REGISTERS = 65536;
/** In kilohertz. One warp instruction counts as a nanosecond. */
const CLOCK_RATE = 1_000_000;

interface Field {
  readonly name: string;
  readonly values: readonly number[];
  /** The `cudaDeviceAttr` of the first value. The other values follow it. */
  readonly attribute?: number;
  readonly bytes: 4 | 8;
  /** CUDA 13 took it out of the struct. */
  readonly removed?: boolean;
}

const int = (name: string, value: number | readonly number[], attribute?: number): Field => ({
  name,
  values: [value].flat(),
  attribute,
  bytes: 4,
});
const size = (name: string, value: number, attribute?: number): Field => ({ ...int(name, value, attribute), bytes: 8 });
const removed = (field: Field): Field => ({ ...field, removed: true });
const zeros = (name: string, count: number): Field => int(name, new Array<number>(count).fill(0));
const limits = (of: string, attributes: Partial<Record<keyof typeof TEXTURE_LIMITS, number>>): Field[] =>
  Object.entries(attributes).map(([kind, attribute]) =>
    int(`max${of}${kind}`, TEXTURE_LIMITS[kind as keyof typeof TEXTURE_LIMITS], attribute),
  );

/** `cudaDeviceProp` in order. What follows these fields describes features that we lack, and is zero. */
const FIELDS: readonly Field[] = [
  size('totalGlobalMem', LIMITS.globalBytes),
  size('sharedMemPerBlock', LIMITS.sharedBytes, 8),
  int('regsPerBlock', REGISTERS, 12),
  int('warpSize', WARP_SIZE, 10),
  size('memPitch', 2 ** 31 - 1, 11),
  int('maxThreadsPerBlock', LIMITS.threadsPerBlock, 1),
  int('maxThreadsDim', LIMITS.block, 2),
  int('maxGridSize', LIMITS.grid, 5),
  removed(int('clockRate', CLOCK_RATE, 13)),
  size('totalConstMem', LIMITS.constantBytes, 9),
  int('major, minor', LIMITS.computeCapability, 75),
  size('textureAlignment', TEXTURE_ALIGNMENT, 14),
  size('texturePitchAlignment', PITCH_ALIGNMENT, 51),
  removed(int('deviceOverlap', 1, 15)),
  int('multiProcessorCount', LIMITS.multiprocessors, 16),
  removed(int('kernelExecTimeoutEnabled', 0, 17)),
  int('integrated', 0, 18),
  int('canMapHostMemory', 1, 19),
  removed(int('computeMode', 0, 20)),
  ...limits('Texture', { '1D': 21, '1DMipmap': 77 }),
  ...limits('Texture', { '1DLinear': 69 }).map(removed),
  ...limits('Texture', { '2D': 22, '2DMipmap': 73, '2DLinear': 70, '2DGather': 45, '3D': 24, '3DAlt': 47 }),
  ...limits('Texture', { Cubemap: 52, '1DLayered': 42, '2DLayered': 27, CubemapLayered: 53 }),
  ...limits('Surface', { '1D': 55, '2D': 56, '3D': 58, '1DLayered': 61, '2DLayered': 63 }),
  ...limits('Surface', { Cubemap: 66, CubemapLayered: 67 }),
  size('surfaceAlignment', 512, 30),
  int('concurrentKernels', 0, 31),
  zeros('ECCEnabled to tccDriver', 5),
  int('asyncEngineCount', 1, 40),
  int('unifiedAddressing', 1, 41),
  removed(int('memoryClockRate', CLOCK_RATE, 36)),
  int('memoryBusWidth', 128, 37),
  int('l2CacheSize', 2 ** 20, 38),
  int('persistingL2CacheMaxSize', 0, 108),
  int('maxThreadsPerMultiProcessor', LIMITS.threadsPerMultiprocessor, 39),
  int('streamPrioritiesSupported', 1, 78),
  int('globalL1CacheSupported', 1, 79),
  int('localL1CacheSupported', 1, 80),
  size('sharedMemPerMultiprocessor', LIMITS.sharedBytesPerMultiprocessor, 81),
  int('regsPerMultiprocessor', REGISTERS, 82),
  int('managedMemory', 1, 83),
  zeros('isMultiGpuBoard to hostNativeAtomicSupported', 3),
  removed(int('singleToDoublePrecisionPerfRatio', 2, 87)),
  zeros('pageableMemoryAccess to canUseHostPointerForRegisteredMem', 4),
  int('cooperativeLaunch', 1, 95),
  removed(int('cooperativeMultiDeviceLaunch', 0)),
  size('sharedMemPerBlockOptin', LIMITS.sharedBytesOptIn, 97),
  zeros('pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost', 2),
  int('maxBlocksPerMultiProcessor', LIMITS.blocksPerMultiprocessor, 106),
  int('accessPolicyMaxWindowSize', 0, 109),
  size('reservedSharedMemPerBlock', RESERVED_SHARED_BYTES, 111),
  int('hostRegisterSupported', 1, 99),
  zeros('sparseCudaArraySupported to timelineSemaphoreInteropSupported', 3),
  int('memoryPoolsSupported', 1, 115),
];

const ATTRIBUTES = new Map(
  FIELDS.flatMap(({ attribute, values }) =>
    attribute ? values.map((value, index) => [attribute + index, value] as const) : [],
  ),
);

/** An attribute that is not listed asks about a feature that we lack. */
export function deviceAttribute(attribute: number): number {
  return ATTRIBUTES.get(attribute) ?? 0;
}

export function deviceProperties(release: 12 | 13): Buffer {
  const struct = Buffer.alloc(STRUCT_BYTES[release]);
  struct.write(DEVICE_NAME);
  struct.write(DEVICE_NAME, UUID[0], UUID[1] - UUID[0]);
  let offset = HEADER_BYTES;
  for (const { values, bytes } of FIELDS.filter((field) => release === 12 || !field.removed)) {
    offset = alignUp(offset, bytes);
    for (const value of values) {
      offset = bytes === 4 ? struct.writeInt32LE(value, offset) : struct.writeBigUInt64LE(BigInt(value), offset);
    }
  }
  return struct;
}
