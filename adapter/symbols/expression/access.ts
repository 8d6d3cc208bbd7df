import { LONG, memberNames, pointerTo, spell, UNSIGNED_LONG, type PointerType, type Type } from '../types';
import { displacement } from './addresses';
import { Problem } from './error';
import type { Scalar } from './numbers';
import {
  addressOf,
  constant,
  convert,
  dereference,
  inMemory,
  mapped,
  memberNamed,
  misplaced,
  scalarOf,
  type Operand,
} from './operand';
import { commonType, either } from './operators';
import { sweepOf, type Sweep } from './sweep';

export function sizeOf(type: Type): Operand {
  if (type.size === 0) throw new Problem(`The size of ${spell(type)} is not known`);
  return constant(UNSIGNED_LONG, type.size);
}

export function pointee(operand: Operand): Operand {
  const pointer = scalarOf(operand);
  const { type } = pointer;
  if (type.kind !== 'pointer') throw new Problem(`A ${spell(type)} is not a pointer or an array`);
  if (type.target.kind === 'opaque')
    throw new Problem(`A ${spell(type)} has nothing to show. Cast it to another pointer type`);
  return dereference(pointer, type.target);
}

export function element(parent: Operand, index: Operand): Operand {
  const { type } = pointee(parent);
  if (index.type.kind !== 'integer')
    throw new Problem(`An index must be an integer, and this is a ${spell(index.type)}`);
  const [base, offset, { size }] = [scalarOf(parent), index.type.size < 8 ? index : convert(index, LONG), type];
  const addresses = (): Sweep =>
    displacement(parent.type.kind === 'array' ? parent.addresses!() : sweepOf(base), 0, sweepOf(offset), size);
  return inMemory(type, (thread) => Number(base.load(thread)) + size * Number(offset.load(thread)), false, addresses);
}

/** As in gdb, `.` and `->` both work on a struct and on a pointer to one. */
export function member(operand: Operand, name: string): Operand {
  const parent = operand.type.kind === 'pointer' || operand.type.kind === 'array' ? pointee(operand) : operand;
  const found = memberNamed(parent, name);
  if (found) return found;
  const names = memberNames(parent.type);
  throw new Problem(
    `${spell(parent.type)} has no member '${name}'${names.length ? `. It has ${names.join(', ')}` : ''}`,
  );
}

/** Where a base class, or the class itself, lies in an object. */
function offsetOfBase(derived: Type, base: Type): number | undefined {
  if (derived.kind !== 'struct' || base.kind !== 'struct') return undefined;
  if (derived.members === base.members) return 0;
  for (const part of derived.members()) {
    const inner = part.base ? offsetOfBase(part.type, base) : undefined;
    if (inner === undefined) continue;
    const problem = misplaced(derived, part);
    if (problem) throw problem;
    return part.offset + inner;
  }
  return undefined;
}

/** A cast between a class and its base moves a pointer, unless it is null. */
export function pointerCast(operand: Operand, to: PointerType): Operand {
  const { target } = operand.type as PointerType;
  const distance = offsetOfBase(target, to.target) ?? -(offsetOfBase(to.target, target) ?? 0);
  const move = (address: Scalar): Scalar => (distance === 0 || address === 0 ? address : Number(address) + distance);
  return mapped(to, [operand], move);
}

export function baseOf(operand: Operand, type: Type): Operand {
  if (offsetOfBase(operand.type, type) === undefined)
    throw new Problem(`A ${spell(operand.type)} cannot be converted to ${spell(type)}. Cast its address instead`);
  return dereference(pointerCast(addressOf(operand), pointerTo(type)), type);
}

export function conditional(condition: Operand, yes: Operand, no: Operand): Operand {
  const test = condition.load;
  const [first, second] = [yes.address, no.address];
  const alike = spell(yes.type) === spell(no.type);
  if (alike && first && second) return inMemory(yes.type, (thread) => (test(thread) !== 0 ? first : second)(thread));
  const [left, right] = [scalarOf(yes).type, scalarOf(no).type];
  const type = alike ? left : commonType(left, right);
  return either(condition, convert(yes, type), convert(no, type));
}
