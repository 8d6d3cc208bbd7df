/** The width in bits of each PTX type. */
const WIDTHS = {
  pred: 1,
  ...{ b8: 8, b16: 16, b32: 32, b64: 64, b128: 128 },
  ...{ u8: 8, u16: 16, u32: 32, u64: 64 },
  ...{ s8: 8, s16: 16, s32: 32, s64: 64 },
  ...{ f16: 16, bf16: 16, f16x2: 32, bf16x2: 32, f32: 32, f64: 64 },
  ...{ texref: 64, samplerref: 64, surfref: 64 },
} as const;

export type TypeName = keyof typeof WIDTHS;

export function isTypeName(name: string): name is TypeName {
  return Object.hasOwn(WIDTHS, name);
}

export function bitsOf(type: TypeName): number {
  return WIDTHS[type];
}

export function bytesOf(type: TypeName): number {
  return Math.ceil(WIDTHS[type] / 8);
}

export function isSigned(type: TypeName): boolean {
  return type[0] === 's';
}

export function isFloat(type: TypeName): boolean {
  return type[0] === 'f' || type.startsWith('bf');
}

export function alignUp(value: number, alignment: number): number {
  return Math.ceil(value / alignment) * alignment;
}
