/** The value of an 8-bit float. e4m3 has no infinities, and only all ones is a NaN. */
export function valueOfByte(type: string, bits: number): number {
  const [fractionBits, bias] = type === 'e4m3' ? [3, 7] : [2, 15];
  const [sign, exponent, fraction] = [bits & 0x80 ? -1 : 1, (bits & 0x7f) >> fractionBits, bits % 2 ** fractionBits];
  if ((bits & 0x7f) === 0x7f) return NaN;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (Number(exponent > 0) + fraction / 2 ** fractionBits) * 2 ** (Math.max(exponent, 1) - bias);
}

/** Searches for the nearest finite value. Of two that are as near, the even one wins. */
export function nearestByte(type: string, value: number): number {
  if (Number.isNaN(value)) return 0x7f;
  let best = 0;
  for (; Number.isFinite(valueOfByte(type, best + 1)); best++) {
    const halfway = (valueOfByte(type, best) + valueOfByte(type, best + 1)) / 2;
    if (Math.abs(value) < halfway || (Math.abs(value) === halfway && best % 2 === 0)) break;
  }
  return value < 0 || Object.is(value, -0) ? 0x80 | best : best;
}
