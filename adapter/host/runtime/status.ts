import type { Fault } from '../../../emulator/index';
import { UserError } from '../../errors';
import { DRIVER_ERRORS, RUNTIME_CODES } from './error-codes';

export type Status = keyof typeof RUNTIME_CODES;

const UNKNOWN = 'unrecognized error code';

/** The texts that programs and people match against. Any other is the words of its name. */
const TEXTS: Partial<Record<string, string>> = {
  cudaSuccess: 'no error',
  cudaErrorInvalidValue: 'invalid argument',
  cudaErrorMemoryAllocation: 'out of memory',
  cudaErrorInitializationError: 'initialization error',
  cudaErrorInvalidConfiguration: 'invalid configuration argument',
  cudaErrorInvalidPitchValue: 'invalid pitch argument',
  cudaErrorInvalidSymbol: 'invalid device symbol',
  cudaErrorInvalidDevicePointer: 'invalid device pointer',
  cudaErrorInvalidMemcpyDirection: 'invalid copy direction for memcpy',
  cudaErrorInsufficientDriver: 'CUDA driver version is insufficient for CUDA runtime version',
  cudaErrorDevicesUnavailable: 'CUDA-capable device(s) is/are busy or unavailable',
  cudaErrorInvalidDeviceFunction: 'invalid device function',
  cudaErrorNoDevice: 'no CUDA-capable device is detected',
  cudaErrorInvalidDevice: 'invalid device ordinal',
  cudaErrorNoKernelImageForDevice: 'no kernel image is available for execution on the device',
  cudaErrorUnsupportedLimit: 'limit is not supported on this architecture',
  cudaErrorPeerAccessUnsupported: 'peer access is not supported between these two devices',
  cudaErrorInvalidPtx: 'a PTX JIT compilation failed',
  cudaErrorInvalidResourceHandle: 'invalid resource handle',
  cudaErrorSymbolNotFound: 'named symbol not found',
  cudaErrorNotReady: 'device not ready',
  cudaErrorIllegalAddress: 'an illegal memory access was encountered',
  cudaErrorLaunchOutOfResources: 'too many resources requested for launch',
  cudaErrorLaunchTimeout: 'the launch timed out and was terminated',
  cudaErrorPeerAccessAlreadyEnabled: 'peer access is already enabled',
  cudaErrorPeerAccessNotEnabled: 'peer access has not been enabled',
  cudaErrorSetOnActiveProcess: 'cannot set while device is active in this process',
  cudaErrorAssert: 'device-side assert triggered',
  cudaErrorHostMemoryAlreadyRegistered: 'part or all of the requested memory range is already mapped',
  cudaErrorHostMemoryNotRegistered: 'pointer does not correspond to a registered memory region',
  cudaErrorHardwareStackError: 'hardware stack error',
  cudaErrorIllegalInstruction: 'an illegal instruction was encountered',
  cudaErrorMisalignedAddress: 'misaligned address',
  cudaErrorInvalidAddressSpace: 'operation not supported on global/shared address space',
  cudaErrorInvalidPc: 'invalid program counter',
  cudaErrorLaunchFailure: 'unspecified launch failure',
  cudaErrorCooperativeLaunchTooLarge: 'too many blocks in cooperative launch',
  cudaErrorNotPermitted: 'operation not permitted',
  cudaErrorNotSupported: 'operation not supported',
  cudaErrorUnknown: 'unknown error',
};

export const FAULT_STATUS: Record<Fault['kind'], Status> = {
  'invalid-access': 'cudaErrorIllegalAddress',
  'misaligned-access': 'cudaErrorMisalignedAddress',
  'stack-overflow': 'cudaErrorIllegalAddress',
  assertion: 'cudaErrorAssert',
  trap: 'cudaErrorLaunchFailure',
  deadlock: 'cudaErrorLaunchTimeout',
};

export function codeOf(status: Status): number {
  return RUNTIME_CODES[status];
}

/** The driver has no codes of its own for the runtime's finer distinctions. */
export function driverCodeOf(status: Status): number {
  if (DRIVER_ERRORS.has(codeOf(status))) return codeOf(status);
  return codeOf(
    status === 'cudaErrorInvalidDeviceFunction' ? 'cudaErrorInvalidResourceHandle' : 'cudaErrorInvalidValue',
  );
}

export function describeCode(code: number): { name: string; text: string } {
  const name = Object.entries(RUNTIME_CODES).find(([, value]) => value === code)?.[0];
  if (!name) return { name: UNKNOWN, text: UNKNOWN };
  const words = name.replace('cudaError', '').replace(/(?<=.)[A-Z](?=[a-z])/g, ' $&');
  return { name, text: TEXTS[name] ?? words.toLowerCase() };
}

export function describeDriverCode(code: number): { name: string; text: string } | undefined {
  if (code === 0) return { ...describeCode(code), name: 'CUDA_SUCCESS' };
  const name = DRIVER_ERRORS.get(code);
  if (!name) return undefined;
  return {
    name: `CUDA_ERROR_${name}`,
    text: TEXTS[describeCode(code).name] ?? name.toLowerCase().replaceAll('_', ' '),
  };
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

/** Ends the run. `action` completes "The program ...". */
export function unsupported(action: string): UserError {
  return new UserError(`The program ${action}, which warpstep does not support.`);
}

export function hex(address: number): string {
  return `0x${address.toString(16)}`;
}
