import { ALL_LANES } from '../../isa/lanes';
import { ROW, STATE, WARP } from '../state';
import { load, op, type Code, type Local } from '../wasm/code';
import { WasmFunction } from '../wasm/function';
import type { Base, Cell } from './cells';
import type { Surroundings } from './lowering';

/** The locals of a region's function. */
export class Locals implements Surroundings {
  /** Its parameter is the variant, so that it has the type of the dispatcher. */
  readonly wasm = new WasmFunction(1);
  readonly vectors: Local[] = [];

  readonly pc = this.wasm.local();
  /** The pc at which the running basic block began. */
  readonly start = this.wasm.local();
  /** The pc from which the scheduler must be asked. */
  readonly limit = this.wasm.local();
  readonly status = this.wasm.local();
  readonly budget = this.wasm.local();
  readonly lanes = this.wasm.local();
  /** The lanes in which a predicate held. */
  readonly ballot = this.wasm.local();
  /** In a loop over lanes: the byte offset in a row, and the lanes that are left. */
  readonly column = this.wasm.local();
  readonly rest = this.wasm.local();
  /** The lanes that are bound for each block of a fork. They are zero outside it. */
  readonly bound: Local[] = [];
  readonly bases: Readonly<Record<Exclude<Base, 'fixed'>, Local>> = {
    frame: this.wasm.local(),
    local: this.wasm.local(),
    warp: this.wasm.local(),
    target: this.wasm.local(),
  };

  /** Holds `STATE.plane`. */
  readonly plane = this.wasm.local();

  pointer({ base, offset, single, plane }: Cell): Code {
    if (base === 'fixed') return single ? 0 : this.column;
    const own = offset < 0 ? op('i32.add', this.bases[base], offset) : this.bases[base];
    const start = plane ? op('i32.add', own, op('i32.mul', this.plane, plane)) : own;
    return single ? start : op('i32.add', start, this.column);
  }

  /** Finds the running group's lanes and frames. */
  prologue(masked: boolean): Code {
    const { lanes, bases, plane } = this;
    return [
      [lanes.set(masked ? load(STATE.active) : ALL_LANES), plane.set(load(STATE.plane))],
      [bases.warp.set(load(STATE.warp)), bases.frame.set(load(STATE.frame))],
      bases.local.set(op('i32.add', load(WARP.local, bases.warp), op('i32.mul', load(STATE.stack), ROW / 4))),
    ];
  }
}
