import type { Operand, StateSpace } from '../ptx/syntax';
import { bitsOf, bytesOf, type TypeName } from '../ptx/types';
import { CONSTANT_BAND, genericAddress, GLOBAL_WINDOW, isWindowed, PARAMETER_WINDOW, WINDOWS } from './address-map';
import { BITS, BYTES, INTEGERS, type Decoder, type Definition, type Family, type Fit } from './decoder';
import type { Access } from './emitter';
import { Int } from './values/int';
import type { Word } from './values/word';

const VALUES = [...BITS, ...INTEGERS, 'f16', 'f16x2', 'bf16', 'bf16x2', 'f32', 'f64', 'b128'] as const;
const SPACES = ['global', 'const', 'local', 'shared', 'shared::cta', 'param', 'param::entry', 'param::func'] as const;
/** The bit that marks each kind of opaque reference. A texture or surface object has none of them. */
const REFERENCE_TAGS = { texref: 61, samplerref: 62, surfref: 63 } as const;
const CACHE_HINTS = /^(?:c[agsv]|lu|w[bt]|nc|weak|L[12]::\w+)$/;

/** Every access is done before the next begins, which is an order that any scope and ordering allows. */
export const ORDERING = /^(?:volatile|mmio|relaxed|acquire|release|acq_rel|sc|cta|gpu|sys)$/;

export function spaceOf(c: Decoder): StateSpace | 'generic' {
  return (c.option(SPACES)?.split('::')[0] as StateSpace | undefined) ?? 'generic';
}

/** Reads cache hints, and the operand that one of them adds at the end. */
export function skipHints(c: Decoder): void {
  if (c.has('L2::cache_hint')) c.operand(c.operandCount - 1);
  c.ignore(CACHE_HINTS);
}

export function scatter(
  c: Decoder,
  words: readonly Word[],
  type: TypeName,
  destinations: readonly Operand[],
  fit: Fit,
): void {
  if (type === 'b128') return c.writeQuad(destinations[0], words);
  const bits = bitsOf(type);
  destinations.forEach((destination, i) => {
    const first = (i * bits) >> 5;
    const value = bits < 32 ? words[first].shr((i * bits) & 31) : Int.fromWords(words.slice(first, first + bits / 32));
    c.write(destination, type, value, fit);
  });
}

export function gather(c: Decoder, type: TypeName, sources: readonly Operand[], fit: Fit): Word[] {
  if (type === 'b128') return [...c.readQuad(sources[0])];
  const bits = bitsOf(type);
  const values = sources.map((source) => c.read(source, type, fit));
  if (bits >= 32) return values.flatMap((value) => value.words);
  const words: Word[] = [];
  values.forEach(({ low, signed }, i) => {
    const part = (signed ? low.field(0, bits) : low).shl((i * bits) & 31);
    words[(i * bits) >> 5] = part.or(words[(i * bits) >> 5] ?? 0);
  });
  return words;
}

function transfer(c: Decoder, address: number, data: number): [Access, TypeName, readonly Operand[]] {
  const polls = /\.(?:volatile|relaxed|acquire|cv)\./.test(c.instruction.opcode);
  c.ignore(ORDERING);
  skipHints(c);
  const space = spaceOf(c);
  const count = Number(c.option(['v2', 'v4', 'v8'])?.[1] ?? 1);
  const type = c.type(['b8', ...BYTES, ...VALUES]);
  const bytes = count * bytesOf(type);
  if (bytes > (type === 'b128' ? 16 : 32)) c.invalid('it moves too many bytes');
  return [{ space, address: c.address(address, space), bytes, polls }, type, c.elements(data, count)];
}

function load(c: Decoder): void {
  const [access, type, destinations] = transfer(c, 1, 0);
  scatter(c, c.machine.load(access), type, destinations, 'wider');
}

/** Asks for nothing that a program can observe. */
const hint: Definition = (c) => {
  spaceOf(c);
  c.ignore(/^L[12]/);
  c.operand(Math.max(c.operandCount - 1, 0));
};

function isIn(space: StateSpace, address: Int): Word {
  if (isWindowed(space)) return address.high!.eq(WINDOWS[space]);
  if (space === 'param') return address.sub(PARAMETER_WINDOW.address).lt(PARAMETER_WINDOW.size);
  const inWindow = address.sub(GLOBAL_WINDOW.start);
  const inBand = address.low
    .and(CONSTANT_BAND.period - 1)
    .sub(CONSTANT_BAND.offset)
    .lt(CONSTANT_BAND.size);
  const isConstant = inWindow.lt(GLOBAL_WINDOW.size / 2).and(inBand);
  return space === 'const' ? isConstant : inWindow.lt(GLOBAL_WINDOW.size).and(isConstant.not());
}

function requiredSpace(c: Decoder): StateSpace {
  const space = spaceOf(c);
  return space === 'generic' ? c.invalid('it needs a state space') : space;
}

export const movement: Family = {
  mov(c) {
    const count = Number(c.option(['v2', 'v4'])?.[1] ?? 1);
    const type = c.type(['pred', ...VALUES]);
    if (count > 1)
      return scatter(c, gather(c, type, c.elements(1, count), 'exact'), type, c.elements(0, count), 'exact');
    const [to, from] = [0, 1]
      .map((i) => c.operand(i))
      .map((operand) => (operand.kind === 'vector' ? operand.items : [operand]));
    if (to.length === 1 && from.length === 1)
      return type === 'b128' ? c.writeQuad(0, c.readQuad(1)) : c.write(0, type, c.read(1, type));
    const bits = bitsOf(type) / Math.max(to.length, from.length);
    if (![8, 16, 32, 64].includes(bits)) c.invalid('its vector does not divide its type');
    const part = `b${bits}` as TypeName;
    if (to.length > 1) scatter(c, gather(c, type, from, 'exact'), part, to, 'exact');
    else scatter(c, gather(c, part, from, 'exact'), type, to, 'exact');
  },

  ld: load,
  ldu: load,

  st(c) {
    const [access, type, sources] = transfer(c, 0, 1);
    c.machine.store(access, gather(c, type, sources, 'wider'));
  },

  cvta(c) {
    const fromGeneric = c.has('to');
    const space = requiredSpace(c);
    const type = c.type(fromGeneric && isWindowed(space) ? ['u32', 'u64'] : ['u64']);
    const address = c.read(1, type, 'wider');
    if (!fromGeneric) c.write(0, type, genericAddress(space, address));
    else c.write(0, type, isWindowed(space) ? address.low : address);
  },

  isspacep: (c) => c.write(0, 'pred', isIn(requiredSpace(c), c.pointer(1).widen())),

  istypep(c) {
    const tag = REFERENCE_TAGS[c.type(['texref', 'samplerref', 'surfref'])];
    c.write(0, 'pred', c.read(1, 'u64').high!.field(tag - 32, 1, true));
  },

  prefetch: hint,
  prefetchu: hint,
  applypriority: hint,
  // What it leaves in memory is unspecified, so the old bytes will do.
  discard: hint,

  createpolicy(c) {
    c.required(['range', 'fractional', 'cvt']);
    hint(c);
    c.write(0, c.type(['b64']), Int.constant(0, true));
  },
};
