import { ALL_LANES } from '../isa/lanes';
import { QUADS } from '../isa/meeting';
import { STATE, WARP } from '../jit/state';
import { load, memory, op, splat, store, when, type Code } from '../jit/wasm/code';
import { WasmFunction, type Callable } from '../jit/wasm/function';

/**
 * The function of `(lanes, pc)` for lanes that have come into step. A whole warp that has no news of fences or flags to
 * share only starts a new epoch. Any other goes to `general`.
 */
export function warpSyncRoutine(heap: WebAssembly.Memory, general: Callable): Callable {
  const wasm = new WasmFunction(2);
  const [lanes] = wasm.parameters;
  const [warp, epoch] = [wasm.local(), wasm.local()];
  const hasNews = op('i32.or', load(WARP.fenced, warp), load(WARP.acquired, warp));
  const fill = (start: number, value: Code): Code =>
    QUADS.map((quad) => memory('v128.store', start + 16 * quad, warp, splat(value)));
  return wasm.instantiate('warp sync', heap, [
    warp.set(load(STATE.warp)),
    when(op('i32.or', op('i32.ne', lanes, ALL_LANES), hasNews), op('return', wasm.call(general, wasm.parameters))),
    store(STATE.epoch, epoch.tee(op('i32.add', load(STATE.epoch), 1))),
    [store(WARP.synced, epoch, warp), fill(WARP.syncEpoch, epoch), fill(WARP.syncLanes, ALL_LANES)],
    0,
  ]);
}
