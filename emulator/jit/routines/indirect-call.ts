import { eachQuad, lanesIn } from '../lane-loops';
import { CALLEE, CALLEES, REGION_SHIFT, ROW, STATE, WARP } from '../state';
import { brIf, increase, load, memory, op, splat, store, type Code, type Label } from '../wasm/code';
import type { WasmFunction } from '../wasm/function';

/** Whether the stacks of a warp cannot hold this much more. */
export function overflows(warp: Code, needs: Readonly<Record<'registerBytes' | 'localBytes' | 'depth', Code>>): Code {
  return [
    op('i32.lt_u', op('i32.sub', load(STATE.frame), load(WARP.floor, warp)), needs.registerBytes),
    op('i32.lt_u', load(STATE.stack), needs.localBytes),
    op('i32.gt_u', op('i32.add', load(STATE.depth), needs.depth), load(WARP.maxDepth, warp)),
  ].reduce((a, b) => op('i32.or', a, b));
}

/**
 * Makes the call through a pointer that a group has asked for, if all its lanes call one function that the scheduler
 * has approved before. Otherwise it goes to `declined` with nothing changed.
 */
export function callIndirectly(wasm: WasmFunction, declined: Label): Code {
  const [warp, first, callee, column, returns] = [0, 1, 2, 3, 4].map(() => wasm.local());
  const differing = wasm.local('v128');
  const operand = (index: number, at: Code, read = 'i32.load'): Code => memory(read, WARP.exchange + ROW * index, at);
  const [own, running] = [op('i32.add', warp, column), lanesIn(load(STATE.lanes), column)];
  const strays = op(
    'v128.or',
    op('v128.xor', operand(0, own, 'v128.load'), splat(operand(0, first))),
    operand(1, own, 'v128.load'),
  );
  const field = (name: keyof typeof CALLEE): Code => load(CALLEES.start + CALLEE[name], callee);
  const [registerBytes, localBytes] = [field('registerBytes'), field('localBytes')];
  const back = op('i32.add', load(STATE.pc), 1);
  const cell = op('i32.add', returns, column);
  // As after a direct call, lanes that are inside this same call are for the scheduler to place.
  const othersAreHere = op(
    'i32.and',
    op('i32.eq', load(STATE.depth), load(STATE.limitDepth)),
    op('i32.ge_u', back, load(STATE.limitPc)),
  );
  return [
    first.set(op('i32.add', warp.tee(load(STATE.warp)), op('i32.shl', op('i32.ctz', load(STATE.lanes)), 2))),
    callee.set(
      op('i32.mul', op('i32.and', op('i32.shr_u', operand(0, first), REGION_SHIFT), CALLEES.count - 1), CALLEES.bytes),
    ),
    differing.set(splat(0)),
    eachQuad(column, differing.update('v128.or', op('v128.and', strays, running))),
    brIf(declined, op('v128.any_true', differing)),
    brIf(declined, op('i32.or', op('i32.ne', field('entry'), operand(0, first)), op('i32.eqz', field('entry')))),
    brIf(declined, op('i32.ne', field('argumentBytes'), operand(2, first))),
    brIf(declined, op('i32.or', othersAreHere, overflows(warp, { registerBytes, localBytes, depth: 1 }))),
    returns.set(op('i32.add', warp, op('i32.mul', load(STATE.depth), ROW))),
    eachQuad(
      column,
      memory(
        'v128.store',
        WARP.returns - ROW,
        cell,
        op('v128.bitselect', splat(back), memory('v128.load', WARP.returns - ROW, cell), running),
      ),
    ),
    [increase(STATE.frame, op('i32.sub', 0, registerBytes)), increase(STATE.stack, op('i32.sub', 0, localBytes))],
    [increase(STATE.depth, 1), store(STATE.pc, field('entry'))],
  ];
}
