import type { PtxModule } from '../ptx/syntax';
import type { CodePlace } from './code/code-space';
import type { DeviceFunction } from './code/device-function';
import { Module } from './code/module';
import type { History } from './history/history';
import { Launch } from './launch';
import type { LaunchShape } from './launch-shape';
import { Machine, type DeviceOptions } from './machine';
import type { GlobalMemory } from './memory/global-memory';
import type { MallocHeap } from './memory/malloc';
import { dynamicOffset } from './memory/shared-memory';
import type { Textures } from './memory/textures';
import type { Tracer } from './stops/tracer';
import type { Traps } from './stops/traps';
import type { Watches } from './stops/watches';
import type { Caller } from './system/caller';
import { BlockLayout } from './threads/block-layout';
import { capacityFor } from './threads/scheduler';

/** An emulated GPU. It runs one launch at a time. */
export class Device {
  readonly memory: GlobalMemory;
  readonly textures: Textures;
  readonly mallocHeap: MallocHeap;
  /** Present if the options give it a budget. */
  readonly history: History | undefined;
  readonly traps: Traps;
  readonly watches: Watches;
  /** What `cudaLimitStackSize` sets. It matters only to kernels that recurse. */
  stackBytes = 1024;
  private readonly machine: Machine;
  private running: Launch | undefined;

  constructor(options: DeviceOptions) {
    this.machine = new Machine(options);
    this.history = this.machine.history;
    this.mallocHeap = this.machine.mallocHeap;
    ({ global: this.memory, textures: this.textures, traps: this.traps, watches: this.watches } = this.machine);
  }

  /** Executed warp instructions. The device's own clocks count these too. */
  get clock(): number {
    return this.machine.clock;
  }

  /** While one is set, code runs an instruction at a time. It needs an inspectable device. */
  trace(tracer: Tracer | undefined): void {
    if (tracer && !this.machine.options.inspectable) throw new Error('Only an inspectable device can be traced.');
    this.machine.tracer = tracer;
  }

  /** Whether making a NaN or an infinity counts as a violation. */
  findSpecialValues(wanted: boolean): void {
    if (wanted !== this.machine.findsSpecialValues) this.machine.compiler.invalidateAll();
    this.machine.findsSpecialValues = wanted;
  }

  /** Allocates and initialises the variables. Nothing is compiled until it runs. Throws `PtxError`. */
  load(ptx: PtxModule): Module {
    return this.link([ptx])[0];
  }

  /** Loads separately compiled modules, which use each other's functions and variables. Throws `PtxError`. */
  link(texts: readonly PtxModule[]): Module[] {
    const modules = Module.link(texts, this.machine);
    this.machine.code.reserve();
    return modules;
  }

  /** Ends the launch before it, if that has not finished. Throws `LaunchError`. */
  launch(kernel: DeviceFunction, shape: LaunchShape, parameters: Uint8Array): Launch {
    this.running?.abort();
    return (this.running = new Launch(this.machine, kernel, shape, parameters, this.stackBytes));
  }

  /** How many blocks of a launch would be resident at once. */
  residentBlocks(kernel: DeviceFunction, threads: number, dynamicBytes: number): number {
    const shared = dynamicOffset(kernel.staticSharedBytes) + dynamicBytes;
    const checked = this.machine.checks !== undefined;
    return capacityFor(new BlockLayout(kernel.resources, this.stackBytes, [threads, 1, 1], shared, checked));
  }

  /** Defines a function that kernels declare as external. It runs for one thread after another, and gives the result. */
  provide(name: string, run: (thread: Caller) => number): void {
    this.machine.systemCalls.set(name, { returns: true, external: true, run: (thread) => thread.give(run(thread)) });
  }

  /** The kernel that a function pointer in device code points to. */
  kernelAt(address: number): DeviceFunction | undefined {
    const found = this.machine.code.functionAt(address);
    return found?.entry === address && found.ptx.isKernel ? found : undefined;
  }

  locate(pc: number): CodePlace {
    return this.machine.code.locate(pc);
  }
}
