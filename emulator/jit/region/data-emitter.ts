import { genericAddress, WINDOWS } from '../../isa/address-map';
import type { Access } from '../../isa/emitter';
import { Int } from '../../isa/values/int';
import { Word } from '../../isa/values/word';
import type { Register, Variable } from '../../ptx/syntax';
import type { Analyses } from '../analysis/analyses';
import { FrameLayout, wordsOf } from '../analysis/frame-layout';
import type { FunctionCode } from '../analysis/function-code';
import type { Nesting } from '../analysis/inlining';
import { isFrameAddress, type Invariants } from '../analysis/invariants';
import type { Lifetimes } from '../analysis/lifetimes';
import type { LocalUse } from '../analysis/local-use';
import type { AccessForm } from '../routines/access-routine';
import type { Exchanges } from '../routines/exchanges';
import type { TextureRuntime } from '../routines/texture-site';
import { PC_STEP, ROW, ROWS, STATE } from '../state';
import { load, memory, op, when, type Code } from '../wasm/code';
import type { Callable } from '../wasm/function';
import { atomicLoop } from './atomic-loop';
import type { Block, Lifetime } from './block';
import { INLINED_STACK, row, RUNNING_LANES, STACK_POINTER, type Cell } from './cells';
import type { ControlFlow } from './control-flow';
import { FixedValues, parameterWords, readWords } from './fixed-values';
import type { Footprints, Touch } from './footprint';
import type { Checking } from './instrumentation';
import type { Locals } from './locals';

/** What is the same for every instruction of one compilation of a region. */
export interface RegionContext {
  readonly code: FunctionCode;
  readonly locals: Locals;
  readonly flow: ControlFlow;
  readonly analyses: Analyses;
  readonly nesting: Nesting;
  /** Takes what each instruction touches, if anyone wants to know. */
  readonly footprints: Footprints | undefined;
  readonly textures: TextureRuntime;
  readonly exchanges: Exchanges;
  readonly checking: Checking | undefined;
  /** The function of `(lanes, pc)` to call where a NaN or infinity is made, if that is of interest. */
  readonly specialValue: Callable | undefined;
  routine(form: AccessForm): Callable;
}

const dataRows = (bytes: number): Word[] =>
  Array.from({ length: Math.ceil(bytes / 4) }, (_, i) => row('fixed', ROWS.data + ROW * i));

/** Registers and memory, for the instruction at `pc`. */
export class DataEmitter extends FixedValues {
  pc = 0;
  /** The instruction's guard. It is read anew each time, because an access ends the life of a value. */
  guard: () => Word = () => Word.of(-1);
  /** Of the region's own function. Nothing if checks are off. */
  readonly checkedUse: LocalUse | undefined;
  private readonly invariants: Invariants;
  private readonly lifetimes: Lifetimes;

  constructor(
    readonly region: RegionContext,
    public block: Block,
  ) {
    super(region.code);
    const { analyses, code, checking } = region;
    this.invariants = analyses.invariants(code);
    this.lifetimes = analyses.lifetimes(code);
    this.checkedUse = checking && analyses.localUse(region.nesting.host);
  }

  override addressOf(symbol: Variable | string): Int {
    return Int.fromWords(this.rebased(super.addressOf(symbol).words));
  }

  readRegister(register: Register): readonly Word[] {
    this.touch({ kind: 'register', register, write: false });
    const cells = this.cellsOf(register);
    const known = this.block.wrote(cells[0]) ? undefined : this.invariants.of(register);
    return known ? this.rebased(known) : cells.map((cell) => this.block.read(cell));
  }

  writeRegister(register: Register, words: readonly Word[]): void {
    this.touch({ kind: 'register', register, write: true });
    if (!this.region.analyses.inspectable && this.invariants.of(register)) return;
    const lifetime = this.lifetimes.register(register);
    this.cellsOf(register).forEach((cell, i) => this.write(cell, words[i], lifetime));
  }

  readCarry(): Word {
    return this.block.read(this.frameCell(FrameLayout.CARRY));
  }

