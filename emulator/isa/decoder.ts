import { bitsOfConstant } from '../ptx/constants';
import type { Instruction, Operand, Register, StateSpace } from '../ptx/syntax';
import { bitsOf, isFloat, isSigned, isTypeName, type TypeName } from '../ptx/types';
import { genericAddress, isWindowed } from './address-map';
import { Invalidity, Refusal, type Emitter } from './emitter';
import { specialRegister } from './special-registers';
import { Int } from './values/int';
import { Word } from './values/word';

/** An operand, or its place in the instruction. */
type Which = Operand | number;

/** Only loads, stores and conversions may use a register that is wider than their type. */
export type Fit = 'exact' | 'wider';

/** One instruction as its definition sees it. Whatever modifier or operand the definition leaves is refused. */
export class Decoder {
  private readonly modifiers: string[];
  private operandsUsed = 0;

  constructor(
    readonly instruction: Instruction,
    private readonly emitter: Emitter,
  ) {
    this.modifiers = instruction.opcode.split('.').slice(1);
  }

  /** For what has effects beyond registers: by then every modifier must have been read. */
  get machine(): Emitter {
    if (this.modifiers.length > 0) this.unsupported(`the modifier .${this.modifiers[0]}`);
    return this.emitter;
  }

  get operandCount(): number {
    return this.instruction.operands.length;
  }

  finish(): void {
    void this.machine;
    if (this.operandsUsed < this.operandCount) this.invalid('it has too many operands');
  }

  unsupported(what: string): never {
    throw new Refusal(`warpstep does not support ${what} in '${this.instruction.opcode}'`);
  }

  invalid(why: string): never {
    throw new Invalidity(`'${this.instruction.opcode}' is not valid PTX: ${why}`);
  }

  has(modifier: string): boolean {
    return this.option([modifier]) !== undefined;
  }

  option<T extends string>(choices: readonly T[]): T | undefined {
    const index = this.modifiers.findIndex((modifier) => choices.includes(modifier as T));
    return index < 0 ? undefined : (this.modifiers.splice(index, 1)[0] as T);
  }

  required<T extends string>(choices: readonly T[]): T {
    return this.option(choices) ?? this.unsupported(`anything but ${choices.map((name) => `.${name}`).join(', ')}`);
  }

  /** Takes modifiers that change nothing here, such as cache hints. */
  ignore(pattern: RegExp): void {
    this.modifiers.splice(0, Infinity, ...this.modifiers.filter((modifier) => !pattern.test(modifier)));
  }

  /** The next type in the opcode. */
  type<T extends TypeName>(choices: readonly T[]): T {
    const type = this.modifiers.find(isTypeName);
    if (type && !choices.includes(type as T)) this.unsupported(`the type .${type}`);
    return (
      this.option(choices) ?? this.unsupported(this.modifiers.length ? `.${this.modifiers.at(-1)}` : 'a missing type')
    );
  }

  operand(which: Which): Operand {
    if (typeof which !== 'number') return which;
    this.operandsUsed = Math.max(this.operandsUsed, which + 1);
    return this.instruction.operands[which] ?? this.invalid('it has too few operands');
  }

  /** The elements of `{a, b}`. One element may stand with or without braces. */
  elements(which: Which, count: number): readonly Operand[] {
    const operand = this.operand(which);
    if (operand.kind === 'special' && count === 4)
      return [...'xyzw'].map((axis) => ({ ...operand, name: `${operand.name}.${axis}` }));
    const items = operand.kind === 'vector' ? operand.items : [operand];
    return items.length === count ? items : this.invalid(`it needs a vector of ${count}, not of ${items.length}`);
  }

  /** The two destinations of `a|b`, of which the second may be left out. */
  pair(which: Which): readonly Operand[] {
    const operand = this.operand(which);
    return operand.kind === 'pair' ? operand.items : [operand, { kind: 'sink' }];
  }

  /** The bits of an operand, extended to 32 or 64 as its type says. */
  read(which: Which, type: TypeName, fit: Fit = 'exact'): Int {
    const bits = bitsOf(type);
    const signed = isSigned(type);
    const operand = this.operand(which);
    const value = this.value(operand, type, fit);
    if (bits > 32) return value.as(false).widen().as(signed);
    const clean =
      bits === 32 || bits === 1 || (!signed && operand.kind === 'register' && bitsOf(operand.type) === bits);
    return new Int(clean ? value.low : value.low.field(0, bits, signed), undefined, signed);
  }

  word(which: Which): Word {
    return this.read(which, 'u32').low;
  }

  predicate(which: Which): Word {
    return this.read(which, 'pred').low;
  }

