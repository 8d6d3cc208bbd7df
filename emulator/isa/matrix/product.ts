import { broadcast, lanesIn, QUADS, type Exchange, type Row } from '../meeting';
import { Float, single } from '../values/float';
import { Int } from '../values/int';
import { Word } from '../values/word';
import { ELEMENT_BITS } from './elements';
import { elementsIn, wordsIn, type Fragment } from './fragments';
import { SpreadMatrix, type Place } from './spread-matrix';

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

/** An element of A, and the one of B that it multiplies. */
type Term = readonly [Word, Word];

const range = (length: number): number[] => Array.from({ length }, (_, i) => i);

/**
 * What a stored element of a sparse A multiplies. The metadata has two bits for each stored unit, which say where in its
 * group of four it belongs.
 */
function sparsePartner({ a, selector }: Product, metadata: Row, [row, position]: Place, b: (k: number) => Word): Word {
  const bits = ELEMENT_BITS[a.type];
  const unitBits = bits >= 16 ? 16 : 8;
  const firstLane = ((selector! * a.length * bits) / 128) * (16 / unitBits);
  const unit = Math.floor((position * bits) / unitBits);
  const lane = unitBits === 16 ? unit >> 3 : (row >> 3) + 2 * (unit >> 4);
  const shift = unitBits === 16 ? 16 * (row >> 3) + 2 * (unit & 7) : 2 * (unit & 15);
  const word = broadcast(metadata, 4 * (row & 7) + ((firstLane + lane) & 3));
  const [odd, upper] = [shift, shift + 1].map((bit) => word.field(bit, 1, true));
  const choice = (index: number): Word =>
    b(Math.floor(((4 * (unit >> 1) + index) * unitBits + ((position * bits) % unitBits)) / bits));
  return upper.select(odd.select(choice(3), choice(2)), odd.select(choice(1), choice(0)));
}

function integerSum({ a, xor, saturates }: Product, terms: readonly Term[], addend: Word): Word {
  const products = terms.map(([x, y]) => (a.type === 'b1' ? (xor ? x.xor(y) : x.and(y)).ones() : x.mul(y)));
  const sum = products.reduce((x, y) => x.add(y));
  if (!saturates) return sum.add(addend);
  return Int.fromWords([sum], true)
    .widen()
    .add(Int.fromWords([addend], true))
    .saturate(32, true).low;
}

/** The specification leaves the order and rounding open: the sum is made in f64, where no product rounds, and rounded once. */
function floatSum(terms: readonly Term[], addend: Word, nativeFma: boolean, widen: (bits: Word) => Float): Word {
  let sum = Float.constant(0, true);
  for (const [x, y] of terms)
    sum = nativeFma ? widen(x).relaxedMultiplyAdd(widen(y), sum) : widen(x).mul(widen(y)).add(sum);
  return widen(addend).add(sum).toSingle().bits.low;
}

/** The operands are the words of A, B and C, and any metadata. Each result is one element of D, as an s32 or an f32. */
export function multiplier(product: Product, nativeFma: boolean): Exchange {
  const { a, b, c, d, blockDiagonal, selector } = product;
  const step = a.type === 'b1' ? 32 : 1;
  return (meeting) => {
    let operands = 0;
    const next = (): Row => meeting.operand(operands++);
    const [A, B, C] = [a, b, c].map((fragment) => new SpreadMatrix(fragment, range(wordsIn(fragment)).map(next)));
    const metadata = next();
    const doubles = new Map<Word, Float>();
    const widen = (bits: Word): Float => doubles.get(bits) ?? doubles.set(bits, single(bits).toDouble()).get(bits)!;

    const sumAt = (places: readonly Place[]): Word => {
      const columns = places.map(([line, position]) => (blockDiagonal ? line & ~7 : 0) + position);
      const ofB = (k: number): Word => B.at(columns.map((column) => [column, k]));
      const terms = range(a.length / step).map((i): Term => {
        const partner =
          selector === undefined ? ofB(step * i) : sparsePartner(product, metadata, [places[0][0], i], ofB);
        return [A.at(places.map(([line]) => [line, step * i])), partner];
      });
      return d.type === 's32'
        ? integerSum(product, terms, C.at(places))
        : floatSum(terms, C.at(places), nativeFma, widen);
    };
    return range(elementsIn(d)).map((element) =>
      QUADS.map((quad) => sumAt(lanesIn(quad).map((lane) => d.place(lane, element)))),
    );
  };
}
