import type { Device, DeviceFunction, Module, PlacedVariable } from '../../../emulator/index';
import type { Executor } from '../target';
import { DeviceRuntime } from './device-runtime/runtime';
import { DriverContexts } from './driver/contexts';
import { type CudaEvent, type Stream, Streams } from './execution/streams';
import { Graphs } from './graphs/graphs';
import { Handles } from './handles';
import { DeviceAccess } from './memory/device-access';
import { HostMemory } from './memory/host-memory';
import { Pools } from './memory/pools';
import { CudaError, hex, invalidValue, type Status } from './status';
import type { CudaArray } from './textures/arrays';
import { TextureObjects } from './textures/objects';
import { CallSites } from './transport/call-site';
import type { Caller } from './transport/caller';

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
  readonly streams: Streams;
  readonly graphs: Graphs;
  readonly contexts: DriverContexts;
  pools = new Pools();
  /** What the program has loaded for itself, as a `CUmodule` or a library. */
  readonly modules = new Handles<readonly Module[]>('module', 0x1000_0000);
  /** The texts that each `CUlinkState` has been given. */
  readonly links = new Handles<string[]>('link', 0x9_0000_0000);
  readonly functions = new Handles<DeviceFunction>('function', 0x7_0000_0000);
  readonly arrays = new Handles<CudaArray>('array', 0x4000_0000);
  readonly events = new Handles<CudaEvent>('event', 0x3000_0000);
  /** The handles of each one's levels. */
  readonly mipmaps = new Handles<readonly number[]>('mipmapped array', 0x4800_0000);
  readonly textures: TextureObjects;
  readonly deviceRuntime: DeviceRuntime;
  readonly images = new Handles<Image>('fat binary', 0x0800_0000);
  readonly loaded: Module[] = [];
  /** These two are keyed by the address of the host's stand-in. */
  readonly kernels = new Map<number, DeviceFunction>();
  readonly symbols = new Map<number, PlacedVariable>();
  /** By host thread. */
  readonly lastErrors = new Map<number, Status>();
  /** The values that `cudaDeviceSetLimit` has changed. */
  readonly limits = new Map<number, number>();
  cacheConfig = 0;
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
    this.textures = new TextureObjects(this.device.textures);
    this.deviceRuntime = new DeviceRuntime(this);
    this.streams = new Streams(caller);
    this.graphs = new Graphs(this);
    this.contexts = new DriverContexts(caller);
  }

  stream(handle: number): Stream {
    return this.streams.get(handle);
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

  /** Frees device or managed memory, whether a call or a graph allocated it. */
  async free(address: number): Promise<void> {
    const { graphs, memory } = this;
    if (!graphs.memory.has(address)) return memory.freeInCall(address, false);
    if (!graphs.memory.unclaim(address))
      throw invalidValue(`${hex(address)} belongs to a graph, and is not allocated now`);
    await graphs.collect();
  }

  async reset(): Promise<void> {
    this.memory.freeAll(this.contexts.primary);
    this.device.mallocHeap.reset();
    this.pools = new Pools();
    for (const module of this.loaded) module.resetVariables();
    await this.memory.restoreVariables();
    for (const table of [
      this.streams,
      this.graphs,
      this.events,
      this.arrays,
      this.mipmaps,
      this.textures,
      this.lastErrors,
      this.limits,
    ])
      table.clear();
    this.stickyError = undefined;
  }
}
