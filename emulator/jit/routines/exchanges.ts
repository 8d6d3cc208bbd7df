import type { Collective } from '../../isa/emitter';
import { QUADS, type Row } from '../../isa/meeting';
import { invariant, row, type Base } from '../region/cells';
import { Lowering } from '../region/lowering';
import { ROW, ROWS, WARP } from '../state';
import { memory, store } from '../wasm/code';
import { WasmFunction, type Callable } from '../wasm/function';

const QUAD = ROW / QUADS.length;
const quadsAt = (base: Base, offset: number): Row => QUADS.map((quad) => row(base, offset + QUAD * quad));

/** The routines that move values between the lanes of a warp, for generated code and the scheduler alike. */
export class Exchanges {
  private readonly routines = new Map<string, Callable>();

  constructor(private readonly heap: WebAssembly.Memory) {}

  /** The function of `(warp, lanes)` that turns the warp's exchange rows into its result rows. */
  routine(collective: Collective): Callable {
    const key = `${collective.name} ${collective.variant}`;
    if (!this.routines.has(key)) this.routines.set(key, this.compile(collective));
    return this.routines.get(key)!;
  }

  private compile({ name, exchange }: Collective): Callable {
    const wasm = new WasmFunction(2);
    const [warp, met] = wasm.parameters;
    const lanes = invariant('warp', WARP.met);
    const present = quadsAt('fixed', ROWS.lanemask_eq).map((bit) => bit.and(lanes).eq(bit));
    const operand = (index: number): Row => quadsAt('warp', WARP.exchange + ROW * (1 + index));
    // Other lanes may not yet have read the results of their own meeting.
    const stores = (exchange?.({ lanes, present, operand }) ?? []).flatMap((result, i) =>
      result.map((word, quad) => {
        const offset = WARP.results + ROW * i + QUAD * quad;
        return { offset, value: present[quad].select(word, row('warp', offset)) };
      }),
    );
    const lowering = new Lowering(
      { wasm, vectors: [], pointer: ({ base }) => (base === 'warp' ? warp : 0) },
      stores.map(({ value }) => value),
    );
    const body = stores.map(({ offset, value }) => memory('v128.store', offset, warp, lowering.value(value)));
    return wasm.instantiate(name, this.heap, [store(WARP.met, met, warp), lowering.beforeLoop, body, 0]);
  }
}
