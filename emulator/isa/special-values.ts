import type { Instruction } from '../ptx/syntax';
import { Decoder } from './decoder';
import { Refusal, type Emitter } from './emitter';
import { FLOATS, Format, type FloatType } from './float-formats';
import { emitInstruction } from './table';
import type { Float } from './values/float';
import { Int } from './values/int';
import { Word } from './values/word';

const ARITHMETIC = /^(?:add|sub|mul|fma|mad|div|rcp|r?sqrt|ex2|lg2|sin|cos|cvt)\./;

const any = (values: readonly Float[], test: (value: Float) => Word): Word =>
  values.map(test).reduce((a, b) => a.or(b), Word.of(0));

/** Where an instruction would make a NaN from numbers, or an infinity from finite ones. It emits nothing. */
export function madeSpecialValue(instruction: Instruction, emitter: Emitter): Word | undefined {
  const types = instruction.opcode.split('.').filter((part): part is FloatType => FLOATS.includes(part as FloatType));
  if (!ARITHMETIC.test(instruction.opcode) || types.length < (instruction.opcode.startsWith('cvt') ? 2 : 1))
    return undefined;
  let outputs: Float[] = [];
  const writeRegister: Emitter['writeRegister'] = (_, words) =>
    (outputs = new Format(types[0]).unpack(Int.fromWords(words)));
  try {
    emitInstruction(instruction, Object.assign(Object.create(emitter) as Emitter, { writeRegister }));
    const decoder = new Decoder(instruction, emitter);
    const inputs = instruction.operands
      .slice(1)
      .flatMap((_, i) => new Format(types.at(-1)!).read(decoder, i + 1, 'wider'));
    const made = (test: (value: Float) => Word): Word => any(outputs, test).and(any(inputs, test).not());
    return made((value) => value.isNaN()).or(made((value) => value.isFinite().not()));
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
