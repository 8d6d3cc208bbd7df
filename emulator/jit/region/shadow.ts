import { Word, type Scalar } from '../../isa/values/word';
import { COMPUTED, ROW, ROWS, SHADOW_ROWS, TEXTURE, WARP } from '../state';
import type { Cell } from './cells';

/** What is known about a word: which bits were never written, and for those, the site that loaded them. */
export interface Shadow {
  readonly bits: Word;
  /** With `COMPUTED` if arithmetic has been done on them. It means nothing where `bits` is zero. */
  readonly origin: Word;
}

const DEFINED: Shadow = { bits: Word.of(0), origin: Word.of(0) };
const isDefined = ({ bits }: Shadow): boolean => bits.constant === 0;

/** The cells of a cell's bits and origin. Nothing for what is always defined. */
export function shadowCells({ base, offset, single }: Cell): [Cell, Cell] | undefined {
  if (single || base === 'target' || (base === 'warp' && offset < WARP.exchange)) return undefined;
  if (base !== 'fixed')
    return [
      { base, offset, plane: 1 },
      { base, offset, plane: 2 },
    ];
  if (offset >= TEXTURE.handle && offset < TEXTURE.lanes + TEXTURE.plane)
    return [
      { base, offset: offset + TEXTURE.plane },
      { base, offset: offset + 2 * TEXTURE.plane },
    ];
  const data = offset - ROWS.data;
  return data >= 0 && data < 8 * ROW
    ? [
        { base, offset: SHADOW_ROWS.bits + data },
        { base, offset: SHADOW_ROWS.origins + data },
      ]
    : undefined;
}

export function merge(parts: readonly Shadow[]): Shadow {
  const undefinedParts = parts.filter((part) => !isDefined(part));
  if (undefinedParts.length < 2) return undefinedParts[0] ?? DEFINED;
  return {
    bits: undefinedParts.map(({ bits }) => bits).reduce((a, b) => a.or(b)),
    origin: undefinedParts.map(({ bits, origin }) => bits.eq(0).select(0, origin)).reduce((a, b) => a.max(b)),
  };
}

const withBits = (shadow: Shadow, change: (bits: Word) => Word): Shadow =>
  isDefined(shadow) ? shadow : { ...shadow, bits: change(shadow.bits) };
export const within = (shadow: Shadow, mask: Word): Shadow => withBits(shadow, (bits) => bits.and(mask));
const everywhere = (shadow: Shadow): Shadow => withBits(shadow, (bits) => bits.ne(0));
/** A carry goes only upwards. */
const carried = (shadow: Shadow): Shadow => withBits(shadow, (bits) => bits.or(Word.of(0).sub(bits)));
const computed = (shadow: Shadow): Shadow =>
  isDefined(shadow) ? shadow : { ...shadow, origin: shadow.origin.or(COMPUTED) };

function shuffled(a: Shadow, b: Shadow, lanes: readonly number[]): Shadow {
  if (isDefined(a) && isDefined(b)) return DEFINED;
  return { bits: Word.shuffle(a.bits, b.bits, lanes), origin: Word.shuffle(a.origin, b.origin, lanes) };
}

/** For an operation in which any bit of an input can change any bit of the result. */
function opaque({ operation, detail }: Word, inputs: readonly Shadow[]): Shadow {
  const all = merge(inputs);
  const pick = (shadow: Shadow, ...lanes: number[]): Shadow => shuffled(shadow, shadow, lanes);
  if (operation.includes('_low_')) return pick(all, 0, 0, 1, 1);
  if (operation.includes('_high_')) return pick(all, 2, 2, 3, 3);
  if (!(operation === 'each' ? (detail as Scalar).from : operation).includes('64x2')) return all;
  const pairs = merge([all, pick(all, 1, 0, 3, 2)]);
  return operation.endsWith('_zero') ? pick(pairs, 0, 2, 0, 2) : pairs;
}

/** Derives the shadow of any expression from those of its cells, so that no instruction has to define its own. */
export class Shadows {
  private readonly known = new Map<Word, Shadow>();

  /** `products` are shifts that stand for a multiplication or division. */
  constructor(private readonly products: ReadonlySet<Word>) {}

  of(word: Word): Shadow {
    let shadow = word.uniform ? DEFINED : this.known.get(word);
    if (!shadow) {
      shadow = this.derive(word);
      this.known.set(word, this.products.has(word) ? (shadow = computed(shadow)) : shadow);
    }
    return shadow;
  }

  private derive(word: Word): Shadow {
    if (word.operation === 'input') {
      const [bits, origin] = shadowCells(word.detail as Cell)?.map((cell) => Word.input(cell, false)) ?? [];
      return bits ? { bits, origin } : DEFINED;
    }
    const inputs = word.inputs.map((input) => this.of(input));
    if (inputs.every(isDefined)) return DEFINED;
    return moved(word, inputs) ?? computed(calculated(word, inputs));
  }
}

/** The operations that take values apart and put them together, followed to the bit. */
function moved(
  { operation, detail, inputs: [a, b, mask] }: Word,
  [first, second, third]: readonly Shadow[],
): Shadow | undefined {
  const scalar = operation === 'each' ? String((detail as Scalar).operation) : operation;
  if (/^i(32x4|32|64)\.sh/.test(scalar)) {
    const shift = (bits: Word): Word =>
      operation === 'each' ? Word.each(detail as Scalar, bits, b) : Word.apply(operation, bits, b);
    // In 64 bits, what is undefined may move to the other word, whose origin must then go with it.
    const origin =
      scalar.startsWith('i64') && !isDefined(first)
        ? merge([first, shuffled(first, first, [1, 0, 3, 2])]).origin
        : first.origin;
    return merge([withBits({ ...first, origin }, shift), everywhere(second)]);
  }
  switch (operation) {
    case 'shuffle':
      return shuffled(first, second, detail as number[]);
    // Outside an exchange, a swizzle keeps each lane's bytes in that lane.
    case 'i8x16.swizzle':
      return merge([withBits(first, (bits) => Word.apply(operation, bits, b)), everywhere(second)]);
    case 'v128.not':
      return first;
    case 'v128.and':
      return merge([within(first, b.or(second.bits)), within(second, a)]);
    case 'v128.andnot':
      return merge([within(first, b.not().or(second.bits)), within(second, a)]);
    case 'v128.or':
      return merge([within(first, b.not().or(second.bits)), within(second, a.not())]);
    case 'v128.bitselect':
      return merge([within(first, mask), within(second, mask.not()), within(third, a.xor(b))]);
    default:
      return undefined;
  }
}

function calculated(word: Word, inputs: readonly Shadow[]): Shadow {
  const [a, b] = word.inputs;
  switch (word.operation) {
    case 'v128.xor':
      return merge(inputs);
    case 'i32x4.add':
    case 'i32x4.sub':
      return carried(merge(inputs));
    // A factor that is known to be zero settles it.
    case 'i32x4.mul':
      return within(carried(merge(inputs)), a.or(inputs[0].bits).ne(0).and(b.or(inputs[1].bits).ne(0)));
    // One defined bit that differs settles it.
    case 'i32x4.eq':
      return withBits(merge(inputs), (bits) => bits.ne(0).and(a.xor(b).and(bits.not()).eq(0)));
    default:
      return everywhere(opaque(word, inputs));
  }
}
