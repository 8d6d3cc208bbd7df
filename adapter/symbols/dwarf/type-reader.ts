import { lazy } from '../lazy';
import { displayName, lastName } from '../names';
import {
  arrayOf,
  BFLOAT16,
  BOOL,
  CHAR,
  DOUBLE,
  FLOAT,
  HALF,
  indirect,
  integerType,
  opaque,
  pointerTo,
  spell,
  VOID,
} from '../types';
import type { Member, StructType, Type } from '../types';
import { AT, ENCODING, TAG } from './constants';
import type { Entry } from './entries';
import { constantOf, memberOffsetOf } from './locations';

const UNKNOWN = opaque('?');
const INTEGER_SIZES = [1, 2, 4, 8, 16];
/** The toolkit defines these as structs around their bits. */
const WRAPPED_FLOATS = new Map([HALF, BFLOAT16].map((type) => [type.name, type]));
const LAMBDA = /^_Z.*Ul.*E\d*_E?(_\d+)?$/;
/** nvcc describes a base class as a member with such a name. */
const BASE_MEMBER = /^__[bv]_/;

/** Before a mangled name: that class without its tail padding, as a base of another. */
const SUBOBJECT = '__SO__';

/** Types inside types. Only damaged information goes deeper. */
const MAX_DEPTH = 200;

const types = new WeakMap<Entry, Type>();
let depth = 0;
/** The structs whose members are being read. */
const unfinished = new Set<StructType['members']>();

/** The type that an entry describes. No entry means `void`. */
export function typeOf(entry: Entry | undefined): Type {
  if (!entry) return VOID;
  if (!types.has(entry)) {
    // Ends a cycle in damaged information.
    types.set(entry, UNKNOWN);
    if (++depth <= MAX_DEPTH) types.set(entry, readType(entry));
    depth--;
  }
  return types.get(entry)!;
}

function readType(entry: Entry): Type {
  switch (entry.tag) {
    case TAG.base:
      return baseType(entry);
    case TAG.enumeration:
      return enumType(entry);
    case TAG.pointer:
      return pointerTo(indirect(typeOf(entry.type)));
    case TAG.reference:
      return pointerTo(indirect(typeOf(entry.type)), '&');
    case TAG.rvalueReference:
      return pointerTo(indirect(typeOf(entry.type)), '&&');
    case TAG.const:
      return qualified(typeOf(entry.type), 'const');
    case TAG.volatile:
      return qualified(typeOf(entry.type), 'volatile');
    case TAG.restrict:
      return typeOf(entry.type);
    case TAG.typedef:
      return { ...typeOf(entry.type), name: nameOf(entry), suffix: undefined };
    case TAG.array:
      return entry.children.reduceRight((element, range) => arrayOf(element, lengthOf(range)), typeOf(entry.type));
    case TAG.struct:
    case TAG.class:
    case TAG.union:
      return structType(entry);
    case TAG.subroutineType: {
      const parameters = entry.children.map((parameter) => spell(typeOf(parameter.type)));
      return { ...opaque(spell(typeOf(entry.type))), suffix: `(${parameters.join(', ')})` };
    }
    default:
      return opaque(nameOf(entry));
  }
}

function nameOf({ name = '' }: Entry): string {
  if (LAMBDA.test(name)) return 'lambda';
  if (name.startsWith(SUBOBJECT)) return displayName(`_Z${name.slice(SUBOBJECT.length)}`);
  // Versions of nvcc differ in how they space template arguments.
  return /^(__C\d+)?$/.test(name) ? '(unnamed)' : displayName(name).replace(/, */g, ', ');
}

function lengthOf(range: Entry): number {
  return Math.max(0, range.number(AT.count) ?? (range.number(AT.upperBound) ?? -1) + 1);
}

function qualified(type: Type, qualifier: string): Type {
  return { ...type, name: type.name.endsWith('*') ? type.name + qualifier : `${qualifier} ${type.name}` };
}

