import { SMALL_FORMATS, valueOfSmall } from '../values/rounding';

/** The width in bits of each type of matrix element. */
export const ELEMENT_BITS = {
  ...{ b1: 1, u4: 4, s4: 4, u8: 8, s8: 8, s32: 32 },
  ...{ e4m3: 8, e5m2: 8, f16: 16, bf16: 16, tf32: 32, f32: 32, f64: 64 },
} as const;

export type ElementType = keyof typeof ELEMENT_BITS;
export const ELEMENT_TYPES = Object.keys(ELEMENT_BITS) as ElementType[];

/** A tensor core ignores the other bits of a tf32. */
export const TF32_BITS = ~0x1fff;

const tables = new Map<ElementType, Float32Array>();

/** The value of each bit pattern of a type narrower than a word. */
export function valuesOf(type: ElementType): Float32Array {
  let table = tables.get(type);
  if (table) return table;
  const spare = 32 - ELEMENT_BITS[type];
  const format = type in SMALL_FORMATS ? SMALL_FORMATS[type as keyof typeof SMALL_FORMATS] : undefined;
  table = new Float32Array(2 ** ELEMENT_BITS[type]).map((_, bits) =>
    format ? valueOfSmall(bits, format) : type[0] === 's' ? (bits << spare) >> spare : bits,
  );
  tables.set(type, table);
  return table;
}
