import type { Instruction } from '../../ptx/syntax';
import { forksOf } from './forks';
import type { FunctionCode } from './function-code';
import { calleeOf, inliningOf, type Inlining } from './inlining';
import { Invariants } from './invariants';
import { Lifetimes } from './lifetimes';
import { LocalUse } from './local-use';

function once<Value>(compute: (code: FunctionCode) => Value): (code: FunctionCode) => Value {
  const known = new Map<FunctionCode, Value>();
  return (code) => {
    if (!known.has(code)) known.set(code, compute(code));
    return known.get(code)!;
  };
}

/** A chain of calls is followed only this far, which also ends a recursion. */
const DEEPEST_INLINING = 8;

/** What is known about each function of one device, worked out when it is first needed. */
export class Analyses {
  readonly invariants = once((code) => new Invariants(code, this.inspectable));
  readonly localUse = once((code) => new LocalUse(code, this.invariants(code), this.inspectable));
  readonly lifetimes = once((code) => new Lifetimes(code, this));
  readonly forks = once((code) => forksOf(code, this));
  private depth = 0;
  private readonly inlining = once((code) => {
    this.depth++;
    const found = this.depth <= DEEPEST_INLINING ? inliningOf(code, this) : undefined;
    this.depth--;
    return found;
  });

  /** A debugger may look at any register, variable or call, so then none is optimised away. */
  constructor(readonly inspectable: boolean) {}

  /** Defined for a call whose function is compiled in its place. */
  inlined(caller: FunctionCode, instruction: Instruction): Inlining | undefined {
    const callee = this.inspectable ? undefined : calleeOf(caller, instruction);
    return callee && this.inlining(callee);
  }
}
