import type { Frame, GlobalMemory, Register, Warp } from '../../../emulator/index';
import { Problem, Unknown } from './error';
import { hex, scratch } from './numbers';

export type Window = NonNullable<ReturnType<Warp['windowAt']>>;

/** Whose eyes an expression is evaluated with. A condition moves `lane` over lanes that have the same call stack. */
export class Thread {
  /** While an assignment runs: how to take back each write. */
  private undo: (() => void)[] | undefined;
  /** A condition reads the same few objects again and again, and has a new `Thread` for each arrival. */
  private readonly windows: Window[] = [];

  constructor(
    readonly memory: GlobalMemory,
    /** Undefined for the host, which sees global and constant memory only. */
    readonly warp: Warp | undefined,
    public lane: number,
    private knownFrame?: Frame,
  ) {}

  get frame(): Frame {
    return (this.knownFrame ??= this.warp!.frames(this.lane)[0]);
  }

  windowAt(lane: number, address: number): Window | undefined {
    for (const known of this.windows)
      if (address >= known.address && address < known.address + known.size) return known;
    const window = this.warp!.windowAt(lane, address);
    if (window) this.windows.push(window);
    return window;
  }

  /** Fills the start of `scratch`. */
  load(address: number, size: number): void {
    if (!this.warp?.readInto(this.lane, address, size, scratch)) scratch.set(this.read(address, size));
  }

  read(address: number, size: number): Uint8Array {
    const bytes = this.warp ? this.warp.read(this.lane, address, size) : this.memory.bytes(address, size)?.slice();
    if (bytes) return bytes;
    throw new Unknown(`There is no device memory to read at ${hex(address)}`, `cannot read ${hex(address)}`);
  }

  isUnwritten(address: number, size: number): boolean {
    return this.warp?.isUnwritten(this.lane, address, size) ?? this.memory.unwritten(address, size).length > 0;
  }

  write(address: number, bytes: Uint8Array): void {
    const put = (content: Uint8Array): void => {
      const done = this.warp ? this.warp.write(this.lane, address, content) : this.memory.edit(address, content);
      if (!done) throw this.refusal(`${hex(address)} cannot be written`);
    };
    const before = this.read(address, bytes.length);
    put(bytes);
    this.undo?.push(() => put(before));
  }

  setRegister(register: Register, bits: bigint): void {
    const before = this.frame.register(register);
    if (!this.frame.setRegister(register, bits))
      throw this.refusal(`${register.name} holds a fixed address, and cannot be changed`);
    this.undo?.push(() => this.frame.setRegister(register, before));
  }

  private refusal(otherwise: string): Problem {
    const reason = this.memory.frozenBecause;
    return new Problem(reason ? `The past cannot be changed here, because ${reason}` : otherwise);
  }

  /** The allocation, variable or stack that holds an address. */
  objectAt(address: number): { address: number; size: number; space: string } | undefined {
    return this.warp ? this.warp.objectAt(this.lane, address) : this.memory.find(address);
  }

  /** Keeps all the writes of some work or, if it throws, none. */
  transaction<T>(work: () => T): T {
    this.undo = [];
    try {
      return work();
    } catch (error) {
      for (const restore of this.undo.reverse()) restore();
      throw error;
    } finally {
      this.undo = undefined;
    }
  }
}

/** Sees other bytes at one place: what memory held before a write. */
export class ThreadWithBytes extends Thread {
  constructor(
    private readonly real: Thread,
    private readonly address: number,
    private readonly bytes: Uint8Array,
    private readonly unwritten?: Uint8Array,
  ) {
    super(real.memory, undefined, real.lane);
  }

  override isUnwritten(address: number, size: number): boolean {
    const offset = address - this.address;
    return offset >= 0 && (this.unwritten?.subarray(offset, offset + size).some(Boolean) ?? false);
  }

  override read(address: number, size: number): Uint8Array {
    const offset = address - this.address;
    if (offset < 0 || offset + size > this.bytes.length) return this.real.read(address, size);
    return this.bytes.slice(offset, offset + size);
  }
}

/** For what all the lanes of one evaluation share. */
export function oncePerThread<T>(compute: (thread: Thread) => T): (thread: Thread) => T {
  let last: Thread | undefined;
  let value: T;
  return (thread) => {
    if (thread !== last) value = compute(thread);
    last = thread;
    return value;
  };
}
