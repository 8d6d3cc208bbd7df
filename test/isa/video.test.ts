import { Random } from '../support/random';
import { itComputes, type Form } from './support/forms';
import { clamp, interpret } from './support/values';

type Operation = (a: bigint, b: bigint) => bigint;

const ARITHMETIC: Record<string, Operation> = {
  vadd: (a, b) => a + b,
  vsub: (a, b) => a - b,
  vabsdiff: (a, b) => (a > b ? a - b : b - a),
  vmin: (a, b) => (a < b ? a : b),
  vmax: (a, b) => (a > b ? a : b),
};
const COMPARISONS: Record<string, Operation> = {
  eq: (a, b) => BigInt(a === b),
  ne: (a, b) => BigInt(a !== b),
  lt: (a, b) => BigInt(a < b),
  le: (a, b) => BigInt(a <= b),
  gt: (a, b) => BigInt(a > b),
  ge: (a, b) => BigInt(a >= b),
};
const average: Operation = (a, b) => (a + b >= 0n ? (a + b + 1n) >> 1n : (a + b) >> 1n);

const PARTS = ['', '.b0', '.b1', '.b2', '.b3', '.h0', '.h1'];
const random = new Random('video');
const sign = () => random.pick(['u', 's']);
const bitsIn = (part: string) => (part ? (part[1] === 'b' ? 8 : 16) : 32);
const shiftOf = (part: string) => BigInt(bitsIn(part) * Number(part[2] ?? 0));
const extract = (word: bigint, signedness: string, part: string) =>
  interpret(signedness + bitsIn(part), word >> shiftOf(part));

function merge(word: bigint, part: string, value: bigint): bigint {
  return word + ((BigInt.asUintN(bitsIn(part), value) - extract(word, 'u', part)) << shiftOf(part));
}

/** A constant cannot have a selector, so the operands go through `%r1`, `%r2` and `%r3`. */
const viaRegisters = (statement: string, reference: Form['reference']): Form => ({
  code: `mov.b32 %r1, $a; mov.b32 %r2, $b; mov.b32 %r3, $c; ${statement};`,
  inputs: ['b32', 'b32', 'b32'],
  outputs: ['b32'],
  reference,
});

/** Each kind of ending, with and without saturation. Types and parts are drawn at random. */
function scalar(name: string, operation: Operation, suffix = ''): Form[] {
  const endings = ['', '.add', random.pick(['.min', '.max']), 'merge'];
  return endings.flatMap((ending) =>
    (name === 'vset' ? [''] : ['', '.sat']).map((sat) => {
      const [d, a, b] = [name === 'vset' ? 'u' : sign(), sign(), name.startsWith('vsh') ? 'u' : sign()];
      const [aPart, bPart] = [0, 1].map(() => random.pick(['', random.pick(PARTS)]));
      const [dPart, secondary] = ending === 'merge' ? [random.pick(PARTS.slice(1)), ''] : ['', ending];
      const opcode = `${name}${name === 'vset' ? '' : `.${d}32`}.${a}32.${b}32${sat}${suffix}${secondary}`;
      return viaRegisters(`${opcode} $0${dPart}, %r1${aPart}, %r2${bPart}${ending && ', %r3'}`, (x, y, z) => {
        const exact = operation(extract(x, a, aPart), extract(y, b, bPart));
        const value = sat ? clamp(d + bitsIn(dPart), exact) : exact;
        if (dPart) return merge(z, dPart, value);
        return secondary ? ARITHMETIC[`v${secondary.slice(1)}`](value, extract(z, d, '')) : value;
      });
    }),
  );
}

function simd(name: string, count: 2 | 4, operation: Operation, suffix = ''): Form[] {
  const [size, width] = count === 2 ? ['h', 16] : ['b', 8];
  const downwards = Array.from({ length: count }, (_, i) => count - 1 - i);
  return (name === 'vset' ? [random.pick(['', '.add'])] : ['', '.sat', '.add']).map((ending) => {
    const [d, a, b] = [sign(), sign(), sign()];
    const plain = random.below(3) === 0;
    const [aParts, bParts] = [0, count].map((first) =>
      downwards.map((i) => (plain ? first + i : random.below(2 * count))),
    );
    const kept = random.below(count);
    const mask = downwards.filter((i) => plain || i === kept || random.below(2));
    const [dText, aText, bText] = [mask, aParts, bParts].map((parts) => (plain ? '' : `.${size}${parts.join('')}`));
    const opcode = `${name}${count}${name === 'vset' ? '' : `.${d}32`}.${a}32.${b}32${suffix}${ending}`;
    return viaRegisters(`${opcode} $0${dText}, %r1${aText}, %r2${bText}, %r3`, (x, y, z) =>
      mask.reduce((result, i) => {
        const pick = (signedness: string, parts: number[]) =>
          interpret(signedness + width, ((y << 32n) | x) >> BigInt(width * parts[count - 1 - i]));
        const exact = operation(pick(a, aParts), pick(b, bParts));
        if (ending === '.add') return result + exact;
        return merge(result, `.${size}${i}`, ending ? clamp(d + width, exact) : exact);
      }, z),
    );
  });
}

function multiplyAdd(types: string, variant: string, sat: string): Form {
  const [aPart, bPart] = [0, 1].map(() => (sat ? '' : random.pick(PARTS)));
  const scale = random.pick(['', '.shr7', '.shr15']);
  const [a, b, c] = ['a', 'b', 'c'].map((name) => (variant.includes(name) ? '-' : ''));
  const opcode = `vmad.${sign()}32.${types[0]}32.${types[1]}32${variant === '+' ? '.po' : ''}${sat}${scale}`;
  const result = types !== 'uu' || a !== b || c ? 's' : 'u';
  return viaRegisters(`${opcode} $0, ${a}%r1${aPart}, ${b}%r2${bPart}, ${c}%r3`, (x, y, z) => {
    const product = extract(x, types[0], aPart) * extract(y, types[1], bPart);
    const sum = (a === b ? product : -product) + (c ? -1n : 1n) * extract(z, result, '') + BigInt(variant === '+');
    const scaled = sum >> BigInt(scale.slice(4));
    return sat ? clamp(`${result}32`, scaled) : scaled;
  });
}

describe('video instructions', () => {
  itComputes(
    'scalar arithmetic',
    Object.entries(ARITHMETIC).flatMap(([name, operation]) => scalar(name, operation)),
  );
  itComputes(
    'vset',
    Object.entries(COMPARISONS).flatMap(([test, operation]) => scalar('vset', operation, `.${test}`)),
  );

  itComputes('shifts, whose result has 34 bits', [
    ...scalar('vshl', (a, b) => BigInt.asIntN(34, a << ARITHMETIC.vmin(b, 32n)), '.clamp'),
    ...scalar('vshr', (a, b) => a >> (b & 31n), '.wrap'),
  ]);

  itComputes('vmad', [
    ...['', '+', 'a', 'c', 'ab'].flatMap((variant) => ['uu', 'us'].map((types) => multiplyAdd(types, variant, '.sat'))),
    ...['', '+', 'b', 'c'].flatMap((variant) => ['uu', 'ss'].map((types) => multiplyAdd(types, variant, ''))),
  ]);

  for (const count of [2, 4] as const) {
    itComputes(`${count} operations at once`, [
      ...Object.entries({ ...ARITHMETIC, vavrg: average }).flatMap(([name, operation]) => simd(name, count, operation)),
      ...Object.entries(COMPARISONS).flatMap(([test, operation]) => simd('vset', count, operation, `.${test}`)),
    ]);
  }
});
