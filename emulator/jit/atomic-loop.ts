import { Int } from '../isa/values/int';
import { Word } from '../isa/values/word';
import type { Cell } from './cells';
import type { Locals } from './locals';
import { Lowering } from './lowering';
import { ACTIVITY, ROW, ROWS, STATE } from './state';
import { eachLane } from './transfer';
import { load, memory, op, opWith, store, when, type Code } from './wasm/code';

/**
 * Updates the physical addresses of the address row, one lane after another. The operands are in the data rows, and
 * what each lane found takes their place. The update is the usual vector code, of which one lane counts.
 */
export function atomicLoop(
  locals: Locals,
  lanes: Code,
  bytes: number,
  operands: readonly Int[],
  update: (old: Int, ...operands: Int[]) => Int,
): Code {
  const { column, rest, bases, status: changes } = locals;
  const single = (cell: Cell): Word => Word.input(cell, false);
  let rows = 0;
  const own = operands.map(({ words, signed }) =>
    Int.fromWords(
      words.map(() => single({ base: 'fixed', offset: ROWS.data + ROW * rows++, single: 4 })),
      signed,
    ),
  );
  const old = operands[0].words.map((_, i) => single({ base: 'target', offset: 4 * i, single: bytes === 2 ? 2 : 4 }));
  const updated = update(Int.fromWords(old, operands[0].signed), ...own).words;
  const differs = old.map((word, i) => word.xor(updated[i])).reduce((a, b) => a.or(b));

  const pointer = ({ base }: Cell): Code => (base === 'fixed' ? column : bases.target);
  const lowering = new Lowering({ wasm: locals.wasm, vectors: locals.vectors, pointer }, [differs, ...updated, ...old]);
  const first = (word: Word): Code => opWith('i32x4.extract_lane', [0], lowering.value(word));
  const body = [
    bases.target.set(load(ROWS.address, column)),
    // This comes first so that every input is read before anything is written.
    changes.update('i32.or', first(differs)),
    updated.map((word, i) => memory(bytes === 2 ? 'i32.store16' : 'i32.store', 4 * i, bases.target, first(word))),
    old.map((word, i) => store(ROWS.data + ROW * i, first(word), column)),
  ];
  return when(lanes, [
    lowering.beforeLoop,
    changes.set(0),
    eachLane(lanes, rest, column, body),
    when(changes, store(STATE.activity, op('i32.or', load(STATE.activity), ACTIVITY.changed))),
  ]);
}
