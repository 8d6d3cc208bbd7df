import type { Body, Instruction, Variable } from '../../ptx/syntax';
import { ARRAY_ADDRESSES } from '../state';

/** An array that lies inside a `.local` variable, as debug information describes it. */
export interface LocalArray {
  readonly name: string;
  /** The variable, such as `__local_depot0`. */
  readonly symbol: string;
  readonly offset: number;
  readonly size: number;
}

/** A debug build makes the address of each variable once, as `%SP + K`, and derives all pointers from that. */
function offsetMade({ opcode, operands: [, base, offset] }: Instruction): number | undefined {
  const made = opcode === 'add.u64' && base?.kind === 'register' && base.name === '%SP' && offset?.kind === 'integer';
  return made ? Number(offset.value) : undefined;
}

/**
 * Makes each array that a pointer leads to a variable of its own, so that it has its own addresses and bounds. Returns
 * the instructions to run, and the new variables with their offsets in the frame.
 */
export function separateArrays(
  body: Body,
  offsets: ReadonlyMap<Variable, number>,
  describe: () => readonly LocalArray[],
): [readonly Instruction[], Map<Variable, number>] {
  const placed = new Map<Variable, number>();
  const depot = body.variables.find(({ space }) => space === 'local');
  if (!depot || !body.instructions.some((instruction) => offsetMade(instruction) !== undefined))
    return [body.instructions, placed];
  const arrays = new Map<number | undefined, Variable>();
  // Where variables of different scopes share a place, the largest sets the bounds.
  for (const { name, symbol, offset, size } of [...describe()].sort((a, b) => a.size - b.size)) {
    if (symbol === depot.name && size > 0 && offset >= 0 && offset + size <= depot.size)
      arrays.set(offset, { ...depot, name, size });
  }
  const instructions = body.instructions.map((instruction) => {
    const offset = offsetMade(instruction);
    const array = arrays.get(offset);
    if (!array || placed.size === ARRAY_ADDRESSES.count) return instruction;
    placed.set(array, offsets.get(depot)! + offset!);
    return { ...instruction, opcode: 'cvta.local.u64', operands: [instruction.operands[0], array] };
  });
  return [instructions, placed];
}
