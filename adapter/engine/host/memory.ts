import type { MemoryView } from '../inspection/memory';
import { isDeviceOnly, type HostPlace } from './place';

type Memory = Pick<MemoryView, 'read' | 'write'>;

const LONGEST_READ = 2 ** 20;

/** Adds the host's memory, where gdb has it at hand. Of managed memory, each side sees its own copy. */
export function hostMemory(place: HostPlace | undefined, device: MemoryView, fromHost: boolean): Memory {
  if (!place) return device;
  const { inferior, cuda } = place;
  const isHosts = (address: number): boolean =>
    address > 0 &&
    Number.isSafeInteger(address) &&
    !isDeviceOnly(cuda, address) &&
    (fromHost || !device.objectAt(address));
  return {
    read: (address, length) =>
      isHosts(address) && Number.isInteger(length) && length > 0
        ? inferior.read(address, Math.min(length, LONGEST_READ))
        : device.read(address, length),
    write: (address, bytes) => (isHosts(address) && bytes.length > 0 ? inferior : device).write(address, bytes),
  };
}
