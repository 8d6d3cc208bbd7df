import type { Word } from '../../isa/values/word';
import type { Code } from '../wasm/code';
import { IS_RUNNING, keyOf, row, type Base, type Cell } from './cells';
import type { Locals } from './locals';
import { quadLoop, type Store } from './quad-loop';
import { cleared, type ShadowCode, type Use } from './shadow-code';

/**
 * Who needs a value that is written to a cell: anyone, later blocks, only this block, or only the access that comes
 * next. Only the last is written without a mask: other lanes may have another function's frame in the same rows.
 */
export type Lifetime = 'observed' | 'function' | 'block' | 'scratch';

interface Write {
  readonly cell: Cell;
  readonly value: Word;
  readonly lifetime: Lifetime;
  readonly run: Run;
  /** A later run reads it. */
  reloaded: boolean;
}

/** Instructions that no other lane can observe, fused into one loop over groups of four lanes. */
class Run {
  readonly writes = new Map<number, Write>();
  ballot: Word | undefined;
  deep = false;
  /** Code that needs none of its results. */
  readonly before: Code[] = [];
  readonly uses: Use[] = [];
  /** The bits of local variables that it sets. */
  readonly marks = new Map<number, Store>();
}

/** Expressions are walked by recursion, so a run ends once one is this deep. */
const MAX_DEPTH = 200;

/** The code of one basic block: runs, and between them what must happen in all lanes at once. */
export class Block {
  private readonly parts: (Run | { readonly code: Code })[] = [];
  private run = new Run();
  private readonly latest = new Map<number, Write>();
  /** Cells that the block reads before it writes them, perhaps from its own last round. */
  private readonly carried = new Set<number>();
  private readonly marked = new Set<number>();

  constructor(
    readonly start: number,
    private readonly locals: Locals,
    readonly masked: boolean,
    private readonly shadows?: ShadowCode,
  ) {}

  wrote(cell: Cell): boolean {
    return this.latest.has(keyOf(cell));
  }

  read(cell: Cell): Word {
    const write = this.latest.get(keyOf(cell));
    if (write && (write.run === this.run || (write.value.uniform && write.value.depth < MAX_DEPTH))) return write.value;
    if (write) write.reloaded = true;
    else this.carried.add(keyOf(cell));
    return row(cell.base, cell.offset);
  }

  write(cell: Cell, value: Word, lifetime: Lifetime): void {
    const key = keyOf(cell);
    const write = { cell, value, lifetime, run: this.run, reloaded: false };
    // Stores are made in the order of the text, which keeps few values alive at once.
    this.run.writes.delete(key);
    this.run.writes.set(key, write);
    this.latest.set(key, write);
    this.run.deep ||= value.depth > MAX_DEPTH;
  }

  /** Notes that some bits of a variable whose shadow is always kept have been written. */
  mark(cell: Cell, bits: Word): void {
    const key = keyOf(cell);
    this.run.marks.set(key, { cell, value: bits.or(this.run.marks.get(key)?.value ?? 0) });
    if (bits.constant === -1) this.marked.add(key);
  }

  /** Whether all bits of the cell have been marked in this block. */
  hasMarked(cell: Cell): boolean {
    return this.marked.has(keyOf(cell));
  }

  /** Says whether the value might be undefined. The lanes in which it is are left in `STATE.undefinedLanes`. */
  use(value: Word, where: Word): boolean {
    return this.shadows !== undefined && !value.uniform && this.run.uses.push({ value, where }) > 0;
  }

  /** The running lanes in which a predicate holds, for the code that is added next. */
  ballot(predicate: Word): Code {
    if (predicate.constant !== undefined) return predicate.constant ? this.locals.lanes : 0;
    this.run.ballot = predicate;
    return this.locals.ballot;
  }

  /** Adds code that runs after all that came before, in every lane. */
  add(code: Code): void {
    this.parts.push(this.run, { code });
    this.run = new Run();
  }

  /** Adds code that may run ahead of the instructions since the last access. */
  addEarly(code: Code): void {
    this.run.before.push(code);
  }

  /** To call between instructions. */
  endDeepRun(): void {
    if (this.run.deep) this.add([]);
  }

  /** After a store through a pointer, which may lead into the frame. */
  forgetLocalMemory(): void {
    this.forget(({ cell, lifetime }) => cell.base === 'local' && lifetime === 'observed');
  }

  /** After an inlined call: nothing reads its frames, which lie below these offsets. */
  discardFrames(below: Partial<Record<Base, number>>): void {
    this.forget(({ cell }) => cell.offset < (below[cell.base] ?? 0));
  }

  finish(): Code {
    return this.parts.map((part) => (part instanceof Run ? this.lower(part) : part.code));
  }

  private forget(isGone: (write: Write) => boolean): void {
    for (const [key, write] of this.latest) if (isGone(write)) this.latest.delete(key);
  }

  /** The value to store, if any is needed. */
  private stored(write: Write): Word | undefined {
    const { cell, value, lifetime } = write;
    const key = keyOf(cell);
    const outlivesBlock = lifetime === 'function' || (lifetime === 'block' && this.carried.has(key));
    const needed =
      lifetime === 'observed' ||
      lifetime === 'scratch' ||
      write.reloaded ||
      (outlivesBlock && this.latest.get(key) === write);
    if (!needed) return undefined;
    return this.masked && lifetime !== 'scratch' ? IS_RUNNING.select(value, row(cell.base, cell.offset)) : value;
  }

  private lower(run: Run): Code {
    const { locals, masked, shadows } = this;
    const stores = [...run.writes.values()].flatMap((write) => {
      const value = this.stored(write);
      return value ? [{ cell: write.cell, value }] : [];
    });
    const marks = [...run.marks.values()].map(({ cell, value }) => cleared({ ...cell, plane: 1 }, value, masked));
    const shadow = shadows?.before(locals, { stores, uses: run.uses }, quadLoop(locals, masked, marks));
    return [run.before, shadow ?? [], quadLoop(locals, masked, stores, run.ballot)];
  }
}
