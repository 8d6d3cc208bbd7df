import type { Fault } from '../../../emulator/index';

/** The codes that we return or that programs commonly name, with the text that programs match against. */
const STATUSES = {
  cudaSuccess: [0, 'no error'],
  cudaErrorInvalidValue: [1, 'invalid argument'],
  cudaErrorMemoryAllocation: [2, 'out of memory'],
  cudaErrorInitializationError: [3, 'initialization error'],
  cudaErrorInvalidConfiguration: [9, 'invalid configuration argument'],
  cudaErrorInvalidPitchValue: [12, 'invalid pitch argument'],
  cudaErrorInvalidSymbol: [13, 'invalid device symbol'],
  cudaErrorInvalidDevicePointer: [17, 'invalid device pointer'],
  cudaErrorInvalidMemcpyDirection: [21, 'invalid copy direction for memcpy'],
  cudaErrorInsufficientDriver: [35, 'CUDA driver version is insufficient for CUDA runtime version'],
  cudaErrorDevicesUnavailable: [46, 'CUDA-capable device(s) is/are busy or unavailable'],
  cudaErrorInvalidDeviceFunction: [98, 'invalid device function'],
  cudaErrorNoDevice: [100, 'no CUDA-capable device is detected'],
  cudaErrorInvalidDevice: [101, 'invalid device ordinal'],
  cudaErrorNoKernelImageForDevice: [209, 'no kernel image is available for execution on the device'],
  cudaErrorUnsupportedLimit: [215, 'limit is not supported on this architecture'],
  cudaErrorPeerAccessUnsupported: [217, 'peer access is not supported between these two devices'],
  cudaErrorInvalidPtx: [218, 'a PTX JIT compilation failed'],
  cudaErrorInvalidResourceHandle: [400, 'invalid resource handle'],
  cudaErrorSymbolNotFound: [500, 'named symbol not found'],
  cudaErrorNotReady: [600, 'device not ready'],
  cudaErrorIllegalAddress: [700, 'an illegal memory access was encountered'],
  cudaErrorLaunchOutOfResources: [701, 'too many resources requested for launch'],
  cudaErrorLaunchTimeout: [702, 'the launch timed out and was terminated'],
  cudaErrorPeerAccessAlreadyEnabled: [704, 'peer access is already enabled'],
  cudaErrorPeerAccessNotEnabled: [705, 'peer access has not been enabled'],
  cudaErrorSetOnActiveProcess: [708, 'cannot set while device is active in this process'],
  cudaErrorAssert: [710, 'device-side assert triggered'],
  cudaErrorHostMemoryAlreadyRegistered: [712, 'part or all of the requested memory range is already mapped'],
  cudaErrorHostMemoryNotRegistered: [713, 'pointer does not correspond to a registered memory region'],
  cudaErrorHardwareStackError: [714, 'hardware stack error'],
  cudaErrorIllegalInstruction: [715, 'an illegal instruction was encountered'],
  cudaErrorMisalignedAddress: [716, 'misaligned address'],
  cudaErrorInvalidAddressSpace: [717, 'operation not supported on global/shared address space'],
  cudaErrorInvalidPc: [718, 'invalid program counter'],
  cudaErrorLaunchFailure: [719, 'unspecified launch failure'],
  cudaErrorCooperativeLaunchTooLarge: [720, 'too many blocks in cooperative launch'],
  cudaErrorNotPermitted: [800, 'operation not permitted'],
  cudaErrorNotSupported: [801, 'operation not supported'],
  cudaErrorUnknown: [999, 'unknown error'],
} as const;

export type Status = keyof typeof STATUSES;

export const FAULT_STATUS: Record<Fault['kind'], Status> = {
  'invalid-access': 'cudaErrorIllegalAddress',
  'misaligned-access': 'cudaErrorMisalignedAddress',
  'stack-overflow': 'cudaErrorIllegalAddress',
  assertion: 'cudaErrorAssert',
  trap: 'cudaErrorLaunchFailure',
  deadlock: 'cudaErrorLaunchTimeout',
};

export function codeOf(status: Status): number {
  return STATUSES[status][0];
}

export function describeCode(code: number): { name: string; text: string } {
  const known = Object.entries(STATUSES).find(([, [value]]) => value === code);
  return { name: known?.[0] ?? 'unrecognized error code', text: known?.[1][1] ?? 'unrecognized error code' };
}

interface Reporting {
  /** `none` is for the answer to a question, and for a fault that has its own finding. */
  readonly severity?: 'error' | 'warning' | 'none';
  readonly kernel?: string;
}

/** Makes a call fail. The message gives the cause, for the finding. */
export class CudaError extends Error {
  constructor(
    readonly status: Status,
    cause: string,
    readonly reporting: Reporting = {},
  ) {
    super(cause);
  }
}

export function invalidValue(cause: string): CudaError {
  return new CudaError('cudaErrorInvalidValue', cause);
}

export function hex(address: number): string {
  return `0x${address.toString(16)}`;
}
