import type { Operand } from '../ptx/syntax';
import type { Decoder, Definition, Family } from './decoder';
import { INTEGER_TESTS } from './comparison';
import { Int } from './values/int';
import type { Word } from './values/word';

/** Works on signed values that are wide enough for every intermediate result. */
type Operation = (a: Int, b: Int) => Int;

/** Reads the modifiers of one operation: what it computes, and whether its destination is signed. */
type Primary = (c: Decoder) => readonly [Operation, boolean];

const nextIsSigned = (c: Decoder): boolean => c.type(['u32', 's32']) === 's32';

/** Splits `a.b31` into its register, the width of the parts and their numbers, lowest first. */
function selection(c: Decoder, operand: Operand, pattern: RegExp): [Operand, number, number[] | undefined] {
  if (operand.kind !== 'selection') return [operand, 32, undefined];
  if (!pattern.test(operand.selector)) c.invalid(`.${operand.selector} selects no part here`);
  const [size, ...digits] = operand.selector;
  return [operand.operand, size === 'b' ? 8 : 16, digits.map(Number).reverse()];
}

const ONE_PART = /^(?:b[0-3]|h[01])$/;

function part(c: Decoder, operand: Operand, signed: boolean): Int {
  const [register, width, [index] = [0]] = selection(c, operand, ONE_PART);
  const word = c.word(register);
  return new Int(width === 32 ? word : word.field(width * index, width, signed), undefined, signed).widen().as(true);
}

function merged(into: Word, value: Word, width: number, index: number): Word {
  const mask = 2 ** width - 1;
  return into.and(~(mask << (width * index))).or(value.and(mask).shl(width * index));
}

function scalar(primary: Primary): Definition {
  return (c) => {
    const [operation, signed] = primary(c);
    const exact = operation(part(c, c.operand(1), nextIsSigned(c)), part(c, c.operand(2), nextIsSigned(c)));
    const [destination, width, indices] = selection(c, c.operand(0), ONE_PART);
    const value = c.has('sat') ? exact.saturate(width, signed) : exact;
    if (indices) return c.write(destination, 'b32', merged(c.word(3), value.low, width, indices[0]));
    const secondary = c.option(['add', 'min', 'max']);
    c.write(destination, 'b32', secondary ? value[secondary](part(c, c.operand(3), signed)) : value);
  };
}

function simd(count: 2 | 4, primary: Primary): Definition {
  const width = 32 / count;
  const every = Array.from({ length: count }, (_, i) => i);
  const [sourcePattern, maskPattern] =
    count === 2 ? [/^h[0-3]{2}$/, /^h(?=.)1?0?$/] : [/^b[0-7]{4}$/, /^b(?=.)3?2?1?0?$/];
  return (c) => {
    const [operation, signed] = primary(c);
    const sources = [1, 2].map((i) => selection(c, c.operand(i), sourcePattern));
    const words = sources.map(([register]) => c.word(register));
    // Either source may pick its parts from both registers.
    const [a, b] = sources.map(([, , indices], source) => {
      const extend = nextIsSigned(c);
      return (indices ?? every.map((i) => i + source * count)).map(
        (index) =>
          new Int(words[Number(index >= count)].field(width * (index % count), width, extend), undefined, true),
      );
    });
    const [destination, , mask = every] = selection(c, c.operand(0), maskPattern);
    const secondary = c.option(['sat', 'add']);
    let result = c.word(3);
    for (const i of mask) {
      const exact = operation(a[i], b[i]);
      const { low } = secondary === 'sat' ? exact.saturate(width, signed) : exact;
      result = secondary === 'add' ? result.add(low) : merged(result, low, width, i);
    }
    c.write(destination, 'b32', result);
  };
}

const arithmetic =
  (operation: Operation): Primary =>
  (c) => [operation, nextIsSigned(c)];

const compare: Primary = (c) => {
  const test = INTEGER_TESTS[c.required(['eq', 'ne', 'lt', 'le', 'gt', 'ge'])];
  return [(a, b) => a.like(1).where(test(a, b)), false];
};

function shift(direction: 'shl' | 'shr'): Primary {
  return (c) => {
    const clamps = c.required(['clamp', 'wrap']) === 'clamp';
    // The intermediate result has 34 bits.
    const operation: Operation = (a, { low }) =>
      a[direction](clamps ? low.min(32) : low.and(31))
        .shl(30)
        .shr(30);
    return [operation, nextIsSigned(c)];
  };
}

/** Stands for an unsigned product that 64 signed bits cannot hold: it saturates in the same way. */
const HUGE = 1n << 62n;

/** The destination's type has no effect: the result is signed if anything that goes into it is. */
function multiplyAdd(c: Decoder): void {
  const [, aSigned, bSigned] = [0, 1, 2].map(() => nextIsSigned(c));
  const operands = [1, 2, 3].map((i) => c.operand(i));
  const [a, b, addend] = operands.map((operand) => (operand.kind === 'negative' ? operand.operand : operand));
  const [minusA, minusB, subtracts] = operands.map(({ kind }) => kind === 'negative');
  const signed = aSigned || bSigned || minusA !== minusB || subtracts;
  const saturates = c.has('sat');
  const whole = part(c, a, aSigned).mul(part(c, b, bSigned));
  const product = saturates && !aSigned && !bSigned ? whole.as(false).min(HUGE).as(true) : whole;
  const sum = (minusA === minusB ? product : product.neg())[subtracts ? 'sub' : 'add'](part(c, addend, signed));
  const scaled = sum.add(Number(c.has('po'))).shr(Number(c.option(['shr7', 'shr15'])?.slice(3) ?? 0));
  c.write(0, 'b32', saturates ? scaled.saturate(32, signed) : scaled);
}

const COMMON: Readonly<Record<string, Primary>> = {
  vadd: arithmetic((a, b) => a.add(b)),
  vsub: arithmetic((a, b) => a.sub(b)),
  vabsdiff: arithmetic((a, b) => a.sub(b).abs()),
  vmin: arithmetic((a, b) => a.min(b)),
  vmax: arithmetic((a, b) => a.max(b)),
  vset: compare,
};

/** Halves round away from zero. */
const average = arithmetic((a, b) => {
  const sum = a.add(b);
  return sum.add(1).add(sum.isNegative()).shr(1);
});

export const video: Family = Object.fromEntries([
  ...Object.entries({ ...COMMON, vshl: shift('shl'), vshr: shift('shr') }).map(([name, primary]) => [
    name,
    scalar(primary),
  ]),
  ['vmad', multiplyAdd],
  ...([2, 4] as const).flatMap((count) =>
    Object.entries({ ...COMMON, vavrg: average }).map(([name, primary]) => [`${name}${count}`, simd(count, primary)]),
  ),
]);
