import { Int } from './int';
import { fromPairs, toPairs, Word, type Scalar } from './word';

type Source = Float | number;
export type Rounding = 'rn' | 'rz' | 'rm' | 'rp';
/**
 * Rounding to odd truncates and then sets the last bit if anything was lost. A later rounding to a format with two
 * bits fewer or less then gives what one rounding would have.
 */
export type AnyRounding = Rounding | 'odd';

const TO_INTEGRAL = { rn: 'nearest', rz: 'trunc', rm: 'floor', rp: 'ceil' } as const;
const scratch = new DataView(new ArrayBuffer(8));

/** An f32 or f64 in every lane. Its own operations round to nearest. */
export class Float {
  /** One vector of four f32, or two vectors of two f64. */
  private constructor(private readonly vectors: readonly Word[]) {}

  static fromBits({ low, high }: Int): Float {
    return new Float(high ? toPairs(low, high) : [low.raw ?? low]);
  }

  static constant(value: number, double: boolean): Float {
    if (double) scratch.setFloat64(0, value);
    else scratch.setFloat32(4, value);
    return Float.fromBits(Int.constant(scratch.getBigUint64(0), double));
  }

  /** Exact as f64. As f32 it rounds to nearest. */
  static fromWord(word: Word, signed: boolean, double: boolean): Float {
    const sign = signed ? 's' : 'u';
    if (!double) return new Float([Word.apply(`f32x4.convert_i32x4_${sign}`, word)]);
    return new Float(halves(word).map((half) => Word.apply(`f64x2.convert_low_i32x4_${sign}`, half)));
  }

  get isDouble(): boolean {
    return this.vectors.length === 2;
  }

  get bits(): Int {
    return Int.fromWords(this.isDouble ? fromPairs(this.vectors) : this.vectors);
  }

  /** The bits, with an f32 NaN as the 0x7fffffff that a GPU makes, in place of whatever this processor makes. */
  get canonicalBits(): Int {
    if (this.isDouble) return this.bits;
    const [raw] = this.vectors;
    const word = raw.max(this.eq(this).xor(0x7fffffff), true);
    word.raw = raw;
    return Int.fromWords([word]);
  }

  like(value: Source): Float {
    return typeof value === 'number' ? Float.constant(value, this.isDouble) : value;
  }

  add(b: Source): Float {
    return this.apply('add', b);
  }

  sub(b: Source): Float {
    return this.apply('sub', b);
  }

  mul(b: Source): Float {
    return this.apply('mul', b);
  }

  div(b: Source): Float {
    return this.apply('div', b);
  }

  /** Fused only on some processors: see `fusedMultiplyAdd`. */
  relaxedMultiplyAdd(b: Float, c: Float): Float {
    return this.apply('relaxed_madd', b, c);
  }

  /** A NaN in this value stays. */
  clamp(lowest: number, highest: number): Float {
    return this.apply('pmax', lowest).atMost(highest);
  }

  atMost(highest: Source): Float {
    return this.apply('pmin', highest);
  }

  /** Orders -0 before +0, and gives NaN if either is. */
  extreme(which: 'min' | 'max', b: Float): Float {
    return this.apply(which, b);
  }

  sqrt(): Float {
    return this.apply('sqrt');
  }

  neg(): Float {
    return this.apply('neg');
  }

  abs(): Float {
    return this.apply('abs');
  }

  integral(rounding: Rounding): Float {
    return this.apply(TO_INTEGRAL[rounding]);
  }

  eq(b: Source): Word {
    return this.compare('eq', b);
  }

  lt(b: Source): Word {
    return this.compare('lt', b);
  }

  le(b: Source): Word {
    return this.compare('le', b);
  }

  gt(b: Source): Word {
    return this.compare('gt', b);
  }

  isNaN(): Word {
    return this.eq(this).not();
  }

  isFinite(): Word {
    return this.abs().lt(Infinity);
  }

  hasSign(): Word {
    return this.bits.as(true).isNegative();
  }

  unless(predicate: Word, instead: Source): Float {
    const masks = this.isDouble ? toPairs(predicate, predicate) : [predicate];
    const other = this.like(instead).vectors;
    return new Float(this.vectors.map((own, i) => masks[i].select(other[i], own)));
  }

  /** The first choice where the magnitude of this is less than a limit, and otherwise the second. */
  ifBelow(limit: number, below: Source, otherwise: Source): Float {
    const [first, second] = [this.like(below).vectors, this.like(otherwise).vectors];
    return new Float(
      this.abs()
        .apply('lt', limit)
        .vectors.map((mask, i) => mask.select(first[i], second[i])),
    );
  }

