import {
  PLACEMENT,
  TEXTURE_RESULTS,
  type Texture,
  type TextureMode,
  type TextureOperation,
  type TextureUnit,
} from '../../isa/texture/model';
import { Word } from '../../isa/values/word';
import { Block } from '../region/block';
import { invariant, row, type Cell } from '../region/cells';
import { ControlFlow } from '../region/control-flow';
import { DataEmitter, type RegionContext } from '../region/data-emitter';
import { Locals } from '../region/locals';
import { ROW, ROWS, STATE, TEXTURE } from '../state';
import { load, op, when, type Code } from '../wasm/code';
import type { Callable } from '../wasm/function';

export const rowsFrom = (start: number, count: number): Word[] =>
  Array.from({ length: count }, (_, i) => row('fixed', start + ROW * i));

/** The numbers of the object in use, in the order of the cache. */
const PLACEMENT_WORDS = Object.fromEntries(
  [...PLACEMENT, 'addressHigh'].map((name, i) => [name, invariant('fixed', TEXTURE.placement + 4 * i)]),
) as TextureUnit['placement'];
const TAKES_PART = row('fixed', ROWS.lanemask_eq).and(invariant('fixed', TEXTURE.lanes)).ne(0);

/** Records a fault in some lanes. Returns the exit to take, or zero to go on. */
type Reject = (lanes: number, explain: (operands: readonly number[], texture: Texture) => string) => number;

/** An interruption goes back to the region that called. */
class ReturningFlow extends ControlFlow {
  constructor(private readonly own: Locals) {
    super(own, 0, 0, true);
  }

  override interruptIf(status: Code): Code {
    return when(this.own.status.tee(status), op('return', this.own.status));
  }
}

/** One instruction's operation for one mode of texture, as a function of the lanes that returns an exit or zero. */
export class TextureRoutine extends DataEmitter implements TextureUnit {
  readonly placement = PLACEMENT_WORDS;
  readonly operands: readonly Word[];
  private readonly takesPart: Word;
  private nextRow = TEXTURE.kept;

  constructor(
    caller: RegionContext,
    pc: number,
    readonly mode: TextureMode,
    /** Whether it may be called for fewer than all lanes. */
    masked: boolean,
    operandCount: number,
    private readonly rejected: Reject,
  ) {
    const locals = new Locals();
    const checking = caller.checking && { ...caller.checking, shadows: caller.checking.shadows.another() };
    super(
      { ...caller, locals, flow: new ReturningFlow(locals), footprints: undefined, checking },
      new Block(pc, locals, masked, checking?.shadows),
    );
    this.pc = pc;
    this.takesPart = masked ? TAKES_PART : Word.of(-1);
    // Shadows are computed in all running lanes, so the mask of the call is not enough to keep others out of a finding.
    if (checking) this.guard = () => this.takesPart;
    this.operands = rowsFrom(TEXTURE.operands, operandCount);
  }

  keep(words: readonly Word[]): () => Word[] {
    const cells = words.map((word) => {
      const cell: Cell = { base: 'fixed', offset: (this.nextRow += ROW) - ROW };
      this.block.write(cell, word, 'block');
      return cell;
    });
    return () => cells.map((cell) => this.block.read(cell));
  }

  reject(where: Word, explain: Parameters<Reject>[1]): void {
    const { locals, flow } = this.region;
    const lanes = this.block.ballot(where);
    const status = locals.wasm.call((faulty) => this.rejected(faulty, explain), [lanes]);
    this.block.add(when(lanes, flow.interruptIf(status, this.pc)));
  }

  compile(operation: TextureOperation, heap: WebAssembly.Memory): Callable {
    const { wasm, lanes, bases } = this.region.locals;
    const results = operation.emit(this);
    // Lanes with another object have their results in the same rows.
    rowsFrom(TEXTURE.results, TEXTURE_RESULTS).forEach((old, i) => {
      const cell: Cell = { base: 'fixed', offset: TEXTURE.results + ROW * i };
      this.block.write(cell, this.takesPart.select(results[i] ?? 0, old), 'scratch');
    });
    this.block.add(0);
    const prologue = [lanes.set(wasm.parameters[0]), bases.warp.set(load(STATE.warp))];
    return wasm.instantiate(`${operation.on} ${this.pc}`, heap, [prologue, this.block.finish()]);
  }
}
