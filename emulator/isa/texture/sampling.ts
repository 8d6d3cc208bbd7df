import { Float, single } from '../values/float';
import { Word } from '../values/word';
import {
  applyMode,
  denormalize,
  filterWeights,
  modeOf,
  neighbours,
  ONE,
  texelsAt,
  toFixed,
  toFloat,
  floor,
} from './addressing';
import { Face } from './cube';
import { fullAddress, Level } from './geometry';
import { texelBytes, type TextureUnit } from './model';
import { absentChannel, Channel, givesFloats } from './texels';

/** A texel to read: the low word of its address, and its share of the result. */
interface Tap {
  readonly address: Word;
  readonly inside: Word;
  readonly weight: Float;
}

/** The same, once it is read. Its words are zero where it lies outside or has no weight. */
interface Texel {
  readonly words: readonly Word[];
  readonly isBorder: Word;
  readonly weight: Float;
}

export interface Position {
  readonly coordinates: readonly Float[];
  readonly layer: Word;
  /** In texels, for each axis. */
  readonly offsets: readonly Word[];
  /** Whether the coordinates are a direction from the centre of a cube. */
  readonly cube: boolean;
}

const FACES = 6;
const RGBA = [0, 1, 2, 3];

const sum = (values: readonly Float[]): Float => values.reduce((a, b) => a.add(b));

/** The indices and weight of each texel, x changing fastest, from those along each axis. */
function footprint(axes: readonly (readonly [Word, Float][])[]): [Word[], Float][] {
  const weights = filterWeights(axes.map((texels) => texels.map(([, weight]) => weight)));
  return weights.map((weight, corner) => [axes.map((texels, axis) => texels[(corner >> axis) & 1][0]), weight]);
}

/** Emits the fetches of one instruction. */
export class Sampling {
  private readonly sampler;

  constructor(private readonly unit: TextureUnit) {
    this.sampler = unit.mode.sampler!;
  }

  /** By whole coordinates, with no filter or address mode. What lies outside is zero. */
  fetch(indices: readonly Word[], layer: Word, levelIndex: Word): Word[] {
    const level = new Level(this.unit, levelIndex.min(this.unit.mode.levels - 1));
    const texel = [indices[0], indices[1] ?? Word.of(0), indices[2] ?? layer];
    const inside = texel.reduce((all, index, axis) => all.and(index.lt(level.sizes[axis])), Word.of(-1));
    const [{ words }] = this.read([{ address: level.texel(texel), inside, weight: ONE }])();
    return this.channels((channel) => channel.value(words));
  }

  sample(position: Position, detail: Float): Word[] {
    const filtered = this.sampler.filtersTexels && givesFloats(this.unit.mode.format);
    const levels = this.levelsAt(detail);
    const reads = levels.map(([index, weight]) => {
      const taps = this.taps(position, new Level(this.unit, index), filtered);
      return this.read(taps, weight === ONE ? undefined : weight.gt(0));
    });
    const texels = reads.map((read) => read());
    if (!filtered && levels.length === 1) return this.channels((channel) => this.valueOf(channel, texels[0][0]));
    return this.channels((channel) => {
      const share = ({ words, isBorder, weight }: Texel): Float =>
        channel.widen(channel.level(words).unless(isBorder, channel.borderLevel)).mul(channel.widen(weight));
      const sums = texels.map((level) => sum(level.map(share)).toDouble());
      return channel.filtered(
        sum(sums.map((value, i) => (sums.length > 1 ? value.mul(levels[i][1].toDouble()) : value))),
      );
    });
  }

  /** One channel of the four texels that a filter would use, anticlockwise from the lower left. */
  gather(position: Position, index: number): Word[] {
    const { mode } = this.unit;
    if (index >= mode.format.channels) return RGBA.map(() => absentChannel(mode.format, index));
    const taps = this.taps(position, new Level(this.unit), true);
    const texels = this.read([2, 3, 1, 0].map((corner) => ({ ...taps[corner], weight: ONE })))();
    return texels.map((texel) => this.valueOf(new Channel(mode, index), texel));
  }

  /** The level of detail at which the longer of two steps across the texture spans one texel. */
  detailOf({ coordinates, cube }: Position, gradients: readonly (readonly Float[])[]): Float {
    const { sizes } = new Level(this.unit);
    const [first, second] = gradients.map((change) => {
      const steps = cube ? Face.of(coordinates).gradient(coordinates, change) : change;
      return sum(steps.map((step, axis) => step.mul(toFloat(sizes[axis])).toDouble()).map((step) => step.mul(step)));
    });
    const square = first.extreme('max', second);
    return square.each(Math.log2, square, square).mul(0.5).toSingle();
  }

