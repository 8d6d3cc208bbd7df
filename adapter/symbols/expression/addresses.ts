import { DOUBLE } from '../types';
import { Column } from './column';
import type { Sweep } from './sweep';
import type { Thread } from './thread';

/** Addresses: `base + offset`, and with an index, `scale` times that on top. */
interface Displacement {
  readonly base: Sweep;
  readonly offset: number;
  readonly index?: Sweep;
  readonly scale: number;
}

/** What each sweep that `displacement` has made adds up, so that a member of an element takes one pass. */
const displacements = new WeakMap<Sweep, Displacement>();

export function displacement(base: Sweep, offset: number, index?: Sweep, scale = 0): Sweep {
  if (offset === 0 && !index) return base;
  const inner = index ? undefined : displacements.get(base);
  const sum = inner ? { ...inner, offset: inner.offset + offset } : { base, offset, index, scale };
  const result = new Column(DOUBLE);
  const sweep: Sweep = (thread, lanes) => {
    displace(sum.base(thread, lanes), sum.offset, indicesOf(sum, thread, lanes), sum.scale, result);
    return result;
  };
  displacements.set(sweep, sum);
  return sweep;
}

/** A lane's address is `start + step * indices[lane]`. */
export class Places {
  start = 0;
  step = 0;
  indices: Float64Array = NO_INDEX;
  /** Whether it is sure to be the same in every lane. */
  uniform = false;

  at(lane: number): number {
    return this.start + this.step * this.indices[lane];
  }
}

/** The lanes mostly index one array, and then a read needs no column of addresses. The result is good until the next call. */
export function placesOf(addresses: Sweep): (thread: Thread, lanes: number) => Places {
  const sum = displacements.get(addresses) ?? { base: addresses, offset: 0, scale: 0 };
  const [places, spread] = [new Places(), new Column(DOUBLE)];
  return (thread, lanes) => {
    const base = sum.base(thread, lanes);
    const indices = indicesOf(sum, thread, lanes);
    const isShared = base.uniform || base.alike;
    if (!isShared) displace(base, sum.offset, indices, sum.scale, spread);
    places.start = isShared ? addressIn(base, 0) + sum.offset : 0;
    places.step = isShared ? sum.scale : 1;
    places.indices = isShared ? indices : spread.doubles;
    places.uniform = base.uniform && !sum.index;
    return places;
  };
}

const NO_INDEX = new Float64Array(32);

function indicesOf({ index }: Displacement, thread: Thread, lanes: number): Float64Array {
  return index?.(thread, lanes).numbers() ?? NO_INDEX;
}

function addressIn({ words, doubles, wide }: Column, lane: number): number {
  return wide ? (words[2 * lane + 1] >>> 0) * 2 ** 32 + (words[2 * lane] >>> 0) : doubles[lane];
}

function displace(base: Column, offset: number, indices: Float64Array, scale: number, { doubles }: Column): void {
  // Plain numbers, where V8 would check a parameter in every round.
  const shift = +offset;
  const step = +scale;
  for (let lane = 0; lane < 32; lane++) doubles[lane] = addressIn(base, lane) + shift + step * indices[lane];
}
