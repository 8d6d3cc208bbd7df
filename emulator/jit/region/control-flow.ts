import { ALL_LANES } from '../../isa/lanes';
import type { FunctionCode } from '../analysis/function-code';
import type { StackSize } from '../analysis/inlining';
import { overflows } from '../routines/indirect-call';
import { ACTIVITY, EXIT, PC_STEP, REGION_SHIFT, ROW, STATE, WARP } from '../state';
import {
  br,
  brIf,
  brTable,
  END,
  increase,
  load,
  loop,
  op,
  open,
  store,
  when,
  type Code,
  type Label,
  type Local,
} from '../wasm/code';
import type { Block } from './block';
import type { Locals } from './locals';

/** How control moves inside one region's function and out of it. */
export class ControlFlow {
  /** While the blocks of a fork are being added, the pc at which its ways meet. */
  private join = 0;
  /** For each block inside a fork, the lanes that are bound for it. */
  private readonly bound = new Map<number, Local>();
  /** By the pc of the last block of each fork, the code that follows it. */
  private readonly joins = new Map<number, Code>();
  private readonly labels = new Map<number, Label>();
  private readonly dispatch = Symbol();
  private readonly leave = Symbol();
  private readonly interrupted = Symbol();
  private readonly between = Symbol();

  constructor(
    private readonly locals: Locals,
    /** The region's first pc. */
    private readonly base: number,
    /** The pc after the function's last. */
    private readonly end: number,
    private readonly masked: boolean,
  ) {}

  exit(status: number, pc: Code): Code {
    return [this.locals.status.set(status), this.locals.pc.set(pc), br(this.leave)];
  }

  /**
   * Leaves from the middle of a block, before the instruction at `pc`, unless the status is zero. While that is worked
   * out, the inlined calls that return to `returns` are on the stack. Nothing but the end of a launch leaves from one.
   */
  interruptIf(status: Code, pc: number, returns: readonly number[] = []): Code {
    const { locals } = this;
    const leave = [
      locals.pc.set(pc),
      brIf(returns.length > 0 ? this.leave : this.interrupted, locals.status.tee(status)),
    ];
    if (returns.length === 0) return leave;
    return [
      this.selectReturnRow(0),
      locals.bases.target.update('i32.add', op('i32.shl', op('i32.ctz', load(STATE.lanes)), 2)),
      returns.map((address, i) => store(ROW * i, address, locals.bases.target)),
      [increase(STATE.depth, returns.length), leave, increase(STATE.depth, -returns.length)],
    ];
  }

  /** Counts the instructions of a block before `end`. Each half of one that pauses counts, so every step has its time. */
  spend(block: Block, end: number): Code {
    return this.locals.budget.update('i32.sub', (end - block.start + 1) >> 1);
  }

  /** Goes on at `target`, from the block whose last instruction is at `from`. */
  goTo(target: number, from: number): Code {
    if (this.isInFork(from)) return this.bind(target, this.locals.lanes);
    if (target === this.end) return op('unreachable');
    if (target >> REGION_SHIFT !== this.base >> REGION_SHIFT) return this.exit(EXIT.continue, target);
    const check = when(op('i32.ge_u', target, this.locals.limit), this.exit(EXIT.continue, target));
    if (target <= from) return [check, this.locals.pc.set(target), br(this.dispatch)];
    return [check, br(this.labelOf(target))];
  }

  branch(pc: number, target: number, taken: Code): Code {
    const { lanes, budget } = this.locals;
    if (this.isInFork(pc)) return [this.bind(target, taken), this.bind(pc + PC_STEP, op('i32.xor', lanes, taken))];
    const ask = [store(STATE.taken, taken), store(STATE.target, target), this.exit(EXIT.branch, pc)];
    const mayYield = op('i32.or', op('i32.le_s', budget, 0), op('i32.eq', load(STATE.activity), ACTIVITY.polled));
    const backEdge = target > pc ? [] : [when(mayYield, ask), store(STATE.activity, 0), store(STATE.polled, 0)];
    const jump = [backEdge, this.goTo(target, pc)];
    if (taken === lanes) return jump;
    return [when(taken, [when(op('i32.ne', taken, lanes), ask), jump]), this.goTo(pc + PC_STEP, pc)];
  }

