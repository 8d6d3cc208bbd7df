import type {
  DeviceFunction,
  Frame,
  Launch,
  LocalArray,
  MemoryObject,
  Module,
  Register,
  Warp,
} from '../../emulator/index';
import type { Type } from './types';

export interface SourceLine {
  /** Normalised. For PTX with no `.loc` at all, the name of the PTX module. */
  readonly path: string;
  readonly line: number;
  /** 0 when unknown. */
  readonly column: number;
}

/** A function, or an inlined copy of one, and how far it has got. */
export interface CodeFrame {
  /** As in the source, without parameters: `ns::reduce<float>`. */
  readonly name: string;
  /** Undefined in code that belongs to no line. */
  readonly source: SourceLine | undefined;
  /** The same object at every pc of one function or inlined copy, for steps to compare. */
  readonly instance: object;
}

/** Machine state in the terms of the source. It reads debug information on first use. */
export interface Symbols {
  /** The innermost line of a pc. Undefined for line 0 and for code with no `.loc`. */
  lineAt(pc: number): SourceLine | undefined;
  /** Innermost first: the inlined copies at a pc, then the function that holds them. */
  framesAt(pc: number): readonly CodeFrame[];
  /** Whether the function's parameters have yet to reach their places. A step should not end here. */
  inPrologue(pc: number): boolean;
  /** The first pc after the prologue. */
  bodyStart(code: DeviceFunction): number;
  /** The source files of a module, as `SourceLine.path` spells them. */
  files(module: Module): readonly string[];
  /** Where a breakpoint on a line goes, and the line that it moved to. Undefined if no device function is there. */
  placesOfLine(module: Module, path: string, line: number): { line: number; pcs: number[] } | undefined;
  /** The body start of each function and inlined copy that `matchesFunction` accepts. */
  placesOfFunction(module: Module, name: string): number[];
  /**
   * A lane's backtrace, innermost first, with inlined frames. Valid until the device runs again.
   * `pc` shows the innermost frame at an instruction that it has just finished.
   */
  stack(warp: Warp, lane: number, pc?: number): SourceFrame[];
  /**
   * Compiles a condition for lanes that are all at `pc`. The result gives those for which it holds.
   * Both throw `ExpressionError`: the test does when it cannot be evaluated for a lane.
   */
  condition(text: string, pc: number): (warp: Warp, lanes: number) => number;
  /** What lies at an address, such as `tile[3][7]`, down to the smallest part that holds `size` bytes. */
  valueAt(warp: Warp, lane: number, address: number, size: number): Value | undefined;
  /** The elements and members that bytes `start` to `end` of an object overlap. It needs no thread. */
  partsOf(name: string, type: Type, start: number, end: number): Part[];
  /** The arrays in the stack frame of a function of the user's. */
  localArrays(code: DeviceFunction): readonly LocalArray[];
  /** The variable that an object is, or the kernel's pointer that leads to `address` in it. `stack` holds pcs. */
  holderOf(launch: Launch, stack: readonly number[], object: MemoryObject, address: number): Holder | undefined;
  /** What can be seen from no thread: global and constant memory. */
  outside(modules: readonly Module[]): Viewpoint;
}

/** The name under which the source reaches some memory. */
export interface Holder {
  readonly name: string;
  /** Of element 0. */
  readonly address: number;
  readonly element: Type;
  /** False for a variable that is no array. */
  readonly indexed: boolean;
}

export interface Viewpoint {
  variables(space: 'shared' | 'global' | 'const'): Value[];
  /** Throws `ExpressionError`, and then has changed nothing. Without `assign`, assignments are refused. */
  evaluate(text: string, options?: { assign?: boolean }): Value;
  /** Candidates for the name at the end of `text`, which begins at offset `start`. */
  complete(text: string): { start: number; names: string[] };
}

export interface SourceFrame extends CodeFrame, Viewpoint {
  /** Inlined frames share it with the function that holds them. */
  readonly frame: Frame;
  readonly inlined: boolean;
  parameters(): Value[];
  /** The parameters, then the variables declared so far. One that an inner one hides is named `i @ line 12`. */
  locals(): Value[];
  /** Each local across the warp: its text is a summary, and its children are the lanes. */
  lanes(): Value[];
  /** Each register across the warp, with those that are not set yet last. */
  registers(): Value[];
  /** An expression across the warp, in the form of `lanes()`. */
  evaluateAcrossLanes(text: string): Value;
}

export interface Format {
  readonly hex?: boolean;
}

/** A piece of an object, whose value can be shown for any bytes: the old and the new at a data breakpoint. */
export interface Part {
  readonly name: string;
  readonly typeName: string;
  readonly offset: number;
  readonly size: number;
  /** `unwritten` is nonzero for each byte that holds no value. */
  text(bytes: Uint8Array, unwritten?: Uint8Array): string;
}

/** Where a value is kept. A computed one has neither an address nor a register. */
export interface Storage {
  readonly type: Type;
  readonly address: number | undefined;
  readonly register: Register | undefined;
  /** The call from which it is seen, unless that is the host. */
  readonly frame: Frame | undefined;
}

/** A lazy view of the machine: it reads when asked, and never throws for what it cannot read. */
export interface Value {
  readonly name: string;
  readonly typeName: string;
  /** An expression that gives this value in the same frame, if there is one. */
  readonly expression: string | undefined;
  /** Where it lies, as a generic address. Undefined for a register or a computed value. */
  readonly memory: { readonly address: number; readonly size: number } | undefined;
  /** Undefined for a row that is no value of the program's. Across a warp, it is the focus lane's. */
  readonly storage?: Storage;
  /** The address that a pointer holds. */
  readonly pointsTo: number | undefined;
  readonly childCount: number;
  /** Whether the children are elements, which may be millions, or members and lanes. */
  readonly indexed: boolean;
  readonly assignable: boolean;
  /** One line. What cannot be known reads `<unavailable>`, or gives its reason in the same brackets. */
  text(format?: Format): string;
  /** The bits of an integer, an enumeration or a pointer that can be read. */
  integer?(): { unsigned: bigint; bits: number } | undefined;
  children(start?: number, count?: number): Value[];
  /** Stores the result of an expression. Throws `ExpressionError`, and then has changed nothing. */
  assign(text: string): void;
}
