import { lowestLane } from '../../../emulator/index';
import { DOUBLE, type FloatType, type Type } from '../types';
import { Column } from './column';
import type { ColumnOperator } from './column-operators';
import type { Scalar } from './numbers';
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
    const column = sweep(thread, lanes);
    if (column.truths !== undefined) return column.truths & lanes;
    const numbers = column.numbers();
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

/** The same for floating point alone, which needs no `bigint`. */
export function floatMapping(
  type: FloatType,
  inputs: readonly Operand[],
  operation: (a: number, b: number) => number,
): Sweep {
  const [first, second] = inputs.map(sweepOf);
  const result = new Column(type);
  return (thread, lanes) => {
    const a = first(thread, lanes).doubles;
    const b = inputs.length > 1 ? second(thread, lanes).doubles : a;
    const { doubles } = result;
    const isSingle = type.size === 4;
    for (let lane = 0; lane < 32; lane++) {
      // V8 boxes both numbers for a call, which costs far more than the commonest function does.
      const exact = operation === Math.sqrt ? Math.sqrt(a[lane]) : operation(a[lane], b[lane]);
      doubles[lane] = isSingle ? Math.fround(exact) : exact;
    }
    return result;
  };
}

/** An integer of up to 32 bits, as one of 64. */
export function widening(type: Type, input: Operand): Sweep {
  const source = sweepOf(input);
  const result = new Column(type);
  return (thread, lanes) => {
    const { doubles } = source(thread, lanes);
    const { words } = result;
    for (let lane = 0; lane < 32; lane++) {
      const value = doubles[lane];
      words[2 * lane] = value;
      words[2 * lane + 1] = value < 0 ? -1 : 0;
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

/** For an address that may differ from lane to lane in any way. */
export function addressesOf(address: Address, uniform: boolean): Sweep {
  return laneByLane(DOUBLE, address, uniform);
}
