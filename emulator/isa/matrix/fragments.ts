import { ELEMENT_BITS, type ElementType } from './elements';

export interface Shape {
  readonly m: number;
  readonly n: number;
  readonly k: number;
}

/** How a matrix is spread over the registers of a warp. It is seen as lines: rows of A and C, and columns of B. */
export interface Fragment {
  readonly type: ElementType;
  readonly lines: number;
  readonly length: number;
  /** The line of a lane's element, and its position in the line. */
  place(lane: number, element: number): readonly [number, number];
}

export const elementsIn = ({ lines, length }: Fragment): number => (lines * length) / 32;
export const wordsIn = (fragment: Fragment): number => (elementsIn(fragment) * ELEMENT_BITS[fragment.type]) / 32;

/** A matrix is cut into tiles of 8 lines. In each, four lanes share a line, and a lane has `run` elements in a row. */
export interface TiledFragment extends Fragment {
  readonly run: number;
  /** An accumulator whose lines are its columns. */
  readonly transposed?: boolean;
}

/** Tiles go down a band of `band` lines, then along it, then to the next band. */
function tiled(type: ElementType, lines: number, length: number, run: number, band: number): TiledFragment {
  const [down, along] = [Math.min(band, lines) / 8, length / (4 * run)];
  const place = (lane: number, element: number): [number, number] => {
    const tile = Math.floor(element / run);
    const line = 8 * ((tile % down) + down * Math.floor(tile / (down * along))) + (lane >> 2);
    return [line, run * (4 * (Math.floor(tile / down) % along) + (lane & 3)) + (element % run)];
  };
  return { type, lines, length, run, place };
}

/** A product that is wider than it is high is computed as its transpose, so A and B trade places and layouts. */
export const isWide = ({ m, n }: Shape): boolean => n > m;

export function multiplicand(which: 'a' | 'b', shape: Shape, type: ElementType): TiledFragment {
  const run = Math.max(32 / ELEMENT_BITS[type], 1);
  return tiled(type, which === 'a' ? shape.m : shape.n, shape.k, run, (which === 'a') === isWide(shape) ? 8 : 16);
}

export function accumulator(shape: Shape, type: ElementType): TiledFragment {
  const transposed = isWide(shape);
  return { ...tiled(type, Math.max(shape.m, shape.n), Math.min(shape.m, shape.n), 2, 16), transposed };
}

// In half precision, m8n8k4 is four products, each in two quads of lanes. They are seen here as the blocks on the
// diagonal of one product of 32 by 32.

const blockOf = (lane: number): number => 2 * (lane & 12);
const halfOf = (lane: number): number => blockOf(lane) + ((lane >> 4) << 2);

/** `alongK` is true of a row-major A and a column-major B. */
export function quadMultiplicand(alongK: boolean): Fragment {
  const place = (lane: number, i: number): [number, number] =>
    alongK ? [halfOf(lane) + (lane & 3), i] : [halfOf(lane) + i, lane & 3];
  return { type: 'f16', lines: 32, length: 4, place };
}

/** Its positions count from the first column of the line's own block. */
export function quadAccumulator(type: ElementType): Fragment {
  const place = (lane: number, i: number): [number, number] =>
    type === 'f16' ? [halfOf(lane) + (lane & 3), i] : [halfOf(lane) + (lane & 1) + (i & 2), (i & 5) + (lane & 2)];
  return { type, lines: 32, length: 8, place };
}
