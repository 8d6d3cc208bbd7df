/** `mantissa * 2 ** exponent` */
interface Dyadic {
  readonly mantissa: bigint;
  readonly exponent: number;
}

const scratch = new DataView(new ArrayBuffer(8));

function split(value: number): Dyadic {
  scratch.setFloat64(0, value);
  const field = (scratch.getUint16(0) >> 4) & 0x7ff;
  const mantissa = BigInt.asUintN(52, scratch.getBigUint64(0)) | (field ? 1n << 52n : 0n);
  return { mantissa: value < 0 ? -mantissa : mantissa, exponent: Math.max(field, 1) - 1075 };
}

function nearest({ mantissa, exponent }: Dyadic): number {
  const magnitude = mantissa < 0n ? -mantissa : mantissa;
  const last = Math.max(exponent + magnitude.toString(2).length - 53, -1074);
  const dropped = BigInt(last - exponent);
  const kept = magnitude >> dropped;
  const twiceRest = dropped > 0n ? (magnitude - (kept << dropped)) << 1n : 0n;
  const up = twiceRest > 0n && twiceRest + (kept & 1n) > 1n << dropped;
  const result = Number(kept + BigInt(up)) * 2 ** Math.max(last, -1000) * 2 ** Math.min(last + 1000, 0);
  return mantissa < 0n ? -result : result;
}

const isOrdinary = (value: number): boolean => Number.isFinite(value) && value !== 0;

/** For a processor that cannot fuse: computed on whole numbers, and rounded once, to nearest. */
export function exactMultiplyAdd(a: number, b: number, c: number): number {
  if (!isOrdinary(a) || !isOrdinary(b)) return a * b + c;
  if (!Number.isFinite(c)) return c;
  const [x, y, z] = [split(a), split(b), split(c)];
  const exponent = Math.min(x.exponent + y.exponent, z.exponent);
  const product = (x.mantissa * y.mantissa) << BigInt(x.exponent + y.exponent - exponent);
  const mantissa = product + (z.mantissa << BigInt(z.exponent - exponent));
  return mantissa === 0n ? 0 : nearest({ mantissa, exponent });
}
