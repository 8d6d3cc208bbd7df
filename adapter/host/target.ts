import type { Allocation, Device, Dim3, Launch, Module } from '../../emulator/index';
import type { OwnBuild } from './build/own-build';
import type { HostObserver } from './observer';

/** What to build and run. Relative paths start from `cwd`. */
export interface ProgramRequest {
  /** Source files, one `.ptx` file, or one executable (a path, or a command on `PATH`). */
  readonly program: readonly string[];
  readonly args?: readonly string[];
  readonly cwd?: string;
  /** Changes to our own environment, for the compiler and the program. `null` removes a variable. */
  readonly env?: Readonly<Record<string, string | null>>;
  /** A file for the program's standard input. */
  readonly stdin?: string;
  readonly compilerArgs?: readonly string[];
  readonly arch?: string;
  readonly optimize?: boolean;
  /** This and the four that follow launch one kernel with no host program, as a `.ptx` file always does. */
  readonly kernel?: string;
  readonly grid?: Dim3;
  readonly block?: Dim3;
  readonly sharedBytes?: number;
  /** One for each of the kernel's parameters, in the syntax of `--param`. */
  readonly params?: readonly string[];
  /** Says that the program is the user's own build, which need not use CUDA at all. */
  readonly ownBuild?: OwnBuild;
}

export interface BuildListener {
  /** A step that may take a while has begun, such as `Compiling reduce.cu`. A cached build reports none. */
  progress(message: string): void;
  /** Whole lines as the compiler wrote them. A cached build repeats its warnings. */
  diagnostics(text: string): void;
  /** Ends the compiler, and makes `prepare` reject. */
  readonly signal?: AbortSignal;
}

/** A runtime call that failed, for a finding of kind `api-error`. */
export interface ApiFailure {
  /** As in `cudaMemcpy`. */
  readonly call: string;
  /** As in `cudaErrorInvalidValue`. */
  readonly error: string;
  /** Names the call, the error and the cause. */
  readonly message: string;
  /** A warning is a failure that correct programs provoke and handle, such as running out of memory. */
  readonly severity: 'error' | 'warning';
  /** For a launch: the kernel, by its PTX name. */
  readonly kernel?: string;
  /** The host line that made the call, if the program has line information. */
  readonly file?: string;
  readonly line?: number;
}

/** A copy to the host of memory that nothing has written, and that is too much to be padding. */
export interface UnwrittenCopy {
  readonly call: string;
  readonly source: Allocation;
  readonly stretch: { readonly address: number; readonly size: number };
  readonly site: CallSite | undefined;
}

/** A line of the host program. */
export interface CallSite {
  readonly file: string;
  readonly line: number;
}

/** One run of device memory that the host reads or writes. A pitched copy makes one for each row. */
export interface HostAccess {
  readonly kind: 'read' | 'write';
  readonly address: number;
  readonly size: number;
  /** As in `cudaMemcpy`. */
  readonly call: string;
  /** The bytes are ones that the host changed earlier in managed or mapped memory, and the call only carries them over. */
  readonly writeBack: boolean;
  /** The line of the call. Ask before `after` resolves. */
  site(): Promise<CallSite | undefined>;
}

/** What history keeps about a write by the host. */
export interface WriteOrigin extends Pick<HostAccess, 'call' | 'writeBack'> {
  site?: () => CallSite | undefined;
}

/** The program waits in its call, with its output delivered, until `before` and `after` resolve. */
export interface HostAccessObserver {
  /** Whether any of these bytes are of interest. Only then are the other two called. */
  covers(address: number, size: number): boolean;
  before(access: HostAccess): Promise<void> | void;
  after(access: HostAccess): Promise<void> | void;
}

/** What a target runs on. */
export interface Executor {
  readonly device: Device;
  /** `inherit` hands the program our own three streams. `capture` calls `output`, and gives it `input`. */
  readonly stdio: 'inherit' | 'capture';
  /** Our own standard input, or what `Target.type` is given. With neither, the input is empty. */
  readonly input?: 'inherit' | 'typed';
  readonly host?: HostObserver;
  /** While a debugger has the device in the past, the host must wait for this before it does anything. */
  whilePast?(): Promise<void> | undefined;
  /** Read anew at each access, so it may come and go. */
  readonly hostAccesses?: HostAccessObserver;
  /**
   * What serves a process that has begun to use CUDA: this one for the first, and one with a new device for each other.
   * `command` names a descendant of the program. `ended` abandons a launch that the process leaves behind.
   */
  forProcess(command: string | undefined, ended: AbortSignal): Executor;
  moduleLoaded(module: Module): void;
  /**
   * Runs a launch to its end, staying stopped for as long as it likes: the host program waits. All that the program
   * printed before the launch has gone to `output` by now. A rejection ends the program, and `run` rejects with it.
   */
  execute(launch: Launch): Promise<void>;
  output(stream: 'stdout' | 'stderr', bytes: Uint8Array): void;
  /** The program waits in the failed call, with its output delivered, until this resolves. */
  finding(failure: ApiFailure): Promise<void> | void;
  copiedUnwritten?(copy: UnwrittenCopy): void;
  /** For a kernel with no host program: a buffer among its parameters, and the C name of its elements' type. */
  bufferMade?(allocation: Allocation, type: string): void;
}

export interface Exit {
  /** As a shell reports it: 128 plus the number of a fatal signal. */
  readonly status: number;
  /** How the program crashed, if it did. A sentence to show to the user. */
  readonly crash?: string;
}

/** The exit of a target after `kill`. */
export const KILLED: Exit = { status: 128 + 9 };

export interface Target {
  /** Resolves once the program has ended and all its output is delivered. Rejects with `UserError`. Call it once. */
  run(executor: Executor): Promise<Exit>;
  /** Ends the program at once. `run` then resolves without waiting for a pending `execute`. */
  kill(): void;
  /** Holds a host program that is computing, and resolves once its output so far is delivered. */
  suspend?(): Promise<void>;
  resume?(): void;
  /** Adds to the program's standard input, or with no text ends it. Says whether that is open to us. */
  type?(text: string | undefined): boolean;
  /** Offers what a device prints. Says whether it went to a file or pipe that the program chose in place of ours. */
  divert?(device: Device, stream: 'stdout' | 'stderr', bytes: Uint8Array): boolean;
}
