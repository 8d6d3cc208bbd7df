import { Decoder } from '../../isa/decoder';
import { OPERAND_ROWS, Refusal, RESULT_ROWS, type Emitter, type Request } from '../../isa/emitter';
import { counterAt } from '../../isa/stack';
import { emitInstruction } from '../../isa/table';
import { TEXTURE_RESULTS, type TextureOperation } from '../../isa/texture/model';
import { Int } from '../../isa/values/int';
import { Word } from '../../isa/values/word';
import type { Operand, Register, Variable } from '../../ptx/syntax';
import { argumentOffsets, sizeOf } from '../analysis/frame-layout';
import type { FunctionCode } from '../analysis/function-code';
import type { Inlining } from '../analysis/inlining';
import { fallsThrough, type Slot } from '../analysis/listing';
import { rowsFrom } from '../routines/texture-routine';
import { TextureSite } from '../routines/texture-site';
import { EXIT, PC_STEP, ROW, TEXTURE, WARP } from '../state';
import { op, type Code } from '../wasm/code';
import { Block } from './block';
import { row, STACK_POINTER } from './cells';
import { meetIfConverged } from './converged';
import { DataEmitter, type RegionContext } from './data-emitter';
import { notDefined } from './fixed-values';
import { checkBefore, checkEntry } from './instrumentation';

const PRODUCT = /^(?:mul|mad|div)/;
const wordsIn = (value: Operand): number => Math.ceil((sizeOf(value) ?? 8) / 4);

/** Adds the instructions of a region to basic blocks, one after another. */
export class RegionEmitter extends DataEmitter implements Emitter {
  readonly blocks: Block[];
  private slot!: Slot;
  private decoder!: Decoder;
  /** Whether control can reach the end of the current block. */
  private open = true;

  constructor(
    region: RegionContext,
    first: Block,
    /** Adds the tests for a debugger's stops, before the code at a pc. */
    private readonly addStops: (emitter: RegionEmitter, pc: number) => void,
  ) {
    super(region, first);
    this.blocks = [this.block];
  }

  /** Ends the current block, which falls through to `pc`. */
  endBlock(pc: number): void {
    if (this.open) this.leave(this.region.flow.goTo(pc, pc - PC_STEP), pc);
  }

  startBlock(pc: number): void {
    const { locals, flow, checking } = this.region;
    const forked = flow.isInFork(pc);
    const shadows = forked ? checking?.shadows.forMasked() : checking?.shadows;
    this.blocks.push((this.block = new Block(pc, locals, forked || this.blocks[0].masked, shadows)));
    this.open = true;
    if (pc & 1) this.addStops(this, pc);
  }

  /** Leaves before the instruction at `pc` if a condition is not zero. */
  interrupt(status: number, condition: Code, pc: number): void {
    this.block.add(this.interruptIf(op('select', status, 0, condition), pc));
  }

  emit(slot: Slot, pc: number): void {
    const { instruction } = slot;
    this.block.endDeepRun();
    this.addStops(this, pc);
    [this.slot, this.pc, this.decoder] = [slot, pc, new Decoder(instruction, this)];
    this.guard = () => (instruction.guard ? this.decoder.predicate(instruction.guard) : Word.of(-1));
    try {
      checkBefore(this, instruction);
      emitInstruction(instruction, this);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.refuseWhere(Word.of(-1), error.message);
    }
  }

  override writeRegister(register: Register, words: readonly Word[]): void {
    const { checking } = this.region;
    if (checking && PRODUCT.test(this.slot?.instruction.opcode)) {
      for (const word of words) if (word.operation.includes('.sh')) checking.shadows.products.add(word);
    }
    super.writeRegister(register, words);
  }

  refuseWhere(predicate: Word, message: string): void {
    this.code.refusals.set(this.pc, message);
    this.interrupt(EXIT.refused, this.block.ballot(this.guard().and(predicate)), this.pc);
  }

  dynamicStack(): Int {
    return Int.fromWords([STACK_POINTER.add(this.code.frame.dynamicStack!)]);
  }

