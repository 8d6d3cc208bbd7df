import { bytesOf, type Register, type Warp } from '../../../emulator/index';
import {
  DOUBLE,
  findMember,
  isScalar,
  pointerTo,
  spell,
  type IntegerType,
  type Member,
  type ScalarType,
  type Type,
} from '../types';
import { displacement } from './addresses';
import { lazy } from '../lazy';
import { Problem, Unknown } from './error';
import { gathering, registerRow } from './gather';
import {
  converter,
  decoderOf,
  encode,
  scratch,
  scratchBits,
  scratchWords,
  setScratchBits,
  wrapBits,
  type Scalar,
} from './numbers';
import { isWide } from './column';
import { addressesOf, mapping, oncePerArrival, sweepOf, swept, widening, type SweepMaker } from './sweep';
import type { Thread } from './thread';

export type Load = (thread: Thread) => Scalar;
export type Address = (thread: Thread) => number;

/** A compiled expression: its type, and closures that evaluate it for a thread. */
export interface Operand<T extends Type = Type> {
  readonly type: T;
  /** Whether it is the same in all the lanes of a warp that have one call stack. */
  readonly uniform: boolean;
  /** For a scalar. */
  readonly load: Load;
  readonly address?: Address;
  /** Quicker ways to `load` and `address` for many lanes. */
  readonly sweep?: SweepMaker;
  readonly addresses?: SweepMaker;
  readonly register?: Register;
  /** For what can be changed: evaluates its place once, and gives the operand for that place. */
  readonly pin?: (thread: Thread) => Operand;
  readonly store?: (thread: Thread, value: Scalar) => void;
  /** The members of a struct that is not in memory, such as `threadIdx`. */
  readonly fields?: ReadonlyMap<string, Operand>;
  /** Set if its value cannot be known. */
  readonly unknown?: Unknown;
}

export function computed<T extends Type>(type: T, load: Load, ...inputs: Operand[]): Operand<T> {
  return { type, load, uniform: inputs.every(({ uniform }) => uniform) };
}

export function constant<T extends Type>(type: T, value: Scalar): Operand<T> {
  return computed(type, () => value);
}

export function unknown(type: Type, problem: Unknown): Operand {
  const load = (): never => {
    throw problem;
  };
  return { ...computed(type, load), unknown: problem };
}

export function noValue(type: Type): Load {
  return () => {
    throw new Unknown(`A ${spell(type)} has no single value`, spell(type));
  };
}

/** The lanes of a condition mostly read from one object, so it is looked up for the first of them only. */
function reader(size: number): (thread: Thread, place: number) => void {
  const misaligned = Math.min(size, 4) - 1;
  let last: Thread | undefined;
  let window: ReturnType<Warp['windowAt']>;
  return (thread, place) => {
    // An allocation can grow the device's memory, which empties older views of it.
    if (thread !== last || window?.words.length === 0) window = (last = thread).warp?.windowAt(thread.lane, place);
    const offset = window ? place - window.address : -1;
    if (window && offset >= 0 && offset + size <= window.size && size <= 8 && (offset & misaligned) === 0) {
      const { words, wordStride } = window;
      const word = window.first + (offset >>> 2) * wordStride + thread.lane * window.laneStride;
      scratchWords[0] = words[word] >> (8 * (offset & 3));
      if (size === 8) scratchWords[1] = words[word + wordStride];
    } else thread.load(place, size);
  };
}

export function inMemory(
  type: Type,
  address: Address,
  uniform = false,
  addresses: SweepMaker = () => addressesOf(address, uniform),
): Operand {
  const pin = (thread: Thread): Operand => at(type, address(thread));
  if (!isScalar(type)) return { type, uniform, address, addresses, pin, load: noValue(type) };
  const [read, decode] = [reader(type.size), decoderOf(type)];
  const load: Load = (thread) => {
    read(thread, address(thread));
    return decode();
  };
  const store = (thread: Thread, value: Scalar): void => {
    const target = address(thread);
    encode(type, value);
    thread.write(target, scratch.slice(0, type.size));
  };
  return swept({ type, uniform, address, addresses, pin, load, store }, [], () => gathering(type, addresses(), read));
}

export const at = (type: Type, address: number): Operand => inMemory(type, () => address);

export function fromBits(type: ScalarType, bits: bigint): Operand {
  setScratchBits(bits, type.size);
  return constant(type, decoderOf(type)());
}

export function inRegister(type: ScalarType, register: Register): Operand {
  const decode = decoderOf(type);
  const size = bytesOf(register.type);
  const load: Load = (thread) => {
    setScratchBits(thread.frame.register(register, thread.lane), size);
    return decode();
  };
  const store = (thread: Thread, value: Scalar): void => {
    encode(type, value);
    thread.setRegister(register, scratchBits(size));
  };
  const sweep = size === 4 && type.size === 4 ? () => registerRow(type, register) : undefined;
  const operand: Operand = { type, uniform: false, register, load, store, sweep, pin: () => operand };
  return operand;
}

function bitField(type: IntegerType, address: Address, bits: NonNullable<Member['bits']>): Operand {
  const [start, size] = [BigInt(bits.start), Math.ceil((bits.start + bits.width) / 8)];
  const mask = ((1n << BigInt(bits.width)) - 1n) << start;
  // An enumeration with no negative value fills its field with no sign bit.
  const signed = type.signed && (type.enumerators?.some(({ value }) => value < 0) ?? true);
  const unit = (thread: Thread): bigint => {
    thread.load(address(thread), size);
    return scratchBits(size);
  };
  return {
    type: { ...type, width: bits.width },
    uniform: false,
    load: (thread): Scalar => wrapBits(unit(thread) >> start, bits.width, signed),
    store: (thread, value): void => {
      setScratchBits((unit(thread) & ~mask) | ((BigInt(value) << start) & mask), size);
      thread.write(address(thread), scratch.slice(0, size));
    },
    pin: (thread): Operand => {
      const place = address(thread);
      return bitField(type, () => place, bits);
    },
  };
}

