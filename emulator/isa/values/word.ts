export type LaneShape = 'i32x4' | 'i64x2' | 'f64x2';

/** An operation that SIMD lacks, done one lane at a time by a scalar instruction or an imported function. */
export interface Scalar {
  readonly operation: string | ((a: number, b: number, c: number) => number);
  readonly from: LaneShape;
  readonly to: LaneShape;
}

type Source = Word | number;

/**
 * A 32-bit value in every lane, as a pure expression over WebAssembly SIMD instructions. A predicate is all ones or
 * all zeros. Inside 64-bit arithmetic a word is also used for the two wide values of half a group of four lanes.
 */
export class Word {
  /** Set on a float result whose NaN has been made canonical: the value before that, for further arithmetic. */
  raw: Word | undefined;
  /** Known to lie between 0 and 2 ** 30, so that adding a small constant never carries. */
  small = false;
  /** The longest chain of operations in it. */
  readonly depth: number = 0;

  private constructor(
    /** A SIMD instruction, or `constant`, `input`, `shuffle` or `each`. */
    readonly operation: string,
    readonly inputs: readonly Word[],
    /** The same in every lane. */
    readonly uniform: boolean,
    /** The number, the code generator's own description, the lane indices or the `Scalar`, in that order. */
    readonly detail?: unknown,
  ) {
    for (const input of inputs) this.depth = Math.max(this.depth, input.depth + 1);
  }

  static of(value: Source): Word {
    return typeof value === 'number' ? new Word('constant', [], true, value | 0) : value;
  }

  static input(description: object, uniform: boolean): Word {
    return new Word('input', [], uniform, description);
  }

  static apply(operation: string, ...inputs: Word[]): Word {
    return new Word(operation, inputs, allUniform(inputs));
  }

  static each(scalar: Scalar, ...inputs: Word[]): Word {
    return new Word('each', inputs, allUniform(inputs), scalar);
  }

  /** Picks four of the eight lanes of two words. */
  static shuffle(a: Word, b: Word, lanes: readonly number[]): Word {
    const nested = a.operation === 'shuffle' && b.operation === 'shuffle';
    if (nested && a.inputs[0] === b.inputs[0] && a.inputs[1] === b.inputs[1]) {
      const inner = [...(a.detail as number[]), ...(b.detail as number[])];
      const composed = lanes.map((lane) => inner[lane]);
      const whole = composed[0] % 4 === 0 && composed.every((lane, i) => lane === composed[0] + i);
      if (whole) return a.inputs[composed[0] / 4];
    }
    return new Word('shuffle', [a, b], a.uniform && b.uniform, lanes);
  }

  get constant(): number | undefined {
    return this.operation === 'constant' ? (this.detail as number) : undefined;
  }

  /** This value as another plus a constant. */
  get sum(): readonly [Word, number] {
    const addend = this.operation === 'i32x4.add' ? this.inputs[1].constant : undefined;
    return addend === undefined ? [this, 0] : [this.inputs[0], addend];
  }

  add(other: Source): Word {
    const b = Word.of(other);
    if (b.constant === undefined && this.constant !== undefined) return b.add(this);
    if (b.constant === 0) return this;
    const [base, addend] = this.sum;
    if (addend !== 0 && b.constant !== undefined) return base.add(addend + b.constant);
    return this.binary('i32x4.add', b, (x, y) => x + y);
  }

  sub(other: Source): Word {
    const b = Word.of(other);
    return b.constant === undefined ? Word.apply('i32x4.sub', this, b) : this.add(-b.constant);
  }

  mul(other: Source): Word {
    const b = Word.of(other);
    if (b.constant === undefined && this.constant !== undefined) return b.mul(this);
    if (b.constant === 0) return b;
    return b.exponent === undefined ? this.binary('i32x4.mul', b, Math.imul) : this.shl(b.exponent);
  }

  /** The upper half of the 64-bit product. */
  mulHigh(other: Word, signed: boolean): Word {
    if (this.constant === 0 || other.constant === 0) return Word.of(0);
    const [low, high] = ['low', 'high'].map((half) =>
      Word.apply(`i64x2.extmul_${half}_i32x4_${signed ? 's' : 'u'}`, this, other),
    );
    return Word.shuffle(low, high, [1, 3, 5, 7]);
  }

  /** Defined for a constant that is a positive power of two. */
  get exponent(): number | undefined {
    const value = this.constant ?? 0;
    return value > 0 && (value & (value - 1)) === 0 ? 31 - Math.clz32(value) : undefined;
  }

  and(other: Source): Word {
    return this.logic('v128.and', Word.of(other), -1, (x, y) => x & y);
  }

  or(other: Source): Word {
    return this.logic('v128.or', Word.of(other), 0, (x, y) => x | y);
  }

