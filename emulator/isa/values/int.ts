import { fromPairs, toPairs, Word } from './word';

type Source = Int | Word | number | bigint;

/** An integer of 32 or 64 bits in every lane. Narrower types are held extended to 32 bits. */
export class Int {
  constructor(
    readonly low: Word,
    readonly high: Word | undefined,
    readonly signed: boolean,
  ) {}

  static fromWords(words: readonly Word[], signed = false): Int {
    return new Int(words[0], words[1], signed);
  }

  static constant(value: number | bigint, wide: boolean, signed = false): Int {
    const word = (shift: bigint): Word => Word.of(Number(BigInt.asIntN(32, BigInt(value) >> shift)));
    return new Int(word(0n), wide ? word(32n) : undefined, signed);
  }

  get words(): Word[] {
    return this.high ? [this.low, this.high] : [this.low];
  }

  get bits(): number {
    return this.high ? 64 : 32;
  }

  /** A value of this one's type. A word counts as unsigned. */
  like(value: Source): Int {
    if (value instanceof Word) return this.like(new Int(value, undefined, false));
    if (value instanceof Int) return (this.high ? value.widen() : value.narrow()).as(this.signed);
    return Int.constant(value, this.high !== undefined, this.signed);
  }

  as(signed: boolean): Int {
    return new Int(this.low, this.high, signed);
  }

  widen(): Int {
    return this.high ? this : new Int(this.low, this.signed ? this.low.shr(31, true) : Word.of(0), this.signed);
  }

  narrow(): Int {
    return new Int(this.low, undefined, this.signed);
  }

  add(other: Source): Int {
    const b = this.like(other);
    const low = this.low.add(b.low);
    if (!this.high) return this.with(low);
    const [[base, before], [, after]] = [this.low.sum, low.sum];
    const step = b.low.constant;
    if (base.small && step !== undefined && b.high!.constant === step >> 31 && (before | after) >>> 30 === 0)
      return this.with(low, this.high);
    if (this.low.constant === 0) return this.with(low, this.high.add(b.high!));
    // A predicate is -1 where it holds, so this adds one and takes it back where nothing carried.
    return this.with(low, this.high.add(b.high!.add(1)).add(low.lt(b.low).not()));
  }

  sub(other: Source): Int {
    const b = this.like(other);
    return this.with(this.low.sub(b.low), this.high?.sub(b.high!).add(this.low.lt(b.low)));
  }

  neg(): Int {
    return this.like(0).sub(this);
  }

  abs(): Int {
    return this.high ? this.unless(this.isNegative(), this.neg()) : this.with(Word.apply('i32x4.abs', this.low));
  }

  mul(other: Source): Int {
    const b = this.like(other);
    if (!this.high) return this.with(this.low.mul(b.low));
    if (b.low.exponent !== undefined && b.high!.constant === 0) return this.shl(b.low.exponent);
    const crossed = this.low.mul(b.high!).add(this.high.mul(b.low));
    return this.with(this.low.mul(b.low), this.low.mulHigh(b.low, false).add(crossed));
  }

  /** The whole product of two 32-bit values. */
  mulWide(b: Int): Int {
    if (b.low.exponent !== undefined) return this.widen().shl(b.low.exponent);
    return new Int(this.low.mul(b.low), this.low.mulHigh(b.low, this.signed), this.signed);
  }

  mulHigh(b: Int): Int {
    if (!this.high) return this.with(this.low.mulHigh(b.low, this.signed));
    const product = (x: Word, y: Word): Int => new Int(x.mul(y), x.mulHigh(y, false), false);
    const first = product(this.high, b.low).add(this.low.mulHigh(b.low, false));
    const second = product(this.low, b.high!).add(first.low);
    const unsigned = this.like(product(this.high, b.high!).add(first.high!).add(second.high!));
    return this.signed ? unsigned.sub(b.where(this.isNegative())).sub(this.where(b.isNegative())) : unsigned;
  }

  and(other: Source): Int {
    return this.zip(other, (a, b) => a.and(b));
  }

  or(other: Source): Int {
    return this.zip(other, (a, b) => a.or(b));
  }

  xor(other: Source): Int {
    return this.zip(other, (a, b) => a.xor(b));
  }