  /** Empties the room for `alloca`, and copies parameters that are declared as registers. */
  enter(): void {
    checkEntry(this);
    if (this.code.frame.dynamicStack !== undefined) this.store(counterAt(this.dynamicStack()), [Word.of(0)]);
    const { results, parameters } = this.code.ptx;
    parameters.forEach((parameter, i) => {
      if (parameter.kind !== 'register') return;
      this.writeRegister(parameter, this.readSlot(this.code.frame.incoming[results.length + i], parameter));
    });
  }

  branch(index?: Word): void {
    const { entry } = this.code;
    const targets = this.slot.targets.map((target) => entry + PC_STEP * target);
    if (index) return this.ask(EXIT.jump, [index]);
    if (fallsThrough(this.slot, (this.pc - entry) / PC_STEP)) return;
    const [taken, check] = this.decide(this.guard(), []);
    this.block.add(check);
    this.beginAnyFork();
    this.leave(this.region.flow.branch(this.pc, targets[0], taken));
  }

  call(target: string | Int, results: readonly Operand[], parameters: readonly Operand[]): void {
    const { linker } = this.code;
    const offsets = argumentOffsets([...results, ...parameters]);
    const inputs = parameters.map((parameter) => this.readArgument(parameter));
    const callee = typeof target === 'string' ? linker.functionNamed(target) : undefined;
    if (typeof target === 'string' && !callee) {
      if (!linker.isSystemCall(target)) throw notDefined(target);
      const words = this.request({ kind: 'system', name: target }, inputs.flat());
      return results.forEach((result) => this.writeResult(result, words));
    }
    if (callee && (callee.ptx.isKernel || callee.frame.argumentBytes !== offsets.at(-1))) {
      this.decoder.invalid(`its arguments do not match the declaration of ${callee.ptx.name}`);
    }
    inputs.forEach(
      (words, i) =>
        this.isInPlace(parameters[i], offsets[results.length + i]) ||
        this.writeSlot(offsets[results.length + i], words),
    );
    const { flow, analyses } = this.region;
    const inlining = analyses.inlined(this.code, this.slot.instruction);
    if (inlining) this.inline(callee!, inlining);
    else if (callee) {
      this.block.add([flow.checkStacks(this.pc, { ...callee.frame, depth: 1 }), flow.selectReturnRow(0)]);
      this.block.write({ base: 'target', offset: 0 }, Word.of(this.pc + 1), 'observed');
      this.leave(flow.call(this.pc, callee));
    } else this.ask(EXIT.call, [...(target as Int).words, Word.of(offsets.at(-1)!)]);
    if (!inlining) this.startBlock(this.pc + 1);
    const outputs = results.map((result, i) => this.readSlot(offsets[i], result));
    results.forEach((result, i) => this.isInPlace(result, offsets[i]) || this.writeResult(result, outputs[i]));
  }

  return(): void {
    const { ptx, frame } = this.code;
    if (ptx.isKernel) return this.exit();
    ptx.results.forEach(
      (result, i) => result.kind === 'register' && this.writeSlot(frame.incoming[i], this.readRegister(result)),
    );
    if (this.region.nesting.returns.length === 0) this.leave(this.region.flow.return(this.code));
  }

  exit(): void {
    this.leave(this.region.flow.exit(EXIT.exit, this.pc));
  }

  request(request: Request, operands: readonly Word[]): readonly Word[] {
    if (operands.length > OPERAND_ROWS) this.decoder.invalid('it has too many arguments');
    this.code.requests.set(this.pc, request);
    this.handOver(operands);
    if (request.kind === 'collective')
      this.block.add(meetIfConverged(this.region, this.block, this.pc, request, operands));
    const syncs = request.kind === 'barrier' && request.waits && !request.reduces;
    const isPlain = syncs && operands.every(({ constant }) => constant === 0);
    this.leave(this.region.flow.exit(isPlain ? EXIT.barrier : EXIT.request, this.pc));
    this.startBlock(this.pc + 1);
    return Array.from({ length: RESULT_ROWS }, (_, i) => row('warp', WARP.results + ROW * i));
  }

