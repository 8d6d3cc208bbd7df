import type { Collective } from '../../isa/emitter';
import { ALL_LANES } from '../../isa/lanes';
import { Word } from '../../isa/values/word';
import { PC_STEP, WARP } from '../state';
import { load, op, store, when, type Code } from '../wasm/code';
import type { Block } from './block';
import { RUNNING_LANES } from './cells';
import type { RegionContext } from './data-emitter';
import { isTainted } from './shadow-code';

/**
 * Completes a collective without the scheduler if the running lanes are just its members, and goes on to the second
 * half of the instruction. The scheduler would do the same, so the timeline does not depend on which of them does.
 */
export function meetIfConverged(
  { locals, flow, checking, exchanges }: RegionContext,
  block: Block,
  pc: number,
  collective: Collective,
  [members, , source]: readonly Word[],
): Code {
  const { wasm, lanes, bases } = locals;
  const running = block.masked ? RUNNING_LANES : Word.of(ALL_LANES);
  // Only the scheduler makes undefined bits for a lane that reads an absent one.
  const shadowed = checking !== undefined && collective.shuffles;
  const readsAbsent = shadowed ? running.not().shr(source).and(1).ne(0) : 0;
  const irregular = block.ballot(members.ne(running).or(readsAbsent));
  const noted = (): Code =>
    collective.orders
      ? op('drop', wasm.call(checking!.hooks.syncWarp, [lanes, pc]))
      : store(WARP.exchanged, op('i32.or', load(WARP.exchanged, bases.warp), lanes), bases.warp);
  return when(op('i32.eqz', irregular), [
    collective.exchange ? op('drop', wasm.call(exchanges.routine(collective), [bases.warp, lanes])) : [],
    shadowed ? when(isTainted(locals), op('drop', wasm.call(checking.hooks.shuffle, [bases.warp, lanes]))) : [],
    checking ? noted() : [],
    flow.spend(block, pc + PC_STEP),
    flow.goTo(pc + 1, pc),
  ]);
}
