import { formatAddress } from '../../engine/index';
import { UserError } from '../../errors';
import type { Context } from '../context';
import type { Arguments } from '../input/arguments';
import { addressOf } from '../input/locations';
import { instructionLine } from './instructions';
import { inRadix } from './values';

const SIZES: Record<string, number> = { b: 1, h: 2, w: 4, g: 8 };
const FLOATS: Record<number, string> = { 2: '__half', 4: 'float', 8: 'double' };
const MOST_UNITS = 65_536;

/** Prints up to `count` units from an address, and gives the address after them. */
type Dump = (address: number, count: number, context: Context) => number;

function unreadable(address: number): UserError {
  return new UserError(`Cannot read ${formatAddress(address)}: it is in no memory that the lane in focus can see.`);
}

function label(address: number, { style }: Context): string {
  return `${style.blue(formatAddress(address))}:`;
}

function numbers(format: string, size: number): Dump {
  const perRow = format === 'c' || size < 4 ? 8 : 16 / size;
  return (address, count, context) => {
    const bytes = context.engine.readMemory(address, count * size, context.view.viewer);
    const length = Math.floor(bytes.length / size);
    const floats =
      format === 'f' &&
      length > 0 &&
      context.evaluate(`*(${FLOATS[size]} *)${formatAddress(address)}@${length}`).children(0, length);
    const texts = Array.from({ length }, (_, i) => {
      if (floats) return floats[i].text();
      const unsigned = bytes
        .subarray(i * size, (i + 1) * size)
        .reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
      const text = inRadix(unsigned, 8 * size, { x: 'z', a: 'x' }[format] ?? format);
      return format === 't' ? text.padStart(8 * size, '0') : text;
    });
    for (let i = 0; i < texts.length; i += perRow) {
      context.print([label(address + i * size, context), ...texts.slice(i, i + perRow)].join('\t'));
    }
    if (texts.length < count) throw unreadable(address + texts.length * size);
    return address + count * size;
  };
}

const strings: Dump = (address, count, context) => {
  for (let i = 0; i < count; i++) {
    const bytes = context.engine.readMemory(
      address,
      Math.min(context.settings.elements, MOST_UNITS),
      context.view.viewer,
    );
    if (bytes.length === 0) throw unreadable(address);
    const end = bytes.indexOf(0);
    const text = new TextDecoder().decode(end < 0 ? bytes : bytes.subarray(0, end));
    context.print(`${label(address, context)}\t${JSON.stringify(text)}${end < 0 ? '…' : ''}`);
    address += end < 0 ? bytes.length : end + 1;
  }
  return address;
};

const instructions: Dump = (address, count, context) => {
  const found = context.engine.disassemble(address, count + 1);
  if (!found[0]) throw new UserError(`There is no instruction at ${formatAddress(address)}.`);
  context.printAll(
    found.slice(0, count).flatMap((instruction) => (instruction ? instructionLine(instruction, context) : [])),
  );
  return found[count]?.address ?? address;
};

function takeLetters(args: Arguments, previous: string): { count: number; format: string; size: string } {
  const [, digits = '', letters = ''] = args.take(/^\/(\d*)(\w*)/) ?? [];
  if (!/^([xzotudcfasi]?[bhwg]?|[bhwg][xzotudcfasi])$/.test(letters)) {
    args.reject('Expected a count, a format (x z o t u d c f a s i) and a size (b h w g), as in /8fw.');
  }
  if (digits && !(Number(digits) >= 1 && Number(digits) <= MOST_UNITS))
    args.reject(`A count is from 1 to ${MOST_UNITS}.`);
  const pick = (text: string, pattern: RegExp): string | undefined => pattern.exec(text)?.[0];
  const format = pick(letters, /[^bhwg]/) ?? pick(previous, /[^\dbhwg]/) ?? 'x';
  const usual = { a: 'g', c: 'b', f: pick(previous, /[wg]/) ?? 'w' }[format] ?? pick(previous, /[bhwg]/) ?? 'w';
  const size = pick(letters, /[bhwg]/) ?? usual;
  if (format === 'f' && size === 'b') args.reject('A float has the size h, w or g.');
  return { count: Number(digits || (args.done && pick(previous, /\d+/)) || 1), format, size };
}

export function examine(args: Arguments, context: Context): void {
  const { next } = context;
  const { count, format, size } = takeLetters(args, next.letters);
  const text = args.done && next.address !== undefined ? undefined : args.rest('an address');
  const value = text === undefined ? undefined : context.evaluate(text);
  const address = value ? args.blaming(() => addressOf(value)) : (next.address ?? 0);
  const dump = format === 's' ? strings : format === 'i' ? instructions : numbers(format, SIZES[size]);
  next.address = dump(address, count, context);
  next.letters = `${count}${format}${size}`;
}
