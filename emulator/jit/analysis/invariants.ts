import { Refusal, type Access, type Emitter } from '../../isa/emitter';
import { emitInstruction, flowOf } from '../../isa/table';
import type { Word } from '../../isa/values/word';
import type { Instruction, Register } from '../../ptx/syntax';
import { STACK_POINTER } from '../region/cells';
import { FixedValues, parameterWords } from '../region/fixed-values';
import type { FunctionCode } from './function-code';
import { visitRegisters } from './register-use';

/** How many instructions deep a value is computed again. Beyond that, reading its register is cheaper. */
const MAX_DEPTH = 8;
const VARIES = new Refusal();

const varies = (): never => {
  throw VARIES;
};

export const isFrameAddress = (words: readonly Word[]): boolean => words[0].sum[0] === STACK_POINTER;

/**
 * Finds the registers that are set once, to a value that is the same in all lanes throughout a call: parameters, block
 * indices, addresses. Their uses compute the value again, outside the loop over lanes. This is also what lets
 * `[%SP+8]` cost no more than a register. It runs the instruction's own definition, and gives up at any effect.
 */
export class Invariants extends FixedValues implements Emitter {
  readonly readCarry = varies;
  readonly writeCarry = varies;
  readonly activeMask = varies;
  readonly clock = varies;
  readonly dynamicStack = varies;
  readonly refuseWhere = varies;
  readonly store = varies;
  readonly atomic = varies;
  readonly texture = varies;
  readonly branch = varies;
  readonly call = varies;
  readonly return = varies;
  readonly exit = varies;
  readonly request = varies;
  private readonly known = new Map<Register, readonly Word[] | undefined>();

  constructor(
    code: FunctionCode,
    /** A debugger may change a register, so then only addresses in the frame count. */
    private readonly inspectable: boolean,
  ) {
    super(code);
  }

  of(register: Register, depth = 0): readonly Word[] | undefined {
    if (this.known.has(register)) return this.known.get(register);
    this.known.set(register, undefined);
    const definition = this.code.registerUse.definitions[register.index];
    if (definition && depth < MAX_DEPTH && this.isCandidate(definition, depth)) {
      try {
        emitInstruction(definition, this);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        this.known.set(register, undefined);
      }
    }
    return this.known.get(register);
  }

  readRegister(register: Register): readonly Word[] {
    return this.known.get(register) ?? varies();
  }

  writeRegister(register: Register, words: readonly Word[]): void {
    const allowed = this.code.registerUse.definitions[register.index] && (!this.inspectable || isFrameAddress(words));
    if (allowed && words.every(({ uniform }) => uniform)) this.known.set(register, words);
  }

  load(access: Access): readonly Word[] {
    return parameterWords(this.parameterOffset(access) ?? varies(), access.bytes);
  }

  private isCandidate(instruction: Instruction, depth: number): boolean {
    const { guard, opcode, operands } = instruction;
    let candidate = !guard && flowOf(instruction) === 'next' && (!opcode.startsWith('ld') || opcode.includes('.param'));
    for (const source of operands.slice(1))
      visitRegisters(source, (register) => (candidate &&= !!this.of(register, depth + 1)));
    return candidate;
  }
}