  /** To call before the branch that begins a fork, with the pcs of its blocks. */
  beginFork(starts: readonly number[], join: number): void {
    const whole = this.masked ? load(STATE.lanes) : ALL_LANES;
    this.joins.set(starts.at(-1)!, [
      store(STATE.active, this.locals.lanes.tee(whole)),
      this.goTo(join, join - PC_STEP),
    ]);
    starts.forEach((start, i) => this.bound.set(start, (this.locals.bound[i] ??= this.locals.wasm.local())));
    this.join = join;
  }

  isInFork(pc: number): boolean {
    return pc < this.join;
  }

  /** Points the `target` base at the row of return addresses for the running call's depth, less `above`. */
  selectReturnRow(above: number): Code {
    const { bases } = this.locals;
    const depth = op('i32.sub', load(STATE.depth), 1 + above);
    return bases.target.set(op('i32.add', op('i32.add', bases.warp, WARP.returns), op('i32.mul', depth, ROW)));
  }

  /** Leaves before the call at `pc` if the stacks cannot hold the callee. */
  checkStacks(pc: number, { registerBytes, localBytes, depth }: StackSize): Code {
    const needs = { registerBytes, localBytes: Math.min(localBytes, 2 ** 31), depth };
    return when(overflows(this.locals.bases.warp, needs), this.exit(EXIT.overflow, pc));
  }

  call(pc: number, { frame, entry }: FunctionCode): Code {
    // Lanes that are inside this same call, or have come back from it, are for the scheduler to place.
    const othersAreHere = op('i32.ge_u', pc + 1, this.locals.limit);
    return [
      [increase(STATE.frame, -frame.registerBytes), increase(STATE.stack, -frame.localBytes), increase(STATE.depth, 1)],
      when(othersAreHere, this.exit(EXIT.switch, entry)),
      this.exit(EXIT.continue, entry),
    ];
  }

  return({ frame }: FunctionCode): Code {
    const { bases, lanes } = this.locals;
    return [
      this.selectReturnRow(1),
      [increase(STATE.frame, frame.registerBytes), increase(STATE.stack, frame.localBytes), increase(STATE.depth, -1)],
      this.exit(EXIT.continue, load(0, op('i32.add', bases.target, op('i32.shl', op('i32.ctz', lanes), 2)))),
    ];
  }

  /** The whole function, from its blocks in ascending order. */
  assemble(blocks: readonly Block[]): Code {
    const { pc, start, status, budget } = this.locals;
    const entries = Array<Label>(blocks[blocks.length - 1].start - this.base + 2).fill(this.between);
    const outer = blocks.filter((block) => !this.bound.has(block.start));
    for (const block of outer) entries[block.start - this.base] = this.labelOf(block.start);
    const body = (): Code => [
      outer.map((block) => open(this.labelOf(block.start))).reverse(),
      brTable(entries, op('i32.sub', pc, this.base)),
      blocks.map((block) => this.place(block)),
      op('unreachable'),
    ];
    return [
      this.prologue(),
      [open(this.leave), open(this.interrupted), open(this.between), loop(body, this.dispatch), END],
      [op('return', EXIT.between), END],
      [budget.update('i32.sub', op('i32.shr_u', op('i32.sub', op('i32.add', pc, 1), start), 1)), END],
      [store(STATE.pc, pc), store(STATE.budget, budget), status],
    ];
  }

  private place(block: Block): Code {
    const { start, lanes } = this.locals;
    const [code, bound] = [[start.set(block.start), block.finish()], this.bound.get(block.start)];
    if (!bound) return [END, code];
    return [
      when(lanes.tee(bound), [bound.set(0), store(STATE.active, lanes), code]),
      this.joins.get(block.start) ?? [],
    ];
  }

  private bind(target: number, lanes: Code): Code {
    return target === this.join ? [] : this.bound.get(target)!.update('i32.or', lanes);
  }

  private prologue(): Code {
    const { pc, limit, budget } = this.locals;
    const [depth, limitDepth] = [load(STATE.depth), load(STATE.limitDepth)];
    const elsewhere = op('select', 0, -1, op('i32.lt_u', depth, limitDepth));
    return [
      [pc.set(load(STATE.pc)), budget.set(load(STATE.budget))],
      [store(STATE.active, load(STATE.lanes)), this.locals.prologue(this.masked)],
      limit.set(op('select', load(STATE.limitPc), elsewhere, op('i32.eq', depth, limitDepth))),
    ];
  }

  private labelOf(pc: number): Label {
    if (!this.labels.has(pc)) this.labels.set(pc, Symbol());
    return this.labels.get(pc)!;
  }
}
