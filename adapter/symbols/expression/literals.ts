import { CHAR, DOUBLE, FLOAT, INT, LONG, UNSIGNED, UNSIGNED_LONG } from '../types';
import { Problem } from './error';
import { wrapBits } from './numbers';
import type { Scanner } from './scanner';
import type { Node } from './syntax';

const NUMBER = /\.?\d(?:[eEpP][+-]|'?[\w.])*/y;
const INTEGER = /^(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)(u?l{0,2}|l{1,2}u)$/;
const DECIMAL_FLOAT = /^((?:\d+\.\d*|\.\d+)(?:e[+-]?\d+)?|\d+e[+-]?\d+)([fl]?)$/;
const HEX_FLOAT = /^0x(?=\.?[\da-f])([\da-f]*)\.?([\da-f]*)p([+-]?\d+)([fl]?)$/;
const CHARACTER = /'(?:[ -&(-[\]-~]|\\x[\da-fA-F]{1,2}|\\[0-7]{1,3}|\\[abfnrtv\\'"?])'/y;
const ESCAPES: Record<string, number> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

/** It has the first type that holds it. A decimal with no `u` is unsigned only if no signed type does. */
function integer(digits: string, suffix: string, at: number): Node {
  const value = BigInt(/^0\d/.test(digits) ? `0o${digits}` : digits);
  const type = [INT, UNSIGNED, LONG, UNSIGNED_LONG].find((candidate) => {
    if (suffix.includes('l') && candidate.size < 8) return false;
    if (suffix.includes('u') ? candidate.signed : candidate === UNSIGNED && digits[0] !== '0') return false;
    return value < 1n << BigInt(8 * candidate.size - (candidate.signed ? 1 : 0));
  });
  if (!type) throw new Problem('This integer does not fit in 64 bits', at);
  return { kind: 'literal', at, type, value: wrapBits(value, 64, false) };
}

function float(value: number, suffix: string, at: number): Node {
  return {
    kind: 'literal',
    at,
    ...(suffix === 'f' ? { type: FLOAT, value: Math.fround(value) } : { type: DOUBLE, value }),
  };
}

function number(written: string, at: number): Node {
  const text = written.toLowerCase().replaceAll("'", '');
  let parts;
  if ((parts = INTEGER.exec(text))) return integer(parts[1], parts[2], at);
  if ((parts = DECIMAL_FLOAT.exec(text))) return float(Number(parts[1]), parts[2], at);
  if (!(parts = HEX_FLOAT.exec(text))) throw new Problem(`'${written}' is not a number`, at);
  const [, whole, fraction, exponent, suffix] = parts;
  return float((Number(`0x${whole}${fraction}`) / 16 ** fraction.length) * 2 ** Number(exponent), suffix, at);
}

function characterCode(text: string): number {
  if (text.length === 1) return text.charCodeAt(0);
  if (text[1] === 'x') return parseInt(text.slice(2), 16);
  return /\d/.test(text) ? parseInt(text.slice(1), 8) : (ESCAPES[text[1]] ?? text.charCodeAt(1));
}

export function parseLiteral(scanner: Scanner): Node | undefined {
  const { at } = scanner;
  const digits = scanner.take(NUMBER);
  if (digits) return number(digits, at);
  const character = scanner.take(CHARACTER);
  if (!character) return undefined;
  return { kind: 'literal', at, type: CHAR, value: wrapBits(characterCode(character.slice(1, -1)), 8, true) };
}
