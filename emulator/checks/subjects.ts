import type { FunctionCode } from '../jit/analysis/function-code';
import type { StateSpace } from '../ptx/syntax';

// What the checks need to see of the machine.

export type Coordinates = readonly [number, number, number];

export interface CheckedHeap {
  readonly memory: WebAssembly.Memory;
  readonly bytes: Uint8Array;
  readonly words: Int32Array;
  word(address: number): number;
  setWord(address: number, value: number): void;
  allocate(size: number, zeroed: boolean): number | undefined;
  free(address: number, size: number): void;
}

export interface CheckedObject {
  readonly address: number;
  readonly size: number;
  readonly name?: string;
  readonly space: StateSpace;
  readonly freed: boolean;
  readonly physical: number;
  readonly entries: readonly number[];
}

export interface CheckedFrame {
  readonly pc: number;
  readonly function: FunctionCode;
  readonly registers: number;
  readonly stack: number;
}

export interface CheckedBlock {
  readonly index: Coordinates;
  readonly linearIndex: number;
  readonly warps: readonly CheckedWarp[];
}

export interface CheckedWarp {
  readonly block: CheckedBlock;
  readonly index: number;
  readonly address: number;
  readonly live: number;
  readonly groups: readonly { readonly lanes: number }[];
  threadIndex(lane: number): Coordinates;
  frames(lane: number): readonly CheckedFrame[];
  field(offset: number): number;
}

export interface CheckedMachine {
  readonly heap: CheckedHeap;
  /** The running warp, with its running lanes brought to `pc`. */
  enter(pc: number): CheckedWarp;
  /** Those of the running kernel's shared variables. */
  sharedEntries(): number[];
  functionAt(pc: number): FunctionCode;
  /** The object at a `place` of an access check, and the generic address of a physical one in it. */
  objectAt(warp: CheckedWarp, place: number, physical: number): [CheckedObject, number];
  /** The coordinates of a thread of the running launch, from the linear indices of its block and itself. */
  threadAt(block: number, thread: number): { readonly block: Coordinates; readonly thread: Coordinates };
}

/** An access whose addresses are known: a lane's is its word of the address row plus the displacement. */
export interface CheckedAccess {
  readonly warp: CheckedWarp;
  readonly lanes: number;
  readonly displacement: number;
  /** The entry of its object, or `LOCAL_PLACE`. */
  readonly place: number;
}
