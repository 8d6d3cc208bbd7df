import type { Scalar, Word } from '../../isa/values/word';
import { memory, op, opWith, shuffle, splat, type Code, type Local } from '../wasm/code';
import type { WasmFunction } from '../wasm/function';
import { OPCODES } from '../wasm/opcodes';
import { keyOf, type Cell } from './cells';

interface Node {
  readonly id: number;
  readonly word: Word;
  readonly inputs: readonly Node[];
  uses: number;
  emitted: boolean;
  local: Local | undefined;
}

/** What lowering needs of the function around it. */
export interface Surroundings {
  readonly wasm: WasmFunction;
  /** The `v128` locals, which each loop uses afresh: the baseline compiler slows down with their number. */
  readonly vectors: Local[];
  /** The address that a cell's offset counts from, or if that is negative the cell's own. */
  pointer(cell: Cell): Code;
}

/** Three of these and an operation fit in the integers that a number holds exactly. */
const IDS = 2 ** 14;
const OPERATIONS = new Map([...OPCODES.keys()].map((name, i) => [name, i]));
const SHIFT = /^i32x4\.sh/;

/** Turns expressions into the body of one loop. Each is computed once, and before the loop if it is uniform. */
export class Lowering {
  readonly beforeLoop: Code[] = [];
  private readonly nodes = new Map<Word, Node>();
  private readonly numbering = new Map<number | string, Node>();
  private vectorsUsed = 0;

  constructor(
    private readonly around: Surroundings,
    /** Everything that `value` will be asked for, once for each time. */
    roots: readonly Word[],
  ) {
    for (const root of roots) this.intern(root).uses++;
  }

  /** The number of distinct operations. */
  get size(): number {
    return this.numbering.size;
  }

  value(word: Word): Code {
    return this.emit(this.nodes.get(word)!);
  }

  /** To run before a cell is overwritten, if some expression still needs what it held. */
  rescue(cell: Cell): Code {
    const node = this.numbering.get(-1 - keyOf(cell));
    return node && !node.emitted ? this.keep(node) : [];
  }

  private intern(word: Word): Node {
    let node = this.nodes.get(word);
    if (node) return node;
    const inputs = word.inputs.map((input) => this.intern(input));
    const key = this.keyFor(word, inputs);
    node = this.numbering.get(key);
    if (!node) {
      node = { id: this.numbering.size, word, inputs, uses: 0, emitted: false, local: undefined };
      this.numbering.set(key, node);
      for (const input of inputs) input.uses++;
    }
    this.nodes.set(word, node);
    return node;
  }

  /** Most keys are numbers, which are far cheaper than text. Cells have the negative ones. */
  private keyFor({ operation, detail }: Word, inputs: readonly Node[]): number | string {
    if (operation === 'input') return -1 - keyOf(detail as Cell);
    const [a, b, c] = [inputs[0]?.id ?? 0, inputs[1]?.id ?? 0, inputs[2]?.id ?? 0];
    if (detail === undefined && (a | b | c) < IDS)
      return ((a * IDS + b) * IDS + c) * OPERATIONS.size + OPERATIONS.get(operation)!;
    const scalar = operation === 'each' ? (detail as Scalar).operation : String(detail);
    return `${operation} ${typeof scalar === 'string' ? scalar : this.numbering.size} ${a} ${b} ${c}`;
  }

  private emit(node: Node): Code {
    if (node.local) return node.local;
    if (node.word.uniform || node.uses > 1) return [this.keep(node), node.local!];
    node.emitted = true;
    return this.compute(node);
  }

  /** Puts a value in a local. */
  private keep(node: Node): Code {
    if (node.local) return [];
    const value = this.compute(node);
    const { vectors, wasm } = this.around;
    node.local = vectors[this.vectorsUsed++] ??= wasm.local('v128');
    node.emitted = true;
    if (!node.word.uniform) return node.local.set(value);
    this.beforeLoop.push(node.local.set(value));
    return [];
  }

  private compute({ word: { operation, detail }, inputs }: Node): Code {
    if (operation === 'constant') return splat(detail as number);
    if (operation === 'input') return this.read(detail as Cell);
    if (operation === 'each') return this.each(detail as Scalar, inputs);
    if (SHIFT.test(operation)) {
      const [value, count] = inputs;
      return op(
        operation,
        this.emit(value),
        count.word.constant ?? opWith('i32x4.extract_lane', [0], this.emit(count)),
      );
    }
    const operands = inputs.map((input) => this.emit(input));
    return operation === 'shuffle' ? shuffle(operands[0], operands[1], detail as number[]) : op(operation, operands);
  }

  private read(cell: Cell): Code {
    const { single, local } = cell;
    const offset = Math.max(cell.offset, 0);
    return local ?? memory(single ? 'v128.load32_splat' : 'v128.load', offset, this.around.pointer(cell));
  }

  private each({ operation, from, to }: Scalar, inputs: readonly Node[]): Code {
    const code = inputs.map((input) => this.keep(input));
    for (let lane = 0; lane < (from === 'i32x4' ? 4 : 2); lane++) {
      const operands = inputs.map(({ local }) => opWith(`${from}.extract_lane`, [lane], local!));
      const result =
        typeof operation === 'string' ? op(operation, operands) : this.around.wasm.call(operation, operands, 'f64');
      code.push(lane === 0 ? op(`${to}.splat`, result) : opWith(`${to}.replace_lane`, [lane], result));
    }
    return code;
  }
}
