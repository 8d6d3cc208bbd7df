import type { Base } from './cells';
import type { Surroundings } from './lowering';
import { op, type Code, type Local } from './wasm/code';
import { WasmFunction } from './wasm/function';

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
  readonly bases: Readonly<Record<Exclude<Base, 'fixed'>, Local>> = {
    frame: this.wasm.local(),
    local: this.wasm.local(),
    warp: this.wasm.local(),
    target: this.wasm.local(),
  };

  pointer(base: Base, single: boolean): Code {
    if (base === 'fixed') return single ? 0 : this.column;
    return single ? this.bases[base] : op('i32.add', this.bases[base], this.column);
  }
}
