import type { Decoder, Family } from '../decoder';
import { Format } from '../float-formats';
import { Float, single } from '../values/float';
import { Word } from '../values/word';
import { coordinatesOf, GEOMETRIES, rejectLayout, wordsOf, type Geometry } from './geometry';
import type { TextureUnit } from './model';
import { Sampling, type Position } from './sampling';

const NUMBERS = ['u32', 's32', 'f32'] as const;
const COMPONENTS = ['r', 'g', 'b', 'a'] as const;

/** The optional operands that end an instruction. An offset has four bits. */
function offsetsOf(c: Decoder, which: number, { axes, cube }: Geometry): Word[] {
  if (which >= c.operandCount) return [];
  const operand = c.operand(which);
  const compares = operand.kind === 'float' || (operand.kind === 'register' && (axes > 1 || operand.type === 'f32'));
  if (compares || which + 1 < c.operandCount) c.unsupported('a depth comparison');
  if (cube) c.invalid('a cubemap takes no offset');
  return wordsOf(c, which, axes).map((offset) => offset.field(0, 4, true));
}

/** `details` are the operands between the coordinates and the offsets, which choose the level of detail. */
function fetch(
  c: Decoder,
  geometry: Geometry,
  details: readonly (readonly Word[])[],
  emit: (unit: TextureUnit, position: Position, details: readonly Word[]) => Word[],
): readonly Word[] {
  const { axes, cube, misfits } = geometry;
  const [handle, coordinates] = coordinatesOf(c, 1, geometry);
  const offsets = offsetsOf(c, 2 + details.length, geometry);
  const emitFor = (unit: TextureUnit): Word[] => {
    if (misfits.includes(unit.mode.layout)) return rejectLayout(unit, c.instruction.opcode);
    const [layer, ...rest] = unit.operands;
    const position = {
      layer: geometry.layered ? layer : Word.of(0),
      coordinates: rest.splice(0, axes).map(single),
      offsets: rest.splice(0, offsets.length),
      cube,
    };
    return emit(unit, position, rest);
  };
  return c.machine.texture({ on: 'texture', emit: emitFor }, handle, [...coordinates, ...offsets, ...details.flat()]);
}

/** The object decides what the words mean, so only half types convert. All texels are resident. */
function writeResults(c: Decoder, type: 'f16' | 'f16x2' | (typeof NUMBERS)[number], words: readonly Word[]): void {
  const [vector, resident] = c.pair(0);
  const half = type === 'f16' || type === 'f16x2' ? new Format(type) : undefined;
  const each = half?.count ?? 1;
  c.elements(vector, 4 / each).forEach((destination, i) => {
    c.write(destination, type, half ? half.pack(words.slice(each * i, each * (i + 1)).map(single)) : words[i]);
  });
  c.write(resident, 'pred', Word.of(-1));
}

export const fetches: Family = {
  tex(c) {
    const mipmap = c.option(['base', 'level', 'grad']);
    const geometry = GEOMETRIES[c.required(['1d', '2d', '3d', 'a1d', 'a2d', 'cube', 'acube'])];
    const type = c.required(['v4', 'v2']) === 'v2' ? c.type(['f16x2']) : c.type([...NUMBERS, 'f16']);
    const whole = c.type(geometry.cube ? ['f32'] : ['f32', 's32']) === 's32';
    const { axes } = geometry;
    const details =
      mipmap === 'grad' ? [2, 3].map((i) => wordsOf(c, i, axes)) : mipmap === 'level' ? [wordsOf(c, 2, 1)] : [];
    const words = fetch(c, geometry, details, (unit, position, given) => {
      const sampling = new Sampling(unit);
      if (whole) {
        const indices = position.coordinates.map(({ bits }, axis) => bits.low.add(position.offsets[axis] ?? 0));
        return sampling.fetch(indices, position.layer, mipmap === 'level' ? given[0] : Word.of(0));
      }
      if (unit.mode.layout === 'linear') return rejectLayout(unit, c.instruction.opcode);
      const values = given.map(single);
      const gradients = [values.slice(0, axes), values.slice(axes)];
      const detail = mipmap === 'grad' ? sampling.detailOf(position, gradients) : values[0];
      return sampling.sample(position, detail ?? Float.constant(0, false));
    });
    writeResults(c, type, words);
  },

  tld4(c) {
    const component = COMPONENTS.indexOf(c.required(COMPONENTS));
    const geometry = GEOMETRIES[c.required(['2d', 'a2d', 'cube', 'acube'])];
    c.required(['v4']);
    const type = c.type(NUMBERS);
    c.type(['f32']);
    writeResults(
      c,
      type,
      fetch(c, geometry, [], (unit, position) => new Sampling(unit).gather(position, component)),
    );
  },
};
