import type { Body, Instruction, Register } from '../../../emulator/index';
import { cached } from '../lazy';
import { mentions } from './registers';

// These two err towards "not live", which only costs a value shown as unavailable.

function writes({ operands: [target] }: Instruction, register: Register): boolean {
  return target?.kind !== 'address' && mentions(target, register);
}

function reads({ operands }: Instruction, register: Register): boolean {
  return operands.some((operand, i) => (i > 0 || operand.kind === 'address') && mentions(operand, register));
}

export function writesOf({ instructions }: Body, register: Register): number[] {
  return instructions.flatMap((instruction, index) => (writes(instruction, register) ? index : []));
}

const predecessors = new WeakMap<Body, number[][]>();

function predecessorsOf({ instructions }: Body): number[][] {
  const lists = instructions.map((): number[] => []);
  instructions.forEach(({ opcode, guard, operands: [target] }, index) => {
    if (target?.kind === 'label') lists[target.index]?.push(index);
    if (guard || !/^(bra|brx|ret|exit|trap)\b/.test(opcode)) lists[index + 1]?.push(index);
  });
  return lists;
}

const liveness = new WeakMap<Register, Set<number>>();

/** The instructions before which a register holds a value that is still to be read. */
export function liveAt(body: Body, register: Register): ReadonlySet<number> {
  return cached(liveness, register, () => {
    const { instructions } = body;
    const before = cached(predecessors, body, () => predecessorsOf(body));
    const live = new Set(instructions.flatMap((instruction, index) => (reads(instruction, register) ? index : [])));
    for (const index of live)
      for (const earlier of before[index]) if (!writes(instructions[earlier], register)) live.add(earlier);
    return live;
  });
}
