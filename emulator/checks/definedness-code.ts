import { ALL_LANES } from '../isa/lanes';
import { eachLane, eachQuad, lanesIn } from '../jit/lane-loops';
import type { AccessForm } from '../jit/routines/access-routine';
import { ENTRY, GLOBAL_TABLE, LOCAL_PLACE, ROW, ROWS, SHADOW_ROWS, STATE, WARP } from '../jit/state';
import { load, memory, op, splat, store, when, type Code, type Local } from '../jit/wasm/code';
import { WasmFunction, type Callable } from '../jit/wasm/function';

const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);
const SPLATS: Readonly<Record<number, string>> = { 4: 'v128.load32_splat', 8: 'v128.load64_splat', 16: 'v128.load' };
const SCALAR: Readonly<Record<number, readonly [string, string]>> = {
  1: ['i32.load8_u', 'i32.store8'],
  2: ['i32.load16_u', 'i32.store16'],
};

/** The part of an access check that follows undefined bits through memory. */
export class DefinednessCode {
  /** Not zero if any undefined bit is on the move. */
  readonly found: Local;
  private readonly rest: Local;
  private readonly column: Local;
  private readonly pointer: Local;
  private readonly value: Local;
  private readonly plane: Local;
  /** From one word of a lane to the next. */
  private readonly stride: Local;
  private readonly words: readonly number[];

  constructor(
    private readonly wasm: WasmFunction,
    private readonly form: AccessForm,
  ) {
    [this.found, this.rest, this.column, this.pointer, this.value, this.plane, this.stride] = range(7).map(() =>
      wasm.local(),
    );
    this.words = range(Math.ceil(form.bytes / 4));
  }

  /** Sets `found`. If that is zero, it has done all that the access needs. */
  look(): Code {
    const place = this.wasm.parameters[3];
    const inMemory = when(
      op('i32.ge_u', place, GLOBAL_TABLE.start),
      when(load(ENTRY.bitmap, place), this.bitmap()),
      this.planes(),
    );
    return [
      [this.plane.set(load(STATE.plane)), this.stride.set(op('select', ROW, 4, op('i32.eq', place, LOCAL_PLACE)))],
      this.dataShadows(),
      when(op('i32.eqz', this.found), inMemory),
    ];
  }

  /** Moves undefined bits between the data rows and shared or local memory. Those with no origin yet get `site`. */
  move(site: Code): Code {
    const { form, column, value, plane } = this;
    const [read, write] = SCALAR[form.bytes] ?? ['i32.load', 'i32.store'];
    const word = (index: number): Code => {
      const [bits, origin] = [SHADOW_ROWS.bits + ROW * index, SHADOW_ROWS.origins + ROW * index];
      const originAt = op('i32.and', op('i32.add', this.shadowOf(index), plane), ~3);
      if (form.kind === 'store')
        return [
          memory(write, 0, this.shadowOf(index), value.tee(memory(read, bits, column))),
          when(value, store(0, load(origin, column), originAt)),
        ];
      return [
        store(bits, memory(read, 0, this.shadowOf(index)), column),
        store(origin, op('select', value.tee(load(0, originAt)), site, value), column),
      ];
    };
    return this.eachAddress(this.words.map(word));
  }

  /** In a warp that holds undefined values: what is loaded starts as defined, and what is stored may not be. */
  private dataShadows(): Code {
    const { kind, shadowed, bytes } = this.form;
    if (!shadowed) return [];
    const { column, found } = this;
    const taking = lanesIn(this.wasm.parameters[0], column);
    // An atomic has up to two operands.
    const rows = (kind === 'atomic' ? range(2 * this.words.length) : this.words).map(
      (row) => SHADOW_ROWS.bits + ROW * row,
    );
    const bits = (offset: number): Code => memory('v128.load', offset, column);
    const clear = (offset: number): Code =>
      memory('v128.store', offset, column, op('v128.andnot', bits(offset), taking));
    const any = rows.map(bits).reduce((a, b) => op('v128.or', a, b));
    const moved = op('v128.and', op('v128.and', any, taking), splat(bytes < 4 ? 256 ** bytes - 1 : -1));
    const quad =
      kind === 'load' || kind === 'poll' ? rows.map(clear) : found.update('i32.or', op('v128.any_true', moved));
    return when(load(WARP.tainted, load(STATE.warp)), eachQuad(column, quad));
  }

  private eachAddress(body: Code): Code {
    const [lanes, , displacement] = this.wasm.parameters;
    return eachLane(lanes, this.rest, this.column, [
      this.pointer.set(op('i32.add', load(ROWS.address, this.column), displacement)),
      body,
    ]);
  }

