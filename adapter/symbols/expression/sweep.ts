import { lowestLane, type Register, type Warp } from '../../../emulator/index';
import { DOUBLE, type ScalarType, type Type } from '../types';
import { Column } from './column';
import type { ColumnOperator } from './column-operators';
import { decoderOf, scratchWords, type Scalar } from './numbers';
import type { Address, Load, Operand } from './operand';
import type { Thread } from './thread';

// A condition is tested millions of times, so it evaluates each node for all its lanes before the next node.
// An operand with no sweep of its own is evaluated lane by lane, with the same result.

/** Evaluates for some lanes, at least one, of the thread's warp. The column is good until the next call. */
export type Sweep = (thread: Thread, lanes: number) => Column;
/** Most operands are never swept, so a sweep and its columns are made on demand. */
export type SweepMaker = () => Sweep;

function laneByLane(type: Type, load: Load, uniform: boolean): Sweep {
  const result = new Column(type, uniform);
  let held: Scalar | undefined;
  return (thread, lanes) => {
    for (let rest = uniform ? 0 : lanes; rest !== 0; rest &= rest - 1) {
      const lane = (thread.lane = lowestLane(rest));
      result.set(lane, load(thread));
    }
    if (!uniform) return result;
    thread.lane = lowestLane(lanes);
    const value = load(thread);
    // Most are constants, or addresses in a frame that is always in the same place.
    if (!Object.is(value, held)) for (let lane = 0; lane < 32; lane++) result.set(lane, value);
    held = value;
    return result;
  };
}

export function sweepOf({ type, load, uniform, sweep }: Operand): Sweep {
  return sweep && !uniform ? sweep() : laneByLane(type, load, uniform);
}

/** Gives an operand its sweep, unless a 128-bit integer is involved, which no column holds. */
export function swept<T extends Operand>(operand: T, inputs: readonly Operand[], sweep: SweepMaker): T {
  return [operand, ...inputs].every(({ type }) => type.size <= 8) ? { ...operand, sweep } : operand;
}

/** Tells the lanes for which an operand is not 0. */
export function truthOf(operand: Operand): (thread: Thread, lanes: number) => number {
  const { type, uniform, load } = operand;
  if (uniform) {
    return (thread, lanes) => {
      thread.lane = lowestLane(lanes);
      return load(thread) !== 0 ? lanes : 0;
    };
  }
  const sweep = type.size > 8 ? laneByLane(DOUBLE, (thread) => Number(load(thread)), false) : sweepOf(operand);
  return (thread, lanes) => {
    const numbers = sweep(thread, lanes).numbers();
    let passed = 0;
    for (let lane = 0; lane < 32; lane++) if (numbers[lane] !== 0) passed |= 1 << lane;
    return passed & lanes;
  };
}

/** A function of one or two scalars. */
export function mapping(type: Type, inputs: readonly Operand[], operation: (a: Scalar, b: Scalar) => Scalar): Sweep {
  const [first, second] = inputs.map(sweepOf);
  const result = new Column(type);
  return (thread, lanes) => {
    const a = first(thread, lanes);
    const b = inputs.length > 1 ? second(thread, lanes) : a;
    const [x, y] = [a.numbers(), b.numbers()];
    for (let lane = 0; lane < 32; lane++) {
      if ((lanes >>> lane) & 1) result.set(lane, operation(a.exact(lane, x[lane]), b.exact(lane, y[lane])));
    }
    return result;
  };
}

/** An integer of up to 32 bits, as one of 64. */
export function widening(type: Type, input: Operand): Sweep {
  const source = sweepOf(input);
  const result = new Column(type);
  return (thread, lanes) => {
    const [{ doubles }, { words }] = [source(thread, lanes), result];
    for (let lane = 0; lane < 32; lane++) {
      words[2 * lane] = doubles[lane];
      words[2 * lane + 1] = doubles[lane] < 0 ? -1 : 0;
    }
    return result;
  };
}

/** For a name that an expression may use several times, and cannot change. */
export function oncePerArrival(sweep: Sweep): Sweep {
  let [last, known]: [Thread | undefined, number] = [undefined, 0];
  let column: Column;
  return (thread, lanes) => {
    if (thread === last && (lanes & ~known) === 0) return column;
    known = thread === last ? known | lanes : lanes;
    column = sweep(thread, known);
    last = thread;
    return column;
  };
}

export function operation(type: Type, inputs: readonly Operand[], operator: string, apply: ColumnOperator): Sweep {
  const [a, b] = inputs.map(sweepOf);
  const result = new Column(type);
  return (thread, lanes) => {
    apply(operator, lanes, a(thread, lanes), b(thread, lanes), result);
    return result;
  };
}

/** Each side is evaluated only for the lanes that choose it. */
export function choice(test: Operand, yes: Operand, no: Operand): Sweep {
  const [holds, first, second] = [truthOf(test), sweepOf(yes), sweepOf(no)];
  const result = new Column(yes.type);
  const take = (side: Sweep, thread: Thread, lanes: number): void => {
    if (lanes === 0) return;
    const { bits } = side(thread, lanes);
    for (let rest = lanes; rest !== 0; rest &= rest - 1) result.bits[lowestLane(rest)] = bits[lowestLane(rest)];
  };
  return (thread, lanes) => {
    const chosen = holds(thread, lanes);
    take(first, thread, chosen);
    take(second, thread, lanes & ~chosen);
    return result;
  };
}

