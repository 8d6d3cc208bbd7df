import { type Allocation, GLOBAL_WINDOW, type GlobalMemory } from '../../../emulator/index';
import { readU64 } from './caller';
import type { Context } from './context';
import { Mirror } from './mirror';
import { CudaError, hex, invalidValue } from './status';

export type MemoryKind = 'device' | 'managed' | 'pinned';

/** One end of a copy. */
export interface Place {
  readonly address: number;
  /** Whether a kernel could reach it. */
  readonly onDevice: boolean;
  /** Whether the bytes to use are in the host process. */
  readonly onHost: boolean;
  /** For memory with two copies, when the device's is used: hands the host what has been written. */
  publish?(): Promise<void>;
}

function inDeviceWindow(address: number): boolean {
  return address >= GLOBAL_WINDOW.start && address < GLOBAL_WINDOW.start + GLOBAL_WINDOW.size;
}

/** The allocations of one host process, and the exchange of those that both sides can address. */
export class HostMemory {
  private readonly owned = new Map<number, { allocation: Allocation; kind: MemoryKind }>();
  private readonly mirrors = new Map<number, Mirror>();
  /** Pinned memory that the program has asked a device pointer for. */
  private readonly mapped = new Set<Mirror>();
  /** The pointers into mirrors that kernels have been given since the last synchronisation. */
  private readonly passed = new Set<number>();

  private readonly memory: GlobalMemory;

  constructor(private readonly context: Context) {
    this.memory = context.device.memory;
  }

  async allocate(size: number, kind: MemoryKind): Promise<number> {
    if (size === 0) return 0;
    const allocation = this.memory.allocate(size, { zeroed: kind !== 'device', unwritten: kind === 'device' });
    if (!allocation) {
      throw new CudaError('cudaErrorMemoryAllocation', `the device has no room for ${size} bytes`, {
        severity: 'warning',
      });
    }
    this.owned.set(allocation.address, { allocation, kind });
    await this.context.sites.recordOrigin(allocation);
    if (kind !== 'device') await this.share(allocation.address, size);
    return allocation.address;
  }

  async share(address: number, size: number): Promise<void> {
    this.mirrors.set(address, await Mirror.map(address, size, this.context.access, this.context.caller));
  }

  unshare(address: number): void {
    this.mirrors.get(address)?.unmap();
    this.mirrors.delete(address);
  }

  free(address: number, pinned: boolean): void {
    if (address === 0) return;
    const entry = this.owned.get(address);
    if (!entry) throw invalidValue(`${hex(address)} ${this.whyNotOwned(address)}`);
    if ((entry.kind === 'pinned') !== pinned) {
      throw invalidValue(
        `${hex(address)} is ${entry.kind} memory. Free it with ${pinned ? 'cudaFree' : 'cudaFreeHost'}`,
      );
    }
    this.release(entry.allocation);
  }

  freeAll(): void {
    for (const { allocation } of this.owned.values()) this.release(allocation);
  }

  /** After a reset, the only mirrors left are `__managed__` variables, which start afresh on both sides. */
  async restoreVariables(): Promise<void> {
    for (const { address, size } of [...this.mirrors.values()]) {
      this.mirrors.get(address)?.unmap();
      await this.share(address, size);
    }
  }

  kindAt(address: number): MemoryKind | undefined {
    const allocation = this.memory.find(address);
    if (!allocation) return undefined;
    return this.owned.get(allocation.address)?.kind ?? (this.mirrors.has(allocation.address) ? 'managed' : 'device');
  }

  markMapped(address: number): void {
    const mirror = this.mirrorAt(address);
    if (!mirror) throw invalidValue(`${hex(address)} is not pinned memory`);
    this.mapped.add(mirror);
  }

  /** Checks a range that a copy is about to use. Memory with two copies is used on the host, unless it is being observed. */
  async place(address: number, length: number, role: 'source' | 'destination'): Promise<Place> {
    if (address === 0) throw invalidValue(`the ${role} is null`);
    if (!inDeviceWindow(address)) return { address, onDevice: false, onHost: true };
    const allocation = this.memory.find(address);
    if (!allocation) throw invalidValue(`the ${role} ${hex(address)} has been freed, or lies outside every allocation`);
    const offset = address - allocation.address;
    if (offset + length > allocation.size) {
      const from = offset ? ` from offset ${offset}` : '';
      throw invalidValue(`${length} bytes${from} do not fit in the ${role}, which has ${allocation.size} bytes`);
    }
    const mirror = this.mirrors.get(allocation.address);
    if (!mirror) return { address, onDevice: true, onHost: false };
    if (!this.context.access.isObserved(address, length)) {
      await mirror.toHost(offset, offset + length);
      if (role === 'destination') mirror.hostAhead = true;
      return { address, onDevice: true, onHost: true };
    }
    await mirror.toDevice(offset, offset + length);
    mirror.deviceAhead = true;
    return { address, onDevice: true, onHost: false, publish: () => mirror.toHost(offset, offset + length) };
  }

  /**
   * Sends the host's changes ahead of a launch. The host may use pinned memory with no synchronisation, so what the
   * kernel is known to reach of it goes over every time. That is returned, for `afterLaunch`.
   */
  async beforeLaunch(parameters: Buffer): Promise<Set<Mirror>> {
    const live = new Set(this.mapped);
    for (let offset = 0; this.mirrors.size > 0 && offset + 8 <= parameters.length; offset += 8) {
      const address = readU64(parameters, offset);
      const mirror = inDeviceWindow(address) ? this.mirrorAt(address) : undefined;
      if (!mirror) continue;
      if (this.kindAt(address) === 'pinned') live.add(mirror);
      // Programs written for Linux fill their next buffer while a kernel works on the last one.
      if (!this.passed.has(address)) mirror.hostAhead = true;
      this.passed.add(address);
    }
    for (const mirror of this.mirrors.values()) {
      if (mirror.hostAhead || live.has(mirror)) await mirror.toDevice();
      mirror.deviceAhead = true;
    }
    return live;
  }

  async afterLaunch(live: ReadonlySet<Mirror>): Promise<void> {
    for (const mirror of live) await mirror.toHost();
  }

  /** Hands the host the device's changes. From here on it may make its own. */
  async synchronize(): Promise<void> {
    this.passed.clear();
    for (const mirror of this.mirrors.values()) {
      await mirror.toHost();
      mirror.hostAhead = true;
    }
  }

  private mirrorAt(address: number): Mirror | undefined {
    return this.mirrors.get(this.memory.find(address)?.address ?? 0);
  }

  private release(allocation: Allocation): void {
    const mirror = this.mirrors.get(allocation.address);
    mirror?.unmap();
    if (mirror) this.mapped.delete(mirror);
    this.mirrors.delete(allocation.address);
    this.owned.delete(allocation.address);
    this.memory.free(allocation);
  }

  private whyNotOwned(address: number): string {
    if (!inDeviceWindow(address)) return 'is a host pointer that CUDA did not allocate';
    const allocation = this.memory.find(address);
    if (!allocation) return 'has already been freed, or was never allocated';
    if (!this.owned.has(allocation.address)) return 'is a variable, which cannot be freed';
    return `is ${address - allocation.address} bytes past the start of its allocation`;
  }
}
