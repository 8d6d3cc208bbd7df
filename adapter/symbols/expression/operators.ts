import { BOOL, FLOAT, INT, integerType, LONG, spell, UNSIGNED, UNSIGNED_LONG } from '../types';
import type { FloatType, IntegerType, PointerType, ScalarType } from '../types';
import {
  comparison,
  doubleOperator,
  floatOperator,
  narrowOperator,
  wideOperator,
  type ColumnOperator,
} from './column-operators';
import { Problem } from './error';
import { divisor, ROUNDERS, wrapperOf, type Scalar } from './numbers';
import { computed, constant, convert, mapped, scalarOf, type Load, type Operand } from './operand';
import { choice, operation, swept } from './sweep';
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

function applied<T extends ScalarType>(
  type: T,
  load: Load,
  inputs: Operand[],
  operator: string,
  apply: ColumnOperator,
): Operand<T> {
  return swept(computed(type, load, ...inputs), inputs, () => operation(type, inputs, operator, apply));
}

function integerOperation(operator: string, type: IntegerType, left: Operand, right: Operand): Operand<IntegerType> {
  const inputs = [convert(left, type), convert(right, type)];
  const [a, b] = inputs.map(({ load }) => load);
  const apply = type.size === 4 ? narrowOperator : wideOperator;
  if (type.size === 4 && operator in NARROW) {
    const low = NARROW[operator](a as Word, b as Word);
    return applied(type, type.signed ? low : (thread): number => low(thread) >>> 0, inputs, operator, apply);
  }
  const [compute, wrap] = [WIDE[operator], wrapperOf(type)];
  return applied(type, (thread) => wrap(compute(a(thread), b(thread))), inputs, operator, apply);
}

/** A count outside the width of the type shifts every bit out, as on the device. */
function shift(operator: string, left: Operand<IntegerType>, right: Operand): Operand<IntegerType> {
  const type = promoted(left.type);
  const bits = 8 * type.size;
  const clamp = (count: Scalar): Scalar => (count >= 0 && count < bits ? count : bits);
  return integerOperation(operator, type, left, mapped(type, [right], clamp));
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
  const inputs = [convert(left, type), convert(right, type)];
  const [a, b] = inputs.map(({ load }) => load);
  if (operator in COMPARISONS) return applied(BOOL, COMPARISONS[operator](a, b), inputs, operator, comparison);
  if (type.kind === 'integer') return integerOperation(operator, type, left, right);
  if (type.kind !== 'float' || !(operator in FLOATING)) return undefined;
  const [compute, round] = [FLOATING[operator], ROUNDERS[type.format]];
  if (type.size < 4) return mapped(type, inputs, (x, y) => round(compute(x as number, y as number)));
  const load: Load = (thread) => round(compute(a(thread) as number, b(thread) as number));
  return applied(type, load, inputs, operator, type.size === 4 ? floatOperator : doubleOperator);
}

/** Evaluates only the side that the test chooses. Both have one type. */
export function either(test: Operand, yes: Operand, no: Operand): Operand {
  const load: Load = (thread) => (test.load(thread) !== 0 ? yes : no).load(thread);
  return swept(computed(yes.type, load, test, yes, no), [], () => choice(test, yes, no));
}

export function binary(operator: string, left: Operand, right: Operand): Operand {
  const [first, second] = [scalarOf(left), scalarOf(right)];
  if (operator === '&&') return either(first, convert(second, BOOL), constant(BOOL, 0));
  if (operator === '||') return either(first, constant(BOOL, 1), convert(second, BOOL));
  const result = arithmetic(operator, first, second);
  if (!result) throw new Problem(`'${operator}' does not apply to ${spell(left.type)} and ${spell(right.type)}`);
  return result;
}

/** `!`, `~`, `+` and `-`. */
export function unary(operator: string, operand: Operand): Operand {
  const scalar = scalarOf(operand);
  const { type } = scalar;
  if (operator === '!') return mapped(BOOL, [scalar], (value) => (value === 0 ? 1 : 0));
  if (operator === '+') return convert(operand, commonType(type, type));
  if (type.kind === 'float' && operator === '-') return mapped(type, [scalar], (value) => -value);
  if (type.kind !== 'integer') throw new Problem(`'${operator}' does not apply to ${spell(type)}`);
  return binary('-', constant(INT, operator === '-' ? 0 : -1), operand);
}
