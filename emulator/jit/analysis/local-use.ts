import type { Instruction, Operand, Variable } from '../../ptx/syntax';
import { alignUp, bytesOf, isTypeName } from '../../ptx/types';
import type { FunctionCode } from './function-code';
import { isFrameAddress, type Invariants } from './invariants';
import { fallsThrough } from './listing';
import { visitRegisters } from './register-use';

/** Sets of bytes are big integers, so only accesses this low in a frame are followed. */
const FOLLOWED_BYTES = 2 ** 14;

function bytesMoved({ opcode }: Instruction): number {
  const modifiers = opcode.split('.');
  const type = modifiers.find(isTypeName);
  return (type ? bytesOf(type) : 1) * Number(modifiers.find((modifier) => /^v\d$/.test(modifier))?.[1] ?? 1);
}

/** What the text says about whether a function's local variables are written before they are read. */
export class LocalUse {
  /** The slots of loads whose every byte is written on every path to them. They need no check. */
  private readonly certain = new Set<number>();
  /** The variables whose shadows must be kept even while the warp holds nothing undefined. */
  readonly tracked: readonly Variable[];
  /** The ranges of whole words in the frame that lie between them. */
  readonly untracked: [number, number][] = [];
  /** Whether a pointer to a parameter is made. */
  readonly exposesParameters: boolean = false;
  /** Whether only its own instructions reach its frame, each at a fixed place that is certain to have been written. */
  readonly isPrivate: boolean;
  /** By slot, the bytes of variables that a load reads, and that a store is certain to write. */
  readonly reads: bigint[] = [];
  readonly writes: bigint[] = [];

  constructor(
    private readonly code: FunctionCode,
    private readonly invariants: Invariants,
    /** A debugger shows which variables are unset, so then all are tracked. */
    inspectable: boolean,
  ) {
    const { slots } = code.listing;
    const arriving = new Map<number, bigint>();
    let written: bigint | undefined = 0n;
    let tracks = inspectable;
    for (const [position, slot] of slots.entries()) {
      // Back edges are left out: a path that takes one has already passed here with no more written.
      const other = arriving.get(position);
      written = written === undefined ? (other ?? 0n) : written & (other ?? -1n);
      const { instruction } = slot;
      const [bytes, exposed] = this.examine(instruction);
      this.exposesParameters ||= exposed.some((offset) => offset >= code.frame.localBytes);
      tracks ||= exposed.length > 0;
      if (instruction.opcode.startsWith('st.')) written |= this.writes[position] = instruction.guard ? 0n : bytes;
      else if ((written & (this.reads[position] = bytes)) !== bytes) tracks = true;
      else if (bytes) this.certain.add(position);
      for (const target of slot.targets) arriving.set(target, written & (arriving.get(target) ?? -1n));
      if (!fallsThrough(slot, position) && !instruction.guard) written = undefined;
    }
    this.isPrivate = !tracks && code.frame.dynamicStack === undefined;
    this.tracked = tracks ? [...code.frame.variableOffsets.keys()].filter(({ space }) => space === 'local') : [];
    let start = 0;
    for (const variable of this.tracked) {
      const offset = code.frame.variableOffsets.get(variable)!;
      this.untracked.push([start, offset]);
      start = alignUp(offset + variable.size, 4);
    }
    this.untracked.push([start, code.frame.localBytes]);
  }

  tracks(offset: number): boolean {
    const { variableOffsets } = this.code.frame;
    return this.tracked.some((variable) => (offset - variableOffsets.get(variable)!) >>> 0 < variable.size);
  }

  isCertain(position: number): boolean {
    return this.certain.has(position);
  }

  /** The bytes that a load or store names, and the places in the frame that the instruction makes pointers to. */
  private examine(instruction: Instruction): [bigint, number[]] {
    const { opcode, operands } = instruction;
    const [destination] = operands;
    if (opcode.startsWith('call') || (destination?.kind === 'register' && this.offsetOf(destination) !== undefined)) {
      return [0n, opcode.startsWith('call') ? this.exposedBy(operands, false) : []];
    }
    const address = /^(ld|st)\./.test(opcode) ? operands.find((operand) => operand.kind === 'address') : undefined;
    const base = address && this.offsetOf(address.base);
    const exposed = this.exposedBy(
      operands.filter((operand) => operand !== address),
      true,
    );
    if (base === undefined || opcode.includes('.param')) return [0n, exposed];
    const [offset, size] = [base + Number(address!.offset), bytesMoved(instruction)];
    if (offset < 0 || offset > FOLLOWED_BYTES || offset % size !== 0) return [0n, [...exposed, offset]];
    return [((1n << BigInt(size)) - 1n) << BigInt(offset), exposed];
  }

  private exposedBy(operands: readonly Operand[], variablesToo: boolean): number[] {
    const named: Operand[] = variablesToo
      ? operands.map((operand) => ('base' in operand ? operand.base : operand))
      : [];
    for (const operand of operands) visitRegisters(operand, (register) => named.push(register));
    return named.flatMap((operand) => this.offsetOf(operand) ?? []);
  }

  private offsetOf(operand: Operand): number | undefined {
    if (operand.kind === 'variable')
      return this.code.frame.variableOffsets.get(operand) ?? this.code.arrays.get(operand);
    const words = operand.kind === 'register' ? this.invariants.of(operand) : undefined;
    return words && isFrameAddress(words) ? words[0].sum[1] : undefined;
  }
}
