import { ALL_LANES } from '../isa/lanes';
import type { AccessForm } from './access-routine';
import { ROW, ROWS } from './state';
import { brIf, load, loop, memory, op, opWith, splat, store, when, type Code, type Local } from './wasm/code';
import { unsigned } from './wasm/opcodes';
import type { WasmFunction } from './wasm/function';

const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);
const SCALAR = new Map([
  [1, { load: 'i32.load8_u', store: 'i32.store8' }],
  [2, { load: 'i32.load16_u', store: 'i32.store16' }],
  [4, { load: 'i32.load', store: 'i32.store' }],
]);

/** Runs code for each lane of a mask that is not empty, in ascending order, with the lane's offset in a row. */
export function eachLane(lanes: Code, rest: Local, column: Local, body: Code): Code {
  return [
    rest.set(lanes),
    loop((again) => [
      column.set(op('i32.shl', op('i32.ctz', rest), 2)),
      body,
      brIf(again, rest.tee(op('i32.and', rest, op('i32.sub', rest, 1)))),
    ]),
  ];
}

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
    this.words = range(Math.ceil(form.bytes / 4));
    this.scalar = SCALAR.get(Math.min(form.bytes, 4))!;
  }

  linear(): Code {
    const { kind, bytes } = this.form;
    if (kind === 'atomic') {
      const physical = (quad: number): Code =>
        op('i32x4.add', memory('v128.load', ROWS.address + quad, 0), splat(this.displacement));
      return range(8).map((quad) => memory('v128.store', ROWS.address + 16 * quad, 0, physical(16 * quad)));
    }
    const scattered =
      kind === 'store' || bytes < 4
        ? this.scattered(4)
        : when(this.equal, this.quads('v128.load32_splat', 4), this.scattered(4));
    return bytes === 4 ? this.wholeQuads(this.consecutive, 4, scattered) : scattered;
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
    const move = (quad: number, word: number): Code => {
      const data = ROWS.data + ROW * word + 16 * quad;
      if (this.form.kind === 'store') return memory('v128.store', stride * word, pointer, memory('v128.load', data, 0));
      return memory('v128.store', data, 0, memory(read, stride * word, pointer));
    };
    return range(8).map((quad) => [pointer.set(this.pointer(16 * quad)), this.words.map((word) => move(quad, word))]);
  }

  private scattered(stride: number): Code {
    if (this.form.kind === 'store') return this.laneByLane(stride);
    // Whole vectors are stored, because a processor is slow to read one back from four small stores.
    const gather = (offset: number): Code =>
      this.pointers.reduce<Code>((vector, pointer, lane) => {
        if (this.form.bytes < 4)
          return opWith('i32x4.replace_lane', [lane], vector, memory(this.scalar.load, offset, pointer));
        if (lane === 0) return memory('v128.load32_zero', offset, pointer);
        return opWith('v128.load32_lane', [0, ...unsigned(offset), lane], pointer, vector);
      }, splat(0));
    return range(8).map((quad) => [
      this.pointers.map((pointer, lane) => pointer.set(this.pointer(16 * quad + 4 * lane))),
      this.words.map((word) => memory('v128.store', ROWS.data + ROW * word + 16 * quad, 0, gather(stride * word))),
    ]);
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
