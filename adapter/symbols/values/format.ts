import type { Format } from '../api';
import { attempt, Problem, Unknown } from '../expression/error';
import { hex, ROUNDERS, wrapBits, type Scalar } from '../expression/numbers';
import { at, memberOf, type Operand } from '../expression/operand';
import type { Thread } from '../expression/thread';
import { isScalar, type ArrayType, type FloatType, type IntegerType, type ScalarType, type Type } from '../types';

/** About how many characters the one-line text of an array or a struct may take. */
const LINE_BUDGET = 100;
const MAX_STRING = 200;
const ESCAPES: Record<number, string> = { 9: '\\t', 10: '\\n', 13: '\\r', 39: "\\'", 92: '\\\\' };

/** The fewest digits that read back as the same value. */
function shortest(value: number, { format }: FloatType): number {
  const round = ROUNDERS[format];
  for (let digits = 0; format !== 'double' && digits < 9; digits++) {
    const [mantissa, exponent] = value.toExponential(digits).split('e');
    // At a power of two the values that read back reach twice as far up as down, so the next decimal may do.
    const above = `${Number(mantissa.replace('.', '')) + 1}e${Number(exponent) - digits}`;
    const fit = [`${mantissa}e${exponent}`, above].map(Number).find((candidate) => round(candidate) === value);
    if (fit !== undefined) return fit;
  }
  return value;
}

function floatText(value: number, type: FloatType): string {
  if (Number.isNaN(value)) return 'nan';
  if (value === 0) return Object.is(value, 0) ? '0' : '-0.0';
  if (value < 0) return `-${floatText(-value, type)}`;
  if (value === Infinity) return 'inf';
  const short = shortest(value, type);
  if (short >= 1e16) return short.toExponential();
  // Padding with zeros would be no shorter than the digits that are really there.
  return String(Number.isInteger(value) && Number.isInteger(short) ? value : short);
}

function integerText(value: Scalar, type: IntegerType, format: Format): string {
  const bits = type.width ?? 8 * type.size;
  const number = format.hex ? hex(wrapBits(value, bits, false)) : String(value);
  if (type.style === 'bool') return ['false', 'true'][Number(value)] ?? number;
  if (type.style === 'char') {
    const character = ESCAPES[Number(value)] ?? (value >= 32 && value < 127 ? String.fromCharCode(Number(value)) : '');
    return character ? `${number} '${character}'` : number;
  }
  const named = type.enumerators?.find(
    (enumerator) => wrapBits(enumerator.value, 8 * type.size, type.signed) === value,
  );
  return named?.name ?? number;
}

function scalarText(value: Scalar, type: ScalarType, format: Format): string {
  if (type.kind === 'pointer') return hex(value);
  return type.kind === 'float' ? floatText(value as number, type) : integerText(value, type, format);
}

const isChar = (type: Type): boolean => type.kind === 'integer' && type.style === 'char';

/** Undefined where the bytes are not text: `char` also holds small numbers. */
function stringAt(thread: Thread, address: number, available: number): string | undefined {
  const bytes = thread.isUnwritten(address, 1)
    ? undefined
    : attempt(() => thread.read(address, Math.min(available, MAX_STRING)));
  if (!bytes) return undefined;
  const end = bytes.indexOf(0);
  const text = new TextDecoder().decode(end < 0 ? bytes : bytes.subarray(0, end));
  if (text === '' || /[^\P{C}\t\n\r]|\uFFFD/u.test(text)) return undefined;
  return JSON.stringify(text) + (end < 0 && available > MAX_STRING ? '…' : '');
}

function pointerText(address: Scalar, target: Type, thread: Thread): string {
  const object = isChar(target) ? thread.objectAt(Number(address)) : undefined;
  const text = object && stringAt(thread, Number(address), object.address + object.size - Number(address));
  return text ? `${hex(address)} ${text}` : hex(address);
}

function listText(count: number, budget: number, itemText: (index: number, budget: number) => string): string {
  const items: string[] = [];
  for (let left = budget; items.length < count && left > 0; left -= items.at(-1)!.length + 2)
    items.push(itemText(items.length, left - 2));
  return `{${[...items, ...(items.length < count ? ['…'] : [])].join(', ')}}`;
}

function arrayText(
  { element, length }: ArrayType,
  address: number,
  thread: Thread,
  format: Format,
  budget: number,
): string {
  const text = isChar(element) && !format.hex ? stringAt(thread, address, length) : undefined;
  return (
    text ?? listText(length, budget, (i, left) => textOf(at(element, address + i * element.size), thread, format, left))
  );
}

function isUnwritten({ type, address }: Operand, thread: Thread): boolean {
  return address !== undefined && isScalar(type) && thread.isUnwritten(address(thread), type.size);
}

function knownText(operand: Operand, thread: Thread, format: Format, budget: number): string {
  const { type, address } = operand;
  if (operand.unknown) throw operand.unknown;
  if (type.kind === 'array') return arrayText(type, address!(thread), thread, format, budget);
  if (isUnwritten(operand, thread)) return '<uninitialized>';
  if (type.kind === 'pointer') return pointerText(operand.load(thread), type.target, thread);
  if (type.kind === 'opaque') return '<unavailable>';
  if (type.kind !== 'struct') return scalarText(operand.load(thread), type, format);
  const members = type.members();
  return listText(members.length, budget, (i, left) => {
    return `${members[i].name} = ${textOf(memberOf(operand, members[i]), thread, format, left)}`;
  });
}

export function textOf(operand: Operand, thread: Thread, format: Format, budget = LINE_BUDGET): string {
  try {
    return knownText(operand, thread, format, budget);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return `<${error instanceof Unknown ? error.brief : error.message}>`;
  }
}
