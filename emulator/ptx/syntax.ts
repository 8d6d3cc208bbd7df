import type { TypeName } from './types';

/** A place in PTX text. Both numbers count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** A `.loc` directive. Line 0 means that the code belongs to no source line. */
export interface SourceLocation {
  /** A key of `PtxModule.files`. */
  readonly file: number;
  readonly line: number;
  readonly column: number;
  /** In optimised code with line information: the label of the inlined function's name in `.debug_str`. */
  readonly functionName?: { readonly label: string; readonly offset: number };
  readonly inlinedAt?: SourceLocation;
}

export type StateSpace = 'global' | 'const' | 'shared' | 'local' | 'param';
export type Linkage = 'internal' | 'visible' | 'extern' | 'weak' | 'common';

export interface Register {
  readonly kind: 'register';
  readonly name: string;
  readonly type: TypeName;
  /** Its place in `Body.registers`. */
  readonly index: number;
}

/** A value in an initialiser or a section that is the address of a symbol or label. */
export interface Relocation {
  readonly offset: number;
  readonly size: number;
  readonly symbol: string;
  readonly addend: number;
  /** Which byte of the address a one-byte relocation takes, as in `0xFF00(symbol)`. */
  readonly byte: number;
}

export interface Data {
  readonly bytes: Uint8Array;
  readonly relocations: readonly Relocation[];
}

export interface Variable extends Position {
  readonly kind: 'variable';
  readonly name: string;
  readonly space: StateSpace;
  readonly linkage: Linkage;
  readonly type: TypeName;
  /** Array lengths, outermost first, with a vector's width last. An unsized array has length 0. */
  readonly dimensions: readonly number[];
  /** In bytes. */
  readonly size: number;
  readonly alignment: number;
  readonly managed: boolean;
  /** May be shorter than the variable: the rest is zero. */
  readonly initial?: Data;
}

export interface Label {
  readonly kind: 'label';
  readonly name: string;
  /** The index of the instruction that follows it, which may be one past the last. */
  readonly index: number;
  /** The labels of a `.branchtargets` list. */
  readonly targets?: readonly Operand[];
}

export type Operand =
  | Register
  | Variable
  | Label
  | { readonly kind: 'function'; readonly name: string }
  /** A special register such as `%tid.x`. */
  | { readonly kind: 'special'; readonly name: string }
  | { readonly kind: 'integer'; readonly value: bigint }
  /** The bits of a `0f` literal (width 32), or of a `0d` or decimal one (width 64). */
  | { readonly kind: 'float'; readonly bits: bigint; readonly width: 32 | 64 }
  | { readonly kind: 'sink' }
  /** `!p`, and `-a` in a `vmad`. */
  | { readonly kind: 'not' | 'negative'; readonly operand: Operand }
  /** `a+4`, outside brackets. */
  | { readonly kind: 'offset'; readonly base: Operand; readonly offset: bigint }
  /** `[a+4]`. Texture and surface instructions put more operands inside the brackets. */
  | { readonly kind: 'address'; readonly base: Operand; readonly offset: bigint; readonly rest: readonly Operand[] }
  /** `{a, b}`, `(a, b)` and `a|b`. */
  | { readonly kind: 'vector' | 'list' | 'pair'; readonly items: readonly Operand[] }
  /** `%r1.b0` or `%v.x` */
  | { readonly kind: 'selection'; readonly operand: Operand; readonly selector: string };

export interface Instruction extends Position {
  /** With its modifiers, as in `ld.global.f32`. */
  readonly opcode: string;
  /** A predicate register, or its negation. */
  readonly guard: Operand | undefined;
  readonly operands: readonly Operand[];
  /** The `.loc` in force. Instructions under one directive share one object. */
  readonly source: SourceLocation | undefined;
}

export interface Body {
  /** In the order of the text. */
  readonly instructions: readonly Instruction[];
  /** Those that are parameters or that an instruction names. Nested scopes can repeat a name. */
  readonly registers: readonly Register[];
  /** Declared in the body or a scope inside it. */
  readonly variables: readonly Variable[];
  /** The labels of the outermost scope, which debug sections refer to. */
  readonly labels: ReadonlyMap<string, Label>;
  /** Every variable and function of the module that an instruction names. */
  readonly references: ReadonlySet<string>;
  /** The place of the closing brace. */
  readonly endLine: number;
  readonly endColumn: number;
}

export interface PtxFunction extends Position {
  readonly name: string;
  readonly isKernel: boolean;
  readonly linkage: Linkage;
  readonly parameters: readonly (Variable | Register)[];
  readonly results: readonly (Variable | Register)[];
  /** Tuning directives such as `.maxntid`, by name without the dot. */
  readonly directives: ReadonlyMap<string, readonly number[]>;
  /** Absent from a function that is only declared. */
  readonly body: Body | undefined;
}

export interface Section extends Data {
  /** The byte offset of each label in the section. */
  readonly labels: ReadonlyMap<string, number>;
}

/** A name, at the place that declares it. */
export type Declaration = Position & { readonly name: string } & (
    | Variable
    | { readonly kind: 'function'; readonly isKernel: boolean; readonly defined: boolean }
    | { readonly kind: 'label' }
    /** With a count, the name is the prefix of that many numbered registers. */
    | { readonly kind: 'register'; readonly type: TypeName; readonly vector: number; readonly count?: number }
  );

/** Hears of scopes and names as they are read, for an editor. A position is good only during the call. */
export interface ScopeListener {
  /** A function has a scope for its parameters, around that of its body. */
  enter(at: Position): void;
  /** At the brace or semicolon that ends the scope. */
  leave(at: Position): void;
  declare(declaration: Declaration): void;
}

export interface PtxModule {
  /** What messages call the text: usually the path of its file. */
  readonly name: string;
  readonly text: string;
  readonly version: string;
  /** As in `['sm_89', 'debug']`. */
  readonly target: readonly string[];
  readonly functions: ReadonlyMap<string, PtxFunction>;
  readonly variables: ReadonlyMap<string, Variable>;
  readonly files: ReadonlyMap<number, string>;
  /** Reads a section such as `.debug_info` on first use. Throws `PtxError` if it is malformed. */
  section(name: string): Section | undefined;
}
