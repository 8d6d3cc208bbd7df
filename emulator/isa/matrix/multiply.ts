import type { Operand } from '../../ptx/syntax';
import type { Decoder } from '../decoder';
import { Format, ROUNDINGS } from '../float-formats';
import { Float, single } from '../values/float';
import { Int } from '../values/int';
import { fusedMultiplyAdd } from '../values/rounding';
import { withOneNaN } from '../float';
import { ELEMENT_BITS, ELEMENT_TYPES, type ElementType } from './elements';
import { collect, meetWarp } from './exchange';
import {
  accumulator,
  isWide,
  multiplicand,
  quadAccumulator,
  quadMultiplicand,
  wordsIn,
  type Fragment,
  type Shape,
} from './fragments';
import { multiplier, type Product } from './product';

/** The shapes up to compute capability 8.9, by the width of the elements of A and B. */
const SHAPES = {
  mma: {
    1: ['m8n8k128', 'm16n8k128', 'm16n8k256'],
    4: ['m8n8k32', 'm16n8k32', 'm16n8k64'],
    8: ['m8n8k16', 'm16n8k16', 'm16n8k32'],
    16: ['m8n8k4', 'm16n8k8', 'm16n8k16'],
    32: ['m16n8k4', 'm16n8k8'],
    64: ['m8n8k4'],
  },
  sparse: {
    4: ['m16n8k64', 'm16n8k128'],
    8: ['m16n8k32', 'm16n8k64'],
    16: ['m16n8k16', 'm16n8k32'],
    32: ['m16n8k8', 'm16n8k16'],
  },
  wmma: {
    1: ['m8n8k128'],
    4: ['m8n8k32'],
    8: ['m16n16k16', 'm8n32k16', 'm32n8k16'],
    16: ['m16n16k16', 'm8n32k16', 'm32n8k16'],
    32: ['m16n16k8'],
    64: ['m8n8k4'],
  },
} satisfies Record<string, Record<number, string[]>>;

/** With no type, any shape of the instruction will do. */
export function readShape(c: Decoder, kind: keyof typeof SHAPES, type?: ElementType): Shape {
  const shapes: Record<number, string[] | undefined> = SHAPES[kind];
  const choices = type ? shapes[ELEMENT_BITS[type]] : Object.values(SHAPES[kind]).flat();
  const [m, n, k] = c
    .required(choices ?? c.unsupported(`the type .${type}`))
    .match(/\d+/g)!
    .map(Number);
  return { m, n, k };
}

/** A half-precision A or B of `wmma` always has eight registers, and repeats itself to fill them. */
export function registersOf(c: Decoder, which: number, fragment: Fragment, repeats = false): readonly Operand[] {
  return c.elements(which, repeats ? 8 : wordsIn(fragment) / (fragment.type === 'f64' ? 2 : 1));
}

/** Each lane collects its row of A and its two columns of B, so that the sums are made by real multiply-adds. */
function multiplyDoubles(c: Decoder): void {
  const rounding = c.option(ROUNDINGS) ?? 'rn';
  const operands = [1, 2].flatMap((which) => c.read(which, 'f64').words);
  const exchange = collect(24, (lane, result) => {
    const line = result < 8 ? lane >> 2 : 2 * (lane & 3) + Number(result >= 16);
    return { lane: 4 * line + ((result >> 1) & 3), operand: (result < 8 ? 0 : 2) + (result & 1) };
  });
  const words = meetWarp(c, operands, { exchange });
  const element = (index: number): Float => Float.fromBits(Int.fromWords(words.slice(2 * index)));
  const sums = c.elements(3, 2).map((addend, column) => {
    let sum = Float.fromBits(c.read(addend, 'f64'));
    for (let k = 0; k < 4; k++) {
      const [a, b, before] = withOneNaN([element(k), element(4 + 4 * column + k), sum]);
      sum = fusedMultiplyAdd(a, b, before, rounding, c.machine.nativeFma);
    }
    return sum;
  });
  c.elements(0, 2).forEach((destination, i) => c.write(destination, 'f64', sums[i].bits));
}

/** Those of D, A, B and C. A half-precision `wmma` names only the first and the last. */
function readTypes(c: Decoder): ElementType[] {
  const [d, second, b] = [c.required(ELEMENT_TYPES), c.required(ELEMENT_TYPES), c.option(ELEMENT_TYPES)];
  const types: ElementType[] = b ? [d, second, b, c.required(ELEMENT_TYPES)] : [d, 'f16', 'f16', second];
  const accumulators = /^[usb]\d/.test(types[1]) ? ['s32'] : types[1] === 'f64' ? ['f64'] : ['f16', 'f32'];
  const fits =
    ELEMENT_BITS[types[1]] === ELEMENT_BITS[types[2]] && [d, types[3]].every((type) => accumulators.includes(type));
  return fits ? types : c.invalid('its types do not go together');
}

function arrange(
  shape: Shape,
  [d, a, b, c]: readonly ElementType[],
  alongK: readonly boolean[],
  isSparse: boolean,
): Pick<Product, 'a' | 'b' | 'c' | 'd' | 'blockDiagonal'> {
  if (shape.m === 8 && shape.k === 4) {
    const [first, second] = alongK.map(quadMultiplicand);
    return { a: first, b: second, c: quadAccumulator(c), d: quadAccumulator(d), blockDiagonal: true };
  }
  return {
    a: multiplicand('a', isSparse ? { ...shape, k: shape.k / 2 } : shape, a),
    b: multiplicand('b', shape, b),
    c: accumulator(shape, c),
    d: accumulator(shape, d),
    blockDiagonal: false,
  };
}

/** `mma`, `mma.sp` and `wmma.mma` */
export function multiply(c: Decoder, family: 'mma' | 'wmma'): void {
  const isSparse = family === 'mma' && c.option(['sp', 'sp::ordered_metadata']) !== undefined;
  const alongK = ['row', 'col'].map((layout) => c.required(['row', 'col']) === layout);
  const types = readTypes(c);
  const shape = readShape(c, isSparse ? 'sparse' : family, types[1]);
  if (types[0] === 'f64') return multiplyDoubles(c);
  const product: Product = {
    ...arrange(shape, types, alongK, isSparse),
    xor: types[1] === 'b1' && c.has('popc') && c.required(['xor', 'and']) === 'xor',
    saturates: types[0] === 's32' && c.has('satfinite'),
    selector: isSparse ? (c.word(5).constant ?? c.invalid('its selector must be a constant')) : undefined,
  };
  const [first, second, addend] = [product.a, product.b, product.c].map((fragment, i) =>
    registersOf(c, 1 + i, fragment, family === 'wmma' && i < 2 && fragment.type === 'f16').slice(0, wordsIn(fragment)),
  );
  const operands = (isWide(shape) ? [second, first, addend] : [first, second, addend]).flat();
  const destinations = registersOf(c, 0, product.d);
  const words = [...operands, ...(isSparse ? [4] : [])].map((operand) => c.word(operand));
  const exchange = multiplier(
    isWide(shape) ? { ...product, a: product.b, b: product.a } : product,
    c.machine.nativeFma,
  );
  const results = meetWarp(c, words, { exchange, variant: product.selector });
  const format = types[0] === 's32' ? undefined : new Format(types[0] === 'f16' ? 'f16x2' : 'f32');
  const sums = results.map(single);
  destinations.forEach((destination, i) =>
    c.write(destination, 'b32', format?.pack(sums.slice(format.count * i, format.count * (i + 1))) ?? results[i]),
  );
}