/** Addresses: `base + offset`, and with an index, `scale` times that on top. */
export function displacement(base: Sweep, offset: number, index?: Sweep, scale = 0): Sweep {
  if (offset === 0 && !index) return base;
  const result = new Column(DOUBLE);
  return (thread, lanes) => {
    const a = base(thread, lanes).numbers();
    const b = index?.(thread, lanes).numbers();
    const { doubles } = result;
    // Plain numbers, where V8 would fetch and check a captured variable in every round.
    const [shift, step] = [+offset, +scale];
    if (b) for (let lane = 0; lane < 32; lane++) doubles[lane] = a[lane] + shift + step * b[lane];
    else for (let lane = 0; lane < 32; lane++) doubles[lane] = a[lane] + shift;
    return result;
  };
}

/** For an address that may differ from lane to lane in any way. */
export function addressesOf(address: Address, uniform: boolean): Sweep {
  return laneByLane(DOUBLE, address, uniform);
}

/** Reads a scalar of up to 8 bytes in each lane. `read` fills `scratch`, for an address outside the first lane's object. */
export function gathering(type: ScalarType, addresses: Sweep, read: (thread: Thread, address: number) => void): Sweep {
  const result = new Column(type);
  const raw = result.words;
  const decode = decoding(type);
  return (thread, lanes) => {
    const column = addresses(thread, lanes);
    const places = column.numbers();
    const window = thread.warp!.windowAt(lowestLane(lanes), places[lowestLane(lanes)]);
    if (window && column.uniform && copyRow(window, places[0], type, result)) return result;
    const missed = window ? copyWords(window, places, type.size, lanes, raw) : lanes;
    for (let rest = missed; rest !== 0; rest &= rest - 1) {
      const lane = (thread.lane = lowestLane(rest));
      read(thread, places[lane]);
      raw[2 * lane] = scratchWords[0];
      raw[2 * lane + 1] = scratchWords[1];
    }
    decode(result);
    return result;
  };
}

/** A register of 32 bits. */
export function registerRow(type: ScalarType, register: Register): Sweep {
  const result = new Column(type);
  const decode = decoding(type);
  return ({ frame }) => {
    for (let lane = 0; lane < 32; lane++) result.words[2 * lane] = frame.registerWord(register, lane);
    decode(result);
    return result;
  };
}

type Window = NonNullable<ReturnType<Warp['windowAt']>>;

/** Reads a whole word or two at one address, as for a variable. Says whether it could. */
function copyRow(window: Window, address: number, { kind, size }: ScalarType, result: Column): boolean {
  const { words, wordStride, laneStride } = window;
  const offset = address - window.address;
  if (size < 4 || offset < 0 || offset + size > window.size || (offset & 3) !== 0) return false;
  const first = (window.first + (offset >>> 2) * wordStride) | 0;
  const { doubles, words: raw } = result;
  if (size === 4 && kind !== 'float' && result.signed) {
    for (let lane = 0; lane < 32; lane++) doubles[lane] = words[first + lane * laneStride];
    return true;
  }
  for (let lane = 0; lane < 32; lane++) {
    raw[2 * lane] = words[first + lane * laneStride];
    if (size === 8) raw[2 * lane + 1] = words[first + wordStride + lane * laneStride];
  }
  if (size === 4) (kind === 'float' ? decodeFloats : decodeIntegers)(result);
  return true;
}

/** Two words of `raw` belong to each lane. Returns the lanes that are misaligned or outside the window. */
function copyWords(window: Window, places: Float64Array, size: number, lanes: number, raw: Int32Array): number {
  const { words, first, wordStride, laneStride } = window;
  const start = +window.address;
  const last = window.size - size;
  const misaligned = Math.min(size, 4) - 1;
  let missed = 0;
  for (let lane = 0; lane < 32; lane++) {
    const offset = places[lane] - start;
    if (offset >= 0 && offset <= last && (offset & misaligned) === 0) {
      const word = (first + Math.imul(offset >>> 2, wordStride) + lane * laneStride) | 0;
      raw[2 * lane] = words[word] >> (8 * (offset & 3));
      if (size === 8) raw[2 * lane + 1] = words[word + wordStride];
    } else missed |= 1 << lane;
  }
  return missed & lanes;
}

/** Turns the words that `copyWords` leaves in a column into its values, in place. */
function decoding(type: ScalarType): (column: Column) => void {
  if (type.size === 8) return () => {};
  if (type.size === 4) return type.kind === 'float' ? decodeFloats : decodeIntegers;
  const decode = decoderOf(type);
  return ({ doubles, words }) => {
    for (let lane = 0; lane < 32; lane++) {
      scratchWords[0] = words[2 * lane];
      doubles[lane] = decode() as number;
    }
  };
}

function decodeFloats({ doubles, floats }: Column): void {
  for (let lane = 0; lane < 32; lane++) doubles[lane] = floats[2 * lane];
}

function decodeIntegers({ doubles, words, signed }: Column): void {
  if (signed) for (let lane = 0; lane < 32; lane++) doubles[lane] = words[2 * lane];
  else for (let lane = 0; lane < 32; lane++) doubles[lane] = words[2 * lane] >>> 0;
}
