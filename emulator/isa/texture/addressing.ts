import { Float } from '../values/float';
import { Word } from '../values/word';
import type { AddressMode, Sampler } from './model';

/** A texel along one axis. */
interface AxisTap {
  readonly index: Word;
  /** Where this does not hold, the border stands in. */
  readonly inside: Word;
}

/** The hardware holds the place between two texels in this many bits. */
const FRACTION_BITS = 8;
const STEPS = 2 ** FRACTION_BITS;
/** Beyond the edge of any texture, and small enough for 32-bit fixed point. */
const FAR = 2 ** 20;

export const toFloat = (integer: Word): Float => Float.fromWord(integer, true, false);
export const floor = (value: Float): Word => value.integral('rm').toInt(false, true).low;
export const ONE = Float.constant(1, false);

/** Rounds to fixed point, with ties upward. */
export const toFixed = (value: Float): Word =>
  floor(value.mul(2 * STEPS))
    .add(1)
    .shr(1, true);

/** The two whole numbers around a fixed-point one, and their weights. */
export function neighbours(fixed: Word): [Word, Float][] {
  const [lower, fraction] = [fixed.shr(FRACTION_BITS, true), toFloat(fixed.and(STEPS - 1)).mul(1 / STEPS)];
  return [
    [lower, ONE.sub(fraction)],
    [lower.add(1), fraction],
  ];
}

/** Exact, since the index is never more than a few periods or a few texels from zero. */
function modulo(index: Word, period: Word): Word {
  return index.sub(floor(toFloat(index).add(0.5).div(toFloat(period))).mul(period));
}

export function applyMode(mode: AddressMode, index: Word, size: Word): AxisTap {
  const inside = Word.of(-1);
  if (mode === 'border') return { index, inside: index.lt(size) };
  if (mode === 'clamp') return { index: index.max(0, true).min(size.sub(1), true), inside };
  if (mode === 'wrap') return { index: modulo(index, size), inside };
  const folded = modulo(index, size.shl(1));
  return { index: folded.min(size.shl(1).sub(1).sub(folded)), inside };
}

/** Only normalised coordinates can repeat. */
export function modeOf({ addressModes, normalizedCoordinates }: Sampler, axis: number): AddressMode {
  const mode = addressModes[axis];
  return normalizedCoordinates || mode === 'border' ? mode : 'clamp';
}

/** A normalised coordinate in texels. Whole periods are dropped first, which is exact. */
export function denormalize(coordinate: Float, mode: AddressMode, size: Word): Float {
  const period = mode === 'mirror' ? 2 : 1;
  const whole = coordinate
    .mul(1 / period)
    .integral('rz')
    .mul(period);
  return (mode === 'wrap' || mode === 'mirror' ? coordinate.sub(whole) : coordinate).mul(toFloat(size));
}

/** The nearest texel to a position, or the two around it, before any address mode. NaN counts as zero. */
export function texelsAt(position: Float, filtered: boolean): [Word, Float][] {
  const near = position.clamp(-FAR, FAR);
  return filtered ? neighbours(toFixed(near).sub(STEPS / 2)) : [[floor(near), ONE]];
}

/** A product of weights, rounded to 8 bits again. */
function share(a: Float, b: Float): Float {
  return a === ONE
    ? b
    : a
        .mul(b)
        .mul(STEPS)
        .add(0.5)
        .integral('rm')
        .mul(1 / STEPS);
}

/**
 * The weights of a filter's texels, x changing fastest, from those along each axis. The guide multiplies them exactly,
 * but images made by GPUs show that each has 8 bits, and that together they still make 1.
 */
export function filterWeights([across, down, through = [ONE]]: readonly (readonly Float[])[]): readonly Float[] {
  if (!down || across.length === 1) return across;
  return through.flatMap((slice) => {
    const right = share(slice, across[1]);
    const left = slice.sub(right);
    const [first, last] = [share(left, down[0]), share(right, down[1])];
    return [first, right.sub(last), left.sub(first), last];
  });
}
