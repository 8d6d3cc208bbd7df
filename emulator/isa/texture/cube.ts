import type { Float } from '../values/float';
import { Word } from '../values/word';
import { floor, toFloat } from './addressing';

/** The face of a cube that a direction points at, in the order +x, -x, +y, -y, +z, -z. */
export class Face {
  private readonly alongZ: Word;
  private readonly alongY: Word;
  private readonly negative: Word;

  constructor(
    /** Of the face, from 0 to 5. */
    readonly index: Word,
  ) {
    this.alongZ = Word.of(3).lt(index, true);
    this.alongY = index.shr(1).eq(1);
    this.negative = index.and(1).eq(1);
  }

  static of(direction: readonly Float[]): Face {
    const [x, y, z] = direction.map((value) => value.abs());
    const [toX, toY, toZ] = direction.map((value, axis) => Word.of(2 * axis).sub(value.lt(0)));
    return new Face(x.le(z).and(y.le(z)).select(toZ, x.le(y).select(toY, toX)));
  }

  /** A vector in the face's own axes: along its rows, down its columns, and outward. */
  project([x, y, z]: readonly Float[]): Float[] {
    const { alongY, alongZ } = this;
    return [
      this.signed(z.neg()).unless(alongY, x).unless(alongZ, this.signed(x)),
      y.neg().unless(alongY, this.signed(z)),
      this.signed(x.unless(alongY, y).unless(alongZ, z)),
    ];
  }

  /** The inverse of `project`. */
  direction([s, t, outward]: readonly Float[]): Float[] {
    const { alongY, alongZ } = this;
    const major = this.signed(outward);
    return [
      major.unless(alongY, s).unless(alongZ, this.signed(s)),
      t.neg().unless(alongY, major),
      this.signed(s.neg()).unless(alongY, this.signed(t)).unless(alongZ, major),
    ];
  }

  /** Where a direction meets the face, from 0 to 1. */
  coordinates(direction: readonly Float[]): Float[] {
    const [s, t, outward] = this.project(direction);
    return [s, t].map((value) => value.div(outward).add(1).mul(0.5));
  }

  /** How those coordinates change when the direction does. */
  gradient(direction: readonly Float[], change: readonly Float[]): Float[] {
    const [at, by] = [this.project(direction), this.project(change)];
    return [0, 1].map((axis) => by[axis].sub(at[axis].mul(by[2]).div(at[2])).div(at[2].mul(2)));
  }

  /** The column, row and face of a texel that may lie one past an edge, and so on the next face. */
  acrossEdge(texel: readonly Word[], size: Word): Word[] {
    // In half texels from the centre of the cube, every texel's centre has whole coordinates.
    const edge = toFloat(size);
    const within = texel.map((index) =>
      toFloat(index.shl(1).add(1).sub(size).max(size.not().add(1), true).min(size, true)),
    );
    const beyond = texel[0].lt(size).and(texel[1].lt(size)).not();
    const direction = this.direction([...within, edge.unless(beyond, edge.sub(1))]);
    const face = Face.of(direction);
    const [s, t] = face.project(direction);
    return [...[s, t].map((value) => floor(value.add(edge).mul(0.5))), face.index];
  }

  private signed(value: Float): Float {
    return value.unless(this.negative, value.neg());
  }
}
