function divideToEven(numerator: bigint, denominator: bigint): bigint {
  const quotient = numerator / denominator;
  return 2n * (numerator % denominator) + (quotient & 1n) > denominator ? quotient + 1n : quotient;
}

const scratch = new DataView(new ArrayBuffer(8));

/** A finite double that is not negative. */
class Magnitude {
  constructor(private readonly value: number) {}

  /** The mantissa and the exponent of two. */
  private get parts(): [bigint, number] {
    scratch.setFloat64(0, this.value);
    const field = scratch.getUint16(0) >> 4;
    return [BigInt.asUintN(52, scratch.getBigUint64(0)) | (field ? 1n << 52n : 0n), Math.max(field, 1) - 1075];
  }

  /** The digits of this times `10 ** power`, rounded as C does: on the exact value, with ties to even. */
  digits(power: number): string {
    const { value } = this;
    // Inside its limits `toFixed` is exact too, and many times faster. But it rounds a tie upwards.
    if (power >= 0 && power <= 100 && value < 1e21 && (value * 2 ** (power + 1)) % 2 !== 1)
      return value.toFixed(power).replace(/^[0.]+(?=\d)|\./g, '');
    const [mantissa, exponent] = this.parts;
    const scale = (twos: number, tens: number): bigint =>
      (10n ** BigInt(Math.max(tens, 0))) << BigInt(Math.max(twos, 0));
    return divideToEven(mantissa * scale(exponent, power), scale(-exponent, -power)).toString();
  }

  fixed(precision: number): [string, string] {
    const digits = this.digits(precision).padStart(precision + 1, '0');
    return [digits.slice(0, digits.length - precision), digits.slice(digits.length - precision)];
  }

  scientific(precision: number): [string, string, number] {
    if (this.value === 0) return ['0', '0'.repeat(precision), 0];
    // The logarithm may have been rounded up to a whole number.
    let power = Math.floor(Math.log10(this.value) - 1e-9);
    let digits;
    while ((digits = this.digits(precision - power)).length > precision + 1) power++;
    return [digits[0], digits.slice(1), power];
  }

  hexadecimal(precision: number | undefined): [string, string, number] {
    const [mantissa, exponent] = this.parts;
    const kept = Math.min(precision ?? 13, 13);
    const digits = divideToEven(mantissa, 1n << BigInt(4 * (13 - kept)))
      .toString(16)
      .padStart(kept + 1, '0');
    const fraction =
      precision === undefined ? digits.slice(1).replace(/0+$/, '') : digits.slice(1).padEnd(precision, '0');
    return [digits[0], fraction, mantissa === 0n ? 0 : exponent + 52];
  }
}

/** A finite magnitude in one of the styles `f`, `e`, `g` and `a` of printf. */
export function floatText(magnitude: number, style: string, precision: number | undefined, alternate: boolean): string {
  const value = new Magnitude(magnitude);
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
