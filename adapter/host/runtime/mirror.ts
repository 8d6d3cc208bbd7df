import { alignUp, type GlobalMemory } from '../../../emulator/index';
import { UserError } from '../../errors';
import { CHUNK_BYTES } from '../shim/protocol';
import type { Caller } from './caller';

function same(a: Uint8Array, b: Uint8Array): boolean {
  return Buffer.compare(a, b) === 0;
}

/**
 * Memory with one address and two copies, the host's and the device's. Each side keeps a twin of what was last
 * exchanged, and so can tell its own changes to the byte.
 */
export class Mirror {
  /** Whether each side may hold changes that the other has not seen. */
  hostAhead = true;
  deviceAhead = true;
  private readonly twin: Uint8Array;

  private constructor(
    readonly address: number,
    readonly size: number,
    private readonly hostTwin: number,
    private readonly memory: GlobalMemory,
    private readonly caller: Caller,
  ) {
    this.twin = new Uint8Array(size);
  }

  static async map(address: number, size: number, memory: GlobalMemory, caller: Caller): Promise<Mirror> {
    caller.command('MAP', address, size);
    const hostTwin = await caller.answer();
    if (hostTwin === 0) {
      throw new UserError(
        'Cannot give managed or pinned memory its address in the host program. ' +
          'Lift any limit on address space (ulimit -v), and build without host sanitizers.',
      );
    }
    const mirror = new Mirror(address, size, hostTwin, memory, caller);
    await mirror.toHost();
    return mirror;
  }

  unmap(): void {
    this.caller.command('UNMAP', this.address, this.size, this.hostTwin);
  }

  async toDevice(): Promise<void> {
    const { caller } = this;
    caller.command('CHANGES', this.address, this.size, this.hostTwin);
    for (;;) {
      const offset = await caller.answer();
      const length = await caller.answer();
      if (length === 0) break;
      this.merge(offset, await caller.channel.read(length));
    }
    this.hostAhead = false;
  }

  /** Brings the host's copy up to date, in whole or around one range. */
  async toHost(start = 0, end = this.size): Promise<void> {
    if (!this.deviceAhead) return;
    const bytes = this.memory.bytes(this.address, this.size)!;
    for (let offset = start - (start % CHUNK_BYTES); offset < alignUp(end, CHUNK_BYTES); offset += CHUNK_BYTES) {
      const [fresh, twin] = [bytes, this.twin].map((all) => all.subarray(offset, offset + CHUNK_BYTES));
      if (same(fresh, twin)) continue;
      twin.set(fresh);
      this.caller.command('MERGE', this.address + offset, fresh.length, this.hostTwin + offset, fresh);
      await this.caller.flushIfFull();
    }
    if (end - start === this.size) this.deviceAhead = false;
  }

  private merge(offset: number, fresh: Uint8Array): void {
    const bytes = this.memory.bytes(this.address + offset, fresh.length)!;
    const twin = this.twin.subarray(offset, offset + fresh.length);
    if (!this.deviceAhead || same(bytes, twin)) bytes.set(fresh);
    else
      for (let index = 0; index < fresh.length; index++) if (fresh[index] !== twin[index]) bytes[index] = fresh[index];
    twin.set(fresh);
  }
}
