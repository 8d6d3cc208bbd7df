import { flowOf } from '../../isa/table';
import type { Register } from '../../ptx/syntax';
import type { Lifetime } from '../region/block';
import type { Analyses } from './analyses';
import type { FunctionCode } from './function-code';
import { REGION_SLOTS, visitRegisters } from './register-use';

/** Who needs what a function writes to its registers and its frame. */
export class Lifetimes {
  /** By index, the registers that more than one basic block names. */
  private readonly shared: boolean[] = [];
  /** The bytes of variables that some block reads before it has written them. */
  private carried = 0n;
  private readonly ofFrame: Lifetime | undefined;
  private readonly ofRegisters: Lifetime | undefined;

  constructor(
    private readonly code: FunctionCode,
    analyses: Analyses,
  ) {
    this.ofRegisters = analyses.inspectable ? 'observed' : undefined;
    this.ofFrame = this.ofRegisters ?? (analyses.localUse(code).isPrivate ? undefined : 'observed');
    if (!this.ofRegisters) this.survey(analyses);
  }

  register({ index }: Register): Lifetime {
    return this.ofRegisters ?? (this.shared[index] ? 'function' : 'block');
  }

  /** Of the word at a byte offset in the frame. Arguments and results are for other functions to read. */
  word(offset: number): Lifetime {
    const { argumentRoom, localBytes } = this.code.frame;
    if (this.ofFrame) return this.ofFrame;
    const isOwn = offset >= argumentRoom && offset < localBytes;
    return isOwn && ((this.carried >> BigInt(offset)) & 15n) === 0n ? 'block' : 'function';
  }

  private survey(analyses: Analyses): void {
    const { code, shared } = this;
    const { slots, leaders } = code.listing;
    const { reads, writes } = analyses.localUse(code);
    const blocks: number[] = [];
    let [block, written] = [0, 0n];
    const mention = ({ index }: Register): void => {
      shared[index] ||= (blocks[index] ??= block) !== block;
    };
    slots.forEach(({ instruction }, position) => {
      if (leaders.has(position) || position % REGION_SLOTS === 0) [block, written] = [block + 1, 0n];
      const { guard, operands } = instruction;
      visitRegisters(guard, mention);
      for (const operand of operands) visitRegisters(operand, mention);
      if (reads[position]) this.carried |= reads[position] & ~written;
      if (writes[position]) written |= writes[position];
      if (flowOf(instruction) !== 'pause' || analyses.inlined(code, instruction)) return;
      [block, written] = [block + 1, 0n];
      for (const operand of operands) visitRegisters(operand, mention);
    });
    for (const value of [...code.ptx.parameters, ...code.ptx.results])
      if (value.kind === 'register') shared[value.index] = true;
  }
}
