// Expressions with no side effect and no undefined behaviour, whose values C++ and IEEE 754 fix to the bit.
import { bitsIn, INTEGERS, isFloat, someType, times, uniformPart, type Scope, type Type } from './scope';

function literal({ random }: Scope, type: Type): string {
  if (isFloat(type)) {
    return `(${type})${random.pick(['0.0', '-0.0', '1.0', '0.5', '-2.5', '0.1', '3.0', '1e-3', '16777217.0', '1e-40', '1e30'])}`;
  }
  const edge = (1n << BigInt(random.pick([7, 8, 15, 16, 31, 32, 63, 64]))) - BigInt(1 + random.below(40));
  return `(${type})${random.pick([random.below(4), random.below(40), -random.below(9), `${edge}ull`, `${random.bits(64)}ull`])}`;
}

/** An `int` from 0 to below `length`: constant, uniform, consecutive, strided, descending or scattered. */
export function index(scope: Scope, length: number): string {
  const { random } = scope;
  const style = random.below(8);
  if (style === 0) return `${random.below(length)}`;
  if (style === 1) return `(int)(${expression(scope, 'u32', 1)} % ${length}u)`;
  let max = random.below(Math.min(length, 4));
  const offset = max;
  const term = (): string => {
    const counter = random.pick(scope.counters);
    const stride = random.pick([1, 1, 1, 1, 2, 3, 4, 32]);
    max += counter.max * stride;
    return `${counter.text} * ${stride}`;
  };
  const sum = `${times(1 + random.below(2), term, ' + ')} + ${offset}`;
  if (max >= length) return `((${sum}) % ${length})`;
  return style === 2 ? `(${length - 1} - (${sum}))` : `(${sum})`;
}

/** An element of the read-only inputs, which have 16 KiB each. */
export function input(scope: Scope, type: string, bytes: number): string {
  const { random } = scope;
  const length = 2 ** 14 / bytes;
  const base = random.below(5) ? random.pick(['a', 'b']) : `(${condition(scope, 0)} ? a : b)`;
  if (random.below(4))
    return `((const ${type} *)${base})[${random.pick(['', '(u32)', '(u64)'])}${index(scope, length)}]`;
  return `((const ${type} *)${base} + ${length / 2})[${random.below(40)} - ${index(scope, length / 2)}]`;
}

export function convert(text: string, from: Type, to: Type): string {
  if (from === to) return text;
  if (!isFloat(from) || isFloat(to)) return `(${to})${text}`;
  const limit = 2 ** (bitsIn(to) - 2);
  return `(${to})within<${from}>(${text}, ${to.startsWith('u') ? 0 : `-${limit}.0`}, ${limit}.0)`;
}

function leaf(scope: Scope, type: Type): string {
  const { random, places } = scope;
  const style = random.below(12);
  if (style < 2) return literal(scope, type);
  if (style < 4) return `(${type})${random.pick(scope.counters).text}`;
  if (style < 5) {
    const stored = isFloat(type) ? 'i16' : type;
    return convert(input(scope, stored, bitsIn(stored) / 8), stored, type);
  }
  const alike = places.filter((place) => place.type === type);
  const place = random.pick(alike.length > 0 && style < 10 ? alike : places);
  return convert(place.text(scope), place.type, type);
}

function integerOperation(scope: Scope, type: Type, operand: () => string): string {
  const { random } = scope;
  const bits = Math.max(32, bitsIn(type));
  const wrapping = (operator: string) => () => `(u${bits})${operand()} ${operator} (u${bits})${operand()}`;
  const count = (): string => (random.below(2) ? `${random.below(bits)}` : `(${operand()} & ${bits - 1})`);
  const divisor = (): string =>
    random.pick([
      () => `${random.pick([2, 3, 7, 10, 32, 1000])}`,
      () => `(${operand()} >> 2 << 2 | 1)`,
      () => `((${operand()} & 63) + 1)`,
    ])();
  const operation = random.pick([
    ...['+', '+', '+', '-', '-', '*', '*', '&', '|', '^'].map(wrapping),
    () => `(u${bits})${operand()} * ${random.below(9)} + (u${bits})${operand()}`,
    () => `(u${bits})${operand()} << ${count()}`,
    () => `${operand()} >> ${count()}`,
    () => `${operand()} ${random.pick(['/', '%'])} ${divisor()}`,
    () => `${random.pick(['~', '-'])}(u${bits})${operand()}`,
    () => `${random.pick(['min', 'max'])}(${operand()}, ${operand()})`,
    () => `${random.pick(['__popc', '__popcll', '__clz', '__ffs'])}(${operand()})`,
    () => `${bits === 64 ? '__umul64hi' : '__umulhi'}(${operand()}, ${operand()})`,
    () => `(i64)(i32)${operand()} * (i32)${operand()}`,
    () => condition(scope, 0),
  ]);
  return `(${type})(${operation()})`;
}

function floatOperation({ random }: Scope, type: Type, operand: () => string): string {
  const suffix = type === 'f32' ? 'f' : '';
  return random.pick([
    ...['+', '+', '-', '*', '*', '/'].map((operator) => () => `(${operand()} ${operator} ${operand()})`),
    () => `fma${suffix}(${operand()}, ${operand()}, ${operand()})`,
    () => `${random.pick(['sqrt', 'fabs', 'floor', 'ceil', 'trunc', 'rint'])}${suffix}(${operand()})`,
    // Which of two zeros is the smaller is left open, so the sum drops the sign.
    () => `(${random.pick(['fmin', 'fmax'])}${suffix}(${operand()}, ${operand()}) + (${type})0.25)`,
    () => `(-${operand()})`,
  ])();
}

export function expression(scope: Scope, type: Type, depth = 1 + scope.random.below(3)): string {
  const { random } = scope;
  if (depth === 0) return leaf(scope, type);
  const style = random.below(12);
  const operand = (): string => expression(scope, type, random.below(depth));
  if (style === 0) return expression(uniformPart(scope), type, depth);
  if (style === 1) return `(${condition(scope, depth - 1)} ? ${operand()} : ${operand()})`;
  if (style === 2) return convert(`(${index(scope, 1 << 20)} - ${random.below(64)})`, 'i32', type);
  if (style === 3) {
    const from = someType(random);
    return convert(expression(scope, from, depth - 1), from, type);
  }
  return (isFloat(type) ? floatOperation : integerOperation)(scope, type, operand);
}

export function condition(scope: Scope, depth = scope.random.below(3)): string {
  const { random } = scope;
  const relation = random.pick(['<', '<', '<=', '>', '>=', '!=', '==']);
  const style = random.below(depth > 0 ? 8 : 6);
  if (style < 2) {
    const counter = random.pick(scope.counters);
    return `(${counter.text} ${relation} ${random.below(Math.ceil(counter.max / 2) + 1)})`;
  }
  if (style < 4) return `((${expression(scope, random.pick(INTEGERS), depth)} & ${1 << random.below(4)}) != 0)`;
  if (style > 5) return `(${condition(scope, depth - 1)} ${random.pick(['&&', '||', '!='])} ${condition(scope, 0)})`;
  const type = someType(random);
  return `(${expression(scope, type, depth)} ${relation} ${expression(scope, type, 0)})`;
}
