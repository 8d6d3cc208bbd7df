import { callParts } from '../../isa/control';
import { DYNAMIC_STACK_BYTES, DYNAMIC_STACK_HEADER, stack } from '../../isa/stack';
import { mnemonicOf } from '../../isa/table';
import type { Body, Operand, PtxFunction, Register, Variable } from '../../ptx/syntax';
import { alignUp, bitsOf, bytesOf } from '../../ptx/types';
import { ROW } from '../state';

export type DefinedFunction = PtxFunction & { readonly body: Body };

export const wordsOf = (register: Register): number => Math.ceil(bitsOf(register.type) / 32);

/** The bytes that an argument or result takes. A constant is as large as the parameter that it is for. */
export function sizeOf(value: Operand): number | undefined {
  if (value.kind === 'variable') return value.size;
  return value.kind === 'register' ? bytesOf(value.type) : undefined;
}

/** The offsets of a call's results and then its arguments, from the bottom of the caller's frame, and their end. */
export function argumentOffsets(values: readonly Operand[]): number[] {
  // Each has room for 8 bytes and is aligned for any access, so that caller and callee need agree only on sizes.
  const offsets = [0];
  for (const value of values) offsets.push(offsets[offsets.length - 1] + alignUp(Math.max(sizeOf(value) ?? 8, 1), 16));
  return offsets;
}

/**
 * A call has two frames, on stacks that grow down. One holds a row for each word of a register. The other is local
 * memory, where the arguments of the function's own calls lie lowest, and its parameters above its top.
 */
export class FrameLayout {
  /** The first row of the register frame is the carry flag. */
  static readonly CARRY = 0;

  readonly registerOffsets: readonly number[];
  readonly registerBytes: number;
  readonly variableOffsets = new Map<Variable, number>();
  readonly localBytes: number;
  /** Every `.param` variable of its own calls lies below this offset. */
  readonly argumentRoom: number;
  /** The offset of the room for `alloca`, if the function needs any. */
  readonly dynamicStack: number | undefined;
  /** The offsets of the function's own results and parameters, and their end. */
  readonly incoming: readonly number[];
  readonly argumentBytes: number;
  readonly callsIndirectly: boolean;

  /** `alignment` holds for every frame of the module. */
  constructor({ body, results, parameters, isKernel }: DefinedFunction, alignment: number) {
    let rows = 1;
    this.registerOffsets = body.registers.map((register) => ROW * ((rows += wordsOf(register)) - wordsOf(register)));
    this.registerBytes = ROW * rows;

    const calls = body.instructions
      .filter((instruction) => mnemonicOf(instruction) === 'call')
      .map(({ operands }) => callParts(operands));
    this.callsIndirectly = calls.some(([, target]) => target?.kind !== 'function');
    const own = new Set(body.variables.filter(({ space }) => space === 'local' || space === 'param'));
    let size = this.placeArguments(
      calls.map(([outputs, , inputs]) => [...outputs, ...inputs]),
      own,
    );
    let argumentRoom = size;
    for (const variable of own) {
      if (this.variableOffsets.has(variable)) continue;
      size = alignUp(size, Math.max(variable.alignment, 4));
      this.variableOffsets.set(variable, size);
      size += variable.size;
      if (variable.space === 'param') argumentRoom = size;
    }
    this.argumentRoom = argumentRoom;
    if (body.instructions.some((instruction) => mnemonicOf(instruction) in stack)) {
      this.dynamicStack = alignUp(size, 16);
      size = this.dynamicStack + DYNAMIC_STACK_HEADER + DYNAMIC_STACK_BYTES;
    }
    this.localBytes = alignUp(size, alignment);

    const passed = isKernel ? [] : [...results, ...parameters];
    this.incoming = argumentOffsets(passed).map((offset) => this.localBytes + offset);
    this.argumentBytes = this.incoming[passed.length] - this.localBytes;
    passed.forEach((value, i) => value.kind === 'variable' && this.variableOffsets.set(value, this.incoming[i]));
  }

  /** A `.param` variable that serves one call lives where the callee looks for it. Returns the room that calls need. */
  private placeArguments(calls: readonly (readonly Operand[])[], own: ReadonlySet<Variable>): number {
    const shared = new Set<Variable>();
    let size = 0;
    for (const values of calls) {
      const offsets = argumentOffsets(values);
      size = Math.max(size, offsets[values.length]);
      values.forEach((value, i) => {
        if (value.kind !== 'variable' || value.space !== 'param' || !own.has(value)) return;
        if (this.variableOffsets.has(value)) shared.add(value);
        this.variableOffsets.set(value, offsets[i]);
      });
    }
    for (const variable of shared) this.variableOffsets.delete(variable);
    return size;
  }
}
