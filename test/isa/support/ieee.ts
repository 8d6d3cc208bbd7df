// IEEE 754 arithmetic on bit patterns, in exact integers: nothing here depends on the host's floating point.

export type Rounding = 'rn' | 'rz' | 'rm' | 'rp' | 'rna';
export const ROUNDINGS = ['rn', 'rz', 'rm', 'rp'] as const;

/** `significand * 2 ** exponent`, with the sign apart so that zero has one. */
export interface Real {
  kind: 'finite' | 'infinite' | 'nan';
  negative: boolean;
  significand: bigint;
  exponent: number;
}

const NAN: Real = { kind: 'nan', negative: false, significand: 0n, exponent: 0 };
/** Quotients and roots keep this many bits and a sticky one, which rounds as the exact value would. */
const GUARD = 160;

const infinity = (negative: boolean): Real => ({ ...NAN, kind: 'infinite', negative });
const finite = (negative: boolean, significand: bigint, exponent: number): Real => ({
  kind: 'finite',
  negative,
  significand,
  exponent,
});
const isZero = (x: Real) => x.kind === 'finite' && x.significand === 0n;
const bitLength = (value: bigint) => value.toString(2).length;
const signed = (x: Real) => (x.negative ? -x.significand : x.significand);

export const fromInteger = (value: bigint): Real => finite(value < 0n, value < 0n ? -value : value, 0);
export const negate = (x: Real): Real => ({ ...x, negative: !x.negative });

/** The magnitude of `x` as a whole number of units of `2 ** unit`. */
function quantize(x: Real, unit: number, rounding: Rounding): bigint {
  const shift = BigInt(unit - x.exponent);
  if (shift <= 0n) return x.significand << -shift;
  const kept = x.significand >> shift;
  const rest = x.significand - (kept << shift);
  const half = 1n << (shift - 1n);
  const up = {
    rn: rest > half || (rest === half && kept % 2n === 1n),
    rna: rest >= half,
    rz: false,
    rm: x.negative,
    rp: !x.negative,
  };
  return rest !== 0n && up[rounding] ? kept + 1n : kept;
}

export function integral(x: Real, rounding: Rounding): Real {
  return x.kind === 'finite' ? finite(x.negative, quantize(x, 0, rounding), 0) : x;
}

export function toInteger(x: Real, rounding: Rounding): bigint {
  return signed(integral(x, rounding));
}

export function add(a: Real, b: Real, rounding: Rounding): Real {
  if (a.kind === 'nan' || b.kind === 'nan') return NAN;
  if (a.kind === 'infinite') return b.kind === 'infinite' && a.negative !== b.negative ? NAN : a;
  if (b.kind === 'infinite') return b;
  const exponent = Math.min(a.exponent, b.exponent);
  const sum = (signed(a) << BigInt(a.exponent - exponent)) + (signed(b) << BigInt(b.exponent - exponent));
  if (sum === 0n) return finite(a.negative === b.negative ? a.negative : rounding === 'rm', 0n, 0);
  return { ...fromInteger(sum), exponent };
}

export function multiply(a: Real, b: Real): Real {
  const negative = a.negative !== b.negative;
  if (a.kind === 'nan' || b.kind === 'nan') return NAN;
  if (a.kind === 'infinite' || b.kind === 'infinite') return isZero(a) || isZero(b) ? NAN : infinity(negative);
  return finite(negative, a.significand * b.significand, a.exponent + b.exponent);
}

export function divide(a: Real, b: Real): Real {
  const negative = a.negative !== b.negative;
  if (a.kind === 'nan' || b.kind === 'nan' || (isZero(a) && isZero(b))) return NAN;
  if (a.kind === 'infinite') return b.kind === 'infinite' ? NAN : infinity(negative);
  if (b.kind === 'infinite') return finite(negative, 0n, 0);
  if (isZero(b)) return infinity(negative);
  const scaled = a.significand << BigInt(GUARD);
  const sticky = scaled % b.significand === 0n ? 0n : 1n;
  return finite(negative, (scaled / b.significand) | sticky, a.exponent - b.exponent - GUARD);
}

