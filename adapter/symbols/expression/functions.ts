import { BOOL, DOUBLE, FLOAT, INT, LONG, UNSIGNED, UNSIGNED_LONG, type FloatType, type ScalarType } from '../types';
import { Problem } from './error';
import { decoderOf, encode, ROUNDERS, roundToEven, type Scalar } from './numbers';
import { constant, convert, mapped, scalarOf, type Operand } from './operand';
import { binary, commonType, either, unary } from './operators';
import { floatMapping, swept } from './sweep';

interface Definition {
  readonly arity: number;
  readonly compile: (operands: Operand<ScalarType>[]) => Operand;
}

const isNegative = (x: number): boolean => x < 0 || Object.is(x, -0);
const skippingNan = (pick: (a: number, b: number) => number) => {
  return (a: number, b: number): number => (Number.isNaN(a) ? b : Number.isNaN(b) ? a : pick(a, b));
};

/** Each is also there with an `f` at its end. Its arity is the number of its parameters. */
const MATHS: Record<string, (a: number, b: number) => number> = {
  ...{ sqrt: Math.sqrt, cbrt: Math.cbrt, fabs: Math.abs, floor: Math.floor, ceil: Math.ceil, trunc: Math.trunc },
  ...{ exp: Math.exp, expm1: Math.expm1, log: Math.log, log2: Math.log2, log10: Math.log10, log1p: Math.log1p },
  ...{ sin: Math.sin, cos: Math.cos, tan: Math.tan, asin: Math.asin, acos: Math.acos, atan: Math.atan },
  ...{ sinh: Math.sinh, cosh: Math.cosh, tanh: Math.tanh, atan2: Math.atan2, hypot: Math.hypot, rint: roundToEven },
  ...{ fmin: skippingNan(Math.min), fmax: skippingNan(Math.max) },
  pow: (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b),
  rsqrt: (a) => 1 / Math.sqrt(a),
  exp2: (a) => 2 ** a,
  round: (a) => Math.sign(a) * Math.round(Math.abs(a)),
  fmod: (a, b) => a % b,
  copysign: (a, b) => (isNegative(b) ? -Math.abs(a) : Math.abs(a)),
};

function maths(operation: (a: number, b: number) => number, fixed?: FloatType): Definition {
  const compile = (operands: Operand<ScalarType>[]): Operand => {
    const type = fixed ?? (operands.every(({ type }) => type.kind === 'float' && type.size < 8) ? FLOAT : DOUBLE);
    const inputs = operands.map((operand) => convert(operand, type));
    const round = ROUNDERS[type.format];
    const result = mapped(type, inputs, (a, b) => round(operation(a as number, b as number)));
    return type.size < 4 ? result : swept(result, inputs, () => floatMapping(type, inputs, operation));
  };
  return { arity: operation.length, compile };
}

function ofOne(from: ScalarType, to: ScalarType, operation: (value: Scalar) => Scalar): Definition {
  return { arity: 1, compile: ([operand]) => mapped(to, [convert(operand, from)], operation) };
}

const test = (holds: (x: number) => boolean): Definition => ofOne(DOUBLE, BOOL, (x) => (holds(x as number) ? 1 : 0));

function reinterpret(from: ScalarType, to: ScalarType): Definition {
  const decode = decoderOf(to);
  return ofOne(from, to, (value) => {
    encode(from, value);
    return decode();
  });
}

function extreme(floating: string, firstWins: (a: Scalar, b: Scalar) => boolean): Definition {
  const compile = (operands: Operand<ScalarType>[]): Operand => {
    const type = commonType(operands[0].type, operands[1].type);
    if (type.kind === 'float') return maths(MATHS[floating], type).compile(operands);
    const inputs = operands.map((operand) => convert(operand, type));
    return mapped(type, inputs, (a, b) => (firstWins(a, b) ? a : b));
  };
  return { arity: 2, compile };
}

function absolute([operand]: Operand<ScalarType>[]): Operand {
  if (operand.type.kind === 'float') return maths(Math.abs, operand.type).compile([operand]);
  return either(binary('<', operand, constant(INT, 0)), unary('-', operand), unary('+', operand));
}

const setBits = (value: Scalar): number => value.toString(2).replaceAll('0', '').length;

export const FUNCTIONS: ReadonlyMap<string, Definition> = new Map([
  ...Object.entries(MATHS).flatMap(([name, operation]): [string, Definition][] => [
    [name, maths(operation)],
    [`${name}f`, maths(operation, FLOAT)],
  ]),
  ...Object.entries({
    isnan: test(Number.isNaN),
    isinf: test((x) => Math.abs(x) === Infinity),
    isfinite: test(Number.isFinite),
    signbit: test(isNegative),
    abs: { arity: 1, compile: absolute },
    min: extreme('fmin', (a, b) => a < b),
    max: extreme('fmax', (a, b) => a > b),
    __popc: ofOne(UNSIGNED, INT, setBits),
    __popcll: ofOne(UNSIGNED_LONG, INT, setBits),
    __clz: ofOne(INT, INT, (x) => Math.clz32(Number(x))),
    __ffs: ofOne(INT, INT, (x) => 32 - Math.clz32(Number(x) & -Number(x))),
    __half2float: ofOne(FLOAT, FLOAT, (x) => x),
    __bfloat162float: ofOne(FLOAT, FLOAT, (x) => x),
    __float_as_int: reinterpret(FLOAT, INT),
    __float_as_uint: reinterpret(FLOAT, UNSIGNED),
    __int_as_float: reinterpret(INT, FLOAT),
    __uint_as_float: reinterpret(UNSIGNED, FLOAT),
    __double_as_longlong: reinterpret(DOUBLE, LONG),
    __longlong_as_double: reinterpret(LONG, DOUBLE),
  }),
]);

/** Undefined if there is no such function. */
export function call(name: string, operands: readonly Operand[]): Operand | undefined {
  const definition = FUNCTIONS.get(name.replace(/^(cuda)?(::)?(std::)?/, ''));
  if (definition && definition.arity !== operands.length)
    throw new Problem(`${name} takes ${definition.arity === 1 ? 'one argument' : 'two arguments'}`);
  return definition?.compile(operands.map(scalarOf));
}
