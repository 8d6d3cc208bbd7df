/** The arguments of one call. Text has one character for each byte. */
export interface Arguments {
  /** The next argument, which is aligned to its size. */
  next(bytes: 4 | 8): DataView;
  /** The C string at an address, up to some length. */
  text(address: bigint, limit: number): string;
}

const CONVERSION = /%([-+ #0]*)(\*|[1-9]\d*)?(?:\.(\*|\d*))?(hh|h|ll|l|z|j|t|L)?([diouxXcspfFeEgGaA%])/g;
/** Keeps a wild width or precision from taking all memory. */
const MAX_FIELD = 2 ** 16;

function divideToEven(numerator: bigint, denominator: bigint): bigint {
  const quotient = numerator / denominator;
  return 2n * (numerator % denominator) + (quotient & 1n) > denominator ? quotient + 1n : quotient;
}

/** A finite double's magnitude, as `mantissa * 2 ** exponent`. */
class Magnitude {
  readonly mantissa: bigint;
  readonly exponent: number;

  constructor(bits: bigint) {
    const field = Number((bits >> 52n) & 0x7ffn);
    this.mantissa = BigInt.asUintN(52, bits) | (field ? 1n << 52n : 0n);
    this.exponent = Math.max(field, 1) - 1075;
  }

  /** The digits of this times `10 ** power`, rounded as C does: on the exact value, with ties to even. */
  digits(power: number): string {
    const scale = (twos: number, tens: number): bigint =>
      (10n ** BigInt(Math.max(tens, 0))) << BigInt(Math.max(twos, 0));
    return divideToEven(this.mantissa * scale(this.exponent, power), scale(-this.exponent, -power)).toString();
  }

  fixed(precision: number): [string, string] {
    const digits = this.digits(precision).padStart(precision + 1, '0');
    return [digits.slice(0, digits.length - precision), digits.slice(digits.length - precision)];
  }

  scientific(precision: number): [string, string, number] {
    if (this.mantissa === 0n) return ['0', '0'.repeat(precision), 0];
    let power = Math.floor(Math.log10(Number(this.mantissa)) + this.exponent * Math.log10(2)) - 1;
    let digits;
    while ((digits = this.digits(precision - power)).length > precision + 1) power++;
    return [digits[0], digits.slice(1), power];
  }

  hexadecimal(precision: number | undefined): [string, string, number] {
    const kept = Math.min(precision ?? 13, 13);
    const digits = divideToEven(this.mantissa, 1n << BigInt(4 * (13 - kept)))
      .toString(16)
      .padStart(kept + 1, '0');
    const fraction =
      precision === undefined ? digits.slice(1).replace(/0+$/, '') : digits.slice(1).padEnd(precision, '0');
    return [digits[0], fraction, this.mantissa === 0n ? 0 : this.exponent + 52];
  }
}

function floating(value: Magnitude, style: string, precision: number | undefined, alternate: boolean): string {
  const trims = style === 'g' && !alternate;
  const join = (whole: string, all: string): string => {
    const fraction = trims ? all.replace(/0+$/, '') : all;
    return fraction || alternate ? `${whole}.${fraction}` : whole;
  };
  const signed = (power: number, digits: number): string =>
    (power < 0 ? '-' : '+') + String(Math.abs(power)).padStart(digits, '0');
  if (style === 'f') return join(...value.fixed(precision ?? 6));
  if (style === 'a') {
    const [whole, fraction, power] = value.hexadecimal(precision);
    return `${join(whole, fraction)}p${signed(power, 1)}`;
  }
  const places = style === 'e' ? (precision ?? 6) : Math.max(precision ?? 6, 1) - 1;
  const [whole, fraction, power] = value.scientific(places);
  if (style === 'g' && power >= -4 && power <= places) return join(...value.fixed(places - power));
  return `${join(whole, fraction)}e${signed(power, 2)}`;
}

interface Field {
  /** What comes before any zeros that fill the field. */
  readonly prefix: string;
  readonly body: string;
  readonly takesZeros: boolean;
}

const signOf = (negative: boolean, flags: string): string =>
  negative ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';

function floatField(bits: bigint, style: string, flags: string, precision: number | undefined): Field {
  const sign = signOf(bits >> 63n !== 0n, flags);
  const value = new Magnitude(bits);
  if (value.exponent === 972)
    return { prefix: sign, body: BigInt.asUintN(52, bits) ? 'nan' : 'inf', takesZeros: false };
  return {
    prefix: sign + (style === 'a' ? '0x' : ''),
    body: floating(value, style, precision, flags.includes('#')),
    takesZeros: true,
  };
}

function integerField(value: bigint, style: string, flags: string, precision: number | undefined): Field {
  const digits = (value < 0n ? -value : value).toString(style === 'x' ? 16 : style === 'o' ? 8 : 10);
  const body = precision === 0 && value === 0n ? '' : digits.padStart(precision ?? 0, '0');
  const marker = style === 'x' && value !== 0n ? '0x' : style === 'o' && body[0] !== '0' ? '0' : '';
  const prefix = style === 'd' || style === 'i' ? signOf(value < 0n, flags) : flags.includes('#') ? marker : '';
  return { prefix, body, takesZeros: precision === undefined };
}

function field(values: Arguments, style: string, length: string, flags: string, precision: number | undefined): Field {
  const plain = (body: string): Field => ({ prefix: '', body, takesZeros: false });
  if (style === 'c') return plain(String.fromCharCode(values.next(4).getUint8(0)));
  const bits = /[fegasp]/.test(style) || /[lzjt]/.test(length) ? 64 : length === 'hh' ? 8 : length === 'h' ? 16 : 32;
  const value = bits === 64 ? values.next(8).getBigUint64(0, true) : BigInt(values.next(4).getUint32(0, true));
  if (style === 's') return plain(value === 0n ? '(null)' : values.text(value, precision ?? Infinity));
  if (style === 'p') return plain(value === 0n ? '(nil)' : `0x${value.toString(16)}`);
  if (/[fega]/.test(style)) return floatField(value, style, flags, precision);
  return integerField(
    /[di]/.test(style) ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value),
    style,
    flags,
    precision,
  );
}

/** Formats as the C library does. What is not a conversion stays as it is, and so does all after `limit` characters of fields. */
export function format(template: string, values: Arguments, limit: number): string {
  let room = limit;
  const number = (text: string): number =>
    Math.min(Math.max(text === '*' ? values.next(4).getInt32(0, true) : Number(text), -MAX_FIELD), MAX_FIELD);
  return template.replace(
    CONVERSION,
    (conversion, flags: string, widthText = '0', precisionText: string | undefined, length = '', letter: string) => {
      if (room < 0) return conversion;
      if (letter === '%') return letter;
      const width = number(widthText as string);
      const precision = precisionText === undefined ? -1 : number(precisionText);
      const style = letter.toLowerCase();
      const { prefix, body, takesZeros } = field(
        values,
        style,
        length as string,
        flags,
        precision < 0 ? undefined : precision,
      );
      const left = flags.includes('-') || width < 0;
      const text =
        prefix + (takesZeros && flags.includes('0') && !left ? body.padStart(width - prefix.length, '0') : body);
      const cased = style === letter ? text : text.toUpperCase();
      room -= Math.max(cased.length, Math.abs(width));
      return left ? cased.padEnd(Math.abs(width)) : cased.padStart(width);
    },
  );
}
