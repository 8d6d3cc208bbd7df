import { ALL_LANES } from '../../isa/lanes';
import { eachLane, eachQuad } from '../lane-loops';
import { ROW, ROWS } from '../state';
import { load, memory, op, opWith, shuffle, splat, store, when, type Code, type Local } from '../wasm/code';
import type { WasmFunction } from '../wasm/function';
import { unsigned } from '../wasm/opcodes';
import type { AccessForm } from './access-routine';

const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);
const SCALAR = new Map([
  [1, { load: 'i32.load8_u', store: 'i32.store8' }],
  [2, { load: 'i32.load16_u', store: 'i32.store16' }],
  [4, { load: 'i32.load', store: 'i32.store' }],
]);

/** Moves data between memory and the data rows, once the addresses are known to be good. */
export class Transfer {
  /** What makes the address row physical. */
  readonly displacement: Local;
  /** Whether the four addresses of every quad are equal, or follow each other without a gap. */
  readonly equal: Local;
  readonly consecutive: Local;
  private readonly lanes: Local;
  private readonly column: Local;
  private readonly rest: Local;
  private readonly pointers: readonly Local[];
  private readonly vectors: readonly Local[];
  private readonly words: readonly number[];
  private readonly scalar: { readonly load: string; readonly store: string };

  constructor(
    wasm: WasmFunction,
    private readonly form: AccessForm,
  ) {
    this.lanes = wasm.parameters[0];
    [this.displacement, this.equal, this.consecutive, this.column, this.rest, ...this.pointers] = range(9).map(() =>
      wasm.local(),
    );
    this.vectors = range(4).map(() => wasm.local('v128'));
    this.words = range(Math.ceil(form.bytes / 4));
    this.scalar = SCALAR.get(Math.min(form.bytes, 4))!;
  }

  linear(): Code {
    const { kind, bytes } = this.form;
    const { column } = this;
    if (kind === 'atomic') {
      const physical = op('i32x4.add', memory('v128.load', ROWS.address, column), splat(this.displacement));
      return eachQuad(column, memory('v128.store', ROWS.address, column, physical));
    }
    if (kind === 'store')
      return bytes === 4 ? this.wholeQuads(this.consecutive, 4, this.laneByLane(4)) : this.laneByLane(4);
    if (bytes < 4) return when(this.consecutive, this.widened(), this.scattered(4));
    const scattered = bytes === 8 || bytes === 16 ? this.transposed() : this.scattered(4);
    const other = when(this.equal, this.quads('v128.load32_splat', 4), scattered);
    return bytes === 4 ? this.wholeQuads(this.consecutive, 4, other) : other;
  }

  interleaved(): Code {
    return this.form.bytes < 4 ? this.scattered(ROW) : this.wholeQuads(this.equal, ROW, this.scattered(ROW));
  }

  /** For physical addresses, each with its own stride. */
  resolved(): Code {
    if (this.form.kind === 'atomic') return [];
    return [this.displacement.set(0), this.laneByLane(load(ROWS.stride, this.column))];
  }

  private pointer(offset: number, column: Code = 0): Code {
    return op('i32.add', load(ROWS.address + offset, column), this.displacement);
  }

  private wholeQuads(possible: Code, stride: number, otherwise: Code): Code {
    const condition =
      this.form.kind === 'store' ? op('i32.and', possible, op('i32.eq', this.lanes, ALL_LANES)) : possible;
    return when(condition, this.quads('v128.load', stride), otherwise);
  }

  private quads(read: string, stride: number): Code {
    const [pointer] = this.pointers;
    const move = (offset: number, column: Code): Code => [
      pointer.set(this.pointer(offset, column)),
      this.words.map((word) => {
        const data = ROWS.data + ROW * word + offset;
        return this.form.kind === 'store'
          ? memory('v128.store', stride * word, pointer, memory('v128.load', data, column))
          : memory('v128.store', data, column, memory(read, stride * word, pointer));
      }),
    ];
    const isHot = stride === 4 && this.words.length === 1;
    return isHot ? range(8).map((quad) => move(16 * quad, 0)) : eachQuad(this.column, move(0, this.column));
  }

  /** Fills the data rows a quad at a time, with each of its lanes' addresses in `pointers`. */
  private gather(before: Code, words: readonly Code[]): Code {
    const { column, pointers } = this;
    return eachQuad(column, [
      pointers.map((pointer, lane) => pointer.set(this.pointer(4 * lane, column))),
      before,
      words.map((word, i) => memory('v128.store', ROWS.data + ROW * i, column, word)),
    ]);
  }

  private scattered(stride: number): Code {
    if (this.form.kind === 'store') return this.laneByLane(stride);
    // Whole vectors are stored, because a processor is slow to read one back from four small stores.
    const word = (offset: number): Code =>
      this.pointers.reduce<Code>((vector, pointer, lane) => {
        if (this.form.bytes < 4)
          return opWith('i32x4.replace_lane', [lane], vector, memory(this.scalar.load, offset, pointer));
        if (lane === 0) return memory('v128.load32_zero', offset, pointer);
        return opWith('v128.load32_lane', [0, ...unsigned(offset), lane], pointer, vector);
      }, splat(0));
    return this.gather(
      [],
      this.words.map((i) => word(stride * i)),
    );
  }

  /** For bytes or halves that follow each other. */
  private widened(): Code {
    const { bytes } = this.form;
    const picks = range(16).map((i) => (i % 4 < bytes ? (i >> 2) * bytes + (i % 4) : 16));
    const packed = memory(bytes === 1 ? 'v128.load32_splat' : 'v128.load64_splat', 0, this.pointer(0, this.column));
    return eachQuad(
      this.column,
      memory('v128.store', ROWS.data, this.column, opWith('i8x16.shuffle', picks, packed, splat(0))),
    );
  }

  /** Loads each lane's two or four words at once. */
  private transposed(): Code {
    const { vectors, pointers } = this;
    const read = this.form.bytes === 8 ? 'v128.load64_splat' : 'v128.load';
    const pair = (first: number, word: number): Code =>
      shuffle(vectors[first], vectors[first + 1], word < 2 ? [0, 4, 1, 5] : [2, 6, 3, 7]);
    return this.gather(
      vectors.map((vector, lane) => vector.set(memory(read, 0, pointers[lane]))),
      this.words.map((word) => shuffle(pair(0, word), pair(2, word), word % 2 ? [2, 3, 6, 7] : [0, 1, 4, 5])),
    );
  }

  private laneByLane(stride: Code): Code {
    const { column, scalar } = this;
    const [pointer] = this.pointers;
    const move = (word: number): Code => {
      const [data, at] = [ROWS.data + ROW * word, op('i32.add', pointer, op('i32.mul', stride, word))];
      if (this.form.kind === 'store') return memory(scalar.store, 0, at, load(data, column));
      return store(data, memory(scalar.load, 0, at), column);
    };
    return eachLane(this.lanes, this.rest, column, [pointer.set(this.pointer(0, column)), this.words.map(move)]);
  }
}
