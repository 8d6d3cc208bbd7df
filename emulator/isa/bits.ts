import { BITS, INTEGERS, type Decoder, type Family } from './decoder';
import { lanewise } from './integer';
import { Int } from './values/int';
import { Word } from './values/word';

const LOGICAL = ['pred', ...BITS] as const;
const WIDE_BITS = ['b32', 'b64'] as const;
const WIDE_INTEGERS = ['u32', 'u64', 's32', 's64'] as const;

/** For each mode of `prmt`, the selector that the low two bits of its third operand stand for. */
const PERMUTATIONS = {
  f4e: [0x3210, 0x4321, 0x5432, 0x6543],
  b4e: [0x5670, 0x6701, 0x7012, 0x0123],
  rc8: [0x0000, 0x1111, 0x2222, 0x3333],
  ecl: [0x3210, 0x3211, 0x3222, 0x3333],
  ecr: [0x0000, 0x1110, 0x2210, 0x3210],
  rc16: [0x1010, 0x3232, 0x1010, 0x3232],
} as const;

/** The lowest `count` bits. */
const ones = (like: Int, count: Word): Int => like.like(-1).shl(count).not();

function reversed(word: Word): Word {
  const masks = [0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff];
  return masks.reduce((x, mask, i) => Word.of(mask).select(x.shr(1 << i), x.shl(1 << i)), word);
}

/** Fills each byte with its top bit. */
const filledBytes = (word: Word): Word => [1, 2, 4].reduce((x, n) => x.or(x.shr(n)), word.and(0x80808080));

function boundedCount(c: Decoder, which: number, clamps: boolean): Word {
  return clamps ? c.word(which).min(32) : c.word(which).and(31);
}

const clampsCounts = (c: Decoder): boolean => c.required(['clamp', 'wrap']) === 'clamp';

export const bits: Family = {
  and: lanewise(LOGICAL, (a, b) => a.and(b)),
  or: lanewise(LOGICAL, (a, b) => a.or(b)),
  xor: lanewise(LOGICAL, (a, b) => a.xor(b)),
  not: lanewise(LOGICAL, (a) => a.not()),
  cnot: lanewise(BITS, (a) => a.like(1).where(a.eq(0))),
  brev: lanewise(WIDE_BITS, (a) => Int.fromWords(a.words.map(reversed).reverse())),

  shl(c) {
    const type = c.type(BITS);
    c.write(0, type, c.read(1, type).shl(c.word(2)));
  },

  shr(c) {
    const type = c.type([...BITS, ...INTEGERS]);
    c.write(0, type, c.read(1, type).shr(c.word(2)));
  },

  shf(c) {
    const type = c.type(['b32']);
    const both = Int.fromWords([c.word(1), c.word(2)]);
    const count = boundedCount(c, 3, clampsCounts(c));
    c.write(0, type, c.required(['l', 'r']) === 'l' ? both.shl(count).high! : both.shr(count).low);
  },

  popc(c) {
    const counts = c.read(1, c.type(WIDE_BITS)).words.map((word) => word.ones());
    c.write(0, 'u32', counts[0].add(counts[1] ?? 0));
  },

  clz(c) {
    c.write(0, 'u32', c.read(1, c.type(WIDE_BITS)).leadingZeros());
  },

  bfind(c) {
    const a = c.read(1, c.type(WIDE_INTEGERS));
    const zeros = a.unless(a.isNegative(), a.not()).leadingZeros();
    c.write(0, 'u32', (c.has('shiftamt') ? zeros : Word.of(a.bits - 1).sub(zeros)).or(zeros.eq(a.bits)));
  },

  bfe(c) {
    const type = c.type(WIDE_INTEGERS);
    const a = c.read(1, type);
    const [start, length] = [c.word(2).and(255), c.word(3).and(255)];
    const end = start.add(length).min(a.bits);
    const spare = Word.of(a.bits).sub(end);
    c.write(0, type, a.shl(spare).shr(spare.add(start)).where(length.ne(0)));
  },

  bfi(c) {
    const type = c.type(WIDE_BITS);
    const [field, base] = [c.read(1, type), c.read(2, type)];
    const start = c.word(3).and(255);
    const mask = ones(base, c.word(4).and(255)).shl(start);
    c.write(0, type, base.and(mask.not()).or(field.shl(start).and(mask)));
  },

  bmsk(c) {
    const type = c.type(['b32']);
    const clamps = clampsCounts(c);
    c.write(0, type, ones(Int.constant(0, false), boundedCount(c, 2, clamps)).shl(boundedCount(c, 1, clamps)));
  },

  szext(c) {
    const type = c.type(['u32', 's32']);
    const length = boundedCount(c, 2, clampsCounts(c));
    const spare = Word.of(32).sub(length);
    c.write(0, type, c.read(1, type).shl(spare).shr(spare));
  },

  fns(c) {
    const type = c.type(['b32']);
    const [mask, base, offset] = [c.word(1), c.word(2), c.word(3)];
    const backwards = offset.lt(0, true);
    const start = backwards.select(Word.of(31).sub(base), base);
    const candidates = backwards.select(reversed(mask), mask).and(offset.eq(0).select(1, -1).shl(start));
    const wanted = Word.apply('i32x4.abs', offset).max(1);
    // Halves the search each time, passing over the lower half if that has fewer candidates than are still wanted.
    let [position, rest, left] = [Word.of(0), candidates, wanted.min(33)];
    for (let step = 16; step > 0; step >>= 1) {
      const lower = step === 1 ? rest.and(1) : rest.field(0, step).ones();
      const passes = lower.lt(left, true);
      [position, rest, left] = [
        position.or(passes.and(step)),
        passes.select(rest.shr(step), rest),
        left.sub(passes.and(lower)),
      ];
    }
    c.write(0, type, backwards.select(Word.of(31).sub(position), position).or(rest.and(1).lt(left, true)));
  },

  lop3(c) {
    const type = c.type(['b32']);
    const [a, b, third] = [c.word(1), c.word(2), c.word(3)];
    const table = c.word(4).constant ?? c.invalid('its table must be a constant');
    const row = (index: number): Word => third.select(-((table >> (index + 1)) & 1), -((table >> index) & 1));
    const result = a.select(b.select(row(6), row(4)), b.select(row(2), row(0)));
    const operation = c.option(['and', 'or']);
    const [destination, flag] = operation ? c.pair(0) : [0];
    if (operation) c.write(flag!, 'pred', result.ne(0)[operation](c.predicate(5)));
    c.write(destination, type, result);
  },

  prmt(c) {
    const type = c.type(['b32']);
    const mode = c.option(Object.keys(PERMUTATIONS) as (keyof typeof PERMUTATIONS)[]);
    const [a, b, control] = [c.word(1), c.word(2), c.word(3)];
    const choices: readonly number[] = mode ? PERMUTATIONS[mode] : [];
    const selector = choices.reduce((other, choice, i) => control.and(3).eq(i).select(choice, other), control);
    const halves = selector.and(0xff).or(selector.and(0xff00).shl(8));
    const nibbles = halves.or(halves.shl(4));
    const hasBit = (bit: number): Word => filledBytes(nibbles.shl(7 - bit));
    // A swizzle numbers the bytes of four lanes.
    const own = c.word({ kind: 'special', name: '%laneid' }).and(3).mul(0x04040404);
    const [first, second] = [a, b].map((word) => Word.apply('i8x16.swizzle', word, own.or(nibbles.and(0x03030303))));
    const bytes = hasBit(2).select(second, first);
    c.write(0, type, hasBit(3).select(filledBytes(bytes), bytes));
  },
};
