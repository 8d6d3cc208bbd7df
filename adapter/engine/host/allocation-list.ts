import { originOf, type CallSite, type CudaProcess } from '../../host/index';
import type { Program } from '../inspection/program';

export interface AllocationInfo {
  readonly address: number;
  readonly size: number;
  readonly kind: string;
  /** Of a kernel's pointer to it, once one has been seen. */
  readonly name: string | undefined;
  /** As in `cudaMalloc`. Undefined unless the host program made it. */
  readonly call: string | undefined;
  site(): CallSite | undefined;
}

/** All but the variables of the device code. */
export function listAllocations(
  { device, modules, buffers }: Program,
  cuda: CudaProcess | undefined,
): AllocationInfo[] {
  const variables = new Set(modules.flatMap((module) => [...module.variables.values()].map(({ address }) => address)));
  return [...device.memory.allocations()].flatMap((allocation) => {
    const { address, size } = allocation;
    if (variables.has(address)) return [];
    const { call, site = (): undefined => undefined } = originOf(allocation) ?? {};
    return {
      address,
      size,
      call,
      site,
      kind: cuda?.memoryKind(address) ?? 'device',
      name: buffers.get(allocation)?.name,
    };
  });
}
