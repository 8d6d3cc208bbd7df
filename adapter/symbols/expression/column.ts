import type { Type } from '../types';
import type { Scalar } from './numbers';

/** Whether a column holds this type as 64 bits, and not as a double. */
export const isWide = ({ kind, size }: Type): boolean => kind !== 'float' && size === 8;

/** One scalar for each lane of a warp. Lanes that were not asked for hold anything. */
export class Column {
  readonly doubles = new Float64Array(32);
  readonly words = new Int32Array(this.doubles.buffer);
  readonly floats = new Float32Array(this.doubles.buffer);
  readonly signedBits = new BigInt64Array(this.doubles.buffer);
  readonly bits = new BigUint64Array(this.doubles.buffer);
  private readonly rounded = new Float64Array(32);
  readonly wide: boolean;
  readonly signed: boolean;
  /** The lanes that are not 0, if the operator that fills this column notes them as it goes. */
  truths: number | undefined;
  /** Whether all its lanes happen to hold one value now, if what fills it notes that. */
  alike = false;

  constructor(
    type: Type,
    /** Whether all its lanes always hold one value. */
    readonly uniform = false,
  ) {
    this.wide = isWide(type);
    this.signed = type.kind === 'integer' && type.signed;
  }

  /** All the lanes as doubles, so rounded where they are wide and past 2^53. */
  numbers(): Float64Array {
    if (!this.wide) return this.doubles;
    const { words, rounded, signed } = this;
    for (let lane = 0; lane < 32; lane++) {
      const high = words[2 * lane + 1];
      rounded[lane] = (signed ? high : high >>> 0) * 2 ** 32 + (words[2 * lane] >>> 0);
    }
    return rounded;
  }

  /** `number` is the lane's among `numbers()`. */
  exact(lane: number, number: number): Scalar {
    if (!this.wide || Number.isSafeInteger(number)) return number;
    return this.signed ? this.signedBits[lane] : this.bits[lane];
  }

  set(lane: number, value: Scalar): void {
    if (typeof value === 'bigint') this.bits[lane] = value;
    else if (!this.wide) this.doubles[lane] = value;
    else {
      this.words[2 * lane] = value;
      this.words[2 * lane + 1] = Math.floor(value / 2 ** 32);
    }
  }
}
