import { GLOBAL_WINDOW } from '../../../emulator/index';
import type { CudaProcess, Inferior } from '../../host/index';
import type { Program } from '../inspection/program';

/** What is needed to look into a host process that gdb has halted. */
export interface HostPlace {
  readonly inferior: Inferior;
  readonly program: Program;
  /** Undefined until the process has used CUDA. */
  readonly cuda: CudaProcess | undefined;
  /** Turns a path in the debug information into one on this machine. */
  mapPath(path: string): string;
}

/** Whether only the device has the bytes at an address. gdb would read zeros there, from pages that we reserve. */
export function isDeviceOnly(cuda: CudaProcess | undefined, address: number): boolean {
  const offset = address - GLOBAL_WINDOW.start;
  return offset >= 0 && offset < GLOBAL_WINDOW.size && (cuda?.memoryKind(address) ?? 'device') === 'device';
}

/** Whether an address is in the host function that nvcc writes for a kernel, and gives the kernel's name and lines. */
export function isInStub({ inferior, cuda }: HostPlace, address: number): boolean {
  return cuda?.kernelAt(inferior.functionStart(address)) !== undefined;
}
