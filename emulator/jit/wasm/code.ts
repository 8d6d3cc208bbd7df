import { OPCODES } from './opcodes';

/** Instructions in stack order. A number is an `i32.const`, and a local is a `local.get`. */
export type Code = number | Operation | Local | Jump | readonly Code[];

/** Its operands, then its bytes, then an index or offset if it has one. */
export class Operation {
  constructor(
    readonly operands: Code,
    readonly bytes: readonly number[],
    readonly immediate = -1,
  ) {}
}

const [SET, TEE] = [[0x21], [0x22]];

export class Local {
  constructor(readonly index: number) {}

  set(value: Code): Code {
    return new Operation(value, SET, this.index);
  }

  tee(value: Code): Code {
    return new Operation(value, TEE, this.index);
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

/** With an alignment of one byte, which costs nothing where the address is in fact aligned. */
const ACCESSES = new Map([...OPCODES].map(([name, bytes]) => [name, [...bytes, 0]]));
const ELSE = new Operation([], [0x05]);
export const END = new Jump(CONTROL.end, []);

function bytesOf(name: string, table = OPCODES): readonly number[] {
  const bytes = table.get(name);
  if (!bytes) throw new Error(`no opcode for ${name}`);
  return bytes;
}

export function op(name: string, ...operands: Code[]): Code {
  return new Operation(operands, bytesOf(name));
}

/** An instruction that is followed by immediate bytes, such as a lane number. */
export function opWith(name: string, immediates: readonly number[], ...operands: Code[]): Code {
  return new Operation(operands, bytesOf(name).concat(immediates));
}

/** A load or store at an address plus a constant. The operands begin with the address. */
export function memory(name: string, offset: number, ...operands: Code[]): Code {
  return new Operation(operands, bytesOf(name, ACCESSES), offset);
}

export const load = (offset: number, base: Code = 0): Code => memory('i32.load', offset, base);
export const store = (offset: number, value: Code, base: Code = 0): Code => memory('i32.store', offset, base, value);
export const increase = (offset: number, amount: Code): Code => store(offset, op('i32.add', load(offset), amount));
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
