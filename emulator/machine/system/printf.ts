import { floatText } from './float-text';

/** The arguments of one call. Text has one character for each byte. */
export interface Arguments {
  /** The next argument, which is aligned to its size. It is good until the next call. */
  next(bytes: 4 | 8): DataView;
  /** The C string at an address, up to some length. */
  text(address: bigint, limit: number): string;
}

const CONVERSION = /%([-+ #0]*)(\*|[1-9]\d*)?(?:\.(\*|\d*))?(hh|h|ll|l|z|j|t|L)?([diouxXcspfFeEgGaA%])/g;
/** Keeps a wild width or precision from taking all memory. */
const MAX_FIELD = 2 ** 16;

/** A conversion, and the text before it. A width or precision of `*` is one of the arguments. */
interface Conversion {
  readonly before: string;
  readonly flags: string;
  readonly width: number | '*';
  /** Negative if there is none. */
  readonly precision: number | '*';
  /** Of an integer. */
  readonly bits: number;
  readonly style: string;
  readonly capitals: boolean;
}

interface Field {
  /** What comes before any zeros that fill the field. */
  readonly prefix: string;
  readonly body: string;
  readonly takesZeros: boolean;
}

const signOf = (negative: boolean, flags: string): string =>
  negative ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';

function floatField(argument: DataView, style: string, flags: string, precision: number | undefined): Field {
  const value = argument.getFloat64(0, true);
  const sign = signOf(argument.getInt8(7) < 0, flags);
  if (!Number.isFinite(value)) return { prefix: sign, body: Number.isNaN(value) ? 'nan' : 'inf', takesZeros: false };
  return {
    prefix: sign + (style === 'a' ? '0x' : ''),
    body: floatText(Math.abs(value), style, precision, flags.includes('#')),
    takesZeros: true,
  };
}

function integerOf(values: Arguments, bits: number, signed: boolean): number | bigint {
  if (bits === 64) return values.next(8)[signed ? 'getBigInt64' : 'getBigUint64'](0, true);
  const top = values.next(4).getInt32(0, true) << (32 - bits);
  return signed ? top >> (32 - bits) : top >>> (32 - bits);
}

function integerField(value: number | bigint, style: string, flags: string, precision: number | undefined): Field {
  const digits = (value < 0 ? -value : value).toString(style === 'x' ? 16 : style === 'o' ? 8 : 10);
  const body = precision === 0 && !value ? '' : digits.padStart(precision ?? 0, '0');
  const marker = style === 'x' && value ? '0x' : style === 'o' && body[0] !== '0' ? '0' : '';
  const prefix = style === 'd' || style === 'i' ? signOf(value < 0, flags) : flags.includes('#') ? marker : '';
  return { prefix, body, takesZeros: precision === undefined };
}

const plain = (body: string): Field => ({ prefix: '', body, takesZeros: false });

function field(values: Arguments, { style, bits, flags }: Conversion, precision: number | undefined): Field {
  if (style === 'c') return plain(String.fromCharCode(values.next(4).getUint8(0)));
  if ('fega'.includes(style)) return floatField(values.next(8), style, flags, precision);
  if (style !== 's' && style !== 'p')
    return integerField(integerOf(values, bits, style === 'd' || style === 'i'), style, flags, precision);
  const address = values.next(8).getBigUint64(0, true);
  if (style === 's') return plain(address === 0n ? '(null)' : values.text(address, precision ?? Infinity));
  return plain(address === 0n ? '(nil)' : `0x${address.toString(16)}`);
}

function amount(given: number | '*', values: Arguments): number {
  return Math.min(Math.max(given === '*' ? values.next(4).getInt32(0, true) : given, -MAX_FIELD), MAX_FIELD);
}

function convert(conversion: Conversion, values: Arguments): string {
  const { flags, style, capitals } = conversion;
  if (style === '%') return style;
  const width = amount(conversion.width, values);
  const precision = amount(conversion.precision, values);
  const { prefix, body, takesZeros } = field(values, conversion, precision < 0 ? undefined : precision);
  const left = flags.includes('-') || width < 0;
  const text = prefix + (takesZeros && flags.includes('0') && !left ? body.padStart(width - prefix.length, '0') : body);
  const cased = capitals ? text.toUpperCase() : text;
  return left ? cased.padEnd(Math.abs(width)) : cased.padStart(width);
}

/** A format string, taken apart once for all the threads that print with it. What is not a conversion stays as it is. */
export class Template {
  private readonly conversions: Conversion[] = [];
  private readonly rest: string;

  constructor(readonly text: string) {
    const number = (digits: string): number | '*' => (digits === '*' ? digits : Number(digits));
    let end = 0;
    for (const match of text.matchAll(CONVERSION)) {
      const [whole, flags, width = '0', precision = '-1', length = '', letter] = match;
      const style = letter.toLowerCase();
      this.conversions.push({
        before: text.slice(end, match.index),
        flags,
        width: number(width),
        precision: number(precision),
        bits: /[lzjt]/.test(length) ? 64 : length === 'hh' ? 8 : length === 'h' ? 16 : 32,
        style,
        capitals: style !== letter,
      });
      end = match.index + whole.length;
    }
    this.rest = text.slice(end);
  }

  /** Formats as the C library does, but stops early once there are more than `limit` characters. */
  format(values: Arguments, limit: number): string {
    let text = '';
    for (const conversion of this.conversions) {
      text += conversion.before + convert(conversion, values);
      if (text.length > limit) return text;
    }
    return text + this.rest;
  }
}