export function squareRoot(x: Real): Real {
  if (isZero(x)) return x;
  if (x.negative) return NAN;
  if (x.kind !== 'finite') return x;
  const shift = GUARD + (x.exponent & 1);
  const scaled = x.significand << BigInt(shift);
  let root = 1n << BigInt(Math.ceil(bitLength(scaled) / 2));
  while (root * root > scaled) root = (root + scaled / root) / 2n;
  return finite(false, root * root === scaled ? root : root | 1n, (x.exponent - shift) / 2);
}

export class Format {
  readonly width: number;
  readonly sign: bigint;
  readonly infinity: bigint;
  readonly one: bigint;
  readonly smallestNormal: bigint;
  /** The exponent of the smallest subnormal. */
  private readonly tiniest: number;

  constructor(
    exponentBits: number,
    readonly fractionBits: number,
  ) {
    const bias = 2 ** (exponentBits - 1) - 1;
    this.width = 1 + exponentBits + fractionBits;
    this.sign = 1n << BigInt(this.width - 1);
    this.smallestNormal = 1n << BigInt(fractionBits);
    this.infinity = this.sign - this.smallestNormal;
    this.one = BigInt(bias) * this.smallestNormal;
    this.tiniest = 1 - bias - fractionBits;
  }

  magnitude(bits: bigint): bigint {
    return bits & (this.sign - 1n);
  }

  isNaN(bits: bigint): boolean {
    return this.magnitude(bits) > this.infinity;
  }

  /** `.ftz`: a subnormal becomes the zero of its sign. */
  flush(bits: bigint): bigint {
    return this.magnitude(bits) < this.smallestNormal ? bits & this.sign : bits;
  }

  /** `.sat`: clamps to [+0, 1], and NaN becomes +0. */
  saturate(bits: bigint): bigint {
    if (this.isNaN(bits) || bits >= this.sign) return 0n;
    return bits > this.one ? this.one : bits;
  }

  decode(bits: bigint): Real {
    const [negative, magnitude] = [bits >= this.sign, this.magnitude(bits)];
    if (magnitude >= this.infinity) return magnitude === this.infinity ? infinity(negative) : NAN;
    const binade = Math.max(Number(magnitude / this.smallestNormal) - 1, 0);
    return finite(negative, magnitude - BigInt(binade) * this.smallestNormal, this.tiniest + binade);
  }

  encode(x: Real, rounding: Rounding): bigint {
    const sign = x.negative ? this.sign : 0n;
    if (x.kind === 'nan') return this.sign - 1n;
    if (x.kind === 'infinite') return sign | this.infinity;
    if (isZero(x)) return sign;
    const unit = Math.max(x.exponent + bitLength(x.significand) - 1 - this.fractionBits, this.tiniest);
    const magnitude = BigInt(unit - this.tiniest) * this.smallestNormal + quantize(x, unit, rounding);
    if (magnitude < this.infinity) return sign | magnitude;
    const stopsShort = rounding === 'rz' || rounding === (x.negative ? 'rp' : 'rm');
    return sign | (stopsShort ? this.infinity - 1n : this.infinity);
  }

  toNumber(bits: bigint): number {
    const x = this.decode(bits);
    const magnitude = { nan: NaN, infinite: Infinity, finite: Number(x.significand) * 2 ** x.exponent }[x.kind];
    return x.negative ? -magnitude : magnitude;
  }

  fromNumber(value: number): bigint {
    return this.encode(FORMATS.f64.decode(new BigUint64Array(Float64Array.of(value).buffer)[0]), 'rn');
  }

  /** Counts along the number line, so that neighbouring values differ by 1. */
  ordinal(bits: bigint): bigint {
    return bits >= this.sign ? -this.magnitude(bits) : bits;
  }
}

export const FORMATS = {
  f16: new Format(5, 10),
  bf16: new Format(8, 7),
  f32: new Format(8, 23),
  f64: new Format(11, 52),
};
export type FloatType = keyof typeof FORMATS;

export function formatOf(type: string): Format | undefined {
  return FORMATS[type as FloatType];
}
