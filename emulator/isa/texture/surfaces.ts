import type { Operand } from '../../ptx/syntax';
import { bytesOf, type TypeName } from '../../ptx/types';
import type { Decoder, Family } from '../decoder';
import type { Access } from '../emitter';
import { gather, scatter } from '../movement';
import { Int } from '../values/int';
import { Word } from '../values/word';
import { coordinatesOf, fullAddress, GEOMETRIES, Level, rejectLayout } from './geometry';
import { texelBytes, type Texture, type TextureUnit } from './model';
import { encodeChannel } from './texels';

const COMBINATIONS = {
  add: (old: Int, b: Int) => old.add(b),
  min: (old: Int, b: Int) => old.min(b),
  max: (old: Int, b: Int) => old.max(b),
  and: (old: Int, b: Int) => old.and(b),
  or: (old: Int, b: Int) => old.or(b),
};

/** The place that a surface instruction names, and what it does when that lies outside. */
class SurfacePlace {
  private readonly geometry;
  private readonly boundary;
  /** Whether x counts texels. Otherwise it counts bytes. */
  readonly formatted: boolean;

  constructor(
    private readonly c: Decoder,
    private readonly which: number,
    private readonly action: string,
  ) {
    this.formatted = c.required(['b', 'p']) === 'p';
    this.geometry = GEOMETRIES[c.required(['1d', '2d', '3d', 'a1d', 'a2d'])];
    this.boundary = c.option(['trap', 'clamp', 'zero']) ?? 'trap';
    c.ignore(/^(?:ca|cg|cs|cv|wb|wt)$/);
  }

  /** Also says whether the surface holds signed values. */
  access(bytes: number): [Access, Word] {
    const [low, high, where, signed] = this.run([], (unit) => {
      const { address, where } = this.locate(unit, bytes);
      return [...address.words, where!, Word.of(unit.mode.format.kind === 'signed' ? -1 : 0)];
    });
    return [{ space: 'global', address: Int.fromWords([low, high]), bytes, where }, signed];
  }

  storeFormatted(values: readonly Word[]): void {
    this.run(values, (unit) => {
      const { format } = unit.mode;
      const access = this.locate(unit, texelBytes(format));
      const words: Word[] = [];
      for (let i = 0; i < format.channels; i++) {
        const [value, start] = [unit.operands[1 + this.geometry.axes + i] ?? Word.of(0), i * format.bits];
        const channel = encodeChannel(format, value).field(0, format.bits);
        words[start >> 5] = channel.shl(start & 31).or(words[start >> 5] ?? 0);
      }
      unit.store(access, words);
      return [];
    });
  }

  private run(values: readonly Word[], emit: (unit: TextureUnit) => Word[]): readonly Word[] {
    const { c, geometry } = this;
    const [handle, coordinates] = coordinatesOf(c, this.which, geometry);
    const checked = (unit: TextureUnit): Word[] =>
      geometry.misfits.includes(unit.mode.layout) ? rejectLayout(unit, c.instruction.opcode) : emit(unit);
    return c.machine.texture({ on: 'surface', emit: checked }, handle, [...coordinates, ...values]);
  }

  private locate(unit: TextureUnit, bytes: number): Access {
    const level = new Level(unit);
    const [layer, ...rest] = unit.operands;
    const [x, y = Word.of(0), z = layer] = rest.slice(0, this.geometry.axes);
    const stride = this.formatted ? bytes : 1;
    const lastByte = unit.placement.pitch.and(-bytes).sub(bytes);
    const lasts = [lastByte.shr(Math.log2(stride), true), level.sizes[1].sub(1), level.sizes[2].sub(1)];
    const clamped = [x, y, z].map((index, axis) => index.min(lasts[axis], true).max(0, true));
    const inside = [x, y, z].reduce((all, index, axis) => all.and(index.eq(clamped[axis])), Word.of(-1));
    const fits = lastByte.lt(0, true).not();
    const where = this.boundary === 'clamp' ? fits : fits.and(inside);
    if (this.boundary === 'trap') unit.reject(where.not(), (at, surface) => this.explain(at, surface, bytes));
    const address = fullAddress(unit, level.locate(clamped[0].mul(stride), clamped[1], clamped[2]));
    return { space: 'global', address, bytes, where };
  }

  private explain([layer, ...rest]: readonly number[], surface: Texture, bytes: number): string {
    const { axes, layered } = this.geometry;
    const { width, height, depth, pitch } = surface;
    const at = `(${rest.slice(0, axes).join(', ')})${layered ? ` of layer ${layer}` : ''}`;
    const size = `${[width, height, depth].slice(0, axes).join(' x ')} elements${layered ? ` in ${depth} layers` : ''}`;
    const unit = this.formatted ? '' : `. x counts bytes, of which a row has ${pitch}`;
    return `invalid surface ${this.action} of ${bytes} byte${bytes === 1 ? '' : 's'} at ${at}: the surface has ${size}${unit}`;
  }
}

function dataOf(c: Decoder, which: number): [TypeName, readonly Operand[], number] {
  const count = Number(c.option(['v2', 'v4'])?.[1] ?? 1);
  const type = c.type(['b8', 'b16', 'b32', 'b64']);
  if (count * bytesOf(type) > 16) c.invalid('it moves more than 16 bytes');
  return [type, c.elements(which, count), count * bytesOf(type)];
}

export const surfaces: Family = {
  suld(c) {
    const place = new SurfacePlace(c, 1, 'read');
    if (place.formatted) c.unsupported('.p');
    const [type, destinations, bytes] = dataOf(c, 0);
    const [access] = place.access(bytes);
    const words = c.machine.load(access).map((word) => word.and(access.where!));
    scatter(c, words, type, destinations, 'wider');
  },

  sust(c) {
    const place = new SurfacePlace(c, 0, 'write');
    const [type, sources, bytes] = dataOf(c, 1);
    if (place.formatted && type !== 'b32') c.invalid('a formatted store takes .b32');
    if (place.formatted) place.storeFormatted(gather(c, type, sources, 'exact'));
    else c.machine.store(place.access(bytes)[0], gather(c, type, sources, 'wider'));
  },

  sured(c) {
    const place = new SurfacePlace(c, 0, 'update');
    const combine = COMBINATIONS[c.required(['add', 'min', 'max', 'and', 'or'])];
    const type = c.type(place.formatted ? ['b32', 'b64'] : ['u32', 's32', 'b32', 'u64', 's64']);
    const [access, signed] = place.access(bytesOf(type));
    const value = c.read(1, type);
    if (!place.formatted) return void c.machine.atomic(access, [value], combine);
    c.machine.atomic(access, [value, Int.fromWords([signed])], (old, b, isSigned) =>
      combine(old.as(false), b).unless(isSigned.low, combine(old.as(true), b)),
    );
  },
};
