import type { Column } from './column';
import { divisor } from './numbers';

// The operators of `operators.ts` for a whole warp. Each is one loop over typed arrays, which V8 compiles with no
// calls and no boxed numbers. Both operands have the type of the operation, and a shift count is at most its width.

export type ColumnOperator = (operator: string, lanes: number, a: Column, b: Column, result: Column) => void;

/** For `int` and `unsigned`. */
// prettier-ignore
export const narrowOperator: ColumnOperator = (operator, lanes, { doubles: a }, { doubles: b }, { doubles, signed }) => {
  for (let lane = 0; lane < 32; lane++) {
    if (((lanes >>> lane) & 1) === 0) continue;
    const x = a[lane];
    const y = b[lane];
    let low: number;
    switch (operator) {
      case '+': low = x + y; break;
      case '-': low = x - y; break;
      case '*': low = Math.imul(x, y); break;
      case '/': low = x / divisor(y); break;
      case '%': low = x - y * Math.trunc(x / divisor(y)); break;
      case '&': low = x & y; break;
      case '|': low = x | y; break;
      case '^': low = x ^ y; break;
      case '<<': low = y < 32 ? x << y : 0; break;
      default: low = signed ? x >> Math.min(y, 31) : y < 32 ? x >>> y : 0;
    }
    doubles[lane] = signed ? low | 0 : low >>> 0;
  }
};

function floating(isSingle: boolean): ColumnOperator {
  return (operator, _, { doubles: a }, { doubles: b }, { doubles }) => {
    const kind = '+-*/'.indexOf(operator);
    for (let lane = 0; lane < 32; lane++) {
      const x = a[lane];
      const y = b[lane];
      const exact = kind === 0 ? x + y : kind === 1 ? x - y : kind === 2 ? x * y : x / y;
      doubles[lane] = isSingle ? Math.fround(exact) : exact;
    }
  };
}

export const doubleOperator = floating(false);
export const floatOperator = floating(true);

export const wideOperator: ColumnOperator = (operator, lanes, left, right, result) => {
  const a = left.bits;
  const b = right.bits;
  const { bits } = result;
  if (operator === '+') for (let lane = 0; lane < 32; lane++) bits[lane] = a[lane] + b[lane];
  else if (operator === '-') for (let lane = 0; lane < 32; lane++) bits[lane] = a[lane] - b[lane];
  else if (operator === '*') for (let lane = 0; lane < 32; lane++) bits[lane] = a[lane] * b[lane];
  else if (operator === '&') for (let lane = 0; lane < 32; lane++) bits[lane] = a[lane] & b[lane];
  else if (operator === '|') for (let lane = 0; lane < 32; lane++) bits[lane] = a[lane] | b[lane];
  else if (operator === '^') for (let lane = 0; lane < 32; lane++) bits[lane] = a[lane] ^ b[lane];
  else (operator === '/' || operator === '%' ? divide : shift)(operator, lanes, left, right, result);
};

/** By words, since V8 allocates for a shift of a `bigint`. */
const shift: ColumnOperator = (operator, lanes, { words: a }, { words: counts }, { words, signed }) => {
  const left = operator === '<<';
  for (let lane = 0; lane < 32; lane++) {
    let low = a[2 * lane];
    let high = a[2 * lane + 1];
    for (let rest = (lanes >>> lane) & 1 ? counts[2 * lane] : 0; rest > 0; rest -= 31) {
      const step = Math.min(rest, 31);
      if (left) high = (high << step) | (low >>> (32 - step));
      low = left ? low << step : (low >>> step) | (high << (32 - step));
      if (!left) high = signed ? high >> step : (high >>> step) | 0;
    }
    words[2 * lane] = low;
    words[2 * lane + 1] = high;
  }
};

/** Keeps a remainder and one more word inside the 53 bits of a double. */
const SMALL_DIVISOR = 2 ** 21;

const divide: ColumnOperator = (operator, lanes, a, b, { bits, words, signed }) => {
  const quotient = operator === '/';
  const { words: dividends } = a;
  const { words: divisors } = b;
  for (let lane = 0; lane < 32; lane++) {
    if (((lanes >>> lane) & 1) === 0) continue;
    const by = divisors[2 * lane];
    const signedHigh = dividends[2 * lane + 1];
    if (divisors[2 * lane + 1] === 0 && by > 0 && by < SMALL_DIVISOR && !(signed && signedHigh < 0)) {
      const high = signedHigh >>> 0;
      const upper = Math.floor(high / by);
      const rest = (high - upper * by) * 2 ** 32 + (dividends[2 * lane] >>> 0);
      const lower = Math.floor(rest / by);
      words[2 * lane] = quotient ? lower : rest - lower * by;
      words[2 * lane + 1] = quotient ? upper : 0;
      continue;
    }
    divisor(by | divisors[2 * lane + 1]);
    if (!signed) bits[lane] = quotient ? a.bits[lane] / b.bits[lane] : a.bits[lane] % b.bits[lane];
    else bits[lane] = quotient ? a.signedBits[lane] / b.signedBits[lane] : a.signedBits[lane] % b.signedBits[lane];
  }
};

/** Masks of the lanes in which the left operand is less, equal and greater. A NaN is in none. */
const ORDER = new Int32Array(3);

function orderDoubles({ doubles: a }: Column, { doubles: b }: Column): void {
  let less = 0;
  let equal = 0;
  let greater = 0;
  for (let lane = 0; lane < 32; lane++) {
    const x = a[lane];
    const y = b[lane];
    if (x < y) less |= 1 << lane;
    else if (x > y) greater |= 1 << lane;
    else if (x === y) equal |= 1 << lane;
  }
  ORDER[0] = less;
  ORDER[1] = equal;
  ORDER[2] = greater;
}

function orderWide({ words: a, signed }: Column, { words: b }: Column): void {
  const SIGN = 1 << 31;
  const bias = signed ? 0 : SIGN;
  let less = 0;
  let greater = 0;
  for (let lane = 0; lane < 32; lane++) {
    let x = a[2 * lane + 1] ^ bias;
    let y = b[2 * lane + 1] ^ bias;
    if (x === y) {
      x = a[2 * lane] ^ SIGN;
      y = b[2 * lane] ^ SIGN;
    }
    less |= +(x < y) << lane;
    greater |= +(x > y) << lane;
  }
  ORDER[0] = less;
  ORDER[1] = ~(less | greater);
  ORDER[2] = greater;
}

export const comparison: ColumnOperator = (operator, _, left, right, result) => {
  if (left.wide) orderWide(left, right);
  else orderDoubles(left, right);
  const strict = operator[0] === '<' ? ORDER[0] : operator[0] === '>' ? ORDER[2] : 0;
  const truths = operator === '!=' ? ~ORDER[1] : operator[1] === '=' ? strict | ORDER[1] : strict;
  // A condition is nearly always false in every lane, as it was the last time.
  if (truths === result.truths) return;
  result.truths = truths;
  for (let lane = 0; lane < 32; lane++) result.doubles[lane] = (truths >>> lane) & 1;
};
