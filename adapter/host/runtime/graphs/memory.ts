import type { HostMemory } from '../memory/host-memory';
import { Usage } from '../memory/pools';
import { hex, invalidValue } from '../status';

/**
 * The memory of allocation nodes. A node's address is fixed from its creation on, so the device holds the bytes for as
 * long as any graph could allocate them again.
 */
export class GraphMemory {
  readonly usage = new Usage();
  private readonly reserved = new Set<number>();
  /** Those that a launch has allocated, and nothing has freed. */
  private readonly claimed = new Set<number>();

  constructor(private readonly memory: HostMemory) {}

  get isEmpty(): boolean {
    return this.reserved.size === 0;
  }

  has(address: number): boolean {
    return this.reserved.has(address);
  }

  async reserve(size: number): Promise<number> {
    if (size === 0) throw invalidValue('an allocation node cannot be empty');
    const onFree = (): void => {
      this.usage.add(-size);
      for (const set of [this.reserved, this.claimed]) set.delete(address);
    };
    const isHeld = (): boolean => this.claimed.has(address);
    const address: number = await this.memory.allocate(size, 'device', { onFree, isHeld });
    this.usage.add(size);
    this.reserved.add(address);
    return address;
  }

  claim(address: number): void {
    if (this.claimed.has(address))
      throw invalidValue(`the graph's last launch allocated ${hex(address)}, which has not been freed`);
    this.claimed.add(address);
  }

  /** Says whether it was allocated. */
  unclaim(address: number): boolean {
    return this.claimed.delete(address);
  }

  keepOnly(needed: ReadonlySet<number>): void {
    for (const address of this.reserved)
      if (!needed.has(address) && !this.claimed.has(address)) this.memory.free(address, false);
  }
}
