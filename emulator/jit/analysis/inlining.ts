import { callParts } from '../../isa/control';
import { flowOf } from '../../isa/table';
import type { Instruction } from '../../ptx/syntax';
import type { Analyses } from './analyses';
import type { FunctionCode } from './function-code';
import { fallsThrough } from './listing';

/** Register bytes are for a warp, and local bytes for each of its lanes. */
export interface StackSize {
  readonly registerBytes: number;
  readonly localBytes: number;
  readonly depth: number;
}

/** A function that is one straight line with no pointer into its frame, as most of a debug build's helpers are. */
export interface Inlining {
  /** With the functions that it calls: the time that it counts, and the stack that it would take. */
  readonly instructions: number;
  readonly stack: StackSize;
}

/** The inlined calls around some code: where they would return to, outermost first, and the sum of their frames. */
export interface Nesting extends Omit<StackSize, 'depth'> {
  readonly returns: readonly number[];
  /** The function that the region belongs to. The stack pointer is its own throughout. */
  readonly host: FunctionCode;
}

export const notNested = (host: FunctionCode): Nesting => ({ host, returns: [], registerBytes: 0, localBytes: 0 });

/** Each call translates the function again, so it must be short. */
const MOST_INSTRUCTIONS = 100;
/** These leave generated code in ways of their own. */
const NEEDS_OWN_CODE = /^(?:tex|tld4|txq|su(?:ld|st|red|q))\./;

export function calleeOf({ linker }: FunctionCode, { opcode, operands }: Instruction): FunctionCode | undefined {
  const target = opcode.startsWith('call') ? callParts(operands)[1] : undefined;
  return target?.kind === 'function' ? linker.functionNamed(target.name) : undefined;
}

/** Whether it can run where the running group is not quite what the scheduler takes it for. */
export function isPlain({ opcode, operands }: Instruction): boolean {
  const readsClock = operands[1]?.kind === 'special' && /clock|timer/.test(operands[1].name);
  return !readsClock && !NEEDS_OWN_CODE.test(opcode);
}

export function inliningOf(code: FunctionCode, analyses: Analyses): Inlining | undefined {
  if (code.ptx.isKernel || code.ptx.body.instructions.length > MOST_INSTRUCTIONS) return undefined;
  const { slots } = code.listing;
  if (!slots.at(-1)!.instruction.opcode.startsWith('ret')) return undefined;
  const inner: Inlining[] = [];
  for (const [position, slot] of slots.slice(0, -1).entries()) {
    const { instruction } = slot;
    const call = analyses.inlined(code, instruction);
    if (call) inner.push(call);
    else if (flowOf(instruction) === 'pause' || !fallsThrough(slot, position) || !isPlain(instruction))
      return undefined;
  }
  // The second half of a call counts too.
  const instructions = inner.reduce((sum, call) => sum + call.instructions, slots.length + 1);
  if (instructions > MOST_INSTRUCTIONS || !analyses.localUse(code).isPrivate) return undefined;
  const below = (field: keyof StackSize): number => Math.max(0, ...inner.map(({ stack }) => stack[field]));
  const { registerBytes, localBytes } = code.frame;
  const stack = {
    registerBytes: registerBytes + below('registerBytes'),
    localBytes: localBytes + below('localBytes'),
    depth: 1 + below('depth'),
  };
  return { instructions, stack };
}
