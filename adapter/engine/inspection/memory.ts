import type { Device, MemoryObject, Warp } from '../../../emulator/index';
import { UserError } from '../../errors';
import { formatAddress } from '../lanes';

/** The most that one read returns. */
const LONGEST_READ = 2 ** 24;

export function requireChangeable({ memory: { frozenBecause } }: Device): void {
  if (frozenBecause) throw new UserError(`The past cannot be changed here, because ${frozenBecause}.`);
}

/** Device memory as one thread sees it or, with no warp, as the host does. Addresses are generic. */
export class MemoryView {
  constructor(
    private readonly device: Device,
    private readonly warp?: Warp,
    private readonly lane = 0,
  ) {}

  /** The allocation, variable or stack that holds an address. */
  objectAt(address: number): MemoryObject | undefined {
    if (!Number.isSafeInteger(address)) return undefined;
    return this.warp ? this.warp.objectAt(this.lane, address) : this.device.memory.find(address);
  }

  /** As much of the range as lies in the object where it starts, which may be nothing. */
  read(address: number, length: number): Uint8Array {
    if (!Number.isInteger(length) || length < 0) throw new UserError(`Cannot read ${length} bytes.`);
    const size = Math.min(length, this.bytesFrom(address));
    if (size > LONGEST_READ) throw new UserError(`Cannot read ${size} bytes at once. The limit is ${LONGEST_READ}.`);
    if (size === 0) return new Uint8Array();
    return (this.warp ? this.warp.read(this.lane, address, size) : this.device.memory.bytes(address, size)?.slice())!;
  }

  /** Writes all the bytes or none. */
  write(address: number, bytes: Uint8Array): void {
    const room = this.bytesFrom(address);
    if (room === 0) throw new UserError(`There is no device memory at ${formatAddress(address)}.`);
    if (bytes.length > room) {
      throw new UserError(
        `Cannot write ${bytes.length} bytes at ${formatAddress(address)}: only ${room} remain there.`,
      );
    }
    requireChangeable(this.device);
    if (this.warp) this.warp.write(this.lane, address, bytes);
    else this.device.memory.edit(address, bytes);
  }

  private bytesFrom(address: number): number {
    const object = this.objectAt(address);
    return object ? object.address + object.size - address : 0;
  }
}
