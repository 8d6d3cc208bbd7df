import type { Body, Operand as PtxOperand, Register } from '../../../emulator/index';
import { Unknown } from '../expression/error';
import { inRegister, unknown, type Operand } from '../expression/operand';
import { cached } from '../lazy';
import type { FunctionMap } from '../lines/function-map';
import { typeOfPtx, type ScalarType } from '../types';

export function mentions(operand: PtxOperand | undefined, register: Register): boolean {
  if (!operand || operand === register) return operand === register;
  if ('items' in operand) return operand.items.some((item) => mentions(item, register));
  return 'base' in operand
    ? mentions(operand.base, register)
    : 'operand' in operand && mentions(operand.operand, register);
}

const registersByName = new WeakMap<Body, Map<string, Register[]>>();

function groupsOf(body: Body): Map<string, Register[]> {
  return cached(registersByName, body, () => {
    const groups = new Map<string, Register[]>();
    for (const register of body.registers) cached(groups, register.name, () => []).push(register);
    return groups;
  });
}

const collator = new Intl.Collator('en', { numeric: true });

export function registerNames(body: Body): string[] {
  return [...groupsOf(body).keys()].sort(collator.compare);
}

/** Nested scopes can repeat a name. Then it means the register that is used nearest to the instruction. */
export function registerNamed(body: Body, name: string, index: number): Register | undefined {
  const candidates = groupsOf(body).get(name) ?? [];
  for (let distance = 0; candidates.length > 1 && distance < body.instructions.length; distance++) {
    const near = [index - distance, index + distance].flatMap((i) => body.instructions[i]?.operands ?? []);
    const used = candidates.find((register) => near.some((operand) => mentions(operand, register)));
    if (used) return used;
  }
  return candidates.at(0);
}

export function registerOperand(
  { code }: FunctionMap,
  register: Register,
  pc: number,
  type = typeOfPtx(register.type),
): Operand {
  if (code.mayBeSet(register, pc)) return inRegister(type as ScalarType, register);
  return { ...unknown(type, new Unknown(`${register.name} has not been set yet`, 'unset')), register };
}
