import { BOOL, FLOAT, INT, integerType, LONG, spell, UNSIGNED, UNSIGNED_LONG } from '../types';
import type { FloatType, IntegerType, PointerType, ScalarType } from '../types';
import { Problem } from './error';
import { ROUNDERS, wrapperOf, type Scalar } from './numbers';
import { computed, constant, convert, scalarOf, type Load, type Operand } from './operand';
import type { Thread } from './thread';

type Word = (thread: Thread) => number;
type Operation<T = Scalar> = (a: T, b: T) => T;

/** The exact result, from the fast operation where a `number` holds it. */
function exact(fast: Operation<number>, slow: Operation<bigint>): Operation {
  return (a, b) => {
    const result = typeof a === 'number' && typeof b === 'number' ? fast(a, b) : NaN;
    return Number.isSafeInteger(result) ? result : slow(BigInt(a), BigInt(b));
  };
}

function divisor<T extends Scalar>(value: T): T {
  if (!value) throw new Problem('Division by zero');
  return value;
}

/** JavaScript's bit operators see 32 bits, which is enough where both operands fit in them. */
function bitwise(fast: Operation<number>, slow: Operation<bigint>): Operation {
  return exact((a, b) => ((a | 0) === a && (b | 0) === b ? fast(a, b) : NaN), slow);
}

// prettier-ignore
const WIDE: Record<string, Operation> = {
  '+': exact((a, b) => a + b, (a, b) => a + b),
  '-': exact((a, b) => a - b, (a, b) => a - b),
  '*': exact((a, b) => a * b, (a, b) => a * b),
  '/': exact((a, b) => Math.trunc(a / b), (a, b) => a / divisor(b)),
  '%': exact((a, b) => a % b, (a, b) => a % divisor(b)),
  '&': bitwise((a, b) => a & b, (a, b) => a & b),
  '|': bitwise((a, b) => a | b, (a, b) => a | b),
  '^': bitwise((a, b) => a ^ b, (a, b) => a ^ b),
  '<<': exact((a, b) => a * 2 ** b, (a, b) => a << b),
  '>>': exact((a, b) => Math.floor(a / 2 ** b), (a, b) => a >> b),
};

/** For `int`, and for `unsigned` once the result is read that way. */
const NARROW: Record<string, (a: Word, b: Word) => Word> = {
  '+': (a, b) => (thread) => (a(thread) + b(thread)) | 0,
  '-': (a, b) => (thread) => (a(thread) - b(thread)) | 0,
  '*': (a, b) => (thread) => Math.imul(a(thread), b(thread)),
  '/': (a, b) => (thread) => (a(thread) / divisor(b(thread))) | 0,
  '%': (a, b) => (thread) => (a(thread) % divisor(b(thread))) | 0,
  '&': (a, b) => (thread) => a(thread) & b(thread),
  '|': (a, b) => (thread) => a(thread) | b(thread),
  '^': (a, b) => (thread) => a(thread) ^ b(thread),
  '<<': (a, b) => (thread) => (a(thread) * 2 ** b(thread)) | 0,
};

const FLOATING: Record<string, Operation<number>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

const COMPARISONS: Record<string, (a: Load, b: Load) => Load> = {
  '==': (a, b) => (thread) => (a(thread) === b(thread) ? 1 : 0),
  '!=': (a, b) => (thread) => (a(thread) !== b(thread) ? 1 : 0),
  '<': (a, b) => (thread) => (a(thread) < b(thread) ? 1 : 0),
  '>': (a, b) => (thread) => (a(thread) > b(thread) ? 1 : 0),
  '<=': (a, b) => (thread) => (a(thread) <= b(thread) ? 1 : 0),
  '>=': (a, b) => (thread) => (a(thread) >= b(thread) ? 1 : 0),
};

function promoted({ size, signed, width = 8 * size }: IntegerType): IntegerType {
  if (width < 32) return INT;
  if (width === 32) return signed ? INT : UNSIGNED;
  return size > 8 ? integerType(size, signed) : signed ? LONG : UNSIGNED_LONG;
}

/** The usual arithmetic conversions. A 16-bit float meets any other type as a `float`. */
export function commonType(a: ScalarType, b: ScalarType): ScalarType {
  if (a.kind === 'pointer' || b.kind === 'pointer') return a.kind === 'pointer' ? a : b;
  if (a.kind === 'integer' && b.kind === 'integer') {
    const [left, right] = [promoted(a), promoted(b)];
    return left.size > right.size || (left.size === right.size && !left.signed) ? left : right;
  }
  const floats = [a, b].filter((type): type is FloatType => type.kind === 'float');
  if (floats[0].format === floats[1]?.format) return floats[0];
  return floats.find(({ format }) => format === 'double') ?? FLOAT;
}