  xor(other: Source): Word {
    const b = Word.of(other);
    if (this.constant === 0) return b;
    return b.constant === 0 ? this : this.binary('v128.xor', b, (x, y) => x ^ y);
  }

  not(): Word {
    if (this.operation === 'v128.not') return this.inputs[0];
    return this.constant === undefined ? Word.apply('v128.not', this) : Word.of(~this.constant);
  }

  /** Shifts take their count modulo 32. */
  shl(count: Source): Word {
    return this.shift('shl', Word.of(count), (x, y) => x << y);
  }

  shr(count: Source, signed = false): Word {
    return signed
      ? this.shift('shr_s', Word.of(count), (x, y) => x >> y)
      : this.shift('shr_u', Word.of(count), (x, y) => x >>> y);
  }

  /** The bits from `start`, extended to a word. */
  field(start: number, length: number, signed = false): Word {
    if (signed || start + length === 32) return this.shl(32 - start - length).shr(32 - length, signed);
    return this.shr(start).and(2 ** length - 1);
  }

  eq(other: Source): Word {
    return this.binary('i32x4.eq', Word.of(other), (x, y) => -Number(x === y));
  }

  ne(other: Source): Word {
    return this.eq(other).not();
  }

  lt(other: Source, signed = false): Word {
    const b = Word.of(other);
    if (signed) return this.binary('i32x4.lt_s', b, (x, y) => -Number(x < y));
    // x86 has no unsigned comparison, and its cheapest substitute gives the opposite of this one.
    return b.constant === 0 ? b : this.binary('i32x4.ge_u', b, (x, y) => -Number(x >>> 0 >= y >>> 0)).not();
  }

  min(other: Source, signed = false): Word {
    const pick = (x: number, y: number): number => (signed ? Math.min(x, y) : Math.min(x >>> 0, y >>> 0));
    return this.binary(`i32x4.min_${signed ? 's' : 'u'}`, Word.of(other), pick);
  }

  max(other: Source, signed = false): Word {
    const pick = (x: number, y: number): number => (signed ? Math.max(x, y) : Math.max(x >>> 0, y >>> 0));
    return this.binary(`i32x4.max_${signed ? 's' : 'u'}`, Word.of(other), pick);
  }

  /** Takes each bit from the first value where this word has a one, and otherwise from the second. */
  select(whenSet: Source, whenClear: Source): Word {
    const [a, b] = [Word.of(whenSet), Word.of(whenClear)];
    if (this.constant === -1 || a === b) return a;
    if (this.constant === 0) return b;
    if (this.operation === 'v128.not') return this.inputs[0].select(b, a);
    if (b.constant === 0) return a.and(this);
    if (a.constant === 0) return Word.apply('v128.andnot', b, this);
    return a.constant === -1 ? b.or(this) : Word.apply('v128.bitselect', a, b, this);
  }

  leadingZeros(): Word {
    return Word.each({ operation: 'i32.clz', from: 'i32x4', to: 'i32x4' }, this);
  }

  ones(): Word {
    const steps = ['i8x16.popcnt', 'i16x8.extadd_pairwise_i8x16_u', 'i32x4.extadd_pairwise_i16x8_u'];
    return steps.reduce<Word>((word, step) => Word.apply(step, word), this);
  }

  private binary(operation: string, b: Word, fold: (x: number, y: number) => number): Word {
    if (this.constant !== undefined && b.constant !== undefined) return Word.of(fold(this.constant, b.constant));
    return Word.apply(operation, this, b);
  }

  private logic(operation: string, b: Word, identity: number, fold: (x: number, y: number) => number): Word {
    if (b.constant === identity || this.constant === ~identity) return this;
    if (this.constant === identity || b.constant === ~identity) return b;
    return this.binary(operation, b, fold);
  }

  private shift(name: string, count: Word, fold: (x: number, y: number) => number): Word {
    if (count.constant === 0 || this.constant === 0) return this;
    if (count.uniform) return this.binary(`i32x4.${name}`, count, fold);
    return Word.each({ operation: `i32.${name}`, from: 'i32x4', to: 'i32x4' }, this, count);
  }
}

function allUniform(words: readonly Word[]): boolean {
  return words.every((word) => word.uniform);
}

/** Turns the low and high words of 64-bit values into two pairs of whole values. */
export function toPairs(low: Word, high: Word): [Word, Word] {
  return [Word.shuffle(low, high, [0, 4, 1, 5]), Word.shuffle(low, high, [2, 6, 3, 7])];
}

export function fromPairs([first, second]: readonly Word[]): [Word, Word] {
  return [Word.shuffle(first, second, [0, 2, 4, 6]), Word.shuffle(first, second, [1, 3, 5, 7])];
}
