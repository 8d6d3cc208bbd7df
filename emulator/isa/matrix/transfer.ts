import type { Operand } from '../../ptx/syntax';
import type { Decoder } from '../decoder';
import type { Access } from '../emitter';
import { spaceOf } from '../movement';
import { Int } from '../values/int';
import type { Word } from '../values/word';
import { ELEMENT_BITS, ELEMENT_TYPES } from './elements';
import { collect, laneId, meetWarp } from './exchange';
import { accumulator, elementsIn, multiplicand, wordsIn } from './fragments';
import { readShape, registersOf } from './multiply';

/** The part of a fragment that one access moves. */
interface Piece {
  /** A function, because each access ends the life of earlier values. */
  access(): Access;
  readonly register: Operand;
  /** Of its lowest bit in the register. */
  readonly shift: number;
}

interface Transfer {
  readonly pieces: readonly Piece[];
  readonly type: 'b32' | 'b64';
  /** The registers of the fragment, and how many of them come before it repeats. */
  readonly registers: readonly Operand[];
  readonly distinct: number;
}

function readTransfer(c: Decoder, addressAt: number, dataAt: number): Transfer {
  const which = c.required(dataAt === 0 ? ['a', 'b', 'c'] : ['d']);
  const isMultiplicand = which === 'a' || which === 'b';
  const type = c.required(ELEMENT_TYPES);
  const shape = readShape(c, 'wmma', isMultiplicand ? type : undefined);
  const fragment = isMultiplicand ? multiplicand(which, shape, type) : accumulator(shape, type);
  const alongLines = (c.required(['row', 'col']) === 'col') === (which === 'b' || fragment.transposed === true);
  const space = spaceOf(c);
  const bits = ELEMENT_BITS[type];
  if (bits < (isMultiplicand ? (alongLines ? 1 : 8) : 16)) c.invalid(`this matrix cannot be of .${type}`);
  const pieceBits = alongLines ? Math.max(bits, 32) : bits;

  const access = (element: number): Access => {
    const [firstLine, firstPosition] = fragment.place(0, element);
    const line = laneId(c).shr(2).add(firstLine);
    const position = laneId(c).and(3).mul(fragment.run).add(firstPosition);
    const stride = c.operandCount > 2 ? c.word(2) : alongLines ? fragment.length : fragment.lines;
    const index = alongLines ? line.mul(stride).add(position) : position.mul(stride).add(line);
    const offset = Int.fromWords([index]).widen().mul(bits).shr(3);
    return { space, address: c.address(addressAt, space).add(offset), bytes: pieceBits / 8 };
  };
  const registerBits = Math.max(bits, 32);
  const registers = registersOf(c, dataAt, fragment, isMultiplicand && type === 'f16');
  const pieces = Array.from({ length: (elementsIn(fragment) * bits) / pieceBits }, (_, i) => ({
    access: () => access((i * pieceBits) / bits),
    register: registers[Math.floor((i * pieceBits) / registerBits)],
    shift: (i * pieceBits) % registerBits,
  }));
  return { pieces, type: bits > 32 ? 'b64' : 'b32', registers, distinct: (32 * wordsIn(fragment)) / registerBits };
}

const synchronise = (c: Decoder): void => void meetWarp(c, [], { orders: true });

/** `wmma.load` builds the fragment in its registers, one piece after another. */
export function loadFragment(c: Decoder): void {
  const { pieces, type, registers, distinct } = readTransfer(c, 1, 0);
  const inputs = c.instruction.operands.slice(1).map((operand) => ('base' in operand ? operand.base : operand));
  if (inputs.some((input) => registers.includes(input))) c.unsupported('a destination that is also a source');
  for (const { access, register, shift } of pieces) {
    const loaded = Int.fromWords(c.machine.load(access()));
    c.write(register, type, shift === 0 ? loaded : loaded.shl(shift).or(c.word(register)));
  }
  registers.slice(distinct).forEach((register, i) => c.write(register, type, c.read(registers[i % distinct], type)));
  synchronise(c);
}

export function storeFragment(c: Decoder): void {
  const { pieces, type } = readTransfer(c, 0, 1);
  for (const { access, register, shift } of pieces) c.machine.store(access(), c.read(register, type).shr(shift).words);
  synchronise(c);
}

// In an 8 by 8 matrix of halves, a lane has one word of a row. In the transpose, it has half a word of two rows.

const transposedRow = (lane: number, which: number): number => 2 * (lane & 3) + (which & 1);

function transposed(c: Decoder, first: Word, second: Word): Word {
  const upper = laneId(c).and(4).ne(0);
  return upper.select(first.shr(16).or(second.and(0xffff0000)), first.and(0xffff).or(second.shl(16)));
}

/** Each of the first lanes reads the row whose address it has, and the warp then deals the rows out. */
export function loadMatrices(c: Decoder): void {
  c.required(['m8n8']);
  const count = Number(c.required(['x1', 'x2', 'x4'])[1]);
  const transposes = c.has('trans');
  const space = spaceOf(c);
  const destinations = c.elements(0, count);
  c.type(['b16']);
  const row = c.machine.load({ space, address: c.address(1, space), bytes: 16, where: laneId(c).lt(8 * count) });
  const exchange = transposes
    ? collect(2 * count, (lane, i) => ({ lane: 8 * (i >> 1) + transposedRow(lane, i), operand: lane >> 3 }))
    : collect(count, (lane, i) => ({ lane: 8 * i + (lane >> 2), operand: lane & 3 }));
  const words = meetWarp(c, row, { exchange, orders: true });
  destinations.forEach((destination, i) =>
    c.write(destination, 'b32', transposes ? transposed(c, words[2 * i], words[2 * i + 1]) : words[i]),
  );
}

export function transposeMatrix(c: Decoder): void {
  for (const modifier of ['m8n8', 'trans', 'b16']) c.required([modifier]);
  const exchange = collect(2, (lane, i) => ({
    lane: 4 * transposedRow(lane, i) + (lane >> 3),
    operand: 0,
  }));
  const [first, second] = meetWarp(c, [c.word(1)], { exchange });
  c.write(0, 'b32', transposed(c, first, second));
}
