import type { Random } from '../../support/random';
import { formatOf, type Format } from './ieee';

/** An operand's PTX type, with the values to try when those of the whole type will not do. */
export type Input = string | { type: string; values: readonly bigint[] };

const RANDOM_TUPLES = 100;

export const typeOf = (input: Input): string => (typeof input === 'string' ? input : input.type);

export function widthOf(type: string): number {
  if (type === 'pred') return 1;
  return type.endsWith('x2') ? 32 : Number(type.replace(/\D+/, ''));
}

/** The value that bits stand for: signed for a signed type, and otherwise the bits themselves. */
export function interpret(type: string, bits: bigint): bigint {
  return type[0] === 's' ? BigInt.asIntN(widthOf(type), bits) : BigInt.asUintN(widthOf(type), bits);
}

export function clamp(type: string, value: bigint): bigint {
  const span = 1n << BigInt(widthOf(type));
  const lowest = type[0] === 's' ? -span / 2n : 0n;
  if (value < lowest) return lowest;
  return value < lowest + span ? value : lowest + span - 1n;
}

/** Every combination of one choice from each list. */
export function product<const T extends readonly (readonly unknown[])[]>(...lists: T) {
  const rows = lists.reduce<unknown[][]>((heads, list) => heads.flatMap((head) => list.map((x) => [...head, x])), [[]]);
  return rows as { [K in keyof T]: T[K][number] }[];
}

/** Every opcode made of one choice from each list, where an empty string leaves the modifier out. */
export function spell(...parts: (readonly string[])[]): string[] {
  return product(...parts).map((words) => words.filter(Boolean).join('.'));
}

function integerEdges(width: number): bigint[] {
  const [top, middle] = [1n << BigInt(width - 1), 1n << BigInt(width >> 1)];
  const edges = [
    0n,
    1n,
    2n,
    3n,
    10n,
    -1n,
    -2n,
    -7n,
    top,
    top - 1n,
    top + 1n,
    middle,
    middle - 1n,
    middle / 2n,
    -middle,
  ];
  return [...new Set(edges.map((value) => BigInt.asUintN(width, value)))];
}

function floatEdges(format: Format): bigint[] {
  const { one, infinity, smallestNormal, sign } = format;
  const halfUlp = format.fromNumber(2 ** -(format.fractionBits + 1));
  const bothSigns = [0n, 1n, smallestNormal, one, one + 1n, halfUlp, infinity - 1n, infinity];
  const positive = [smallestNormal - 1n, one - 1n, format.fromNumber(0.5), format.fromNumber(3)];
  const nans = [sign - 1n, sign | infinity | 1n];
  return [...bothSigns, ...bothSigns.map((bits) => bits | sign), ...positive, ...nans];
}

export function edgesOf(input: Input): readonly bigint[] {
  if (typeof input !== 'string') return input.values;
  if (input.endsWith('x2')) {
    const halves = edgesOf(input.slice(0, -2));
    return halves.map((low, index) => low | (halves[(index + 5) % halves.length] << 16n));
  }
  const format = formatOf(input);
  return format ? floatEdges(format) : integerEdges(widthOf(input));
}

/** Mostly near 1 and often with a short significand, because that is where cancellation and ties happen. */
function randomFloat(format: Format, random: Random): bigint {
  if (random.below(4) === 0) return random.bits(format.width);
  const spread = random.pick([2, 12]);
  const binade = format.one + BigInt(random.below(2 * spread + 1) - spread) * format.smallestNormal;
  const zeros = BigInt(random.pick([0, random.below(format.fractionBits)]));
  return (random.bits(1) * format.sign) | binade | ((random.bits(format.fractionBits) >> zeros) << zeros);
}

export function randomValue(input: Input, random: Random): bigint {
  if (typeof input !== 'string') return random.pick(input.values);
  if (input.endsWith('x2'))
    return randomValue(input.slice(0, -2), random) | (randomValue(input.slice(0, -2), random) << 16n);
  const [format, width] = [formatOf(input), widthOf(input)];
  if (format) return randomFloat(format, random);
  const length = random.pick([width, 1 + random.below(width)]);
  return BigInt.asUintN(width, BigInt.asIntN(length, random.bits(length)));
}

/** Every pair of edge values for the first two operands, then random tuples with a few edge values mixed in. */
export function tuplesFor(inputs: readonly Input[], random: Random): bigint[][] {
  const edges = inputs.map(edgesOf);
  const draw = (index: number, odds: number) =>
    random.below(odds) === 0 ? random.pick(edges[index]) : randomValue(inputs[index], random);
  const corners = product(...edges.slice(0, 2)).map((head) => inputs.map((_, index) => head[index] ?? draw(index, 2)));
  return [...corners, ...Array.from({ length: RANDOM_TUPLES }, () => inputs.map((_, index) => draw(index, 8)))];
}
