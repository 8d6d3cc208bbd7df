import type { Instruction, Operand } from '../ptx/syntax';
import { bitsOf, type TypeName } from '../ptx/types';
import { Decoder } from './decoder';
import { Invalidity, Refusal, RESULT_ROWS, type Emitter } from './emitter';
import { definitionsOf, emitInstruction, mnemonicOf } from './table';
import { TEXTURE_RESULTS } from './texture/model';
import { Int } from './values/int';
import { Word } from './values/word';

// What an editor can learn from the definitions of instructions, with no machine to run them.

const unknown = (): Word => Word.input({}, false);
const words = (count: number): Word[] => Array.from({ length: Math.ceil(count) }, unknown);
const wide = (): Int => Int.fromWords(words(2));
const nothing = (): void => {};

const NO_MACHINE: Emitter = {
  nativeFma: true,
  readRegister: ({ type }) => words(bitsOf(type) / 32),
  writeRegister: nothing,
  readCarry: unknown,
  writeCarry: nothing,
  addressOf: wide,
  warpValue: unknown,
  laneValue: unknown,
  activeMask: unknown,
  clock: wide,
  dynamicStack: () => Int.fromWords(words(1)),
  refuseWhere: nothing,
  load: ({ bytes }) => words(bytes / 4),
  store: nothing,
  atomic: ({ bytes }) => Int.fromWords(words(bytes / 4)),
  texture: () => words(TEXTURE_RESULTS),
  branch: nothing,
  call: nothing,
  return: nothing,
  exit: nothing,
  request: () => words(RESULT_ROWS),
};

function attempt(run: () => void): Refusal | undefined {
  try {
    run();
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/** Why no thread could run an instruction. `invalid` says that it is wrong PTX, and not only beyond us. */
export function refusalOf(instruction: Instruction): { message: string; invalid: boolean } | undefined {
  const refusal = attempt(() => emitInstruction(instruction, NO_MACHINE));
  return refusal && { message: refusal.message, invalid: refusal instanceof Invalidity };
}

/** Notes the modifiers that a definition looks for in vain, and makes up what is missing so that it looks further. */
class Survey extends Decoder {
  constructor(
    instruction: Instruction,
    private readonly missed: (choices: readonly string[] | RegExp) => void,
  ) {
    super(instruction, NO_MACHINE);
  }

  override option<T extends string>(choices: readonly T[]): T | undefined {
    const found = super.option(choices);
    if (found === undefined) this.missed(choices);
    return found;
  }

  override required<T extends string>(choices: readonly T[]): T {
    return this.option(choices) ?? choices[0];
  }

  override type<T extends TypeName>(choices: readonly T[]): T {
    return this.required(choices);
  }

  override ignore(pattern: RegExp): void {
    this.missed(pattern);
    super.ignore(pattern);
  }

  override operand(which: Operand | number): Operand {
    return typeof which === 'number' ? { kind: 'integer', value: 0n } : which;
  }
}

/** The modifiers that may be added to an opcode. Some are known only by a pattern, which picks from `candidates`. */
export function modifiersAfter(opcode: string, candidates: readonly string[]): string[] {
  const instruction = { opcode, guard: undefined, operands: [], source: undefined, line: 1, column: 1 };
  const found: string[] = [];
  const survey = (): Survey =>
    new Survey(instruction, (choices) =>
      found.push(...(choices instanceof RegExp ? candidates.filter((name) => choices.test(name)) : choices)),
    );
  for (const definition of definitionsOf(mnemonicOf(instruction))) attempt(() => definition(survey()));
  return [...new Set(found)];
}
