import { elementOf, has } from './support/floats';
import { form, itComputes, type Form } from './support/forms';
import { formatOf, FORMATS } from './support/ieee';
import { product, spell, widthOf } from './support/values';

/** The orderings for which each comparison holds, where `?` means that an operand is NaN. */
const SIGNED = { eq: '=', ne: '<>', lt: '<', le: '<=', gt: '>', ge: '>=' };
const UNSIGNED = { ...SIGNED, lo: '<', ls: '<=', hi: '>', hs: '>=' };
const FLOAT = { ...SIGNED, equ: '=?', neu: '<>?', ltu: '<?', leu: '<=?', gtu: '>?', geu: '>=?', num: '<=>', nan: '?' };
const HOLDS: Record<string, string> = { ...UNSIGNED, ...FLOAT };
const COMBINE = {
  and: (a: bigint, b: bigint) => a & b,
  or: (a: bigint, b: bigint) => a | b,
  xor: (a: bigint, b: bigint) => a ^ b,
};
const SELECTABLE = ['b16', 'u16', 's16', 'b32', 'u32', 's32', 'b64', 'u64', 's64', 'f32', 'f64'];

const sourceOf = (opcode: string) => opcode.split('.').at(-1)!;

function compare(opcode: string, ...operands: bigint[]): bigint {
  const format = formatOf(elementOf(sourceOf(opcode)));
  const [a, b] = operands.map((bits) => format?.toNumber(has(opcode, 'ftz') ? format.flush(bits) : bits) ?? bits);
  const ordering = Object.entries({ '<': a < b, '=': a === b, '>': a > b }).find(([, holds]) => holds)?.[0] ?? '?';
  return BigInt(HOLDS[opcode.split('.')[1]].includes(ordering));
}

function setp(opcode: string): Form {
  return form(opcode, 'pred', [sourceOf(opcode), sourceOf(opcode)], (a, b) => compare(opcode, a, b));
}

function truthOf(type: string): bigint {
  return formatOf(type)?.one ?? (1n << BigInt(widthOf(type))) - 1n;
}

function set(opcode: string): Form {
  const [to, from] = opcode.split('.').slice(-2);
  return form(opcode, to, [from, from], (a, b) => compare(opcode, a, b) * truthOf(to));
}

describe('comparison and selection', () => {
  itComputes(
    'setp on integers',
    [
      ...spell(['setp'], Object.keys(SIGNED), ['s16', 's32', 's64']),
      ...spell(['setp'], Object.keys(UNSIGNED), ['u16', 'u32', 'u64']),
      ...spell(['setp'], ['eq', 'ne'], ['b16', 'b32', 'b64']),
    ].map(setp),
  );

  itComputes('setp on floats', spell(['setp'], Object.keys(FLOAT), ['f32', 'ftz.f32', 'f64']).map(setp));
  itComputes('setp on halves', spell(['setp'], Object.keys(FLOAT), ['f16', 'bf16']).map(setp));

  itComputes(
    'setp with two results and a predicate operand',
    product(['and', 'or', 'xor'], ['s32', 'u64', 'f32'], ['', '!']).map(([combine, type, not]): Form => {
      const opcode = `setp.lt.${combine}.${type}`;
      return {
        code: `${opcode} $0|$1, $a, $b, ${not}$c;`,
        inputs: [type, type, 'pred'],
        outputs: ['pred', 'pred'],
        reference: (a, b, c) =>
          [0n, 1n].map((flip) => COMBINE[combine](compare(opcode, a, b) ^ flip, not ? c ^ 1n : c)),
      };
    }),
  );

  const eachHalf = (opcode: string, a: bigint, b: bigint) =>
    [0n, 16n].map((shift) => compare(opcode, (a >> shift) & 0xffffn, (b >> shift) & 0xffffn));
  itComputes(
    'setp and set on packed halves',
    product(['lt', 'neu'], ['f16x2', 'bf16x2']).flatMap(([test, type]): Form[] => [
      {
        code: `setp.${test}.${type} $0|$1, $a, $b;`,
        inputs: [type, type],
        outputs: ['pred', 'pred'],
        reference: (a, b) => eachHalf(`setp.${test}.${type}`, a, b),
      },
      ...[type, 'u32'].map((to) =>
        form(`set.${test}.${to}.${type}`, 'b32', [type, type], (a, b) => {
          const [low, high] = eachHalf(`set.${test}.${type}`, a, b);
          return (low | (high << 16n)) * truthOf(to === 'u32' ? 'u16' : elementOf(type));
        }),
      ),
    ]),
  );

  itComputes('set', [
    ...spell(['set'], ['eq', 'lt'], ['u32', 's32', 'f32'], ['s16', 'u32', 's64', 'f32', 'f64']).map(set),
    ...['set.gtu.ftz.u32.f32', 'set.le.f16.f16', 'set.le.u16.f16', 'set.le.u32.f16', 'set.ge.bf16.f32'].map(set),
    form('set.gt.xor.u32.s32', 'u32', ['s32', 's32', 'pred'], (a, b, c) => -(BigInt(a > b) ^ c)),
  ]);

  itComputes(
    'selp',
    SELECTABLE.map((type) => form(`selp.${type}`, type, [type, type, 'pred'], (a, b, c) => (c ? a : b))),
  );

  itComputes(
    'slct',
    SELECTABLE.flatMap((type) => [
      form(`slct.${type}.s32`, type, [type, type, 's32'], (a, b, c) => (c >= 0n ? a : b)),
      form(`slct.${type}.f32`, type, [type, type, 'f32'], (a, b, c) => (FORMATS.f32.toNumber(c) >= 0 ? a : b)),
      form(`slct.ftz.${type}.f32`, type, [type, type, 'f32'], (a, b, c) =>
        FORMATS.f32.toNumber(FORMATS.f32.flush(c)) >= 0 ? a : b,
      ),
    ]),
  );
});
