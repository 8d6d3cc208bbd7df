import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { folderWith } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { load, randomFrom, symbols } from './support';

const SEEDS = Number(process.env.SEEDS ?? 1);
const EXPRESSIONS = 1500;

const INTEGER_TYPES = [
  'bool',
  'signed char',
  'unsigned char',
  'short',
  'unsigned short',
  'int',
  'unsigned',
  'long',
  'unsigned long',
];
const INTEGERS = [
  ...['0', '1', '2', '7', '31', '255', '017', '0b101', "'a'", "'\\xf0'", 'true', "1'000", '65535', '3u', '5L', '9ul'],
  ...['2147483647', '2147483648', '0x80000000', '4294967295u', '0x100000000', '9007199254740991', '9007199254740993'],
  ...['0x7fffffffffffffff', '0xffffffffffffffff', '0x8000008000000001', '6364136223846793005'],
];
const FLOATS = ['0.f', '1.5f', '.1f', '0.1', '3.', '1e10', '16777217.', '1e-40f', '3e38f', '0x1.8p3', '1e300', '2.5'];

/** Expressions whose result C++ defines, given that signed overflow wraps. */
function writerOf(seed: number, leaf = (literal: string) => literal) {
  const random = randomFrom(seed);
  const pick = (items: readonly string[]) => items[random(items.length)];
  const any = (depth: number): string => (random(2) ? integer(depth) : float(depth));
  // Most operands go without parentheses, so that precedence is tested too.
  const chain = (depth: number, operand: (depth: number) => string, operators: string[]) =>
    `(${Array.from({ length: 2 + random(2) }, () => operand(depth - 1)).reduce((a, b) => `${a} ${pick(operators)} ${b}`)})`;
  const integer = (depth: number): string => {
    const forms = [
      () => leaf(pick(INTEGERS)),
      () => chain(depth, integer, ['+', '-', '*', '&', '|', '^']),
      () => chain(depth, integer, ['+', '-', '*', '&', '|', '^', '<', '>=', '==', '!=', '&&', '||']),
      () => chain(depth, any, ['+', '-', '*', '<', '>', '<=']).replace(/\)$/, ` ${pick(['==', '!=', '&&', '||'])} 1)`),
      () => `(${integer(depth - 1)} ${pick(['/', '%'])} (${integer(depth - 1)} & ~1 | 2) )`,
      () => `(${integer(depth - 1)} ${pick(['<<', '>>'])} (${integer(depth - 1)} & 31))`,
      () => `${pick(['-', '~', '!', '+'])} ${integer(depth - 1)}`,
      () => `(${pick(INTEGER_TYPES)})${integer(depth - 1)}`,
      () => `static_cast<${pick(['int', 'long', 'short'])}>(fmin(fmax(1. * ${float(depth - 1)}, -3e4), 3e4))`,
      () => `(${any(depth - 1)} ? ${integer(depth - 1)} : ${integer(depth - 1)})`,
      () => `sizeof(${any(depth - 1)})`,
    ];
    return forms[depth > 0 ? random(forms.length) : 0]();
  };
  const float = (depth: number): string => {
    const forms = [
      () => leaf(pick(FLOATS)),
      () => chain(depth, float, ['+', '-', '*', '/']),
      () => `(${integer(depth - 1)} ${pick(['+', '-', '*', '/'])} ${float(depth - 1)})`,
      () => `(${pick(['float', 'double'])})${any(depth - 1)}`,
      () => `- ${float(depth - 1)}`,
      () => `${pick(['sqrt', 'sqrtf', 'fabs', 'floor', 'ceilf', 'round', 'rint', 'trunc'])}(${any(depth - 1)})`,
      () => `(${any(depth - 1)} ? ${any(depth - 1)} : ${float(depth - 1)})`,
    ];
    return forms[depth > 0 ? random(forms.length) : 0]();
  };
  return () => any(1 + random(3));
}

/** Prints a size and a value. A float gets the fewest digits that read back, from the C++ library. */
const PRELUDE = `#include <charconv>
#include <math.h>
#include <stdio.h>
template <class T> void show(T value) {
  char text[64] = {};
  if constexpr (T(0.5) == T(0.25)) std::to_chars(text, text + 63, +value);
  else std::to_chars(text, text + 63, value, std::chars_format::scientific);
  printf("%zu %s\\n", sizeof value, text);
}`;

function hostResults(expressions: string[]): string[][] {
  const folder = folderWith({
    'a.cpp': `${PRELUDE}\nint main() {\n${expressions.map((text) => `show(${text});`).join('\n')}\n}`,
  });
  execFileSync('g++', ['-std=c++17', '-w', '-fwrapv', '-ffp-contract=off', 'a.cpp'], { cwd: folder });
  return execFileSync(join(folder, 'a.out'), { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.split(' '));
}

describe('random expressions', () => {
  needsCompiler();

  for (let seed = 1; seed <= SEEDS; seed++) {
    it(`have the size and the value that g++ gives them (seed ${seed})`, () => {
      const expressions = Array.from({ length: EXPRESSIONS }, writerOf(seed));
      const view = symbols.outside([]);
      hostResults(expressions).forEach(([size, expected], i) => {
        const text = expressions[i];
        assert.equal(view.evaluate(`sizeof(${text})`).text(), size, `sizeof ${text}`);
        const value = view.evaluate(text);
        const shown = value.text().replace(/ '.*/, '').replace('true', '1').replace('false', '0');
        if (!/e/.test(expected)) return assert.equal(shown, expected.replace('-nan', 'nan'), text);
        // Whole numbers below 10^16 are written out in full.
        const inFull = value.typeName === 'float' && Math.abs(Number(expected)) >= 2 ** 24 && !shown.includes('e');
        assert.equal(Number(shown), inFull ? Math.fround(Number(expected)) : Number(expected), text);
      });
    });

    it(`have those values in a condition too, which takes a warp at a time (seed ${seed})`, () => {
      const { warp, pc } = load('.visible .entry kernel(.param .u64 data) {\n ret; // end\n}').stop('kernel', 'end');
      // Even lanes evaluate the same expressions as above. Odd ones have other numbers, which must not leak in.
      const [plain, varying] = [
        writerOf(seed),
        writerOf(seed, (literal) => `($laneid & 1 ? ${/^'/.test(literal) ? "'b'" : 'true'} : ${literal})`),
      ];
      for (let i = 0; i < EXPRESSIONS; i++) {
        const [a, b] = [plain(), varying()];
        const same = symbols.condition(`(${a}) == (${b}) || isnan(${a}) && isnan(${b})`, pc);
        assert.equal(same(warp, -1) & 0x55555555, 0x55555555, b);
      }
    });
  }
});
