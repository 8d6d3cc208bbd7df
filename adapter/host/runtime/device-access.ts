import type { GlobalMemory } from '../../../emulator/index';
import { drainOutput } from '../drain';
import type { Executor, HostAccess } from '../target';
import type { CallSites } from './call-site';
import type { Caller } from './caller';

/** The view is good only until the action has finished. */
type Action = (bytes: Uint8Array) => Promise<void> | void;

interface Write {
  /** For a copy within the device, the address that the bytes come from. */
  readonly from?: number;
  readonly writeBack?: boolean;
}

/** The one way from the host's calls to the bytes of device memory. A range must lie inside one allocation. */
export class DeviceAccess {
  private readonly memory: GlobalMemory;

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
  write(address: number, size: number, action: Action, { writeBack = false }: Write = {}): Promise<void> | void {
    return this.access('write', address, size, writeBack, action);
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
