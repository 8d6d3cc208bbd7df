import { OPCODES, unsigned } from './opcodes';

/** Instructions in stack order. A number is an `i32.const`, and a local is a `local.get`. */
export type Code = number | Bytes | Local | Jump | readonly Code[];

export class Bytes {
  constructor(readonly bytes: readonly number[]) {}
}

export class Local {
  constructor(readonly index: number) {}

  set(value: Code): Code {
    return [value, new Bytes([0x21, ...unsigned(this.index)])];
  }

  tee(value: Code): Code {
    return [value, new Bytes([0x22, ...unsigned(this.index)])];
  }

  /** Sets the local to an operation on itself. */
  update(operation: string, value: Code): Code {
    return this.set(op(operation, this, value));
  }
}

export type Label = symbol;

/** An instruction that opens or closes a label, or refers to some. */
export class Jump {
  constructor(
    readonly opcode: number,
    readonly labels: readonly Label[],
  ) {}
}

export const CONTROL = { block: 0x02, loop: 0x03, if: 0x04, end: 0x0b, br: 0x0c, brIf: 0x0d, brTable: 0x0e } as const;

const INSTRUCTIONS = new Map([...OPCODES].map(([name, bytes]) => [name, new Bytes(bytes)]));
const ELSE = new Bytes([0x05]);
export const END = new Jump(CONTROL.end, []);

export function op(name: string, ...operands: Code[]): Code {
  const instruction = INSTRUCTIONS.get(name);
  if (!instruction) throw new Error(`no opcode for ${name}`);
  return [operands, instruction];
}

/** An instruction that is followed by immediate bytes, such as a lane number. */
export function opWith(name: string, immediates: readonly number[], ...operands: Code[]): Code {
  return [op(name, ...operands), new Bytes(immediates)];
}

/** A load or store at an address plus a constant. The operands begin with the address. */
export function memory(name: string, offset: number, ...operands: Code[]): Code {
  return opWith(name, [0, ...unsigned(offset)], ...operands);
}

export const load = (offset: number, base: Code = 0): Code => memory('i32.load', offset, base);
export const store = (offset: number, value: Code, base: Code = 0): Code => memory('i32.store', offset, base, value);
export const splat = (value: Code): Code => op('i32x4.splat', value);

export function shuffle(a: Code, b: Code, lanes: readonly number[]): Code {
  return opWith(
    'i8x16.shuffle',
    lanes.flatMap((lane) => [0, 1, 2, 3].map((byte) => 4 * lane + byte)),
    a,
    b,
  );
}

/** Starts a block that a later `END` closes. */
export const open = (label: Label): Code => new Jump(CONTROL.block, [label]);
export const br = (label: Label): Code => new Jump(CONTROL.br, [label]);
export const brIf = (label: Label, condition: Code): Code => [condition, new Jump(CONTROL.brIf, [label])];
/** The last label is the default. */
export const brTable = (labels: readonly Label[], index: Code): Code => [index, new Jump(CONTROL.brTable, labels)];

export function block(body: (end: Label) => Code): Code {
  const label = Symbol();
  return [open(label), body(label), END];
}

export function loop(body: (start: Label) => Code, label: Label = Symbol()): Code {
  return [new Jump(CONTROL.loop, [label]), body(label), END];
}

export function when(condition: Code, then: Code, otherwise?: Code): Code {
  return [condition, new Jump(CONTROL.if, [Symbol()]), then, otherwise === undefined ? [] : [ELSE, otherwise], END];
}
