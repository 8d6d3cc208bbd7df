import { matches, type Expected } from './forms';
import { FORMATS, type FloatType, type Format, type Real, type Rounding } from './ieee';

type Reference = (...operands: bigint[]) => Expected;

export const elementOf = (type: string) => type.replace(/x2$/, '') as FloatType;
export const has = (opcode: string, modifier: string) => opcode.split('.').includes(modifier);
export const roundingOf = (opcode: string) => (/\.(rna|r[nzmp])i?\./.exec(opcode)?.[1] ?? 'rn') as Rounding;

/** Rounds an exact result as the modifiers of the opcode say. */
export function finish(opcode: string, format: Format, exact: Real, flushes = has(opcode, 'ftz')): Expected {
  const rounded = format.encode(exact, roundingOf(opcode));
  const limit = (bits: bigint) => {
    if (format.isNaN(bits)) return has(opcode, 'sat') ? 0n : bits;
    if (has(opcode, 'sat')) return format.saturate(bits);
    if (has(opcode, 'relu') && bits >= format.sign) return 0n;
    return has(opcode, 'satfinite') && format.magnitude(bits) === format.infinity ? bits - 1n : bits;
  };
  // The specification leaves open whether .relu keeps -0, and whether .ftz looks before rounding or after it.
  const allowed = [limit(flushes ? format.flush(rounded) : rounded)];
  if (has(opcode, 'relu') && rounded === format.sign) allowed.push(rounded);
  if (flushes && format.magnitude(rounded) === format.smallestNormal)
    allowed.push(limit(format.flush(format.encode(exact, 'rz'))));
  return allowed.length === 1 ? allowed[0] : (actual) => allowed.includes(actual);
}

export function halves(type: string, low: Expected, high: Expected): Expected {
  return (actual) => matches(type, low, actual & 0xffffn) && matches(type, high, actual >> 16n);
}

/** Extends the reference for one element to the opcode's type, which may be a packed pair, and to its `.ftz`. */
export function elementwise(opcode: string, type: string, reference: Reference): Reference {
  const element = elementOf(type);
  const scalar: Reference = (...operands) =>
    reference(...operands.map((bits) => (has(opcode, 'ftz') ? FORMATS[element].flush(bits) : bits)));
  if (element === type) return scalar;
  return (...operands) =>
    halves(element, scalar(...operands.map((bits) => bits & 0xffffn)), scalar(...operands.map((bits) => bits >> 16n)));
}
