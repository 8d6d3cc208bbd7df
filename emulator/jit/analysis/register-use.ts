import type { Instruction, Operand, Register } from '../../ptx/syntax';
import { PC_STEP, REGION_SHIFT } from '../state';
import type { DefinedFunction } from './frame-layout';
import type { Listing } from './listing';

export const REGION_SLOTS = 2 ** REGION_SHIFT / PC_STEP;

export function visitRegisters(operand: Operand | undefined, visit: (register: Register) => void): void {
  if (!operand) return;
  if (operand.kind === 'register') visit(operand);
  else if ('operand' in operand) visitRegisters(operand.operand, visit);
  else if ('base' in operand) visitRegisters(operand.base, visit);
  const more = 'items' in operand ? operand.items : 'rest' in operand ? operand.rest : [];
  for (const item of more) visitRegisters(item, visit);
}

/** What the text alone says about each register, by its index. */
export class RegisterUse {
  /** The one instruction that sets it, or null if there are more. */
  readonly definitions: (Instruction | null | undefined)[] = [];
  /** The earliest slot that can come after a write to it. */
  readonly firstSet: number[] = [];

  constructor({ parameters, results }: DefinedFunction, { slots }: Listing) {
    const loopStarts = outermostLoops(slots);
    slots.forEach(({ instruction }, position) => {
      const { operands } = instruction;
      if (operands[0]?.kind === 'address') return;
      visitRegisters(operands[0], ({ index }) => {
        this.definitions[index] = this.definitions[index] === undefined ? instruction : null;
        this.firstSet[index] ??= loopStarts[position];
      });
    });
    for (const value of [...parameters, ...results]) {
      if (value.kind !== 'register') continue;
      this.definitions[value.index] = null;
      this.firstSet[value.index] = 0;
    }
  }
}

/** For each slot, the earliest that can run after it. */
function outermostLoops(slots: Listing['slots']): number[] {
  const earliest: number[] = [];
  let reach = slots.length;
  for (let position = slots.length - 1; position >= 0; position--) {
    for (const target of slots[position].targets) reach = Math.min(reach, target);
    earliest[position] = Math.min(reach, position + 1);
  }
  // A back edge can lead into a loop that began earlier still.
  earliest.forEach(
    (start, position) => (earliest[position] = start < position ? Math.min(start, earliest[start]) : start),
  );
  return earliest;
}
