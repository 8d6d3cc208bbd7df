import { isFloat, type TypeName } from '../ptx/types';
import { BITS, INTEGERS, type Decoder, type Family } from './decoder';
import { FLOATS, Format, type FloatType } from './float-formats';
import { Float } from './values/float';
import type { Int } from './values/int';
import type { Word } from './values/word';

const VALUES = [...BITS, ...INTEGERS, 'f32', 'f64'] as const;

export const INTEGER_TESTS: Readonly<Record<string, (a: Int, b: Int) => Word>> = {
  eq: (a, b) => a.eq(b),
  ne: (a, b) => a.eq(b).not(),
  lt: (a, b) => a.lt(b),
  le: (a, b) => b.lt(a).not(),
  gt: (a, b) => b.lt(a),
  ge: (a, b) => a.lt(b).not(),
  lo: (a, b) => a.as(false).lt(b),
  ls: (a, b) => b.as(false).lt(a).not(),
  hi: (a, b) => b.as(false).lt(a),
  hs: (a, b) => a.as(false).lt(b).not(),
};

const FLOAT_TESTS: Readonly<Record<string, (a: Float, b: Float) => Word>> = {
  eq: (a, b) => a.eq(b),
  ne: (a, b) => a.lt(b).or(b.lt(a)),
  lt: (a, b) => a.lt(b),
  le: (a, b) => a.le(b),
  gt: (a, b) => b.lt(a),
  ge: (a, b) => b.le(a),
  equ: (a, b) => a.lt(b).or(b.lt(a)).not(),
  neu: (a, b) => a.eq(b).not(),
  ltu: (a, b) => b.le(a).not(),
  leu: (a, b) => b.lt(a).not(),
  gtu: (a, b) => a.le(b).not(),
  geu: (a, b) => a.lt(b).not(),
  num: (a, b) => a.eq(a).and(b.eq(b)),
  nan: (a, b) => a.isNaN().or(b.isNaN()),
};

/** One predicate for each element of the first two sources. */
function compare(c: Decoder): Word[] {
  const type: TypeName = c.type([...BITS, ...INTEGERS, ...FLOATS]);
  if (!isFloat(type)) return [INTEGER_TESTS[c.required(Object.keys(INTEGER_TESTS))](c.read(1, type), c.read(2, type))];
  const format = new Format(type as FloatType, c.has('ftz'));
  const test = FLOAT_TESTS[c.required(Object.keys(FLOAT_TESTS))];
  const b = format.read(c, 2);
  return format.read(c, 1).map((a, i) => test(a, b[i]));
}

function combined(c: Decoder, results: Word[]): Word[] {
  const operation = c.option(['and', 'or', 'xor']);
  return operation ? results.map((result) => result[operation](c.predicate(3))) : results;
}

export const comparison: Family = {
  setp(c) {
    const [first, second = first.not()] = compare(c);
    const results = combined(c, [first, second]);
    c.pair(0).forEach((destination, i) => c.write(destination, 'pred', results[i]));
  },

  set(c) {
    const type = c.type(['u16', 's16', 'u32', 's32', 'f16', 'f16x2', 'bf16', 'bf16x2', 'f32']);
    const results = combined(c, compare(c));
    const truths = results.map((result) => Float.constant(0, false).unless(result, 1));
    if (isFloat(type)) c.write(0, type, new Format(type as FloatType).pack(truths));
    else c.write(0, type, results.length === 1 ? results[0] : results[0].and(0xffff).or(results[1].shl(16)));
  },

  selp(c) {
    const type = c.type(VALUES);
    c.write(0, type, c.read(2, type).unless(c.predicate(3), c.read(1, type)));
  },

  slct(c) {
    const type = c.type(VALUES);
    const second =
      c.type(['s32', 'f32']) === 's32'
        ? c.read(3, 's32').isNegative()
        : Float.constant(0, false)
            .le(new Format('f32', c.has('ftz')).read(c, 3)[0])
            .not();
    c.write(0, type, c.read(1, type).unless(second, c.read(2, type)));
  },
};
