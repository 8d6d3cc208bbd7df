import type { Scanner } from './scanner';
import type { Operand } from './syntax';
import { bitsOf, type TypeName } from './types';

/** Of type `.s64`, or `.u64` and then never negative. */
type Integer = Extract<Operand, { kind: 'integer' }> & { readonly unsigned: boolean };
type Float = Extract<Operand, { kind: 'float' }>;
export type Constant = Integer | Float;
type Literal = Extract<Operand, { kind: 'integer' | 'float' }>;

const scratch = new DataView(new ArrayBuffer(8));

function double(value: number): Float {
  scratch.setFloat64(0, value);
  return { kind: 'float', bits: scratch.getBigUint64(0), width: 64 };
}

function valueOf(constant: Literal): number {
  if (constant.kind === 'integer') return Number(constant.value);
  scratch.setBigUint64(0, constant.bits);
  return constant.width === 32 ? scratch.getFloat32(4) : scratch.getFloat64(0);
}

/** The bits that a constant has as a value of some type, or nothing if it cannot have that type. */
export function bitsOfConstant(constant: Literal, type: TypeName): bigint | undefined {
  const width = bitsOf(type);
  if (constant.kind === 'integer' && type !== 'f32' && type !== 'f64') {
    return type === 'pred' ? BigInt(constant.value !== 0n) : BigInt.asUintN(width, constant.value);
  }
  if (!/^[bf](32|64)$/.test(type)) return undefined;
  if (constant.kind === 'float' && constant.width === width) return constant.bits;
  if (width === 64) return double(valueOf(constant)).bits;
  scratch.setFloat32(0, valueOf(constant));
  return BigInt(scratch.getUint32(0));
}

function integer(value: bigint | boolean, unsigned = false): Integer {
  const wrapped = unsigned ? BigInt.asUintN(64, BigInt(value)) : BigInt.asIntN(64, BigInt(value));
  return { kind: 'integer', value: wrapped, unsigned };
}

const SMALL = Array.from({ length: 1024 }, (_, value) => integer(BigInt(value)));

/** The value of a short decimal number, or -1 for any other token. */
function plainValue(token: string): number {
  if (token.length > 9 || (token.length > 1 && token[0] === '0')) return -1;
  let value = 0;
  for (let i = 0; i < token.length; i++) {
    const digit = token.charCodeAt(i) - 48;
    if (digit < 0 || digit > 9) return -1;
    value = 10 * value + digit;
  }
  return value;
}

function literal(scanner: Scanner): Constant {
  const position = scanner.position;
  const text = scanner.take('number', 'a number');
  const plain = plainValue(text);
  if (plain >= 0) return plain < SMALL.length ? SMALL[plain] : integer(BigInt(plain));
  if (/^0f[\da-f]{8}$|^0d[\da-f]{16}$/i.test(text)) {
    return { kind: 'float', bits: BigInt(`0x${text.slice(2)}`), width: text.length === 10 ? 32 : 64 };
  }
  const digits = /^(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)u?$/i.exec(text)?.[1];
  if (digits !== undefined) {
    const value = BigInt(digits.replace(/^0(?=\d)/, '0o'));
    if (value >> 64n) scanner.fail(`${text.slice(0, 60)} does not fit in 64 bits`, position);
    return integer(value, digits !== text || value >> 63n !== 0n);
  }
  if (!/^[\d.]+(e[+-]?\d+)?$/i.test(text) || !/[.e]/i.test(text)) scanner.fail(`'${text}' is not a number`, position);
  return double(Number(text));
}

function unary(scanner: Scanner): Constant {
  if (scanner.sees('number')) return literal(scanner);
  if (scanner.accept('WARP_SZ')) return integer(32n);
  if (scanner.accept('(')) return scanner.nested(() => parenthesised(scanner));
  const operator = scanner.token;
  if (!['+', '-', '!', '~'].includes(operator)) scanner.expected('a number');
  scanner.advance();
  const operand = scanner.nested(() => unary(scanner));
  if (operator === '+') return operand;
  if (operand.kind === 'integer') {
    if (operator === '!') return integer(operand.value === 0n);
    return operator === '-' ? integer(-operand.value, operand.unsigned) : integer(~operand.value, true);
  }
  if (operator !== '-') scanner.fail(`'${operator}' needs an integer`);
  return { ...operand, bits: operand.bits ^ (1n << BigInt(operand.width - 1)) };
}

