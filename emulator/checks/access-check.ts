import { ALL_LANES } from '../isa/lanes';
import type { AccessForm } from '../jit/access-routine';
import { eachLane, eachQuad, lanesIn } from '../jit/lane-loops';
import { ENTRY, GLOBAL_TABLE, LOCAL_PLACE, ROW, ROWS, SHADOW_ROWS, STATE, WARP } from '../jit/state';
import { block, br, brIf, load, loop, memory, op, splat, store, when, type Code } from '../jit/wasm/code';
import { WasmFunction, type Callable } from '../jit/wasm/function';
import { RaceCode, type RaceCalls } from './race-code';
import { RELEASE_HASH, SITE_FLAGS } from './records';

/** The entries of the cache from a site's hash to its `info`. */
export const SITE_CACHE = 2 ** 12;
/** Calls further out than this do not tell two sites apart, which bounds the number of sites in a recursion. */
const SITE_DEPTH = 24;

/** Each function takes the check's own four arguments first. */
export interface CheckCalls extends RaceCalls {
  readonly siteCache: number;
  /** Then the hash. Gives the site's `info`. */
  readonly site: Callable;
  /** These two then take `info`. */
  readonly synchronise: Callable;
  readonly moveShadows: Callable;
}

const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);
const SCALAR: Readonly<Record<number, readonly [string, string]>> = {
  1: ['i32.load8_u', 'i32.store8'],
  2: ['i32.load16_u', 'i32.store16'],
};

/** The function of `(lanes, pc, displacement, place)` that looks for races and follows definedness through memory. */
export class AccessCheck {
  private readonly wasm = new WasmFunction(4);
  private readonly info = this.wasm.local();
  private readonly rest = this.wasm.local();
  private readonly column = this.wasm.local();
  private readonly pointer = this.wasm.local();
  /** Not zero if any undefined bit is on the move. */
  private readonly found = this.wasm.local();
  private readonly words: readonly number[];

  constructor(
    private readonly form: AccessForm,
    private readonly calls: CheckCalls,
  ) {
    this.words = range(Math.ceil(form.bytes / 4));
  }

  instantiate(heap: WebAssembly.Memory): Callable {
    const { wasm, form, calls, info, found } = this;
    const place = wasm.parameters[3];
    const isGlobal = op('i32.ge_u', place, GLOBAL_TABLE.start);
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
      this.dataShadows(),
      when(op('i32.eqz', found), when(isGlobal, when(load(ENTRY.bitmap, place), this.bitmap()), this.planes())),
      when(found, [this.findSite(), op('return', wasm.call(calls.moveShadows, [...wasm.parameters, info]))]),
      0,
    ]);
  }

  private warpField(offset: number): Code {
    return load(offset, load(STATE.warp));
  }

  /** A site is known by a hash of its pc and the return addresses of the first running lane. */
  private findSite(): Code {
    const { wasm, calls, info, rest: depth, column, pointer: entry } = this;
    const [, pc] = wasm.parameters;
    const hash = wasm.local();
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

  /** In a warp that holds undefined values: what is loaded starts as defined, and what is stored may not be. */
  private dataShadows(): Code {
    const { kind, shadowed, bytes } = this.form;
    if (!shadowed) return [];
    const { column, found } = this;
    const taking = lanesIn(this.wasm.parameters[0], column);
    // An atomic has up to two operands.
    const rows = (kind === 'atomic' ? range(2 * this.words.length) : this.words).map(
      (row) => SHADOW_ROWS.bits + ROW * row,
    );
    const bits = (offset: number): Code => memory('v128.load', offset, column);
    const clear = (offset: number): Code =>
      memory('v128.store', offset, column, op('v128.andnot', bits(offset), taking));
    const any = rows.map(bits).reduce((a, b) => op('v128.or', a, b));
    const moved = op('v128.and', op('v128.and', any, taking), splat(bytes < 4 ? 256 ** bytes - 1 : -1));
    const quad =
      kind === 'load' || kind === 'poll' ? rows.map(clear) : found.update('i32.or', op('v128.any_true', moved));
    return when(this.warpField(WARP.tainted), eachQuad(column, quad));
  }

  private eachAddress(body: Code): Code {
    const [lanes, , displacement] = this.wasm.parameters;
    return eachLane(lanes, this.rest, this.column, [
      this.pointer.set(op('i32.add', load(ROWS.address, this.column), displacement)),
      body,
    ]);
  }

  /** A global object has a bit for each byte, which is set once it has been written. */
  private bitmap(): Code {
    const { wasm, pointer, found, form, column } = this;
    const [lanes, , displacement, place] = wasm.parameters;
    const cell = wasm.local();
    // No wider than it must be: a processor is slow to load across several earlier stores.
    const visit = (bytes: number, width: number): Code => {
      const [read, write] = SCALAR[width] ?? ['i32.load', 'i32.store'];
      const mask = op('i32.shl', 2 ** bytes - 1, op('i32.and', pointer, 7));
      const bits = memory(read, 0, cell.tee(op('i32.add', op('i32.shr_u', pointer, 3), load(ENTRY.bitmap, place))));
      return form.kind === 'store'
        ? [this.info.set(op('i32.or', bits, mask)), memory(write, 0, cell, this.info)]
        : found.update('i32.or', op('i32.and', op('i32.xor', bits, -1), mask));
    };
    const laneByLane = this.eachAddress(visit(form.bytes, Math.ceil(form.bytes / 8)));
    if (form.bytes > 4) return laneByLane;
    const whole = op('i32.and', op('i32.eq', load(STATE.quadBytes), 16), op('i32.eq', lanes, ALL_LANES));
    const quad = [pointer.set(op('i32.add', load(ROWS.address, column), displacement)), visit(4 * form.bytes, 4)];
    return when(whole, eachQuad(column, quad), laneByLane);
  }

  /** Shared and local memory have whole shadows, a plane further on. */
  private planes(): Code {
    const { wasm, pointer, found, form } = this;
    const [plane, stride] = [wasm.local(), wasm.local()];
    const [read, write] = SCALAR[form.bytes] ?? ['i32.load', 'i32.store'];
    const at = (word: number): Code => op('i32.add', op('i32.add', pointer, plane), op('i32.mul', stride, word));
    const stores = form.kind === 'store';
    const laneByLane = this.eachAddress(
      this.words.map((word) =>
        stores ? memory(write, 0, at(word), 0) : found.update('i32.or', memory(read, 0, at(word))),
      ),
    );
    const first = op('i32.add', load(ROWS.address, this.column), plane);
    const quads = (access: string): Code => [
      plane.update('i32.add', wasm.parameters[2]),
      stores
        ? eachQuad(this.column, memory('v128.store', 0, first, splat(0)))
        : found.set(
            op(
              'v128.any_true',
              range(8)
                .map((quad) => memory(access, 0, op('i32.add', load(ROWS.address + 16 * quad), plane)))
                .reduce((a, b) => op('v128.or', a, b)),
            ),
          ),
    ];
    const regular = op('select', load(STATE.quadBytes), 0, op('i32.eq', wasm.parameters[0], ALL_LANES));
    const others = stores ? laneByLane : when(regular, quads('v128.load32_splat'), laneByLane);
    return [
      plane.set(load(STATE.plane)),
      stride.set(op('select', ROW, 4, op('i32.eq', wasm.parameters[3], LOCAL_PLACE))),
      form.bytes === 4 ? when(op('i32.eq', regular, 16), quads('v128.load'), others) : laneByLane,
    ];
  }
}