function baseType(entry: Entry): Type {
  const [name, size, encoding] = [nameOf(entry), entry.number(AT.byteSize) ?? 0, entry.number(AT.encoding)];
  if (encoding === ENCODING.boolean) return BOOL;
  if (name === CHAR.name) return CHAR;
  if (encoding === ENCODING.float) {
    const type = [HALF, FLOAT, DOUBLE].find((candidate) => candidate.size === size);
    return type ? { ...type, name } : opaque(name);
  }
  const signed = encoding === ENCODING.signed || encoding === ENCODING.signedChar;
  return INTEGER_SIZES.includes(size) ? { ...integerType(size, signed), name } : opaque(name);
}

function enumType(entry: Entry): Type {
  const size = entry.number(AT.byteSize) ?? 0;
  if (!INTEGER_SIZES.includes(size)) return opaque(nameOf(entry));
  const enumerators = entry.children.map((child) => ({ name: nameOf(child), value: constantOf(child) ?? 0n }));
  const underlying = typeOf(entry.type);
  // nvcc names no underlying type, so it is signed unless an enumerator needs the top bit.
  const fitsSigned = enumerators.every(({ value }) => value < 1n << BigInt(8 * size - 1));
  const signed = underlying.kind === 'integer' ? underlying.signed : fitsSigned;
  return { kind: 'integer', name: nameOf(entry), size, signed, enumerators };
}

function structType(entry: Entry): Type {
  const name = nameOf(entry);
  const size = entry.number(AT.byteSize);
  if (size === undefined || entry.own(AT.declaration)) return opaque(name);
  const lambda = LAMBDA.test(entry.name ?? '');
  const members: StructType['members'] = lazy(() => {
    unfinished.add(members);
    // The one capture that has no name is `this`.
    const all = entry.children.flatMap((child) => membersOf(child, child.name ?? (lambda ? 'this' : '')));
    unfinished.delete(members);
    return all;
  });
  return WRAPPED_FLOATS.get(name) ?? { kind: 'struct', name, size, members, lambda };
}

/** False for a member that holds the struct that it is in, so that every walk through members ends. */
function isBounded(type: Type): boolean {
  if (type.kind === 'array') return isBounded(type.element);
  if (type.kind !== 'struct') return true;
  if (unfinished.has(type.members) || unfinished.size > MAX_DEPTH) return false;
  type.members();
  return true;
}

/** An anonymous union or struct gives its members in its place, and a base with no data gives nothing. */
function membersOf(entry: Entry, name: string): Member[] {
  const offset = memberOffsetOf(entry);
  const isData = (entry.tag === TAG.member && !entry.own(AT.declaration)) || entry.tag === TAG.inheritance;
  if (!isData || offset === undefined) return [];
  const type = typeOf(entry.type);
  if (!isBounded(type)) return [];
  const base = entry.tag === TAG.inheritance || BASE_MEMBER.test(name);
  if (name && !base) return [{ name: lastName(name), type, offset, ...bitFieldOf(entry, offset, type) }];
  const inner = type.kind === 'struct' ? type.members() : [];
  if (base) return inner.length > 0 ? [{ name: type.name, type, offset, base, virtual: name.startsWith('__v_') }] : [];
  return inner.map((member) => ({ ...member, offset: offset + member.offset }));
}

function bitFieldOf(entry: Entry, offset: number, type: Type): Pick<Member, 'offset' | 'bits'> | undefined {
  const width = entry.number(AT.bitSize);
  if (width === undefined || width < 1 || width > 8 * type.size) return undefined;
  // DWARF counts from the top of the storage unit. In a packed struct the count can be negative.
  const raw = entry.get(AT.bitOffset);
  const fromTop = typeof raw === 'bigint' ? Number(BigInt.asIntN(32, raw)) : (entry.number(AT.bitOffset) ?? 0);
  const start = 8 * (entry.number(AT.byteSize) ?? type.size) - fromTop - width;
  return { offset: offset + (start >> 3), bits: { start: start & 7, width } };
}
