import { flowOf } from '../../isa/table';
import type { Analyses } from './analyses';
import type { FunctionCode } from './function-code';
import { isPlain } from './inlining';
import { REGION_SLOTS } from './register-use';

/** The code of a fork is masked even when all lanes go one way, so it must be short. */
const MOST_SLOTS = 40;

/**
 * Finds the branches whose ways meet again soon, with no loop, pause or other way in between. Their blocks run one
 * after another, each for its own lanes, which is what parting into groups would come to. Gives the slot where the ways
 * meet, by that of the branch.
 */
export function forksOf(code: FunctionCode, analyses: Analyses): Map<number, number> {
  const { slots } = code.listing;
  const forks = new Map<number, number>();
  const sources: { earliest: number; latest: number }[] = [];
  slots.forEach(({ targets }, position) => {
    for (const target of targets)
      sources[target] = { earliest: sources[target]?.earliest ?? position, latest: position };
  });
  const joinOf = (head: number): number | undefined => {
    const limit = Math.min(head + MOST_SLOTS, head - (head % REGION_SLOTS) + REGION_SLOTS);
    let join = head + 1;
    for (let position = head; position < join; position++) {
      const { instruction, targets } = slots[position];
      const { earliest = head, latest = head } = sources[position] ?? {};
      const goesOn = flowOf(instruction) === 'next' ? isPlain(instruction) : analyses.inlined(code, instruction);
      const jumps = instruction.opcode.startsWith('bra') && targets[0] > position;
      if (jumps) join = Math.max(join, targets[0]);
      if (!(goesOn || jumps) || join > limit || (position > head && (earliest < head || latest >= position)))
        return undefined;
    }
    return join;
  };
  for (let position = 0; position < slots.length && !analyses.inspectable; position++) {
    const { instruction, targets } = slots[position];
    const join = instruction.guard && targets[0] > position + 1 ? joinOf(position) : undefined;
    if (join === undefined) continue;
    forks.set(position, join);
    position = join - 1;
  }
  return forks;
}