function parenthesised(scanner: Scanner): Constant {
  const cast = ['.s64', '.u64'].find((type) => scanner.accept(type));
  const inner = cast ? undefined : parseConstant(scanner);
  scanner.expect(')');
  return inner ?? integer(integerOf(scanner, unary(scanner)), cast === '.u64');
}

interface Operator {
  readonly precedence: number;
  readonly integers: (a: bigint, b: bigint) => bigint | boolean;
  readonly floats?: (a: number, b: number) => number | boolean;
}

const comparison = (precedence: number, test: (a: number | bigint, b: number | bigint) => boolean): Operator => ({
  precedence,
  integers: test,
  floats: test,
});

const OPERATORS = new Map<string, Operator>([
  ['*', { precedence: 10, integers: (a, b) => a * b, floats: (a, b) => a * b }],
  ['/', { precedence: 10, integers: (a, b) => a / b, floats: (a, b) => a / b }],
  ['%', { precedence: 10, integers: (a, b) => a % b }],
  ['+', { precedence: 9, integers: (a, b) => a + b, floats: (a, b) => a + b }],
  ['-', { precedence: 9, integers: (a, b) => a - b, floats: (a, b) => a - b }],
  ['<<', { precedence: 8, integers: (a, b) => a << (b & 127n) }],
  ['>>', { precedence: 8, integers: (a, b) => a >> (b & 127n) }],
  ['<', comparison(7, (a, b) => a < b)],
  ['>', comparison(7, (a, b) => a > b)],
  ['<=', comparison(7, (a, b) => a <= b)],
  ['>=', comparison(7, (a, b) => a >= b)],
  ['==', comparison(6, (a, b) => a === b)],
  ['!=', comparison(6, (a, b) => a !== b)],
  ['&', { precedence: 5, integers: (a, b) => a & b }],
  ['^', { precedence: 4, integers: (a, b) => a ^ b }],
  ['|', { precedence: 3, integers: (a, b) => a | b }],
  ['&&', { precedence: 2, integers: (a, b) => a !== 0n && b !== 0n }],
  ['||', { precedence: 1, integers: (a, b) => a !== 0n || b !== 0n }],
]);

function apply(scanner: Scanner, name: string, a: Constant, b: Constant): Constant {
  const { integers, floats } = OPERATORS.get(name)!;
  if (a.kind === 'integer' && b.kind === 'integer') {
    if (b.value === 0n && (name === '/' || name === '%')) scanner.fail('this constant divides by zero');
    const unsigned = name === '%' || a.unsigned || (b.unsigned && name !== '<<' && name !== '>>');
    const value = integers(integer(a.value, unsigned).value, integer(b.value, unsigned).value);
    return integer(value, unsigned && typeof value === 'bigint');
  }
  if (!floats) scanner.fail(`'${name}' needs integers`);
  const value = floats(valueOf(a), valueOf(b));
  return typeof value === 'number' ? double(value) : integer(value);
}

function binary(scanner: Scanner, above: number): Constant {
  let left = unary(scanner);
  for (;;) {
    const name = scanner.token;
    const precedence = OPERATORS.get(name)?.precedence ?? 0;
    if (precedence <= above) return left;
    scanner.advance();
    left = apply(scanner, name, left, binary(scanner, precedence));
  }
}

function integerOf(scanner: Scanner, constant: Constant): bigint {
  if (constant.kind !== 'integer') scanner.fail('expected an integer before this');
  return constant.value;
}

export function parseConstant(scanner: Scanner): Constant {
  const first = binary(scanner, 0);
  if (!scanner.accept('?')) return first;
  return scanner.nested(() => {
    const whenTrue = parseConstant(scanner);
    scanner.expect(':');
    const whenFalse = parseConstant(scanner);
    return integerOf(scanner, first) ? whenTrue : whenFalse;
  });
}

export function parseInteger(scanner: Scanner): bigint {
  return integerOf(scanner, parseConstant(scanner));
}

/** The `+4` or `-4` that may follow a name. */
export function parseOffset(scanner: Scanner): bigint {
  return scanner.at('+') || scanner.at('-') ? BigInt.asIntN(64, parseInteger(scanner)) : 0n;
}

/** A plain number such as a line, a length or an alignment. */
export function parseCount(scanner: Scanner, what: string): number {
  if (!scanner.sees('number')) scanner.expected(what);
  const plain = plainValue(scanner.token);
  if (plain < 0) return Number(integerOf(scanner, literal(scanner)));
  scanner.advance();
  return plain;
}