function integerOperation(operator: string, type: IntegerType, left: Operand, right: Operand): Operand<IntegerType> {
  const [a, b] = [convert(left, type).load, convert(right, type).load];
  if (type.size === 4 && operator in NARROW) {
    const low = NARROW[operator](a as Word, b as Word);
    return computed(type, type.signed ? low : (thread): number => low(thread) >>> 0, left, right);
  }
  const [operation, wrap] = [WIDE[operator], wrapperOf(type)];
  return computed(type, (thread) => wrap(operation(a(thread), b(thread))), left, right);
}

/** A count outside the width of the type shifts every bit out, as on the device. */
function shift(operator: string, left: Operand<IntegerType>, right: Operand): Operand<IntegerType> {
  const type = promoted(left.type);
  const [bits, { load }] = [8 * type.size, right];
  const clamp = (count: Scalar): Scalar => (count >= 0 && count < bits ? count : bits);
  const count = computed(type, (thread) => clamp(load(thread)), right);
  return integerOperation(operator, type, left, count);
}

function strideOf({ target }: PointerType): Operand {
  if (target.size === 0) throw new Problem(`A ${spell(target)} has no size. Cast the pointer to another type first`);
  return constant(LONG, target.size);
}

function pointerArithmetic(
  operator: string,
  left: Operand<ScalarType>,
  right: Operand<ScalarType>,
): Operand | undefined {
  if (left.type.kind !== 'pointer') return operator === '+' ? pointerArithmetic(operator, right, left) : undefined;
  if (right.type.kind === 'pointer' && operator === '-')
    return integerOperation('/', LONG, integerOperation('-', LONG, left, right), strideOf(left.type));
  if (right.type.kind !== 'integer' || (operator !== '+' && operator !== '-')) return undefined;
  const offset = integerOperation('*', LONG, right, strideOf(left.type));
  return { ...integerOperation(operator, UNSIGNED_LONG, left, offset), type: left.type };
}

function arithmetic(operator: string, left: Operand<ScalarType>, right: Operand<ScalarType>): Operand | undefined {
  const type = commonType(left.type, right.type);
  if (type.kind === 'pointer' && !(operator in COMPARISONS)) return pointerArithmetic(operator, left, right);
  if (type.kind === 'integer' && (operator === '<<' || operator === '>>'))
    return shift(operator, left as Operand<IntegerType>, right);
  const [a, b] = [convert(left, type).load, convert(right, type).load];
  if (operator in COMPARISONS) return computed(BOOL, COMPARISONS[operator](a, b), left, right);
  if (type.kind === 'integer') return integerOperation(operator, type, left, right);
  if (type.kind !== 'float' || !(operator in FLOATING)) return undefined;
  const [operation, round] = [FLOATING[operator], ROUNDERS[type.format]];
  return computed(type, (thread) => round(operation(a(thread) as number, b(thread) as number)), left, right);
}

export function binary(operator: string, left: Operand, right: Operand): Operand {
  const [first, second] = [scalarOf(left), scalarOf(right)];
  const [a, b] = [first.load, second.load];
  if (operator === '&&') return computed(BOOL, (thread) => (a(thread) !== 0 && b(thread) !== 0 ? 1 : 0), left, right);
  if (operator === '||') return computed(BOOL, (thread) => (a(thread) !== 0 || b(thread) !== 0 ? 1 : 0), left, right);
  const result = arithmetic(operator, first, second);
  if (!result) throw new Problem(`'${operator}' does not apply to ${spell(left.type)} and ${spell(right.type)}`);
  return result;
}

/** `!`, `~`, `+` and `-`. */
export function unary(operator: string, operand: Operand): Operand {
  const { type, load } = scalarOf(operand);
  if (operator === '!') return computed(BOOL, (thread) => (load(thread) === 0 ? 1 : 0), operand);
  if (operator === '+') return convert(operand, commonType(type, type));
  if (type.kind === 'float' && operator === '-') return computed(type, (thread) => -load(thread), operand);
  if (type.kind !== 'integer') throw new Problem(`'${operator}' does not apply to ${spell(type)}`);
  return binary('-', constant(INT, operator === '-' ? 0 : -1), operand);
}