  write(which: Which, type: TypeName, value: Int | Word, fit: Fit = 'exact'): void {
    const operand = this.operand(which);
    if (operand.kind === 'sink') return;
    if (operand.kind === 'vector') return this.write(this.elements(operand, 1)[0], type, value, fit);
    if (operand.kind !== 'register') this.invalid('its destination must be a register');
    const width = this.widthOf(operand, type, fit);
    const bits = bitsOf(type);
    const signed = isSigned(type);
    const given = value instanceof Word ? Int.fromWords([value]) : value;
    const low = bits < width && bits < 32 ? given.low.field(0, bits, signed) : given.low;
    const typed = bits > 32 ? given : new Int(low, undefined, signed);
    const words = width > 32 ? typed.widen().words : [width === 1 || width === 32 ? low : low.field(0, width)];
    this.emitter.writeRegister(operand, words);
  }

  /** Only moves, loads and stores can use the four words of a `.b128` register. */
  readQuad(which: Which): readonly Word[] {
    if (this.operand(which).kind !== 'integer') return this.emitter.readRegister(this.quadRegister(which));
    return [...this.read(which, 'b64').words, Word.of(0), Word.of(0)];
  }

  writeQuad(which: Which, words: readonly Word[]): void {
    this.emitter.writeRegister(this.quadRegister(which), words);
  }

  /** An address may be in a register of either width. */
  pointer(which: Which): Int {
    const operand = this.operand(which);
    return this.read(operand, operand.kind === 'register' && bitsOf(operand.type) === 32 ? 'u32' : 'u64');
  }

  /** The address inside `[ ]`, as an instruction on some state space means it. */
  address(which: Which, space: StateSpace | 'generic'): Int {
    const operand = this.operand(which);
    const indexed = operand.kind === 'offset' && operand.base.kind === 'variable';
    if (operand.kind !== 'address' && !indexed) this.invalid('it needs an address in square brackets');
    const { base, offset } = operand as Extract<Operand, { kind: 'address' | 'offset' }>;
    if (base.kind === 'variable' && space !== 'generic' && space !== base.space) {
      if (space !== 'local' || base.space !== 'param') this.invalid(`${base.name} is in .${base.space}`);
    }
    const address = this.pointer(base);
    const own = base.kind === 'variable' ? base.space : space;
    if (!isWindowed(own)) return address.widen().add(offset);
    return genericAddress(own, address.narrow().add(offset));
  }

  private value(operand: Operand, type: TypeName, fit: Fit): Int {
    switch (operand.kind) {
      case 'register':
        this.widthOf(operand, type, fit);
        return Int.fromWords(this.emitter.readRegister(operand));
      case 'integer':
      case 'float': {
        const bits = bitsOfConstant(operand, type) ?? this.invalid(`this constant cannot be a .${type}`);
        return Int.constant(type === 'pred' ? -bits : bits, bitsOf(type) > 32);
      }
      case 'special':
        return specialRegister(operand.name, this.emitter) ?? this.unsupported(`the special register ${operand.name}`);
      case 'variable':
      case 'function':
        if (
          bitsOf(type) < 64 &&
          operand.kind === 'variable' &&
          (operand.space === 'global' || operand.space === 'const')
        ) {
          this.unsupported(`a 32-bit address of the .${operand.space} variable ${operand.name}`);
        }
        return this.emitter.addressOf(operand.kind === 'variable' ? operand : operand.name);
      case 'offset':
        return this.value(operand.base, type, fit).add(operand.offset);
      case 'not':
        return type === 'pred' ? this.value(operand.operand, type, fit).not() : this.invalid("'!' needs a predicate");
      case 'vector':
        return this.value(this.elements(operand, 1)[0], type, fit);
      default:
        return this.invalid(`an operand cannot be read as .${type}`);
    }
  }

  private quadRegister(which: Which): Register {
    const operand = this.operand(which);
    return operand.kind === 'register' && operand.type === 'b128' ? operand : this.invalid('it needs a .b128 register');
  }

  private widthOf(register: Register, type: TypeName, fit: Fit): number {
    const [width, bits] = [bitsOf(register.type), bitsOf(type)];
    if (width > 64) this.unsupported('a 128-bit register');
    const mayBeWider = fit === 'wider' && bits > 1 && !(isFloat(type) && isFloat(register.type));
    if (width === bits || (width > bits && mayBeWider)) return width;
    return this.invalid(`${register.name} is a .${register.type}, but a .${type} is needed`);
  }
}

export type Definition = (c: Decoder) => void;
export type Family = Readonly<Record<string, Definition>>;

export const SIGNED = ['s16', 's32', 's64'] as const;
export const INTEGERS = ['u16', 'u32', 'u64', ...SIGNED] as const;
export const BITS = ['b16', 'b32', 'b64'] as const;
export const BYTES = ['u8', 's8'] as const;