  not(): Int {
    return this.with(this.low.not(), this.high?.not());
  }

  /** As in PTX, a count beyond the width shifts everything out. */
  shl(by: Word | number): Int {
    const count = Word.of(by);
    const { low, high } = this;
    const n = count.constant;
    const inRange = count.lt(this.bits);
    if (!high) return this.with(low.shl(count)).where(inRange);
    if (n === undefined) return this.scalar('i64.shl', this.like(count)).where(inRange);
    if (n === 0 || n >>> 0 >= 32) return n === 0 ? this : this.with(Word.of(0), low.shl(n - 32)).where(inRange);
    const extendsLow = high.operation === 'i32x4.shr_s' && high.inputs[0] === low && high.inputs[1].constant === 31;
    return this.with(low.shl(n), extendsLow ? low.shr(32 - n, true) : high.shl(n).or(low.shr(32 - n)));
  }

  shr(by: Word | number): Int {
    const { low, high, signed } = this;
    const count = signed ? Word.of(by).min(this.bits - 1) : Word.of(by);
    const n = count.constant;
    const inRange = signed ? Word.of(-1) : count.lt(this.bits);
    if (!high) return this.with(low.shr(count, signed)).where(inRange);
    if (n === undefined) return this.scalar(signed ? 'i64.shr_s' : 'i64.shr_u', this.like(count)).where(inRange);
    if (n === 0) return this;
    if (n >>> 0 >= 32)
      return this.with(high.shr(n - 32, signed), signed ? high.shr(31, true) : Word.of(0)).where(inRange);
    return this.with(low.shr(n).or(high.shl(32 - n)), high.shr(n, signed));
  }

  eq(other: Source): Word {
    const b = this.like(other);
    return this.high ? this.low.eq(b.low).and(this.high.eq(b.high!)) : this.low.eq(b.low);
  }

  lt(other: Source): Word {
    const b = this.like(other);
    if (!this.high) return this.low.lt(b.low, this.signed);
    return this.high.eq(b.high!).select(this.low.lt(b.low), this.high.lt(b.high!, this.signed));
  }

  isNegative(): Word {
    return this.signed ? (this.high ?? this.low).shr(31, true) : Word.of(0);
  }

  min(other: Source): Int {
    const b = this.like(other);
    return this.high ? this.unless(b.lt(this), b) : this.with(this.low.min(b.low, this.signed));
  }

  max(other: Source): Int {
    const b = this.like(other);
    return this.high ? this.unless(this.lt(b), b) : this.with(this.low.max(b.low, this.signed));
  }

  /** The nearest value that an integer of some width can hold. */
  saturate(bits: number, signed: boolean): Int {
    const top = (1n << BigInt(signed ? bits - 1 : bits)) - 1n;
    const ownTop = (1n << BigInt(this.signed ? this.bits - 1 : this.bits)) - 1n;
    const capped = top < ownTop ? this.min(top) : this;
    return this.signed && (!signed || bits < this.bits) ? capped.max(signed ? -top - 1n : 0n) : capped;
  }

  unless(predicate: Word, instead: Source): Int {
    return this.zip(instead, (own, other) => predicate.select(other, own));
  }

  /** Zero where the predicate does not hold. */
  where(predicate: Word): Int {
    return this.unless(predicate.not(), 0);
  }

  leadingZeros(): Word {
    const low = this.low.leadingZeros();
    return this.high ? this.high.eq(0).select(low.add(32), this.high.leadingZeros()) : low;
  }

  /** Applies a scalar 64-bit instruction to each lane. */
  scalar(operation: string, b: Int): Int {
    const right = toPairs(b.low, b.high!);
    const results = toPairs(this.low, this.high!).map((pair, i) =>
      Word.each({ operation, from: 'i64x2', to: 'i64x2' }, pair, right[i]),
    );
    return this.with(...fromPairs(results));
  }

  private with(low: Word, high?: Word): Int {
    return new Int(low, high, this.signed);
  }

  private zip(other: Source, combine: (a: Word, b: Word) => Word): Int {
    const b = this.like(other);
    return this.with(combine(this.low, b.low), this.high && combine(this.high, b.high!));
  }
}