  writeCarry(carry: Word): void {
    this.write(this.frameCell(FrameLayout.CARRY), carry, 'observed');
  }

  activeMask(): Word {
    return RUNNING_LANES;
  }

  clock(): Int {
    const left = op('i32.sub', this.region.locals.budget, (this.pc - this.block.start + 1) >> 1);
    const now = op('i64.sub', memory('i64.load', STATE.deadline, 0), op('i64.extend_i32_s', left));
    this.block.add(memory('i64.store', STATE.clock, 0, now));
    return Int.fromWords(
      [STATE.clock, STATE.clockHigh].map((offset) => Word.input({ base: 'fixed', offset, single: 4 }, false)),
    );
  }

  load(given: Access): readonly Word[] {
    const access = this.resolveParam(given);
    const slot = this.slotOf(access);
    if (slot !== undefined && !this.mayBeUnwritten(slot, access.bytes)) {
      this.touch({ kind: 'local', offset: slot, size: access.bytes, write: false });
      return readWords(slot, access.bytes, (word) => this.block.read(this.localCell(word)));
    }
    const parameter = this.parameterOffset(access);
    if (parameter !== undefined) {
      this.touch({ kind: 'param', offset: parameter, size: access.bytes, write: false });
      return parameterWords(parameter, access.bytes);
    }
    this.access(access, access.polls ? 'poll' : 'load', []);
    return dataRows(access.bytes);
  }

  store(given: Access, words: readonly Word[]): void {
    const access = this.resolveParam(given);
    const slot = this.slotOf(access);
    if (slot === undefined) {
      this.access(access, 'store', words);
      return this.block.forgetLocalMemory();
    }
    this.touch({ kind: 'local', offset: slot, size: access.bytes, write: true });
    words.forEach((word, i) => {
      const cell = this.localCell((slot >> 2) + i);
      const shift = 8 * (slot & 3);
      const bits = Word.of(access.bytes >= 4 ? -1 : (2 ** (8 * access.bytes) - 1) << shift);
      if (this.checkedUse?.tracks(slot - this.region.nesting.localBytes)) this.block.mark(cell, bits.and(this.guard()));
      const whole = access.bytes >= 4 ? word : bits.select(word.shl(shift), this.block.read(cell));
      this.writeWord((slot & ~3) + 4 * i, whole);
    });
  }

  atomic(access: Access, operands: readonly Int[], update: (old: Int, ...operands: Int[]) => Int): Int {
    const lanes = this.access(
      access,
      'atomic',
      operands.flatMap(({ words }) => words),
    );
    this.block.add(atomicLoop(this.region.locals, lanes, access.bytes, operands, update));
    return Int.fromWords(dataRows(access.bytes));
  }

  /** Leaves before the instruction unless the status is zero. */
  interruptIf(status: Code, pc = this.pc): Code {
    return this.region.flow.interruptIf(status, pc, this.region.nesting.returns);
  }

  /** At a byte offset in the frame. */
  protected writeWord(offset: number, value: Word): void {
    const { analyses, nesting } = this.region;
    const inHost = offset - nesting.localBytes;
    const lifetime = inHost < 0 ? this.lifetimes.word(offset) : analyses.lifetimes(nesting.host).word(inHost);
    this.write(this.localCell(offset / 4), value, lifetime);
  }

  protected localCell(word: number): Cell {
    return { base: 'local', offset: ROW * (word - this.region.nesting.localBytes / 4) };
  }

  /** The lanes in which a predicate holds, for code that the caller adds next. It and the values must be defined. */
  protected decide(predicate: Word, values: readonly Word[]): [Code, Code] {
    const { checking, locals } = this.region;
    const doubtful = [
      this.block.use(predicate, Word.of(-1)),
      ...values.map((value) => this.block.use(value, predicate)),
    ];
    const report = (): Code => this.interruptIf(locals.wasm.call(checking!.hooks.undefinedUse, [this.pc]));
    return [this.block.ballot(predicate), doubtful.includes(true) ? when(load(STATE.undefinedLanes), report()) : []];
  }

