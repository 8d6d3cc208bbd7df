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

export const doubleOperator: ColumnOperator = (operator, _, { doubles: a }, { doubles: b }, { doubles }) => {
  for (let lane = 0; lane < 32; lane++) {
    const x = a[lane];
    const y = b[lane];
    doubles[lane] = operator === '+' ? x + y : operator === '-' ? x - y : operator === '*' ? x * y : x / y;
  }
};

export const floatOperator: ColumnOperator = (operator, lanes, a, b, result) => {
  doubleOperator(operator, lanes, a, b, result);
  const { doubles } = result;
  for (let lane = 0; lane < 32; lane++) doubles[lane] = Math.fround(doubles[lane]);
};

export const wideOperator: ColumnOperator = (operator, lanes, left, right, result) => {
  const [a, b, { bits }] = [left.bits, right.bits, result];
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
  for (let lane = 0; lane < 32; lane++) {
    if (((lanes >>> lane) & 1) === 0) continue;
    divisor(b.words[2 * lane] | b.words[2 * lane + 1]);
    const by = b.words[2 * lane] >>> 0;
    if (b.words[2 * lane + 1] === 0 && by < SMALL_DIVISOR && !(signed && a.words[2 * lane + 1] < 0)) {
      const high = a.words[2 * lane + 1] >>> 0;
      const upper = Math.floor(high / by);
      const rest = (high - upper * by) * 2 ** 32 + (a.words[2 * lane] >>> 0);
      const lower = Math.floor(rest / by);
      words[2 * lane] = quotient ? lower : rest - lower * by;
      words[2 * lane + 1] = quotient ? upper : 0;
    } else if (!signed) bits[lane] = quotient ? a.bits[lane] / b.bits[lane] : a.bits[lane] % b.bits[lane];
    else bits[lane] = quotient ? a.signedBits[lane] / b.signedBits[lane] : a.signedBits[lane] % b.signedBits[lane];
  }
};

export const comparison: ColumnOperator = (operator, _, left, right, { doubles }) => {
  const [a, b, { wide }] = [left.numbers(), right.numbers(), left];
  const unordered = Number(operator === '!=');
  const [less, equal, greater] = [
    unordered | +(operator[0] === '<'),
    +(operator[1] === '=') - unordered,
    unordered | +(operator[0] === '>'),
  ];
  for (let lane = 0; lane < 32; lane++) {
    let x = a[lane];
    let y = b[lane];
    // Rounding keeps the order, but can make neighbours equal. Those differ in their low words, by little.
    if (wide && x === y) {
      x = (left.words[2 * lane] - right.words[2 * lane]) | 0;
      y = 0;
    }
    doubles[lane] = x < y ? less : x > y ? greater : x === y ? equal : unordered;
  }
};
