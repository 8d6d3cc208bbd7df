import { ROW, ROWS } from './state';
import { brIf, loop, memory, op, splat, type Code, type Local } from './wasm/code';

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

/** Runs code for each four lanes, with their offset in a row. A loop is a little slower, but far less to compile. */
export function eachQuad(column: Local, body: Code): Code {
  return [
    column.set(0),
    loop((again) => [body, brIf(again, op('i32.ne', column.tee(op('i32.add', column, 16)), ROW))]),
  ];
}

/** All ones in the lanes of a quad that a mask has. */
export function lanesIn(mask: Code, column: Code): Code {
  const bits = memory('v128.load', ROWS.lanemask_eq, column);
  return op('i32x4.eq', op('v128.and', bits, splat(mask)), bits);
}
