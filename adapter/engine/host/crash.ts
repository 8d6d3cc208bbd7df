import { originOf, type Crash, type CudaProcess } from '../../host/index';
import type { Program } from '../inspection/program';
import { formatAddress } from '../lanes';
import { isDeviceOnly } from './place';

const PAGE_BYTES = 4096;
const CAUSES: Partial<Record<NodeJS.Signals, string>> = {
  SIGBUS: 'Host code touched mapped memory that is not there',
  SIGABRT: 'The program aborted, as after a failed assert or an uncaught exception',
  SIGFPE: 'Host code had an arithmetic fault, such as an integer division by zero',
  SIGILL: 'Host code ran an illegal instruction, as at the end of a function with no return',
};

function describeAccess(address: number, program: Program, cuda: CudaProcess | undefined): string {
  if (address < PAGE_BYTES) return 'Host code used a null or invalid pointer';
  const at = formatAddress(address);
  if (!isDeviceOnly(cuda, address))
    return `Host code touched ${at}, which it may not: a pointer is invalid, or the stack has overflowed`;
  const allocation = program.device.memory.find(address);
  if (!allocation)
    return `Host code touched ${at}, which is CUDA memory that has been freed or lies outside an allocation`;
  const site = originOf(allocation)?.site();
  return (
    `Host code dereferenced a device pointer: ${at} is byte ${address - allocation.address} of the ` +
    `${allocation.size} bytes of device memory${site ? ` allocated at ${site.file}:${site.line}` : ''}. ` +
    'Copy them with cudaMemcpy first, or allocate them with cudaMallocManaged'
  );
}

export function describeCrash({ signal, address }: Crash, program: Program, cuda: CudaProcess | undefined): string {
  return `${signal}: ${CAUSES[signal] ?? describeAccess(address, program, cuda)}.`;
}