  texture(operation: TextureOperation, handle: Int, operands: readonly Word[]): readonly Word[] {
    const { locals, flow } = this.region;
    const put = (start: number, words: readonly Word[]): void =>
      words.forEach((word, i) => this.block.write({ base: 'fixed', offset: start + ROW * i }, word, 'scratch'));
    put(TEXTURE.handle, handle.words);
    put(TEXTURE.operands, operands);
    const { run } = new TextureSite(this.region, this.pc, operation, operands.length);
    const [lanes, check] = this.decide(this.guard(), handle.words);
    this.block.add([check, flow.interruptIf(locals.wasm.call(run, [lanes]), this.pc)]);
    return rowsFrom(TEXTURE.results, TEXTURE_RESULTS);
  }

  /** Goes on with the callee's instructions in the same run, so that its arguments and variables need not be stored. */
  private inline(code: FunctionCode, { instructions, stack }: Inlining): void {
    const { block, region, pc } = this;
    const { returns, registerBytes, localBytes } = region.nesting;
    if (returns.length === 0)
      block.addEarly([region.flow.checkStacks(pc, stack), region.locals.budget.update('i32.sub', instructions)]);
    const nesting = {
      ...region.nesting,
      returns: [...returns, pc + 1],
      registerBytes: registerBytes + code.frame.registerBytes,
      localBytes: localBytes + code.frame.localBytes,
    };
    const callee = new RegionEmitter({ ...region, code, nesting }, block, this.addStops);
    callee.enter();
    code.listing.slots.forEach((slot, i) => callee.emit(slot, code.entry + PC_STEP * i));
    block.discardFrames({ frame: -registerBytes, local: this.localCell(0).offset });
  }

  private beginAnyFork(): void {
    const { entry, listing } = this.code;
    const head = (this.pc - entry) / PC_STEP;
    const join = this.region.analyses.forks(this.code).get(head);
    if (join === undefined) return;
    const inside = Array.from({ length: join - head - 1 }, (_, i) => head + 1 + i);
    const starts = inside.filter((slot) => listing.leaders.has(slot)).map((slot) => entry + PC_STEP * slot);
    this.region.flow.beginFork(starts, entry + PC_STEP * join);
  }

  private handOver(operands: readonly Word[]): void {
    operands.forEach((word, i) =>
      this.block.write({ base: 'warp', offset: WARP.exchange + ROW * i }, word, 'observed'),
    );
  }

  private ask(status: number, operands: readonly Word[]): void {
    this.handOver(operands);
    this.block.add(this.decide(Word.of(-1), operands)[1]);
    this.leave(this.region.flow.exit(status, this.pc));
  }

  private leave(code: Code, end = this.pc + PC_STEP): void {
    this.block.add([this.region.flow.spend(this.block, end), code]);
    this.open = false;
  }

  private offsetOf(variable: Variable): number {
    const offset = variable.space === 'param' ? this.code.frame.variableOffsets.get(variable) : undefined;
    return offset ?? this.decoder.invalid(`${variable.name} cannot be passed to a function`);
  }

  private isInPlace(value: Operand, offset: number): boolean {
    return value.kind === 'variable' && this.offsetOf(value) === offset;
  }

  private readArgument(value: Operand): readonly Word[] {
    if (value.kind === 'variable') return this.readSlot(this.offsetOf(value), value);
    if (value.kind === 'register') return this.readRegister(value);
    return this.decoder.read(value, value.kind === 'float' && value.width === 32 ? 'b32' : 'b64').words;
  }

  private writeResult(value: Operand, words: readonly Word[]): void {
    if (wordsIn(value) > words.length && value.kind !== 'sink') this.decoder.invalid('its result is too large');
    if (value.kind === 'variable') this.writeSlot(this.offsetOf(value), words.slice(0, wordsIn(value)));
    else if (value.kind !== 'sink') this.writeRegister(this.asRegister(value), words);
  }

  private asRegister(value: Operand): Register {
    return value.kind === 'register'
      ? value
      : this.decoder.invalid('its result must be a register or a .param variable');
  }

  private readSlot(offset: number, value: Operand): Word[] {
    return Array.from({ length: wordsIn(value) }, (_, i) => this.block.read(this.localCell(offset / 4 + i)));
  }

  private writeSlot(offset: number, words: readonly Word[]): void {
    words.forEach((word, i) => this.writeWord(offset + 4 * i, word));
  }
}
