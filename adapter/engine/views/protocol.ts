// What the editor's views ask of the debugger, and what they get. It imports nothing, so that their pages can share it.

export type Triple = readonly [number, number, number];

/** `diverged` lanes could run, but other lanes of their warp go first. */
export type LaneState = 'running' | 'diverged' | 'waiting' | 'exited';

/** The lanes of one warp that are in one state at one place. */
export interface LaneGroup {
  readonly lanes: number;
  readonly state: LaneState;
  readonly path?: string;
  readonly line?: number;
  /** As in `reduce.cu:20`, or `reduce.cu:22, for barrier 0`. Empty for lanes that have exited. */
  readonly place: string;
  /** As in `lanes 0-15, 17`. */
  readonly label: string;
}

/** The block that has the focus. */
export interface BlockMap {
  readonly kernel: string;
  readonly gridDim: Triple;
  readonly blockDim: Triple;
  readonly blockIdx: Triple;
  /** The thread that has the focus, counted through its block. */
  readonly focus: number;
  readonly warps: readonly (readonly LaneGroup[])[];
}

export interface Span {
  readonly first: number;
  readonly count: number;
}

export interface Cell {
  readonly text: string;
  /** `nan` is for infinities too. */
  readonly kind?: 'nan' | 'uninitialized' | 'absent';
  /** Since the stop before this one. */
  readonly changed?: boolean;
  readonly watched?: boolean;
}

export interface LanesRequest {
  readonly expressions: readonly string[];
  /** Counted through the block. */
  readonly threads: Span;
}

export interface LaneColumn {
  readonly name: string;
  readonly typeName: string;
  readonly added: boolean;
  /** Why an added expression has no value in the thread that has the focus. */
  readonly problem?: string;
}

export interface LanesPage {
  readonly columns: readonly LaneColumn[];
  readonly first: number;
  readonly rows: readonly (readonly Cell[])[];
}

export interface InlineValues {
  /** Where the frame's function begins. */
  readonly firstLine: number;
  readonly values: readonly { readonly name: string; readonly text: string }[];
}

/** A view is known by the `id` that its client gives it. It stays on the memory that `expression` first led to. */
export interface BufferChoice {
  readonly id: number;
  readonly expression: string;
  /** As in `f32`. By default, from the declaration. */
  readonly type?: string;
  /** As in `64, 64`, where one length may be `*`. By default, from the declaration. */
  readonly shape?: string;
}

export interface BufferRequest extends BufferChoice {
  readonly rows: Span;
  readonly columns: Span;
  /** The version of the heat map that the client has, which is not sent again. */
  readonly heatVersion?: number;
}

/** How elements lie in the table. The last row may be short. */
export interface Layout {
  readonly shape: readonly number[];
  readonly count: number;
  readonly rows: number;
  readonly columns: number;
  /** The elements that one tile of the heat map stands for. */
  readonly tileRows: number;
  readonly tileColumns: number;
}

/** What a tile holds, as bits. */
export const TILE = { number: 1, nan: 2, uninitialized: 4, changed: 8 } as const;

export interface HeatMap {
  readonly version: number;
  readonly width: number;
  readonly height: number;
  /** In base64, two bytes for each tile: its `TILE` bits, and its mean from 0 at `least` to 255 at `most`. */
  readonly tiles: string;
  /** Of the finite elements. Undefined if there are none. */
  readonly least?: number;
  readonly most?: number;
  readonly tallies: Readonly<Record<'nan' | 'uninitialized' | 'changed', Tally>>;
}

export interface Tally {
  readonly count: number;
  /** The index of the first, if there are any. */
  readonly first: number;
}

export interface BufferPage {
  readonly name: string;
  /** As in `shared memory of block (0,0,0)`. */
  readonly where: string;
  readonly type: string;
  readonly types: readonly string[];
  readonly layout: Layout;
  readonly firstRow: number;
  readonly firstColumn: number;
  readonly cells: readonly (readonly Cell[])[];
  readonly heat?: HeatMap;
}

/** As in `[3][7]`. */
export function subscripts(index: number, shape: readonly number[]): string {
  return coordinates(index, shape.toReversed())
    .map((at) => `[${at}]`)
    .reverse()
    .join('');
}

/** The first axis varies fastest, as in a block. */
export function coordinates(index: number, lengths: readonly number[]): number[] {
  let rest = index;
  return lengths.map((length) => {
    const at = rest % length;
    rest = Math.floor(rest / length);
    return at;
  });
}

/** Finds a name in a shape. An `x` is none, since it stands between lengths. */
export const SHAPE_NAME = /[a-wyz_]/i;
