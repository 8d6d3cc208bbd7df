import type { DeviceFunction } from '../../emulator/index';
import type { Parameters } from './runtime/call';
import type { MemoryKind } from './runtime/memory/host-memory';
import type { CallSite } from './target';

/** The process whose calls an observer sees. */
export interface CudaProcess {
  readonly pid: number;
  readonly ended: AbortSignal;
  /** The kernel for which nvcc wrote the host function that begins at an address. */
  kernelAt(address: number): DeviceFunction | undefined;
  /** Undefined for memory that CUDA knows nothing of. */
  memoryKind(address: number): MemoryKind | undefined;
}

/** A call of the runtime or the driver that the program's source makes. */
export interface ApiCall {
  readonly name: string;
  /** The system's number for the thread that made it. */
  readonly task: number;
  readonly parameters: Parameters;
  readonly values: Readonly<Record<string, unknown>>;
  /** Notes who made it, which takes as long as a small call. The first use of the result starts a process. */
  trace(): Promise<() => CallSite | undefined>;
}

export interface CallFailure {
  /** As in `cudaErrorInvalidValue`. */
  readonly error: string;
  readonly cause: string;
}

export interface Crash {
  readonly pid: number;
  readonly task: number;
  readonly signal: NodeJS.Signals;
  /** Of the access that failed, or else 0. */
  readonly address: number;
}

/** A debugger's view of the host program, which waits for each of these to return or resolve. */
export interface HostObserver {
  /** Our child has been loaded, and none of its own code has run. */
  started(pid: number): void;
  /** A process makes its first call, which for a CUDA source is before `main`. */
  connected(process: CudaProcess): void;
  /** In any process of the run. It dies afterwards. */
  crashed(crash: Crash): Promise<void>;
  beforeCall(call: ApiCall): Promise<void> | void;
  afterCall(failure: CallFailure | undefined): Promise<void> | void;
}
