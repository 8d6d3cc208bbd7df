import type { GlobalMemory } from '../../../../emulator/index';
import { drainOutput } from '../../drain';
import type { Executor, HostAccess, WriteOrigin } from '../../target';
import type { CallSites } from '../transport/call-site';
import type { Caller } from '../transport/caller';

/** The view is good only until the action has finished. */
type Action = (bytes: Uint8Array) => Promise<void> | void;

/** In bytes: more than the padding of a struct or of a pitched row. */
const LONG_STRETCH = 1024;

/** History knows the lines of this many writes. Asking for one takes about as long as a small copy. */
const TRACED_WRITES = 2000;

interface Write {
  /** For a copy within the device, the address that the bytes come from. */
  readonly from?: number;
  readonly writeBack?: boolean;
}

/** The one way from the host's calls to the bytes of device memory. A range must lie inside one allocation. */
export class DeviceAccess {
  private readonly memory: GlobalMemory;
  private writes = 0;

  constructor(
    private readonly executor: Executor,
    private readonly caller: Caller,
    private readonly sites: CallSites,
  ) {
    this.memory = executor.device.memory;
  }

  isObserved(address: number, size: number): boolean {
    return this.executor.hostAccesses?.covers(address, size) ?? false;
  }

  read(address: number, size: number, action: Action): Promise<void> | void {
    return this.access('read', address, size, false, action);
  }

  /** The action stores every byte of the range. */
  write(address: number, size: number, action: Action, { from, writeBack = false }: Write = {}): Promise<void> | void {
    const origin: WriteOrigin = { call: this.caller.call, writeBack };
    const writing = this.access('write', address, size, writeBack, (bytes) => {
      this.memory.markWritten(address, size, from, origin);
      return action(bytes);
    });
    // In the middle of sending its changes, the host cannot answer a question.
    if (writeBack || !this.executor.device.history || this.writes++ >= TRACED_WRITES) return writing;
    return Promise.resolve(writing).then(async () => void (origin.site = await this.sites.later()));
  }

  /** To call for a copy to the host. Moving unwritten bytes is no fault, but a lot of them is likely a mistake. */
  async checkWritten(address: number, size: number): Promise<void> {
    const stretch = this.memory.unwritten(address, size).find((gap) => gap.size >= Math.min(size, LONG_STRETCH));
    if (!stretch) return;
    const site = await this.sites.current();
    this.executor.copiedUnwritten?.({ call: this.caller.call, source: this.memory.find(address)!, stretch, site });
  }

  /** For comparing the two copies of shared memory, which is no access by the program. */
  peek(address: number, size: number): Uint8Array {
    return this.memory.bytes(address, size)!;
  }

  private access(
    kind: HostAccess['kind'],
    address: number,
    size: number,
    writeBack: boolean,
    action: Action,
  ): Promise<void> | void {
    if (!this.isObserved(address, size)) return action(this.peek(address, size));
    return this.observe(
      { kind, address, size, writeBack, call: this.caller.call, site: () => this.sites.current() },
      action,
    );
  }

  private async observe(access: HostAccess, action: Action): Promise<void> {
    const observer = this.executor.hostAccesses!;
    if (this.executor.stdio === 'capture') await drainOutput();
    await observer.before(access);
    await action(this.peek(access.address, access.size));
    await observer.after(access);
  }
}
