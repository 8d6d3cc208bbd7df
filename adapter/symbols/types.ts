import { bytesOf, isSigned, type TypeName } from '../../emulator/index';

interface Named {
  /** C++ spells a type on both sides of the declared name: `float (*` and `)[8]`. */
  readonly name: string;
  readonly suffix?: string;
  /** In bytes. */
  readonly size: number;
}

export interface IntegerType extends Named {
  readonly kind: 'integer';
  readonly signed: boolean;
  /** The bits of a bit field, which decide what it is promoted to. */
  readonly width?: number;
  readonly style?: 'bool' | 'char';
  readonly enumerators?: readonly { readonly name: string; readonly value: bigint }[];
}

export interface FloatType extends Named {
  readonly kind: 'float';
  readonly format: 'half' | 'bfloat16' | 'float' | 'double';
}

export interface PointerType extends Named {
  readonly kind: 'pointer';
  readonly target: Type;
  readonly reference: boolean;
}

export interface ArrayType extends Named {
  readonly kind: 'array';
  readonly element: Type;
  readonly length: number;
}

/** Also a class, a union or a lambda. */
export interface StructType extends Named {
  readonly kind: 'struct';
  readonly lambda?: boolean;
  /** Reached through a pointer, so it may be part of a larger object that keeps its virtual bases elsewhere. */
  readonly indirect?: boolean;
  /** Read on first use, since a member can point back at its struct. Copies under other names share this function. */
  readonly members: () => readonly Member[];
}

export interface Member {
  readonly name: string;
  readonly type: Type;
  readonly offset: number;
  readonly base?: boolean;
  readonly virtual?: boolean;
  /** For a bit field: its width, and where it starts in the byte at `offset`. */
  readonly bits?: { readonly start: number; readonly width: number };
}

export type ScalarType = IntegerType | FloatType | PointerType;
/** An opaque type has no value to show: `void`, a function, or one that the compiler did not describe. */
export type Type = ScalarType | ArrayType | StructType | (Named & { readonly kind: 'opaque' });

const INTEGER_NAMES: Record<number, string> = { 1: 'char', 2: 'short', 4: 'int', 8: 'long', 16: '__int128' };

export function integerType(size: number, signed: boolean): IntegerType {
  const sign = !signed ? 'unsigned ' : size === 1 ? 'signed ' : '';
  return { kind: 'integer', name: sign + INTEGER_NAMES[size], size, signed };
}

export const opaque = (name: string): Type => ({ kind: 'opaque', name, size: 0 });

export const VOID = opaque('void');
export const BOOL: IntegerType = { kind: 'integer', name: 'bool', size: 1, signed: false, style: 'bool' };
export const CHAR: IntegerType = { kind: 'integer', name: 'char', size: 1, signed: true, style: 'char' };
export const INT = integerType(4, true);
export const UNSIGNED = integerType(4, false);
export const LONG = integerType(8, true);
export const UNSIGNED_LONG = integerType(8, false);
export const HALF: FloatType = { kind: 'float', name: '__half', size: 2, format: 'half' };
export const BFLOAT16: FloatType = { kind: 'float', name: '__nv_bfloat16', size: 2, format: 'bfloat16' };
export const FLOAT: FloatType = { kind: 'float', name: 'float', size: 4, format: 'float' };
export const DOUBLE: FloatType = { kind: 'float', name: 'double', size: 8, format: 'double' };

export function isScalar(type: Type): type is ScalarType {
  return type.kind === 'integer' || type.kind === 'float' || type.kind === 'pointer';
}

export function spell(type: Type): string {
  return type.name + (type.suffix ?? '');
}

export function pointerTo(target: Type, sign: '*' | '&' | '&&' = '*'): PointerType {
  const { suffix = '' } = target;
  const wrap = suffix !== '' && !suffix.startsWith(')');
  const name = target.name + (target.name.endsWith('*') ? '' : ' ') + (wrap ? '(' : '') + sign;
  return { kind: 'pointer', name, suffix: (wrap ? ')' : '') + suffix, size: 8, target, reference: sign !== '*' };
}

export const indirect = (type: Type): Type => (type.kind === 'struct' ? { ...type, indirect: true } : type);

export function arrayOf(element: Type, length: number): ArrayType {
  const suffix = `[${length || ''}]${element.suffix ?? ''}`;
  return { kind: 'array', name: element.name, suffix, size: element.size * length, element, length };
}

/** A type such as `float4` or `dim3`. */
export function vectorOf(name: string, element: Type, length: number): StructType {
  const members = [...'xyzw'.slice(0, length)].map((axis, i) => ({
    name: axis,
    type: element,
    offset: i * element.size,
  }));
  return { kind: 'struct', name, size: element.size * length, members: () => members };
}

/** The members on the way to `name`, through base classes. */
export function findMember(type: StructType, name: string): Member[] | undefined {
  const own = type.members().find((member) => member.name === name);
  if (own) return [own];
  for (const member of type.members()) {
    const inherited = member.base && member.type.kind === 'struct' && findMember(member.type, name);
    if (inherited) return [member, ...inherited];
  }
  return undefined;
}

export function memberNames(type: Type): string[] {
  if (type.kind !== 'struct') return [];
  return type.members().flatMap((member) => (member.base ? memberNames(member.type) : member.name));
}

const PTX_TYPES: Partial<Record<TypeName, Type>> = {
  ...{ pred: BOOL, f16: HALF, bf16: BFLOAT16, f32: FLOAT, f64: DOUBLE },
  ...{ b16: integerType(2, true), b32: INT, b64: LONG },
};

/** How to read what PTX declares, under its PTX name. Compilers keep `int` in untyped registers, so those are signed. */
export function typeOfPtx(name: TypeName): Type {
  return { ...(PTX_TYPES[name] ?? integerType(bytesOf(name), isSigned(name))), name: `.${name}` };
}