  /** A global object has a bit for each byte, which is set once it has been written. */
  private bitmap(): Code {
    const { wasm, pointer, found, form, column } = this;
    const [lanes, , displacement, place] = wasm.parameters;
    const cell = wasm.local();
    // No wider than it must be: a processor is slow to load across several earlier stores.
    const visit = (bytes: number, width: number): Code => {
      const [read, write] = SCALAR[width] ?? ['i32.load', 'i32.store'];
      const mask = op('i32.shl', 2 ** bytes - 1, op('i32.and', pointer, 7));
      const bits = memory(read, 0, cell.tee(op('i32.add', op('i32.shr_u', pointer, 3), load(ENTRY.bitmap, place))));
      return form.kind === 'store'
        ? [this.value.set(op('i32.or', bits, mask)), memory(write, 0, cell, this.value)]
        : found.update('i32.or', op('i32.and', op('i32.xor', bits, -1), mask));
    };
    const laneByLane = this.eachAddress(visit(form.bytes, Math.ceil(form.bytes / 8)));
    if (form.bytes > 4) return laneByLane;
    const whole = op('i32.and', op('i32.eq', load(STATE.quadBytes), 16), op('i32.eq', lanes, ALL_LANES));
    const quad = [pointer.set(op('i32.add', load(ROWS.address, column), displacement)), visit(4 * form.bytes, 4)];
    return when(whole, eachQuad(column, quad), laneByLane);
  }

  /** Shared and local memory have whole shadows, a plane further on. */
  private shadowOf(word: number): Code {
    return op('i32.add', op('i32.add', this.pointer, this.plane), op('i32.mul', this.stride, word));
  }

  private planes(): Code {
    const { wasm, found, form, words, column, pointer, value: step } = this;
    const [lanes, , displacement, place] = wasm.parameters;
    const [read, write] = SCALAR[form.bytes] ?? ['i32.load', 'i32.store'];
    const stores = form.kind === 'store';
    const laneByLane = this.eachAddress(
      words.map((word) =>
        stores
          ? memory(write, 0, this.shadowOf(word), 0)
          : found.update('i32.or', memory(read, 0, this.shadowOf(word))),
      ),
    );
    if (form.bytes < 4) return laneByLane;
    // The words of a quad lie in one row after another, or else all together.
    const vectorAt = (first: Code, word: number): Code =>
      op('i32.add', op('i32.add', first, pointer), op('i32.mul', step, word));
    const anySet = (access: string, vectors: readonly number[]): Code => {
      const all = range(8).flatMap((quad) =>
        vectors.map((word) => memory(access, 0, vectorAt(load(ROWS.address + 16 * quad), word))),
      );
      return found.set(
        op(
          'v128.any_true',
          all.reduce((a, b) => op('v128.or', a, b)),
        ),
      );
    };
    const cleared = words.map((word) => memory('v128.store', 0, vectorAt(load(ROWS.address, column), word), splat(0)));
    const regular = op('select', load(STATE.quadBytes), 0, op('i32.eq', lanes, ALL_LANES));
    return [
      [
        pointer.set(op('i32.add', displacement, this.plane)),
        step.set(op('select', ROW, 16, op('i32.eq', place, LOCAL_PLACE))),
      ],
      when(
        op('i32.eq', regular, 16),
        stores ? eachQuad(column, cleared) : anySet('v128.load', words),
        stores || form.bytes > 16 ? laneByLane : when(regular, anySet(SPLATS[form.bytes], [0]), laneByLane),
      ),
    ];
  }
}

/** The function of `(warp, lanes)` that moves the shadows of a shuffle's first operand to its result. */
export function shuffleRoutine(heap: WebAssembly.Memory): Callable {
  const wasm = new WasmFunction(2);
  const [warp, lanes] = wasm.parameters;
  const [rest, column, source, planes] = range(4).map(() => wasm.local());
  const copy = store(
    WARP.results,
    load(WARP.exchange + ROW, op('i32.add', planes, source)),
    op('i32.add', planes, column),
  );
  return wasm.instantiate('shuffle shadows', heap, [
    eachLane(lanes, rest, column, [
      source.set(op('i32.shl', op('i32.and', load(WARP.exchange + 2 * ROW, op('i32.add', warp, column)), 31), 2)),
      planes.set(warp),
      range(2).map(() => [planes.update('i32.add', load(STATE.plane)), copy]),
    ]),
    0,
  ]);
}
