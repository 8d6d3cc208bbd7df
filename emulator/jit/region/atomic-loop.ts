import { ALL_LANES } from '../../isa/lanes';
import { QUADS } from '../../isa/meeting';
import { Int } from '../../isa/values/int';
import { Word } from '../../isa/values/word';
import { eachLane, eachQuad } from '../lane-loops';
import { ACTIVITY, ROW, ROWS, STATE } from '../state';
import { load, memory, op, opWith, shuffle, splat, store, when, type Code, type Local } from '../wasm/code';
import type { WasmFunction } from '../wasm/function';
import type { Cell } from './cells';
import type { Locals } from './locals';
import { Lowering } from './lowering';

type Update = (old: Int, ...operands: Int[]) => Int;

/** The locals that all atomics of one function share. Vectors have a word of the value in each lane of a quad. */
class Scratch {
  private static readonly known = new WeakMap<WasmFunction, Scratch>();
  readonly pointers: readonly Local[];
  readonly old: readonly Local[];
  readonly updated: readonly Local[];
  readonly changes: Local;

  private constructor(wasm: WasmFunction) {
    this.pointers = [0, 1, 2, 3].map(() => wasm.local());
    [this.old, this.updated] = [0, 1].map(() => [wasm.local('v128'), wasm.local('v128')]);
    this.changes = wasm.local('v128');
  }

  static of(wasm: WasmFunction): Scratch {
    return this.known.get(wasm) ?? this.known.set(wasm, new Scratch(wasm)).get(wasm)!;
  }
}

/** Whether two lanes of some quad have one address. */
function collides(): Code {
  const tests = QUADS.flatMap((quad) => {
    const addresses = memory('v128.load', ROWS.address + 16 * quad, 0);
    const rotations = [
      [1, 2, 3, 0],
      [2, 3, 0, 1],
    ];
    return rotations.map((lanes) => op('i32x4.eq', addresses, shuffle(addresses, addresses, lanes)));
  });
  return op(
    'v128.any_true',
    tests.reduce((a, b) => op('v128.or', a, b)),
  );
}

class AtomicLoop {
  private readonly scratch: Scratch;
  private readonly old: readonly Local[];
  private readonly bits: number;

  constructor(
    private readonly locals: Locals,
    bytes: number,
    private readonly operands: readonly Int[],
    private readonly update: Update,
  ) {
    this.scratch = Scratch.of(locals.wasm);
    this.old = this.scratch.old.slice(0, Math.ceil(bytes / 4));
    this.bits = Math.min(8 * bytes, 32);
  }

  /** For a whole warp in which no quad has an address twice. */
  byQuads(): Code {
    const { column } = this.locals;
    const { pointers } = this.scratch;
    const [before, step] = this.step(pointers, undefined);
    const body = [
      pointers.map((pointer, lane) => pointer.set(load(ROWS.address + 4 * lane, column))),
      this.fetch(pointers),
      step,
    ];
    return [before, eachQuad(column, body)];
  }

  /** The update is the usual vector code, of which one lane counts. A lane with the address of the last takes its result. */
  byLanes(lanes: Code): Code {
    const { column, rest } = this.locals;
    const [pointer, last] = this.scratch.pointers;
    const [before, step] = this.step([pointer], 4);
    const body = [
      when(op('i32.ne', pointer.tee(load(ROWS.address, column)), last), [last.set(pointer), this.fetch([pointer])]),
      step,
      this.old.map((old, i) =>
        old.set(this.bits < 32 ? op('v128.and', this.scratch.updated[i], splat(0xffff)) : this.scratch.updated[i]),
      ),
    ];
    return [before, last.set(0), eachLane(lanes, rest, column, body)];
  }

  private fetch(pointers: readonly Local[]): Code {
    const { bits } = this;
    const read = (offset: number): Code =>
      pointers.length === 1
        ? splat(memory(bits < 32 ? 'i32.load16_u' : 'i32.load', offset, pointers[0]))
        : pointers.reduce<Code>(
            (vector, pointer, lane) =>
              opWith(`v128.load${bits}_lane`, [0, offset, (32 / bits) * lane], pointer, vector),
            splat(0),
          );
    return this.old.map((old, i) => old.set(read(4 * i)));
  }

  /** Gives the code that goes before the loop, and that which updates memory from the values that were fetched. */
  private step(pointers: readonly Local[], single: Cell['single']): [Code, Code] {
    const { bits, old, operands, locals } = this;
    const { updated, changes } = this.scratch;
    let rows = 0;
    const operand = (): Word =>
      Word.input({ base: 'fixed', offset: ROWS.data + ROW * rows++, single } satisfies Cell, false);
    const found = old.map((local, i) => Word.input({ base: 'target', offset: 4 * i, local } satisfies Cell, false));
    const own = operands.map(({ words, signed }) => Int.fromWords(words.map(operand), signed));
    const { words } = this.update(Int.fromWords(found, operands[0].signed), ...own);
    const lowering = new Lowering({ wasm: locals.wasm, vectors: locals.vectors, pointer: () => locals.column }, words);
    const write = (i: number): Code => [
      pointers.map((pointer, lane) =>
        opWith(`v128.store${bits}_lane`, [0, 4 * i, (32 / bits) * lane], pointer, updated[i]),
      ),
      changes.update('v128.or', op('v128.xor', old[i], updated[i])),
      single
        ? store(ROWS.data + ROW * i, opWith('i32x4.extract_lane', [0], old[i]), locals.column)
        : memory('v128.store', ROWS.data + ROW * i, locals.column, old[i]),
    ];
    const body = [words.map((word, i) => updated[i].set(lowering.value(word))), words.map((_, i) => write(i))];
    return [lowering.beforeLoop, body];
  }
}

/**
 * Updates the physical addresses of the address row as if one lane came after another. The operands are in the data
 * rows, and what each lane found takes their place.
 */
export function atomicLoop(locals: Locals, lanes: Code, bytes: number, operands: readonly Int[], update: Update): Code {
  const atomic = new AtomicLoop(locals, bytes, operands, update);
  const { changes } = Scratch.of(locals.wasm);
  return when(lanes, [
    changes.set(splat(0)),
    when(op('i32.or', op('i32.ne', lanes, ALL_LANES), collides()), atomic.byLanes(lanes), atomic.byQuads()),
    when(op('v128.any_true', changes), store(STATE.activity, op('i32.or', load(STATE.activity), ACTIVITY.changed))),
  ]);
}
