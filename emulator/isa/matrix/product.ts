import { OPERAND_ROWS, type Exchange } from '../emitter';
import { ELEMENT_BITS, TF32_BITS, valuesOf } from './elements';
import { elementsIn, wordsIn, type Fragment } from './fragments';

export interface Product {
  /** Of a sparse A, the half that is stored. */
  readonly a: Fragment;
  readonly b: Fragment;
  readonly c: Fragment;
  readonly d: Fragment;
  /** Only the blocks of 8 by 8 on the diagonal of the product are wanted. */
  readonly blockDiagonal: boolean;
  /** Counts the bits that differ, in place of multiplying. */
  readonly xor: boolean;
  readonly saturates: boolean;
  /** Defined if A is sparse: which lanes of each four hold its metadata. */
  readonly selector: number | undefined;
}

/** As many elements as the largest matrix has. */
const CAPACITY = 16 * 256;
const MATRICES = [0, 1, 2].map(() => new Float64Array(CAPACITY));
/** For each stored element of a sparse A, its column. */
const columns = new Uint8Array(CAPACITY);
const word = new Int32Array(1);
const single = new Float32Array(word.buffer);

/** Where each element of each lane goes in a row-major matrix, in the order of the exchange rows. */
function placesOf(fragment: Fragment, linesAreColumns = false): Uint16Array {
  return new Uint16Array(32 * elementsIn(fragment)).map((_, i) => {
    const [line, position] = fragment.place(i & 31, i >> 5);
    return linesAreColumns ? position * fragment.lines + line : line * fragment.length + position;
  });
}

/** Reads a fragment from the exchange rows into a matrix of numbers. */
class Reader {
  private readonly bits: number;
  private readonly values: Float32Array | undefined;

  constructor(
    private readonly fragment: Fragment,
    private readonly matrix: Float64Array,
    private readonly places: Uint16Array,
  ) {
    this.bits = ELEMENT_BITS[fragment.type];
    this.values = this.bits < 32 ? valuesOf(fragment.type) : undefined;
  }

  /** Returns where the next operand starts. */
  read(rows: Int32Array, start: number): number {
    const { places, bits, values, matrix, fragment } = this;
    if (values) {
      const mask = values.length - 1;
      for (let i = 0; i < places.length; i++) {
        const bit = (i >> 5) * bits;
        matrix[places[i]] = values[(rows[start + (bit & ~31) + (i & 31)] >>> bit) & mask];
      }
    } else {
      const [mask, isInteger] = [fragment.type === 'tf32' ? TF32_BITS : -1, fragment.type === 's32'];
      for (let i = 0; i < places.length; i++) {
        word[0] = rows[start + i] & mask;
        matrix[places[i]] = isInteger ? word[0] : single[0];
      }
    }
    return start + 32 * wordsIn(fragment);
  }
}

/** The metadata has two bits for each stored unit, which say where in its group of four it belongs. */
function readColumns({ type, length }: Fragment, rows: Int32Array, start: number, selector: number): void {
  const bits = ELEMENT_BITS[type];
  const unitBits = bits >= 16 ? 16 : 8;
  const firstLane = ((selector * length * bits) / 128) * (16 / unitBits);
  for (let row = 0; row < 16; row++) {
    for (let position = 0; position < length; position++) {
      const unit = Math.floor((position * bits) / unitBits);
      const lane = unitBits === 16 ? unit >> 3 : (row >> 3) + 2 * (unit >> 4);
      const shift = unitBits === 16 ? 16 * (row >> 3) + 2 * (unit & 7) : 2 * (unit & 15);
      const index = (rows[start + 4 * (row & 7) + ((firstLane + lane) & 3)] >>> shift) & 3;
      columns[row * length + position] = ((4 * (unit >> 1) + index) * unitBits + ((position * bits) % unitBits)) / bits;
    }
  }
}

/** Adds A times B to C, eight neighbouring sums at a time. */
function accumulate(
  { a, b, d, blockDiagonal, selector }: Product,
  A: Float64Array,
  B: Float64Array,
  C: Float64Array,
): void {
  const depth = a.length;
  const stride = b.lines;
  for (let out = 0; out < d.lines * d.length; out += 8) {
    const line = (out / d.length) | 0;
    const first = blockDiagonal ? line & ~7 : out - line * d.length;
    // prettier-ignore
    let s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, s5 = 0, s6 = 0, s7 = 0;
    for (let k = 0, i = line * depth; k < depth; k++, i++) {
      const x = A[i];
      const j = first + stride * (selector === undefined ? k : columns[i]);
      s0 += x * B[j];
      s1 += x * B[j + 1];
      s2 += x * B[j + 2];
      s3 += x * B[j + 3];
      s4 += x * B[j + 4];
      s5 += x * B[j + 5];
      s6 += x * B[j + 6];
      s7 += x * B[j + 7];
    }
    C[out] += s0;
    C[out + 1] += s1;
    C[out + 2] += s2;
    C[out + 3] += s3;
    C[out + 4] += s4;
    C[out + 5] += s5;
    C[out + 6] += s6;
    C[out + 7] += s7;
  }
}

function countDifferences({ a, d }: Product, A: Float64Array, B: Float64Array, C: Float64Array): void {
  for (let out = 0; out < 8 * d.lines; out++) {
    for (let k = 0; k < a.length; k++) C[out] += A[(out >> 3) * a.length + k] ^ B[8 * k + (out & 7)];
  }
}

/**
 * The operands are the words of A, B and C, and any metadata. Each result is one element of D, as an s32 or an f32.
 * The specification leaves the order and rounding of the sum open: it is made in f64 and rounded once.
 */
export function multiplier(product: Product): (data: Exchange) => void {
  const { a, b, c, d, selector, saturates } = product;
  const [A, B, C] = MATRICES;
  const readers = [new Reader(a, A, placesOf(a)), new Reader(b, B, placesOf(b, true)), new Reader(c, C, placesOf(c))];
  const places = placesOf(d);
  const isInteger = d.type === 's32';
  return ({ rows, base }) => {
    let start = base + 32;
    for (const reader of readers) start = reader.read(rows, start);
    if (selector !== undefined) readColumns(a, rows, start, selector);
    (product.xor ? countDifferences : accumulate)(product, A, B, C);
    const results = base + 32 * OPERAND_ROWS;
    for (let i = 0; i < places.length; i++) {
      const sum = C[places[i]];
      if (isInteger) word[0] = saturates ? Math.min(Math.max(sum, -(2 ** 31)), 2 ** 31 - 1) : sum;
      else single[0] = sum;
      rows[results + i] = word[0];
    }
  };
}
