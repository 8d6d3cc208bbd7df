import { type Allocation, GLOBAL_WINDOW, type GlobalMemory, type LaunchShape } from '../../../../emulator/index';
import type { Context } from '../context';
import type { DriverContext } from '../driver/contexts';
import { CudaError, hex, invalidValue } from '../status';
import { readU64 } from '../transport/caller';
import { Mirror } from './mirror';
import { RegisteredMemory } from './registered-memory';

/**
 * The bytes of managed memory that a launch looks through for changes that no synchronisation has announced. That aims
 * to cost less than the launch does. An allocation counts as `least` or more.
 */
const COMPARED = { always: 65536, perThread: 32, least: 4096 };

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

interface Details {
  /** For pinned memory, as the program gave them. */
  readonly flags?: number;
  onFree?(): void;
  /** For memory that the device keeps even while the program has nothing to free. */
  readonly isHeld?: () => boolean;
}

interface Owned extends Details {
  readonly allocation: Allocation;
  readonly kind: MemoryKind;
  readonly owner: DriverContext;
}

export interface Range {
  readonly address: number;
  readonly size: number;
  readonly kind: MemoryKind;
  readonly flags: number;
}

function inDeviceWindow(address: number): boolean {
  return address >= GLOBAL_WINDOW.start && address < GLOBAL_WINDOW.start + GLOBAL_WINDOW.size;
}

/** The allocations of one host process, and the exchange of those that both sides can address. */
export class HostMemory {
  private readonly owned = new Map<number, Owned>();
  private readonly registered = new RegisteredMemory();
  private readonly mirrors = new Map<number, Mirror>();
  /** Pinned memory that the program has asked a device pointer for. */
  private readonly mapped = new Set<Mirror>();
  /** The pointers into mirrors that kernels have been given since the last synchronisation. */
  private readonly passed = new Set<number>();

  private readonly memory: GlobalMemory;

  constructor(private readonly context: Context) {
    this.memory = context.device.memory;
  }

  /** Whether a launch has anything to exchange with the host. */
  get isShared(): boolean {
    return this.mirrors.size > 0 || !this.registered.isEmpty;
  }

  async allocate(size: number, kind: MemoryKind, details: Details & { hostAddress?: number } = {}): Promise<number> {
    if (size === 0) return 0;
    const allocation = this.memory.allocate(size, { zeroed: kind !== 'device', unwritten: kind === 'device' });
    if (!allocation) {
      throw new CudaError('cudaErrorMemoryAllocation', this.memory.whyNoRoom(size), { severity: 'warning' });
    }
    this.owned.set(allocation.address, { ...details, allocation, kind, owner: this.context.contexts.current() });
    await this.context.sites.recordOrigin(allocation, details.isHeld);
    if (kind !== 'device') await this.share(allocation.address, size, details.hostAddress);
    return allocation.address;
  }

  async share(address: number, size: number, hostAddress?: number): Promise<void> {
    this.mirrors.set(address, await Mirror.map(address, size, this.context.access, this.context.caller, hostAddress));
  }

  unshare(address: number): void {
    this.mirrors.get(address)?.unmap();
    this.mirrors.delete(address);
  }

  register(address: number, size: number, flags: number): void {
    if (inDeviceWindow(address)) throw invalidValue(`${hex(address)} is memory that CUDA has allocated`);
    this.registered.add(address, size, flags);
  }

  async unregister(address: number): Promise<void> {
    const { deviceAddress = 0 } = this.registered.remove(address);
    await this.mirrors.get(deviceAddress)?.toHost();
    this.free(deviceAddress, true);
  }

  /** Also notes the line, for the message about a later use. */
  async freeInCall(address: number, pinned: boolean): Promise<void> {
    const entry = this.owned.get(address);
    if (entry) await this.context.sites.recordEnd(entry.allocation);
    this.free(address, pinned);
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

  freeAll(context: DriverContext): void {
    for (const { allocation, owner } of this.owned.values()) if (owner === context) this.release(allocation);
    if (context === this.context.contexts.primary) this.registered.clear();
  }

  /** After a reset, `__managed__` variables start afresh on both sides. */
  async restoreVariables(): Promise<void> {
    for (const { address, size } of [...this.mirrors.values()]) {
      if (this.owned.has(address)) continue;
      this.mirrors.get(address)?.unmap();
      await this.share(address, size);
    }
  }

  kindAt(address: number): MemoryKind | undefined {
    const allocation = this.memory.find(address);
    if (!allocation) return undefined;
    return this.owned.get(allocation.address)?.kind ?? (this.mirrors.has(allocation.address) ? 'managed' : 'device');
  }

  /** The allocation, variable or registered range that holds an address. */
  rangeAt(address: number): Range | undefined {
    const registered = this.registered.find(address);
    if (registered) return { ...registered, kind: 'pinned' };
    const found = this.memory.find(address);
    return (
      found && {
        address: found.address,
        size: found.size,
        kind: this.kindAt(address)!,
        flags: this.owned.get(found.address)?.flags ?? 0,
      }
    );
  }

  /** How each side addresses a byte, or 0 if it cannot. */
  async pointersTo(address: number): Promise<{ device: number; host: number }> {
    const device = await this.onDevice(address);
    if (!this.memory.find(device)) return { device: 0, host: address };
    const mirror = this.mirrorAt(device);
    return { device, host: mirror ? mirror.hostAddress + device - mirror.address : 0 };
  }

  /** The address at which kernels find pinned memory. */
  async map(address: number): Promise<number> {
    const device = await this.onDevice(address);
    this.markMapped(device);
    return device;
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
      return { address: mirror.hostAddress + offset, onDevice: true, onHost: true };
    }
    await mirror.toDevice(offset, offset + length);
    mirror.deviceAhead = true;
    return { address, onDevice: true, onHost: false, publish: () => mirror.toHost(offset, offset + length) };
  }

