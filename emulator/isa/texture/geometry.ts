import type { Operand } from '../../ptx/syntax';
import type { Decoder } from '../decoder';
import { Int } from '../values/int';
import { Word } from '../values/word';
import { texelBytes, type TextureMode, type TextureUnit } from './model';

type Layout = TextureMode['layout'];

export interface Geometry {
  readonly axes: number;
  readonly layered: boolean;
  readonly cube: boolean;
  /** The layouts on which it has no meaning. */
  readonly misfits: readonly Layout[];
}

const geometry = (axes: number, layered: boolean, misfits: Layout[], cube = false): Geometry => ({
  axes,
  layered,
  cube,
  misfits,
});
const NO_CUBES: Layout[] = ['linear', 'plane', 'volume', 'layered'];

export const GEOMETRIES = {
  '1d': geometry(1, false, []),
  '2d': geometry(2, false, ['linear']),
  '3d': geometry(3, false, ['linear', 'layered', 'cubemap']),
  a1d: geometry(1, true, ['linear', 'volume']),
  a2d: geometry(2, true, ['linear', 'volume']),
  cube: geometry(3, false, NO_CUBES, true),
  acube: geometry(3, true, NO_CUBES, true),
};

const LAYOUT_NAMES: Record<Layout, string> = {
  linear: 'linear memory, which only tex1Dfetch can read',
  plane: 'memory of one or two dimensions',
  volume: 'a 3D array',
  layered: 'a layered array',
  cubemap: 'a cubemap',
};

export function rejectLayout(unit: TextureUnit, opcode: string): Word[] {
  unit.reject(Word.of(-1), () => `${opcode} does not suit its object, which is over ${LAYOUT_NAMES[unit.mode.layout]}`);
  return [];
}

/** A vector of three is padded to four. */
function vectorOf(c: Decoder, operand: Operand | number, count: number): readonly Operand[] {
  return c.elements(operand, count === 3 ? 4 : count).slice(0, count);
}

/** The handle of `[object, {coordinates}]`, and the coordinates. */
export function objectOperand(c: Decoder, which: number): [Int, readonly Operand[]] {
  const operand = c.operand(which);
  if (operand.kind !== 'address') c.invalid('it needs an object in square brackets');
  if (operand.base.kind === 'variable' || operand.rest.length > 1)
    c.unsupported('a texture, surface or sampler reference in place of an object');
  return [c.read(operand.base, 'u64'), operand.rest];
}

/** The handle, and the words of the coordinates: the layer or zero, and then one for each axis. */
export function coordinatesOf(c: Decoder, which: number, { axes, layered }: Geometry): [Int, Word[]] {
  const [handle, [vector = c.invalid('it needs coordinates')]] = objectOperand(c, which);
  const words = wordsOf(c, vector, axes + Number(layered));
  return [handle, layered ? words : [Word.of(0), ...words]];
}

export function wordsOf(c: Decoder, vector: Operand | number, count: number): Word[] {
  return vectorOf(c, vector, count).map((item) => c.read(item, item.kind === 'float' ? 'f32' : 'b32').low);
}

/** One mipmap level, which may differ from lane to lane. */
export class Level {
  readonly sizes: readonly Word[];
  private readonly start: Word;
  private readonly pitch: Word;

  constructor(
    private readonly unit: TextureUnit,
    index = Word.of(0),
  ) {
    const { mode, placement } = unit;
    const bytes = texelBytes(mode.format);
    const sizesAt = (level: Word | number): Word[] =>
      [placement.width, placement.height, placement.depth].map((size, axis) =>
        mode.levels > 1 && (axis < 2 || mode.layout === 'volume') ? size.shr(level).max(1) : size,
      );
    this.sizes = sizesAt(index);
    this.pitch = mode.levels > 1 ? this.sizes[0].mul(bytes) : placement.pitch;
    let start = (this.start = placement.address);
    for (let level = 1; level < mode.levels; level++) {
      start = start.add(sizesAt(level - 1).reduce((product, size) => product.mul(size), Word.of(bytes)));
      this.start = index.eq(level).select(start, this.start);
    }
  }

  /** The low word of an address. No allocation crosses a multiple of 4 GiB. */
  locate(byte: Word, row: Word = Word.of(0), slice: Word = Word.of(0)): Word {
    return this.start.add(slice.mul(this.sizes[1]).add(row).mul(this.pitch)).add(byte);
  }

  texel([x, row, slice]: readonly Word[]): Word {
    return this.locate(x.mul(texelBytes(this.unit.mode.format)), row, slice);
  }
}

export const fullAddress = (unit: TextureUnit, low: Word): Int => Int.fromWords([low, unit.placement.addressHigh]);
