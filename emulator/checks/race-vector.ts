import type { AccessForm } from '../jit/routines/access-routine';
import { ROWS, STATE } from '../jit/state';
import { block, br, brIf, load, memory, op, shuffle, splat, store } from '../jit/wasm/code';
import type { Code, Label, Local } from '../jit/wasm/code';
import type { WasmFunction } from '../jit/wasm/function';
import { alignedBytesField, type CellCode } from './cell-code';
import { CELL, META, SITE_FLAGS } from './records';

/** The locals of `RaceCode`, inside its loop over lanes. */
type Loop = Readonly<Record<'column' | 'rest' | 'meta' | 'common' | 'now' | 'floor' | 'turn' | 'barrier', Local>>;

const FOUR = [0, 1, 2, 3];
const either = (a: Code, b: Code): Code => op('i32.or', a, b);
const atLeast = (a: Code, b: Code): Code => op('i32x4.ge_u', a, b);

/**
 * Checks 16 bytes at once for the lanes that share them, and goes to `next`, if all that touched them before is
 * plainly ordered. Otherwise it changes nothing.
 */
export function checkFourWords(
  wasm: WasmFunction,
  { bytes, kind }: AccessForm,
  info: Local,
  cells: CellCode,
  at: Loop,
  next: Label,
): Code {
  if (bytes < 4 || bytes > 16 || kind === 'atomic') return [];
  const { column, rest, meta, now, floor, turn, barrier } = at;
  const { cell, physical } = cells;
  const [epochs, own] = [wasm.local('v128'), wasm.local('v128')];
  const lanes = 16 / bytes;
  const laneOf = (word: number): number => Math.floor((4 * word) / bytes);
  const first = op('i32.shr_u', column, 2);
  const irregular = [
    op('i32.and', first, lanes - 1),
    op('i32.and', op('i32.xor', op('i32.shr_u', rest, first), -1), 2 ** lanes - 1),
    lanes > 1 ? op('i32.xor', load(STATE.quadBytes), 16) : 0,
    op('i32.and', info, SITE_FLAGS.strong | SITE_FLAGS.asynchronous),
  ];
  // The twelve records of four cells, four at a time.
  const doubts = [0, 1, 2].map((third) => {
    const [low, high] = [0, 16].map((half) => memory('v128.load', 32 * third + half, cell));
    const owners = FOUR.map((i) => laneOf(Math.floor((4 * third + i) / 3)));
    const differs = op('v128.xor', shuffle(low, high, [1, 3, 5, 7]), shuffle(own, own, owners));
    const isOwn = op('i32x4.eq', op('v128.and', differs, splat(META.thread)), splat(0));
    const recent = atLeast(epochs.tee(shuffle(low, high, [0, 2, 4, 6])), splat(floor));
    const inTurn = atLeast(splat(op('i32.sub', now, turn)), op('i32x4.sub', epochs, splat(turn)));
    const byOthers = op('v128.andnot', atLeast(epochs, splat(barrier)), isOwn);
    return op('v128.andnot', recent, op('v128.andnot', inTurn, byOthers));
  });
  const doubtful = op('v128.or', op('v128.or', doubts[0], doubts[1]), doubts[2]);
  const record = (word: number): Code => {
    const start = CELL.bytes * word;
    const offset = start + (kind === 'store' ? CELL.write : CELL.read);
    return [
      [store(offset, now, cell), store(offset + 4, op('i32.add', meta, laneOf(word)), cell)],
      kind === 'store' ? memory('v128.store', start + CELL.read, cell, splat(0)) : [],
    ];
  };
  return block((declined) => [
    brIf(declined, irregular.reduce(either)),
    physical.set(op('i32.add', load(ROWS.address, column), wasm.parameters[2])),
    cells.fourWords(declined),
    meta.set([at.common, first, alignedBytesField(4)].reduce(either)),
    own.set(op('i32x4.add', splat(meta), memory('v128.load', ROWS.laneid, 0))),
    brIf(declined, op('v128.any_true', doubtful)),
    FOUR.map(record),
    // The loop over lanes takes away the last.
    rest.update('i32.xor', op('i32.shl', 2 ** (lanes - 1) - 1, first)),
    br(next),
  ]);
}