  /** Such a load is made in the general way, which looks at shadows. */
  private mayBeUnwritten(offset: number, bytes: number): boolean {
    const { checkedUse, region, block } = this;
    if (!checkedUse?.tracks(offset - region.nesting.localBytes)) return false;
    if (this.code === region.nesting.host && checkedUse.isCertain((this.pc - this.code.entry) / PC_STEP)) return false;
    for (let at = offset; at < offset + bytes; at += 4) if (!block.hasMarked(this.localCell(at >> 2))) return true;
    return false;
  }

  /** Tells the addresses in an inlined call's frame from those that its callers have handed it. */
  private rebased(words: readonly Word[]): readonly Word[] {
    const isOwn = this.code !== this.region.nesting.host && isFrameAddress(words);
    return isOwn ? [INLINED_STACK.add(words[0].sum[1]), ...words.slice(1)] : words;
  }

  private touch(touch: Touch): void {
    const { footprints } = this.region;
    // What follows a pause belongs to the second half of the instruction.
    const pc = Math.max(this.pc, this.block.start);
    if (footprints && !footprints.get(pc)?.push(touch)) footprints.set(pc, [touch]);
  }

  /** Returns the lanes that take part. */
  private access(
    { space: named, address, bytes, where }: Access,
    kind: AccessForm['kind'],
    data: readonly Word[],
  ): Code {
    const { locals } = this.region;
    const window =
      named === 'generic' && (['shared', 'local'] as const).find((name) => address.high!.constant === WINDOWS[name]);
    const space = window || (named === 'const' || named === 'param' ? 'global' : named);
    const words = space === 'shared' || space === 'local' ? [address.low] : address.words;
    words.forEach((word, i) => this.block.write({ base: 'fixed', offset: ROWS.address + ROW * i }, word, 'scratch'));
    data.forEach((word, i) => this.block.write({ base: 'fixed', offset: ROWS.data + ROW * i }, word, 'scratch'));
    const [lanes, check] = this.decide(this.guard().and(where ?? -1), words);
    const routine = this.region.routine({ space, bytes, kind, shadowed: this.region.checking !== undefined });
    this.block.add([check, this.interruptIf(locals.wasm.call(routine, [lanes, this.pc]))]);
    return lanes;
  }

  /** Only a kernel's parameters have a space of their own. Those of calls are in local memory. */
  private resolveParam(access: Access): Access {
    const { space, address } = access;
    if (space !== 'param' || (this.code.ptx.isKernel && address.low.sum[0] !== STACK_POINTER)) return access;
    return { ...access, space: 'local', address: genericAddress('local', address) };
  }

  /** The offset from the function's frame, if the access is certain to be aligned and inside it or the host's. */
  private slotOf({ space, address, bytes }: Access): number | undefined {
    const { host, localBytes } = this.region.nesting;
    const [base, offset] = address.low.sum;
    const isLocal = address.high?.constant === WINDOWS.local && (space === 'generic' || space === 'local');
    const [owner, start] = base === INLINED_STACK ? [this.code, 0] : base === STACK_POINTER ? [host, localBytes] : [];
    const fits = owner && offset >= 0 && offset % bytes === 0 && offset + bytes <= owner.frame.incoming.at(-1)!;
    return isLocal && fits ? start! + offset : undefined;
  }

  private cellsOf(register: Register): Cell[] {
    const offset = this.code.frame.registerOffsets[register.index];
    return Array.from({ length: wordsOf(register) }, (_, i) => this.frameCell(offset + ROW * i));
  }

  private frameCell(offset: number): Cell {
    return { base: 'frame', offset: offset - this.region.nesting.registerBytes };
  }

  private write(cell: Cell, value: Word, lifetime: Lifetime): void {
    const guard = this.guard();
    this.block.write(cell, guard.constant === -1 ? value : guard.select(value, this.block.read(cell)), lifetime);
  }
}
