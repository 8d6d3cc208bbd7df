import type { Device, DeviceFunction, Module, PlacedVariable } from '../../../emulator/index';
import type { Executor } from '../target';
import { CallSites } from './call-site';
import { DeviceAccess } from './device-access';
import type { Caller } from './caller';
import { HostMemory } from './host-memory';
import { CudaError, hex, type Status } from './status';

/** 0 is the default stream, and 1 and 2 are `cudaStreamLegacy` and `cudaStreamPerThread`. */
const LAST_BUILT_IN_STREAM = 2;

interface Stream {
  readonly flags: number;
  readonly priority: number;
}

interface CudaEvent {
  readonly timed: boolean;
  recordedAt?: number;
}

/** Objects that the program holds by handle. A handle is never reused, so a stale one fails cleanly. */
class Handles<Value> {
  private readonly values = new Map<number, Value>();

  constructor(
    private readonly noun: string,
    private next: number,
  ) {}

  add(value: Value): number {
    this.values.set((this.next += 16), value);
    return this.next;
  }

  get(handle: number): Value {
    const value = this.values.get(handle);
    if (value) return value;
    const cause = `the ${this.noun} ${hex(handle)} was never created, or has been destroyed`;
    throw new CudaError('cudaErrorInvalidResourceHandle', cause);
  }

  delete(handle: number): void {
    this.get(handle);
    this.values.delete(handle);
  }

  clear(): void {
    this.values.clear();
  }
}

/** The device code that an executable or a library has registered at once. */
interface Image {
  readonly modules: readonly Module[];
  readonly lacksPtx: boolean;
  /** Takes back the registration of each of its kernels and variables. */
  readonly undo: (() => void)[];
}

/** What the CUDA runtime keeps for one host process. */
export class Context {
  readonly device: Device;
  readonly sites: CallSites;
  readonly access: DeviceAccess;
  readonly memory: HostMemory;
  readonly modules = new Handles<Module>('module', 0x1000_0000);
  readonly streams = new Handles<Stream>('stream', 0x2000_0000);
  readonly events = new Handles<CudaEvent>('event', 0x3000_0000);
  readonly images = new Handles<Image>('fat binary', 0x0800_0000);
  readonly loaded: Module[] = [];
  /** These two are keyed by the address of the host's stand-in. */
  readonly kernels = new Map<number, DeviceFunction>();
  readonly symbols = new Map<number, PlacedVariable>();
  /** By host thread. */
  readonly lastErrors = new Map<number, Status>();
  /** The values that `cudaDeviceSetLimit` has changed. */
  readonly limits = new Map<number, number>();
  deviceFlags = 0;
  /** Set by a kernel's fault, and cleared only by `cudaDeviceReset`. */
  stickyError: Status | undefined;
  /** The time that the device's clock leaves out, in nanoseconds. */
  transferTime = 0;

  constructor(
    readonly executor: Executor,
    readonly caller: Caller,
  ) {
    this.device = executor.device;
    this.sites = new CallSites(caller);
    this.access = new DeviceAccess(executor, caller, this.sites);
    this.memory = new HostMemory(this);
  }

  stream(handle: number): Stream {
    return handle <= LAST_BUILT_IN_STREAM ? { flags: 0, priority: 0 } : this.streams.get(handle);
  }

  kernel(address: number): DeviceFunction {
    const kernel = this.kernels.get(address);
    if (kernel) return kernel;
    throw new CudaError('cudaErrorInvalidDeviceFunction', `${hex(address)} is not a __global__ function`);
  }

  symbol(address: number): PlacedVariable {
    const variable = this.symbols.get(address);
    if (variable) return variable;
    const cause = `${hex(address)} is not a __device__ or __constant__ variable. Pass the variable itself, with no & or quotes`;
    throw new CudaError('cudaErrorInvalidSymbol', cause);
  }

  async reset(): Promise<void> {
    this.memory.freeAll();
    for (const module of this.loaded) module.resetVariables();
    await this.memory.restoreVariables();
    for (const table of [this.streams, this.events, this.lastErrors, this.limits]) table.clear();
    this.stickyError = undefined;
  }
}