export function dereference(pointer: Operand, target: Type): Operand {
  const { load } = pointer;
  return pointer.unknown
    ? unknown(target, pointer.unknown)
    : inMemory(
        target,
        (thread) => Number(load(thread)),
        false,
        () => sweepOf(pointer),
      );
}

/** A reference stands for what it refers to. */
export function referent(operand: Operand): Operand {
  const { type } = operand;
  return type.kind === 'pointer' && type.reference ? dereference(operand, type.target) : operand;
}

/** The debug information gives a virtual base's place in a complete object only. */
export function misplaced(parent: Type, { virtual, name }: Member): Unknown | undefined {
  if (!virtual || parent.kind !== 'struct' || !parent.indirect) return undefined;
  return new Unknown(
    `The place of the virtual base ${name} is not known through a pointer or reference`,
    'unavailable',
  );
}

export function memberOf(parent: Operand, member: Member): Operand {
  const { name, type, offset, bits } = member;
  const { address } = parent;
  const problem = misplaced(parent.type, member);
  if (problem) return unknown(type, problem);
  if (!address) return parent.fields?.get(name) ?? unknown(type, parent.unknown!);
  const place: Address = offset === 0 ? address : (thread): number => address(thread) + offset;
  return bits && type.kind === 'integer'
    ? bitField(type, place, bits)
    : referent(inMemory(type, place, parent.uniform, () => displacement(parent.addresses!(), offset)));
}

export function memberNamed(parent: Operand, name: string): Operand | undefined {
  return parent.type.kind === 'struct' ? findMember(parent.type, name)?.reduce(memberOf, parent) : undefined;
}

export function addressOf(operand: Operand, target = operand.type): Operand<ScalarType> {
  const type = pointerTo(target);
  if (operand.unknown) throw new Problem(operand.unknown.message);
  if (!operand.address) throw new Problem('This is not in memory, so it has no address');
  const { address, addresses } = operand;
  return swept(computed(type, address, operand), [], () =>
    mapping(type, [{ ...computed(DOUBLE, address), uniform: false, sweep: addresses }], (place) => place),
  );
}

/** An array becomes a pointer to its first element. Anything else must be a number or a pointer. */
export function scalarOf(operand: Operand): Operand<ScalarType> {
  const { type } = operand;
  if (type.kind === 'array') return addressOf(operand, type.element);
  if (!isScalar(type)) throw new Problem(`A number or a pointer is needed here, and this is a ${spell(type)}`);
  return operand as Operand<ScalarType>;
}

function keepsValue(from: ScalarType, to: ScalarType): boolean {
  if (to.kind === 'float') {
    return from.kind === 'float'
      ? from.format === to.format || from.size < to.size
      : 2 * from.size <= to.size && to.size > 2;
  }
  if (from.kind !== 'integer' || to.kind !== 'integer') return from.kind === to.kind;
  if (to.style === 'bool') return false;
  return from.signed === to.signed ? from.size <= to.size : to.signed && from.size < to.size;
}

export function convert<T extends ScalarType>(operand: Operand, to: T): Operand<T> {
  const source = scalarOf(operand);
  const { type: from, load } = source;
  if ([from.kind, to.kind].sort().join() === 'float,pointer')
    throw new Problem(`A ${spell(from)} cannot be converted to ${spell(to)}`);
  const converted = keepsValue(from, to) ? computed(to, load, source) : mapped(to, [source], converter(from, to));
  if (isWide(to) && from.kind === 'integer' && from.size < 8) return swept(converted, [], () => widening(to, source));
  return keepsValue(from, to) ? swept(converted, [source], () => sweepOf(source)) : converted;
}

/** A function of one or two scalars. */
export function mapped<T extends Type>(
  type: T,
  inputs: Operand[],
  operation: (a: Scalar, b: Scalar) => Scalar,
): Operand<T> {
  const [a, b] = inputs.map(({ load }) => load);
  const load: Load = (thread) => operation(a(thread), inputs.length > 1 ? b(thread) : 0);
  return swept(computed(type, load, ...inputs), inputs, () => mapping(type, inputs, operation));
}

/** Reads a scalar once for each lane, however often an expression that changes nothing names it. */
export function remembered(operand: Operand): Operand {
  const { load, uniform } = operand;
  let [last, lane, value]: [Thread | undefined, number, Scalar] = [undefined, 0, 0];
  const recall: Load = (thread) => {
    if (thread === last && (uniform || thread.lane === lane)) return value;
    value = load(thread);
    last = thread;
    lane = thread.lane;
    return value;
  };
  const shared = lazy(() => oncePerArrival(sweepOf(operand)));
  return { ...operand, load: recall, sweep: operand.type.size <= 8 ? shared : undefined };
}

/** Evaluates all that needs evaluating once, so that showing the result has no effects and meets no errors. */
export function settle(operand: Operand, thread: Thread): Operand {
  if (operand.pin) return operand.pin(thread);
  return operand.unknown || operand.fields ? operand : constant(operand.type, operand.load(thread));
}