  /**
   * Sends the host's changes ahead of a launch. The host may use pinned memory with no synchronisation, so what the
   * kernel is known to reach of it goes over every time. That is returned as `live`, to be sent back after the launch.
   * So is managed memory, if the kernel is written to work on it beside the host.
   */
  async beforeLaunch(
    given: Buffer,
    shape?: LaunchShape,
    besideHost = false,
  ): Promise<{ parameters: Buffer; live: Set<Mirror> }> {
    const parameters = Buffer.from(given);
    const live = new Set(this.mapped);
    if (besideHost)
      for (const [address, mirror] of this.mirrors) if (this.kindAt(address) === 'managed') live.add(mirror);
    for (let offset = 0; offset + 8 <= parameters.length; offset += 8) {
      let address = readU64(parameters, offset);
      // On most GPUs a kernel can use the host's own pointer to registered memory, and programs rely on that.
      if (this.registered.find(address))
        parameters.writeBigUInt64LE(BigInt((address = await this.onDevice(address))), offset);
      const mirror = inDeviceWindow(address) ? this.mirrorAt(address) : undefined;
      if (!mirror) continue;
      if (this.kindAt(address) === 'pinned') live.add(mirror);
      // Programs written for Linux fill their next buffer while a kernel works on the last one.
      if (!this.passed.has(address)) mirror.hostAhead = true;
      this.passed.add(address);
    }
    if (shape) this.suspectManaged(shape);
    const all = [...this.mirrors.values()];
    await Mirror.allToDevice(all.filter((mirror) => mirror.hostAhead || live.has(mirror)));
    for (const mirror of all) mirror.deviceAhead = true;
    return { parameters, live };
  }

  /** Hands the host the device's changes. From here on it may make its own. */
  async synchronize(): Promise<void> {
    this.passed.clear();
    for (const mirror of this.mirrors.values()) {
      if (mirror.deviceAhead) await mirror.toHost();
      mirror.hostAhead = true;
    }
  }

  /** A program for Linux may write managed memory between two launches, with no synchronisation. */
  private suspectManaged({ grid, block }: LaunchShape): void {
    const threads = [...grid, ...block].reduce((product, length) => product * length);
    let budget = COMPARED.always + COMPARED.perThread * threads;
    for (const [address, mirror] of this.mirrors) {
      const cost = Math.max(mirror.size, COMPARED.least);
      if (cost > budget || this.kindAt(address) !== 'managed') continue;
      budget -= cost;
      mirror.hostAhead = true;
    }
  }

  /** Registered memory has another address on the device. Any other pointer comes back as it is. */
  private async onDevice(address: number): Promise<number> {
    const range = this.registered.find(address);
    if (!range) return address;
    range.deviceAddress ??= await this.allocate(range.size, 'pinned', {
      flags: range.flags,
      hostAddress: range.address,
      isHeld: () => false,
    });
    return range.deviceAddress + address - range.address;
  }

  private mirrorAt(address: number): Mirror | undefined {
    return this.mirrors.get(this.memory.find(address)?.address ?? 0);
  }

  private release(allocation: Allocation): void {
    const mirror = this.mirrors.get(allocation.address);
    mirror?.unmap();
    if (mirror) this.mapped.delete(mirror);
    this.mirrors.delete(allocation.address);
    this.owned.get(allocation.address)?.onFree?.();
    this.owned.delete(allocation.address);
    this.memory.free(allocation);
  }

  private whyNotOwned(address: number): string {
    if (!inDeviceWindow(address)) return 'is a host pointer that CUDA did not allocate';
    const allocation = this.memory.find(address);
    if (!allocation) return 'has already been freed, or was never allocated';
    if (!this.owned.has(allocation.address))
      return 'is a variable or a block from malloc in a kernel, which the host cannot free';
    return `is ${address - allocation.address} bytes past the start of its allocation`;
  }
}
