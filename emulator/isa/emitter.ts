import type { Operand, Register, StateSpace, Variable } from '../ptx/syntax';
import type { Exchange } from './meeting';
import type { TextureOperation } from './texture/model';
import type { Int } from './values/int';
import type { Word } from './values/word';

/** An instruction that cannot run. It is an error only for a thread that reaches it. */
export class Refusal extends Error {}

/** One that breaks the rules of PTX. */
export class Invalidity extends Refusal {}

export interface Access {
  readonly space: StateSpace | 'generic';
  readonly address: Int;
  readonly bytes: number;
  /** A volatile or ordered read, by which a thread may be waiting for another. */
  readonly polls?: boolean;
  /** Narrows the guard. A load gives the other lanes nothing that they may use. */
  readonly where?: Word;
}

/** How many words each lane can hand over. Results follow them. */
export const OPERAND_ROWS = 20;
export const RESULT_ROWS = 24;

/** The first operand is the mask of members. Lanes meet if their names and masks are equal. */
export interface Collective {
  readonly kind: 'collective';
  readonly name: string;
  /** It may depend only on the name and the variant, since all that agree in those share its code. */
  readonly exchange?: Exchange;
  readonly variant?: number;
  /** Whether it orders the lanes' accesses to memory. */
  readonly orders?: boolean;
  /** Whether the result is the second operand of the lane that the third names. */
  readonly shuffles?: boolean;
}

/** What an instruction needs from other lanes or from the machine, with the operands that it hands over. */
export type Request =
  /** Operands: the barrier, the thread count or zero, a predicate. Results: how many were true, and of how many. */
  | { readonly kind: 'barrier'; readonly waits: boolean; readonly reduces: boolean; readonly aligned: boolean }
  | Collective
  /** The operands are the words of the arguments. */
  | { readonly kind: 'system'; readonly name: string }
  | { readonly kind: 'trap'; readonly name: string };

type Axis = 'x' | 'y' | 'z';
export type WarpValue =
  | `${'ntid' | 'ctaid' | 'nctaid'}.${Axis}`
  | 'warpid'
  | 'smid'
  | 'nsmid'
  | 'gridid'
  | `envreg${1 | 2}`
  | 'dynamic_smem_size'
  | 'total_smem_size';
export type LaneValue = `tid.${Axis}` | 'laneid' | 'lanemask_eq';

/** What a definition can do to the machine. Writes and accesses happen only in the lanes whose guard holds. */
export interface Emitter {
  /** Whether the processor's multiply-add rounds only once. */
  readonly nativeFma: boolean;
  readRegister(register: Register): readonly Word[];
  writeRegister(register: Register, words: readonly Word[]): void;
  readCarry(): Word;
  writeCarry(carry: Word): void;
  /** In the variable's own state space. */
  addressOf(symbol: Variable | string): Int;
  warpValue(name: WarpValue): Word;
  laneValue(name: LaneValue): Word;
  activeMask(): Word;
  clock(): Int;
  /** The local address of the room that `alloca` has in this call. */
  dynamicStack(): Int;
  /** For the threads in which the predicate holds, the instruction cannot run. It ends the life of earlier values. */
  refuseWhere(predicate: Word, message: string): void;

  /** A load, store or atomic ends the life of every value made before it. Less than a word is zero-extended. */
  load(access: Access): readonly Word[];
  store(access: Access, words: readonly Word[]): void;
  /** Updates memory one lane after another, and returns what each lane found. */
  atomic(access: Access, operands: readonly Int[], update: (old: Int, ...operands: Int[]) => Int): Int;
  /** Runs an operation on each lane's texture or surface object. It counts as an access, but its results outlive one. */
  texture(operation: TextureOperation, handle: Int, operands: readonly Word[]): readonly Word[];

  /** Goes to the instruction's label, or to the one of its labels that an index selects. */
  branch(index?: Word): void;
  call(target: string | Int, results: readonly Operand[], parameters: readonly Operand[]): void;
  return(): void;
  exit(): void;
  /** Waits for the scheduler. Like an access, it ends the life of earlier values. */
  request(request: Request, operands: readonly Word[]): readonly Word[];
}
