import { bitsOf } from '../ptx/types';
import type { Decoder, Fit } from './decoder';
import { Float, type AnyRounding, type Rounding } from './values/float';
import { Int } from './values/int';
import { toSingle } from './values/rounding';
import { flushSmall, fromSmall, SMALL_FORMATS, toSmall, type SmallFormat } from './values/small-floats';

export const ROUNDINGS = ['rn', 'rz', 'rm', 'rp'] as const;
export const FLOATS = ['f16', 'f16x2', 'bf16', 'bf16x2', 'f32', 'f64'] as const;
export type FloatType = (typeof FLOATS)[number];

/** How values of one floating-point type go between registers and arithmetic. Half types are worked on as f32. */
export class Format {
  readonly small: SmallFormat | undefined;
  /** How many values a register holds. */
  readonly count: number;

  constructor(
    readonly type: FloatType,
    /** Whether subnormal values count as zeros. */
    private readonly flushes = false,
  ) {
    this.small = type.includes('16') ? SMALL_FORMATS[type[0] === 'b' ? 'bf16' : 'f16'] : undefined;
    this.count = type.endsWith('x2') ? 2 : 1;
  }

  /** Reads the type and `.ftz`. */
  static of(c: Decoder, types: readonly FloatType[] = FLOATS): Format {
    return new Format(c.type(types), c.has('ftz'));
  }

  /** The rounding for the arithmetic itself, when `pack` is still to round its result. */
  working(rounding: Rounding): AnyRounding {
    return this.small ? 'odd' : rounding;
  }

  /** The same for one sum or product. An f32 has more than twice the digits, so rounding both to nearest does no harm. */
  workingOnTwo(rounding: Rounding): AnyRounding {
    return rounding === 'rn' ? rounding : this.working(rounding);
  }

  unpack(bits: Int): Float[] {
    const { small, flushes } = this;
    if (!small) return [flushes ? Float.fromBits(bits).flush() : Float.fromBits(bits)];
    const halves = Array.from({ length: this.count }, (_, i) => bits.low.shr(16 * i));
    return halves.map((half) => fromSmall(flushes ? flushSmall(half, small) : half, small));
  }

  pack(values: readonly Float[], rounding: Rounding = 'rn'): Int {
    const { small, flushes } = this;
    if (!small) {
      const value = this.type === 'f64' ? values[0].toDouble() : toSingle(values[0], rounding);
      return (flushes ? value.flush() : value).canonicalBits;
    }
    const halves = values
      .map((value) => toSmall(value, small, rounding))
      .map((half) => (flushes ? flushSmall(half, small) : half));
    return Int.fromWords([halves[0].or(halves[1]?.shl(16) ?? 0)]);
  }

  read(c: Decoder, which: number, fit?: Fit): Float[] {
    return this.unpack(c.read(which, this.type, fit));
  }

  /** Computes each element of the destination from the same element of the first few sources. */
  map(c: Decoder, sources: number, compute: (...values: Float[]) => Float, rounding?: Rounding): void {
    const operands = Array.from({ length: sources }, (_, i) => this.read(c, i + 1));
    const results = operands[0].map((_, element) => compute(...operands.map((values) => values[element])));
    c.write(0, this.type, this.pack(results, rounding));
  }

  /** The sign bit of each element. */
  get signBits(): bigint {
    return this.count === 2 ? 0x8000_8000n : 1n << BigInt(bitsOf(this.type) - 1);
  }
}

/** Reads `.sat`, which clamps to [0, 1] with NaN as 0, or `.relu`, which only raises what is negative. */
export function limiter(c: Decoder): (value: Float) => Float {
  const limit = c.option(['sat', 'relu']);
  if (limit === 'sat') return (value) => value.clamp(0, 1).unless(value.gt(0).not(), 0);
  return limit === 'relu' ? (value) => value.unless(value.le(0), 0) : (value) => value;
}
