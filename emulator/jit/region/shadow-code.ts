import { RESULT_ROWS } from '../../isa/emitter';
import { Word } from '../../isa/values/word';
import { ROW, SHADOW_ROWS, STATE, WARP } from '../state';
import { brTable, END, load, op, open, store, when, type Code } from '../wasm/code';
import { WasmFunction, type Callable } from '../wasm/function';
import { IS_RUNNING, type Cell } from './cells';
import { Locals } from './locals';
import { quadLoop, type Store } from './quad-loop';
import { merge, shadowCells, Shadows, within } from './shadow';

/** A value that must be defined in the lanes where a predicate holds. */
export interface Use {
  readonly value: Word;
  readonly where: Word;
}

interface ShadowRun {
  readonly stores: readonly Store[];
  readonly uses: readonly Use[];
}

/** More than a region can have. */
const RUNS = 2 ** 13;

export const isTainted = ({ bases }: Locals): Code => load(WARP.tainted, bases.warp);

/** Takes undefined bits out of the running lanes of a shadow cell. */
export function cleared(cell: Cell, bits: Word, masked: boolean): Store {
  return { cell, value: (masked ? bits.and(IS_RUNNING) : bits).select(0, Word.input(cell, false)) };
}

/**
 * The twin of a region that computes shadows, with a loop for each run. A warp needs it only once it holds an
 * undefined value, so it is not compiled before that.
 */
export class ShadowCode {
  private readonly runs: ShadowRun[] = [];
  private readonly table = new WebAssembly.Table({ element: 'anyfunc', initial: 1 });
  private ofForks: ShadowCode | undefined;
  private id: number | undefined;

  constructor(
    private readonly compiler: ShadowCompiler,
    private readonly masked: boolean,
    readonly products = new Set<Word>(),
  ) {}

  /** For the region's own masked blocks. */
  forMasked(): ShadowCode {
    return this.masked ? this : (this.ofForks ??= new ShadowCode(this.compiler, true, this.products));
  }

  /** For masked code that the region calls, which may be compiled after this twin. */
  another(): ShadowCode {
    return new ShadowCode(this.compiler, true);
  }

  /** Comes before the run itself, since it needs the values that the run overwrites. */
  before(locals: Locals, run: ShadowRun, whileClean: Code): Code {
    const stores = run.stores.filter(({ cell }) => shadowCells(cell));
    if (stores.length + run.uses.length === 0) return [];
    this.id ??= this.compiler.register(this, this.table);
    const index = this.id * RUNS + this.runs.push({ stores, uses: run.uses }) - 1;
    return when(isTainted(locals), op('drop', index, locals.wasm.callIndirect(this.table, 0)), whileClean);
  }

  compile(memory: WebAssembly.Memory): Callable {
    const locals = new Locals();
    const shadows = new Shadows(this.products);
    const labels = this.runs.map(() => Symbol());
    const compiled = locals.wasm.instantiate('shadow', memory, [
      locals.prologue(this.masked),
      labels.map(open).reverse(),
      brTable(labels, op('i32.and', locals.wasm.parameters[0], RUNS - 1)),
      this.runs.map((run) => [END, this.loop(locals, shadows, run), op('return', 0)]),
    ]);
    this.table.set(0, compiled);
    return compiled;
  }

  private loop(locals: Locals, shadows: Shadows, run: ShadowRun): Code {
    const stores = run.stores.flatMap(({ cell, value }) => {
      const [{ bits, origin }, [bitsCell, originCell]] = [shadows.of(value), shadowCells(cell)!];
      return [{ cell: bitsCell, value: bits }, ...(bits.constant === 0 ? [] : [{ cell: originCell, value: origin }])];
    });
    // What the scheduler gives back is defined, unless it says otherwise.
    if (run.stores.some(({ cell }) => cell.base === 'warp' && cell.offset === WARP.exchange)) {
      for (let i = 0; i < RESULT_ROWS; i++)
        stores.push(cleared({ base: 'warp', offset: WARP.results + ROW * i, plane: 1 }, Word.of(-1), this.masked));
    }
    const used = merge(run.uses.map(({ value, where }) => within(shadows.of(value), where)));
    if (used.bits.constant === 0) return quadLoop(locals, this.masked, stores);
    stores.push({ cell: { base: 'fixed', offset: SHADOW_ROWS.used }, value: used.origin });
    return [quadLoop(locals, this.masked, stores, used.bits.ne(0)), store(STATE.undefinedLanes, locals.ballot)];
  }
}

export class ShadowCompiler {
  private readonly waiting = new Map<number, ShadowCode>();
  private count = 0;
  private readonly stub: Callable;

  constructor(memory: WebAssembly.Memory) {
    const wasm = new WasmFunction(1);
    const compileAndRun = (index: number): number => {
      const id = Math.floor((index >>> 0) / RUNS);
      const compiled = this.waiting.get(id)!.compile(memory);
      this.waiting.delete(id);
      return compiled(index);
    };
    this.stub = wasm.instantiate('missing shadow', memory, wasm.call(compileAndRun, wasm.parameters));
  }

  register(code: ShadowCode, table: WebAssembly.Table): number {
    table.set(0, this.stub);
    this.waiting.set(this.count, code);
    return this.count++;
  }
}