  private valueOf(channel: Channel, { words, isBorder }: Texel): Word {
    return isBorder.select(channel.border, channel.value(words));
  }

  private channels(compute: (channel: Channel) => Word): Word[] {
    const { mode } = this.unit;
    return RGBA.map((i) => (i < mode.format.channels ? compute(new Channel(mode, i)) : absentChannel(mode.format, i)));
  }

  private levelsAt(detail: Float): [Word, Float][] {
    const { levels, format } = this.unit.mode;
    const { levelBias, levelRange, filtersLevels } = this.sampler;
    if (levels === 1) return [[Word.of(0), ONE]];
    const chosen = detail
      .unless(detail.isNaN(), 0)
      .add(levelBias)
      .clamp(...levelRange)
      .clamp(0, levels - 1);
    if (filtersLevels && givesFloats(format)) return neighbours(toFixed(chosen));
    return [[floor(chosen.add(0.5)), ONE]];
  }

  private taps(position: Position, level: Level, filtered: boolean): Tap[] {
    const { coordinates, layer, offsets, cube } = position;
    const depth = level.sizes[2];
    if (!cube) return this.tapsInSlice(coordinates, offsets, layer.min(depth.sub(1)), level, filtered);
    const face = Face.of(coordinates);
    const first = layer.min(depth).mul(FACES).min(depth.sub(FACES));
    const within = face.coordinates(coordinates);
    if (this.sampler.seamless && filtered) return this.seamlessTaps(within, face, first, level);
    return this.tapsInSlice(within, [], first.add(face.index), level, filtered);
  }

  private tapsInSlice(
    coordinates: readonly Float[],
    offsets: readonly Word[],
    slice: Word,
    level: Level,
    filtered: boolean,
  ): Tap[] {
    const axes = coordinates.map((coordinate, axis) => {
      const [mode, size] = [modeOf(this.sampler, axis), level.sizes[axis]];
      return texelsAt(this.sampler.normalizedCoordinates ? denormalize(coordinate, mode, size) : coordinate, filtered);
    });
    return footprint(axes).map(([indices, weight]) => {
      const parts = indices.map((index, axis) =>
        applyMode(modeOf(this.sampler, axis), index.add(offsets[axis] ?? 0), level.sizes[axis]),
      );
      const address = level.texel([parts[0].index, parts[1]?.index, parts[2]?.index ?? slice]);
      return { address, inside: parts.map(({ inside }) => inside).reduce((a, b) => a.and(b)), weight };
    });
  }

  /** Only three texels meet at a corner of the cube, and they share the weight of the fourth. */
  private seamlessTaps(within: readonly Float[], face: Face, first: Word, level: Level): Tap[] {
    const [size] = level.sizes;
    const axes = within.map((coordinate) => texelsAt(denormalize(coordinate, 'clamp', size), true));
    const taps = footprint(axes).map(([[x, y], weight]) => {
      const isCorner = x.lt(size).or(y.lt(size)).not();
      const [column, row, index] = face.acrossEdge([x, isCorner.select(applyMode('clamp', y, size).index, y)], size);
      return { address: level.texel([column, row, first.add(index)]), isCorner, weight };
    });
    const spare = sum(taps.map(({ isCorner, weight }) => weight.unless(isCorner.not(), 0))).div(3);
    return taps.map(({ address, isCorner, weight }) => ({
      address,
      inside: Word.of(-1),
      weight: weight.add(spare).unless(isCorner, 0),
    }));
  }

  /** A texel with no weight is not read: it may be unwritten, or hold a NaN, and the result does not depend on it. */
  private read(taps: readonly Tap[], wanted = Word.of(-1)): () => Texel[] {
    const { unit } = this;
    const plans = taps.map(({ address, inside, weight }) => {
      const counts = weight === ONE ? wanted : wanted.and(weight.gt(0));
      return unit.keep([address, counts.and(inside), counts.and(inside.not()), weight.bits.low]);
    });
    const data = plans.map((plan) => {
      const [low, where] = plan();
      const bytes = texelBytes(unit.mode.format);
      return unit.keep(unit.load({ space: 'global', address: fullAddress(unit, low), bytes, where }));
    });
    return () =>
      plans.map((plan, i) => {
        const [, isRead, isBorder, weight] = plan();
        return { words: data[i]().map((word) => word.and(isRead)), isBorder, weight: single(weight) };
      });
  }
}
