import { fromSmall, SMALL_FORMATS } from '../values/small-floats';
import type { Word } from '../values/word';

/** The width in bits of each type of matrix element. */
export const ELEMENT_BITS = {
  ...{ b1: 1, u4: 4, s4: 4, u8: 8, s8: 8, s32: 32 },
  ...{ e4m3: 8, e5m2: 8, f16: 16, bf16: 16, tf32: 32, f32: 32, f64: 64 },
} as const;

export type ElementType = keyof typeof ELEMENT_BITS;
export const ELEMENT_TYPES = Object.keys(ELEMENT_BITS) as ElementType[];

/** A tensor core ignores the other bits of a tf32. */
export const TF32_BITS = ~0x1fff;

/** An element of a register, as an integer or the bits of an f32. Single bits stay together, 32 to a word. */
export function elementOf(word: Word, start: number, type: ElementType): Word {
  const bits = ELEMENT_BITS[type];
  if (bits === 32 || bits === 1) return type === 'tf32' ? word.and(TF32_BITS) : word;
  const field = word.field(start, bits, type[0] === 's');
  return type in SMALL_FORMATS ? fromSmall(field, SMALL_FORMATS[type as keyof typeof SMALL_FORMATS]).bits.low : field;
}
