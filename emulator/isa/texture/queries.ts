import type { Decoder, Family } from '../decoder';
import { Word } from '../values/word';
import { floor, toFloat } from './addressing';
import { Level, objectOperand } from './geometry';
import type { TexelFormat, TextureOperation, TextureUnit } from './model';

type Query = (unit: TextureUnit, level: Level) => Word | number;

/** The specification takes these two numberings from OpenCL. */
const CHANNEL_ORDERS: Record<number, number> = { 1: 0x10b0, 2: 0x10b2, 4: 0x10b5 };
function channelType({ kind, bits, normalized }: TexelFormat): number {
  const first = { signed: normalized ? 0x10d0 : 0x10d7, unsigned: normalized ? 0x10d2 : 0x10da, float: 0x10dc }[kind];
  return first + Math.log2(bits / 8);
}

const addressMode =
  (axis: number): Query =>
  ({ mode }) =>
    ({ wrap: 0, mirror: 1, clamp: 3, border: 4 })[mode.sampler!.addressModes[axis]];

const SIZES: Record<string, Query> = {
  width: (_, { sizes }) => sizes[0],
  height: (_, { sizes }) => sizes[1],
  depth: ({ mode }, { sizes }) => (mode.layout === 'volume' ? sizes[2] : 1),
};

const SHARED: Record<string, Query> = {
  ...SIZES,
  channel_data_type: ({ mode }) => channelType(mode.format),
  channel_order: ({ mode }) => CHANNEL_ORDERS[mode.format.channels],
  array_size({ mode: { layout }, placement: { depth } }) {
    return layout === 'cubemap' ? floor(toFloat(depth).div(6)) : layout === 'layered' ? depth : 0;
  },
};

const OF_TEXTURES: Record<string, Query> = {
  ...SHARED,
  normalized_coords: ({ mode }) => Number(mode.sampler!.normalizedCoordinates),
  num_mipmap_levels: ({ mode }) => (mode.levels > 1 ? mode.levels : 0),
  num_samples: () => 0,
  force_unnormalized_coords: () => 0,
  filter_mode: ({ mode }) => Number(mode.sampler!.filtersTexels),
  addr_mode_0: addressMode(0),
  addr_mode_1: addressMode(1),
  addr_mode_2: addressMode(2),
};

function query(c: Decoder, on: TextureOperation['on'], queries: Record<string, Query>, level = Word.of(0)): void {
  const answer = queries[c.required(Object.keys(queries))];
  const type = c.type(['b32']);
  const emit = (unit: TextureUnit): Word[] => [Word.of(answer(unit, new Level(unit, unit.operands[0].min(31))))];
  c.write(0, type, c.machine.texture({ on, emit }, objectOperand(c, 1)[0], [level])[0]);
}

export const queries: Family = {
  txq: (c) => (c.has('level') ? query(c, 'texture', SIZES, c.word(2)) : query(c, 'texture', OF_TEXTURES)),
  suq: (c) => query(c, 'surface', { ...SHARED, memory_layout: () => 0 }),
};
