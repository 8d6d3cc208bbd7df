import { OPERAND_ROWS, type Exchange } from '../emitter';
import { ELEMENT_BITS, TF32_BITS, valuesOf } from './elements';
import { elementsIn, wordsIn, type Fragment } from './fragments';

export interface Product {
  /** Of a sparse A, the half that is stored. */
  readonly a: Fragment;
  readonly b: Fragment;
  readonly c: Fragment;
  readonly d: Fragment;
  /** The lines of A and of B that meet in an element of the accumulator. */
  sources(line: number, position: number): readonly [number, number];
  /** Counts the bits that differ, in place of multiplying. */
  readonly xor: boolean;
  readonly saturates: boolean;
  /** Defined if A is sparse: which lanes of each four hold its metadata. */
  readonly selector: number | undefined;
}

/** As many elements as the largest matrix has. */
const CAPACITY = 16 * 256;
const [A, B, C] = [0, 1, 2].map(() => new Float64Array(CAPACITY));
/** For each stored element of a sparse A, its column. */
const columns = new Uint8Array(CAPACITY);
const word = new Int32Array(1);
const single = new Float32Array(word.buffer);

/** A number for each element of each lane, in the order of the exchange rows. */
function tabulate(fragment: Fragment, compute: (line: number, position: number) => number): Uint16Array {
  return new Uint16Array(32 * elementsIn(fragment)).map((_, i) => compute(...fragment.place(i & 31, i >> 5)));
}

/** Reads a fragment from the exchange rows into a matrix of numbers. */
class Reader {
  readonly places: Uint16Array;
  private readonly bits: number;
  private readonly values: Float32Array | undefined;

  constructor(
    private readonly fragment: Fragment,
    private readonly matrix: Float64Array,
  ) {
    this.places = tabulate(fragment, (line, position) => line * fragment.length + position);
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

type Dot = (a: number, b: number, length: number) => number;

const dense: Dot = (a, b, length) => {
  let sum = 0;
  for (let k = 0; k < length; k += 4) {
    const [i, j] = [a + k, b + k];
    sum += A[i] * B[j] + A[i + 1] * B[j + 1] + (A[i + 2] * B[j + 2] + A[i + 3] * B[j + 3]);
  }
  return sum;
};

const sparse: Dot = (a, b, length) => {
  let sum = 0;
  for (let i = a; i < a + length; i++) sum += A[i] * B[b + columns[i]];
  return sum;
};

const differences: Dot = (a, b, length) => {
  let sum = 0;
  for (let k = 0; k < length; k++) sum += A[a + k] ^ B[b + k];
  return sum;
};

/**
 * The operands are the words of A, B and C, and any metadata. Each result is one element of D, as an s32 or an f32.
 * The specification leaves the order and rounding of the sum open: it is made in f64 and rounded once.
 */
export function multiplier(product: Product): (data: Exchange) => void {
  const { a, b, c, d, selector, saturates } = product;
  const readers = [new Reader(a, A), new Reader(b, B), new Reader(c, C)];
  const [inA, inB] = [a, b].map(({ length }, i) => tabulate(d, (...place) => product.sources(...place)[i] * length));
  const inC = new Reader(d, C).places;
  const dot = product.xor ? differences : selector === undefined ? dense : sparse;
  const isInteger = d.type === 's32';
  return ({ rows, base }) => {
    let start = base + 32;
    for (const reader of readers) start = reader.read(rows, start);
    if (selector !== undefined) readColumns(a, rows, start, selector);
    const results = base + 32 * OPERAND_ROWS;
    for (let i = 0; i < inC.length; i++) {
      const sum = dot(inA[i], inB[i], a.length) + C[inC[i]];
      if (isInteger) word[0] = saturates ? Math.min(Math.max(sum, -(2 ** 31)), 2 ** 31 - 1) : sum;
      else single[0] = sum;
      rows[results + i] = word[0];
    }
  };
}
