import { alignUp } from '../../../../emulator/index';
import { UserError } from '../../../errors';
import { CHUNK_BYTES } from '../../shim/protocol';
import { type Caller, readU64 } from '../transport/caller';
import type { DeviceAccess } from './device-access';

const WRITE_BACK = { writeBack: true };
/** Most memory is as it was, so it is first compared in spans of many chunks. */
const SPAN_BYTES = 32 * CHUNK_BYTES;

/** An observer may have questions for the host, which cannot answer before it has sent every change. */
type Postponed = (() => Promise<void>)[];

function same(a: Uint8Array, b: Uint8Array): boolean {
  return Buffer.compare(a, b) === 0;
}

/**
 * Memory with two copies, the host's and the device's. Each side keeps a twin of what was last exchanged, and so can
 * tell its own changes to the byte.
 */
export class Mirror {
  /** Whether each side may hold changes that the other has not seen. */
  hostAhead = true;
  deviceAhead = true;
  private readonly twin: Uint8Array;

  private constructor(
    readonly address: number,
    readonly size: number,
    /** The same as `address`, except for registered memory. */
    readonly hostAddress: number,
    private readonly hostTwin: number,
    private readonly access: DeviceAccess,
    private readonly caller: Caller,
  ) {
    this.twin = new Uint8Array(size);
  }

  static async map(
    address: number,
    size: number,
    access: DeviceAccess,
    caller: Caller,
    hostAddress = address,
  ): Promise<Mirror> {
    caller.command('MAP', address, size);
    const hostTwin = await caller.answer();
    if (hostTwin === 0) {
      throw new UserError(
        'Cannot give managed or pinned memory its address in the host program. ' +
          'Lift any limit on address space (ulimit -v), and build without host sanitizers.',
      );
    }
    const mirror = new Mirror(address, size, hostAddress, hostTwin, access, caller);
    await mirror.toHost();
    return mirror;
  }

  unmap(): void {
    this.caller.command('UNMAP', this.address, this.size, this.hostTwin);
  }

  /** Brings the device's copies up to date, with one exchange for all of them. */
  static async allToDevice(mirrors: readonly Mirror[]): Promise<void> {
    for (const mirror of mirrors) mirror.askForChanges(0, mirror.size);
    const postponed: Postponed = [];
    for (const mirror of mirrors) await mirror.takeChanges(0, postponed);
    for (const store of postponed) await store();
    for (const mirror of mirrors) mirror.hostAhead = false;
  }

  /** The same around one range. */
  async toDevice(from: number, to: number): Promise<void> {
    const start = from - (from % CHUNK_BYTES);
    const size = Math.min(this.size, alignUp(to, CHUNK_BYTES)) - start;
    const postponed: Postponed = [];
    this.askForChanges(start, size);
    await this.takeChanges(start, postponed);
    for (const store of postponed) await store();
    if (size === this.size) this.hostAhead = false;
  }

  /** Brings the host's copy up to date, in whole or around one range. */
  async toHost(start = 0, end = this.size): Promise<void> {
    if (!this.deviceAhead) return;
    const last = Math.min(alignUp(end, CHUNK_BYTES), this.size);
    for (let span = start - (start % CHUNK_BYTES); span < last; span += SPAN_BYTES) {
      const spanEnd = Math.min(span + SPAN_BYTES, last);
      if (this.differs(span, spanEnd - span)) await this.sendChanges(span, spanEnd);
    }
    if (end - start === this.size) this.deviceAhead = false;
  }

  private askForChanges(start: number, size: number): void {
    this.caller.command('CHANGES', this.hostAddress + start, size, this.hostTwin + start);
  }

  private async takeChanges(start: number, postponed: Postponed): Promise<void> {
    const { caller } = this;
    for (;;) {
      const header = await caller.answerBytes(16);
      const [offset, length] = [start + readU64(header), readU64(header, 8)];
      if (length === 0) return;
      const fresh = await caller.answerBytes(length);
      if (this.access.isObserved(this.address + offset, length)) postponed.push(() => this.storeChanges(offset, fresh));
      else if (this.deviceAhead && this.differs(offset, length)) await this.storeChanges(offset, fresh);
      else await this.store(offset, fresh);
    }
  }

  private async sendChanges(start: number, end: number): Promise<void> {
    for (let offset = start; offset < end; offset += CHUNK_BYTES) {
      const length = Math.min(CHUNK_BYTES, end - offset);
      if (!this.differs(offset, length)) continue;
      const fresh = this.access.peek(this.address + offset, length).slice();
      this.twin.set(fresh, offset);
      this.caller.command('MERGE', this.hostAddress + offset, length, this.hostTwin + offset, fresh);
      await this.caller.flushIfFull();
    }
  }

  private differs(offset: number, length: number): boolean {
    return !same(this.access.peek(this.address + offset, length), this.twin.subarray(offset, offset + length));
  }

  private store(offset: number, fresh: Uint8Array): Promise<void> | void {
    this.twin.set(fresh, offset);
    return this.access.write(this.address + offset, fresh.length, (bytes) => bytes.set(fresh), WRITE_BACK);
  }

  /** Stores only the runs of bytes that the host has changed. */
  private async storeChanges(offset: number, fresh: Uint8Array): Promise<void> {
    for (let end = 0; end < fresh.length; end++) {
      const start = end;
      while (end < fresh.length && fresh[end] !== this.twin[offset + end]) end++;
      if (end > start) await this.store(offset + start, fresh.subarray(start, end));
    }
  }
}
