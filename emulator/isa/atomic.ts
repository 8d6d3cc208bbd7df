import { bytesOf, isFloat, type TypeName } from '../ptx/types';
import { WINDOWS } from './address-map';
import { BITS, type Decoder, type Family } from './decoder';
import { FLOATS, Format, type FloatType } from './float-formats';
import { ORDERING, skipHints, spaceOf } from './movement';
import { Int } from './values/int';

type Update = (old: Int, ...operands: Int[]) => Int;

const NUMBERS = ['u32', 's32', 'u64', 's64'] as const;
const WORDS = ['b32', 'b64'] as const;

const OPERATIONS: Readonly<Record<string, readonly [readonly TypeName[], Update]>> = {
  add: [[...NUMBERS, ...FLOATS], (old, b) => old.add(b)],
  min: [NUMBERS, (old, b) => old.min(b)],
  max: [NUMBERS, (old, b) => old.max(b)],
  and: [WORDS, (old, b) => old.and(b)],
  or: [WORDS, (old, b) => old.or(b)],
  xor: [WORDS, (old, b) => old.xor(b)],
  inc: [['u32'], (old, b) => old.add(1).where(old.lt(b))],
  dec: [['u32'], (old, b) => old.sub(1).min(b)],
  exch: [WORDS, (_old, b) => b],
  cas: [BITS, (old, expected, desired) => old.unless(old.eq(expected), desired)],
};

function floatSum(format: Format, a: Int, b: Int): Int {
  const addends = format.unpack(b);
  return format.pack(format.unpack(a).map((value, i) => value.add(addends[i])));
}

/** An f32 sum in global memory flushes subnormal values, and one in shared memory keeps them. */
const singleSum: Update = (old, b, inShared) =>
  floatSum(new Format('f32', true), old, b).unless(inShared.low, floatSum(new Format('f32'), old, b));

function atomic(c: Decoder, at: number): [TypeName, Int] {
  c.ignore(ORDERING);
  skipHints(c);
  const space = spaceOf(c);
  const [types, integerUpdate] = OPERATIONS[c.required(Object.keys(OPERATIONS))];
  const type = c.type(types);
  if (type.includes('f16')) c.required(['noftz']);
  const access = { space, address: c.address(at, space), bytes: bytesOf(type) };
  const operands = Array.from({ length: integerUpdate.length - 1 }, (_, i) => c.read(at + 1 + i, type));
  if (type === 'f32' && space === 'generic') {
    const inShared = Int.fromWords([access.address.high!.eq(WINDOWS.shared)]);
    return [type, c.machine.atomic(access, [...operands, inShared], singleSum)];
  }
  const format = new Format(type as FloatType, type === 'f32' && space === 'global');
  const update: Update = isFloat(type) ? (old, b) => floatSum(format, old, b) : integerUpdate;
  return [type, c.machine.atomic(access, operands, update)];
}

/** Memory has no aliases, so the proxy form has nothing to order. */
function fence(c: Decoder): void {
  if (c.has('proxy')) return void c.required(['alias']);
  c.ignore(/^(?:sc|acq_rel|acquire|release)$/);
  c.required(['cta', 'gl', 'gpu', 'sys']);
}

export const atomics: Family = {
  atom: (c) => c.write(0, ...atomic(c, 1)),
  red: (c) => void atomic(c, 0),
  fence,
  membar: fence,
};