  timesSignOf(other: Float): Float {
    const signBits = this.like(-0).vectors;
    return new Float(this.vectors.map((own, i) => own.xor(other.vectors[i].and(signBits[i]))));
  }

  /** Rounds in another way, given the sign of the exact value less this one, which must be one of its two neighbours. */
  redirect(residual: Float, rounding: Exclude<AnyRounding, 'rn'>): Float {
    const { isDouble } = this;
    const [above, below] = ['gt', 'lt'].map((name) =>
      isDouble ? residual.apply(name, 0).vectors : [residual.compare(name, 0)],
    );
    const [one] = this.like(isDouble ? Number.MIN_VALUE : 2 ** -149).vectors;
    const shape = isDouble ? 'i64x2' : 'i32x4';
    const move = (own: Word, i: number): Word => {
      const negative = (isDouble ? Word.shuffle(own, own, [1, 1, 3, 3]) : own).shr(31, true);
      if (rounding === 'rp') return Word.apply(`${shape}.add`, own, above[i].and(negative.or(one)));
      if (rounding === 'rm') return Word.apply(`${shape}.sub`, own, below[i].and(negative.or(one)));
      const truncated = Word.apply(`${shape}.add`, own, negative.select(above[i], below[i]));
      return rounding === 'rz' ? truncated : truncated.or(above[i].or(below[i]).and(one));
    };
    return new Float(this.vectors.map(move));
  }

  /** Unchanged if either is a finite constant, since there is then at most one NaN among them. */
  zeroWhereNaN(other: Float): Float {
    if (this.isFiniteConstant || other.isFiniteConstant) return this;
    const numbers = other.apply('eq', other).vectors;
    return new Float(this.vectors.map((own, i) => own.and(numbers[i])));
  }

  /** Subnormal values become zeros of the same sign. */
  flush(): Float {
    const { bits } = this;
    const tiny = this.abs().lt(this.isDouble ? 2 ** -1022 : 2 ** -126);
    return Float.fromBits(bits.unless(tiny, bits.and(1n << BigInt(bits.bits - 1))));
  }

  toDouble(): Float {
    if (this.isDouble) return this;
    return new Float(halves(this.vectors[0]).map((half) => Word.apply('f64x2.promote_low_f32x4', half)));
  }

  toSingle(): Float {
    return this.isDouble ? new Float([this.joined('f32x4.demote_f64x2_zero')]) : this;
  }

  /** Rounds toward zero and saturates. NaN gives zero. */
  toInt(wide: boolean, signed: boolean): Int {
    const sign = signed ? 's' : 'u';
    if (wide) {
      const scalar: Scalar = { operation: `i64.trunc_sat_f64_${sign}`, from: 'f64x2', to: 'i64x2' };
      return Int.fromWords(fromPairs(this.toDouble().vectors.map((pair) => Word.each(scalar, pair))), signed);
    }
    if (this.isDouble) return Int.fromWords([this.joined(`i32x4.trunc_sat_f64x2_${sign}_zero`)], signed);
    return Int.fromWords([Word.apply(`i32x4.trunc_sat_f32x4_${sign}`, this.vectors[0])], signed);
  }

  /** Calls a function on the f64 values of each lane. */
  each(operation: (a: number, b: number, c: number) => number, b: Float, c: Float): Float {
    const scalar: Scalar = { operation, from: 'f64x2', to: 'f64x2' };
    return new Float(this.vectors.map((pair, i) => Word.each(scalar, pair, b.vectors[i], c.vectors[i])));
  }

  /** Of an f64. */
  private get isFiniteConstant(): boolean {
    return ((this.bits.high!.constant ?? -1) & 0x7fffffff) < 0x7ff00000;
  }

  private apply(name: string, ...others: Source[]): Float {
    const operation = `${this.isDouble ? 'f64x2' : 'f32x4'}.${name}`;
    const rest = others.map((other) => this.like(other).vectors);
    return new Float(this.vectors.map((own, i) => Word.apply(operation, own, ...rest.map((other) => other[i]))));
  }

  private compare(name: string, b: Source): Word {
    return this.apply(name, b).bits.low;
  }

  private joined(narrowing: string): Word {
    const [first, second] = this.vectors.map((pair) => Word.apply(narrowing, pair));
    return Word.shuffle(first, second, [0, 1, 4, 5]);
  }
}

export const single = (bits: Word): Float => Float.fromBits(Int.fromWords([bits]));

function halves(word: Word): Word[] {
  const lanes = word.operation === 'shuffle' ? (word.detail as number[]) : [0, 1, 2, 3];
  const repeats = lanes[0] === lanes[2] && lanes[1] === lanes[3];
  return [word, repeats ? word : Word.shuffle(word, word, [2, 3, 2, 3])];
}
