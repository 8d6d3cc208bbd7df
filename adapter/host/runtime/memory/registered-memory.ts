import { CudaError, hex, invalidValue } from '../status';

export interface Registration {
  readonly address: number;
  readonly size: number;
  readonly flags: number;
  /** It takes none of the device's memory until a kernel may use it. */
  deviceAddress?: number;
}

/** The ranges of its own memory that the program has given to `cudaHostRegister`. */
export class RegisteredMemory {
  private readonly ranges = new Map<number, Registration>();

  get isEmpty(): boolean {
    return this.ranges.size === 0;
  }

  add(address: number, size: number, flags: number): void {
    if (address === 0 || size === 0) throw invalidValue('the range is null or empty');
    const other = this.find(address, size);
    if (other) {
      const cause = `the range overlaps the one that is registered at ${hex(other.address)}`;
      throw new CudaError('cudaErrorHostMemoryAlreadyRegistered', cause, { severity: 'warning' });
    }
    this.ranges.set(address, { address, size, flags });
  }

  remove(address: number): Registration {
    const range = this.ranges.get(address);
    if (!range)
      throw new CudaError('cudaErrorHostMemoryNotRegistered', `no registered range starts at ${hex(address)}`);
    this.ranges.delete(address);
    return range;
  }

  find(address: number, size = 1): Registration | undefined {
    for (const range of this.ranges.values())
      if (address < range.address + range.size && range.address < address + size) return range;
    return undefined;
  }

  clear(): void {
    this.ranges.clear();
  }
}
