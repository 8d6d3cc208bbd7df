import type { Word } from '../../isa/values/word';
import { eachQuad } from '../lane-loops';
import { brIf, loop, memory, op, type Code } from '../wasm/code';
import type { Cell } from './cells';
import type { Locals } from './locals';
import { Lowering } from './lowering';

export interface Store {
  readonly cell: Cell;
  readonly value: Word;
}

/** Up to this many operations, idle quads cost less than the mispredicted end of a loop that skips them. */
const SHORT_RUN = 20;

function eachBusyQuad({ column, rest, lanes }: Locals, body: Code): Code {
  const firstOfQuad = op('i32.shl', op('i32.and', op('i32.ctz', rest), 28), 2);
  const afterQuad = op('i32.and', rest, op('i32.shl', -16, op('i32.shr_u', column, 2)));
  return [rest.set(lanes), loop((again) => [column.set(firstOfQuad), body, brIf(again, rest.tee(afterQuad))])];
}

/** One loop over groups of four lanes. The running lanes in which the predicate holds are left in `ballot`. */
export function quadLoop(locals: Locals, masked: boolean, stores: readonly Store[], predicate?: Word): Code {
  const { ballot, column, lanes } = locals;
  if (stores.length === 0 && !predicate) return [];
  const lowering = new Lowering(locals, [...stores.map(({ value }) => value), ...(predicate ? [predicate] : [])]);
  const body = stores.map(({ cell, value }) =>
    memory('v128.store', Math.max(cell.offset, 0), locals.pointer(cell), lowering.value(value), lowering.rescue(cell)),
  );
  const all = (): Code => (masked && lowering.size > SHORT_RUN ? eachBusyQuad(locals, body) : eachQuad(column, body));
  if (!predicate) return [lowering.beforeLoop, all()];
  const bits = op('i32x4.bitmask', lowering.value(predicate));
  body.push(ballot.update('i32.or', op('i32.shl', bits, op('i32.shr_u', column, 2))));
  return [lowering.beforeLoop, ballot.set(0), all(), ballot.update('i32.and', lanes)];
}
