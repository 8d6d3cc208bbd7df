import type { AccessForm } from '../jit/routines/access-routine';
import { ENTRY, GLOBAL_TABLE, LOCAL_PLACE, ROW, STATE, WARP } from '../jit/state';
import { block, br, brIf, load, loop, op, store, when, type Code } from '../jit/wasm/code';
import { WasmFunction, type Callable } from '../jit/wasm/function';
import { DefinednessCode } from './definedness-code';
import { RaceCode, type RaceCalls } from './race-code';
import { META, RELEASE_HASH, SITE_FLAGS } from './records';

/** The entries of the cache from a site's hash to its `info`. */
export const SITE_CACHE = 2 ** 12;
/** Calls further out than this do not tell two sites apart, which bounds the number of sites in a recursion. */
const SITE_DEPTH = 24;

/** Each function takes the check's own four arguments first. */
export interface CheckCalls extends RaceCalls {
  readonly siteCache: number;
  /** Then the hash. Gives the site's `info`. */
  readonly site: Callable;
  /** These three then take `info`. */
  readonly synchronise: Callable;
  readonly taint: Callable;
  readonly moveShadows: Callable;
}

/** The function of `(lanes, pc, displacement, place)` that looks for races and follows definedness through memory. */
export class AccessCheck {
  private readonly wasm = new WasmFunction(4);
  private readonly info = this.wasm.local();
  private readonly hash = this.wasm.local();
  private readonly depth = this.wasm.local();
  private readonly column = this.wasm.local();
  private readonly entry = this.wasm.local();

  constructor(
    private readonly form: AccessForm,
    private readonly calls: CheckCalls,
  ) {}

  instantiate(heap: WebAssembly.Memory): Callable {
    const { wasm, form, calls, info } = this;
    const place = wasm.parameters[3];
    // What no kernel can write cannot race.
    const mayRace = op('select', load(ENTRY.writable, place), 0, op('i32.ne', place, LOCAL_PLACE));
    const bit = op('i32.shr_u', op('i32.mul', load(ENTRY.start, place), RELEASE_HASH), 27);
    const released = op('i32.and', op('i32.shr_u', load(STATE.released), bit), 1);
    const signalling = op(
      'i32.or',
      op('select', SITE_FLAGS.strong, 0, op('i32.or', released, this.warpField(WARP.fenced))),
      op('select', SITE_FLAGS.waiting | SITE_FLAGS.ordered, SITE_FLAGS.ordered, load(STATE.released)),
    );
    const needsLook = when(
      op('i32.and', info, signalling),
      op('drop', wasm.call(calls.synchronise, [...wasm.parameters, info])),
    );
    return wasm.instantiate(`check ${form.kind}.${form.bytes}`, heap, [
      when(op('select', mayRace, 0, load(STATE.findRaces)), [
        this.findSite(),
        when(op('i32.and', info, SITE_FLAGS.strong | SITE_FLAGS.ordered), needsLook),
        new RaceCode(wasm, form, info, calls).check(),
      ]),
      this.followDefinedness(),
      0,
    ]);
  }

  /** Plain moves within a block's memory are frequent in a debug build, which copies padding all the time. */
  private followDefinedness(): Code {
    const { wasm, form, calls, info } = this;
    const code = new DefinednessCode(wasm, form);
    const callOut = (callee: Callable): Code => wasm.call(callee, [...wasm.parameters, info]);
    const isSpecial = op(
      'i32.or',
      op('i32.ge_u', wasm.parameters[3], GLOBAL_TABLE.start),
      op('i32.and', info, SITE_FLAGS.swaps),
    );
    const plain = [
      when(op('i32.eqz', this.warpField(WARP.tainted)), op('drop', callOut(calls.taint))),
      code.move(op('i32.shr_u', info, META.siteShift)),
      op('return', 0),
    ];
    return [
      code.look(),
      when(code.found, [
        this.findSite(),
        form.shadowed && form.kind !== 'atomic' ? when(op('i32.eqz', isSpecial), plain) : [],
        op('return', callOut(calls.moveShadows)),
      ]),
    ];
  }

  private warpField(offset: number): Code {
    return load(offset, load(STATE.warp));
  }

  /** A site is known by a hash of its pc and the return addresses of the first running lane. */
  private findSite(): Code {
    const { wasm, calls, info, hash, depth, column, entry } = this;
    const [, pc] = wasm.parameters;
    const kind = this.form.kind === 'store' || this.form.kind === 'atomic' ? 1 : 0;
    const outermost = op('i32.sub', load(STATE.depth), SITE_DEPTH);
    return [
      hash.set(op('i32.add', op('i32.shl', op('i32.add', op('i32.shl', pc, 1), this.warpField(WARP.fenced)), 1), kind)),
      column.set(op('i32.add', load(STATE.warp), op('i32.shl', op('i32.ctz', load(STATE.lanes)), 2))),
      depth.set(load(STATE.depth)),
      block((done) =>
        loop((again) => [
          brIf(done, op('i32.or', op('i32.eqz', depth.tee(op('i32.sub', depth, 1))), op('i32.lt_s', depth, outermost))),
          hash.set(
            op(
              'i32.add',
              op('i32.mul', hash, 0x9e3779b1),
              load(WARP.returns - ROW, op('i32.add', column, op('i32.mul', depth, ROW))),
            ),
          ),
          br(again),
        ]),
      ),
      entry.set(op('i32.shl', op('i32.shr_u', op('i32.mul', hash, 0x85ebca6b), 32 - Math.log2(SITE_CACHE)), 3)),
      when(op('i32.ne', load(calls.siteCache, entry), hash), [
        store(calls.siteCache + 4, wasm.call(calls.site, [...wasm.parameters, hash]), entry),
        store(calls.siteCache, hash, entry),
      ]),
      info.set(load(calls.siteCache + 4, entry)),
    ];
  }
}
