// The package's type declarations are a copy of this file, so it imports nothing and holds no code.

/** The launch attributes of the editor, and where the program's output goes. */
export interface LaunchOptions {
  /** Source files, a `.ptx` file, or an executable. */
  program: string | readonly string[];
  args?: readonly string[];
  cwd?: string;
  /** `null` removes a variable. */
  env?: Readonly<Record<string, string | null>>;
  compilerArgs?: readonly string[];
  arch?: string;
  optimize?: boolean;
  checks?: boolean;
  /** Findings to leave out, such as `leak` or `data-race:file=vendor/*`. */
  ignore?: readonly string[];
  kernelFilter?: string;
  stopOnEntry?: boolean;
  stopAtExit?: boolean;
  stdin?: string;
  historyBudget?: number;
  sourceFileMap?: Readonly<Record<string, string>>;
  seed?: number;
  kernel?: string;
  grid?: number | readonly number[];
  block?: number | readonly number[];
  sharedBytes?: number;
  params?: readonly (string | number)[];
  /** Takes the program's output, and the compiler's as `stderr`. Without it, they go to this process's own streams. */
  onOutput?(text: string, stream: 'stdout' | 'stderr'): void;
}

export type Dim3 = readonly [x: number, y: number, z: number];

/** One CUDA thread. */
export interface ThreadIndex {
  readonly block: Dim3;
  readonly thread: Dim3;
}

export interface SourceLine {
  readonly file: string;
  readonly line: number;
}

/** An entry of the JSON report. */
export interface Finding extends Partial<SourceLine>, Partial<ThreadIndex> {
  readonly kind: string;
  readonly severity: 'error' | 'warning';
  readonly message: string;
  readonly count: number;
  readonly kernel?: string;
  /** The other access of a race, the callers, and the like. */
  readonly related: readonly (Partial<SourceLine> & Partial<ThreadIndex> & { readonly message: string })[];
}

export interface Stopped {
  readonly kind: 'stopped';
  /** `breakpoint`, `watchpoint`, `step`, `entry`, `pause`, `exception` or `exit`. There may come to be others. */
  readonly reason: string;
  /** The breakpoints or watchpoints that were hit. */
  readonly ids: readonly number[];
  /** The thread in focus. Undefined on the host. */
  readonly focus: ThreadIndex | undefined;
  /** The accesses that hit a watchpoint, or the error. */
  readonly message: string | undefined;
  readonly finding: Finding | undefined;
}

export interface Exited {
  readonly kind: 'exited';
  /** The program's own status, or 125 if it needed something that cannot be emulated. */
  readonly status: number;
  readonly findings: readonly Finding[];
}

/** A search of history that has left the program where it was. */
export interface Stayed {
  readonly kind: 'stayed';
  readonly message: string;
}

/** One by the host has no thread and no launch. */
export interface Write extends Partial<SourceLine>, Partial<ThreadIndex> {
  /** Who wrote what, with the values before and after. */
  readonly text: string;
  /** Counts from 1. */
  readonly launch?: number;
}

/** It can be read until the program runs again. */
export interface Value {
  readonly name: string;
  readonly type: string;
  /** As the debugger shows it. */
  readonly text: string;
  /** Where it lies, unless it is in a register or was computed. */
  readonly address: number | undefined;
  readonly childCount: number;
  /** Elements or members. */
  children(start?: number, count?: number): Value[];
}

/** It can be used until the program runs again. */
export interface Frame extends Partial<SourceLine> {
  readonly name: string;
  locals(): Value[];
  /** A C++ expression, which may assign. */
  evaluate(expression: string): Value;
}

export interface BreakpointOptions {
  /** Tested for each lane. */
  condition?: string;
}

export interface WatchpointOptions extends BreakpointOptions {
  /** `write` by default. */
  access?: 'read' | 'write' | 'any';
  /** By default a local or a register is watched in the thread in focus, and memory in all threads. */
  threads?: 'one' | 'all';
}

export interface KernelEvent {
  readonly name: string;
  readonly grid: Dim3;
  readonly block: Dim3;
}

/** One PTX instruction, run by some lanes of one warp. */
export interface InstructionEvent extends Partial<SourceLine> {
  /** With its modifiers, as in `ld.global.f32`. */
  readonly opcode: string;
  readonly block: Dim3;
  /** Within the block. */
  readonly warp: number;
  /** A bit for each lane. */
  readonly lanes: number;
}

/** One thread's load, store or atomic. An atomic both reads and writes. */
export interface AccessEvent extends Partial<SourceLine>, ThreadIndex {
  /** `global`, `shared`, `local`, `const` or `param`. There may come to be others. */
  readonly space: string;
  readonly address: number;
  readonly size: number;
  readonly read: boolean;
  readonly write: boolean;
}

/** Only `instruction` and `access` slow a run. An error that a method throws ends the run and rejects its promise. */
export interface Tracer {
  kernelStart?(kernel: KernelEvent): void;
  /** Before the instruction. */
  instruction?(event: InstructionEvent): void;
  /** After the access. */
  access?(event: AccessEvent): void;
  kernelEnd?(kernel: KernelEvent): void;
}

/** One run of a program. A call that makes no sense at the moment throws, or rejects, and changes nothing. */
export interface Run {
  /** At a line, or by the name of a kernel or function. Gives an id. */
  setBreakpoint(where: SourceLine | string, options?: BreakpointOptions): number;
  /** On what an expression names at the present stop. Gives an id. */
  setWatchpoint(expression: string, options?: WatchpointOptions): number;
  remove(id: number): void;
  /** Replaces the tracer, at any time. */
  trace(tracer: Tracer | undefined): void;

  /** Starts the program, or lets it go on. */
  continue(): Promise<Stopped | Exited>;
  /** Follows the thread in focus. */
  step(kind: 'over' | 'in' | 'out' | 'instruction'): Promise<Stopped | Exited>;
  /** Runs backwards, also after the program's end. At the start of history the reason is `history edge`. */
  reverseContinue(): Promise<Stopped>;
  stepBack(kind: 'over' | 'in' | 'out' | 'instruction'): Promise<Stopped>;
  /** Goes to the last write by a thread of what an expression names. */
  lastWrite(expression: string): Promise<Stopped | Stayed>;
  /** The writes up to this stop, latest first. `note` says why the list is cut short or empty. */
  listWrites(expression: string, limit?: number): Promise<{ writes: Write[]; note: string | undefined }>;
  /** Goes to an entry of the latest list. */
  visitWrite(index: number): Promise<Stopped | Stayed>;
  /** Goes from a data race to its other access, or from an uninitialised value to its load. */
  goToOrigin(): Promise<Stopped | Stayed>;
  /** Goes to the first arrival of any thread of the grid at the present line. */
  goToThread(index: Partial<ThreadIndex>): Promise<Stopped | Stayed>;
  /** Makes the pending move resolve, and cancels a search. */
  pause(): void;
  /** Ends the program, wherever it is. */
  close(): Promise<void>;

  /** Moves the focus within the blocks that are running. What is left out keeps its value. */
  focus(index: Partial<ThreadIndex>): void;
  /** The calls of the thread in focus, innermost first. */
  stack(): Frame[];
  /** Evaluates in the innermost frame of your own code. */
  evaluate(expression: string): Value;
  /** A copy of device memory, as the thread in focus sees it. */
  readMemory(address: number, length: number): Uint8Array;
}

/** Builds the program, which waits for `continue`. Rejects if it cannot be built. */
export declare function launch(options: LaunchOptions): Promise<Run>;
