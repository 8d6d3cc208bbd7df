import assert from 'node:assert/strict';
import { FAMILIES } from '../../bench/families/cases';
import { entry } from '../support/kernel';
import { Random } from '../support/random';
import { newArenas, SEEDS, SEED } from './arena';

/** The benchmark has statements for every family of instructions. `$f1` in them is a register of the kind `f`. */
const STATEMENTS = Object.values(FAMILIES).map((cases) => cases.map(({ code }) => code.replace(/\$/g, '%k')));
const MODIFIERS = [...new Set(STATEMENTS.join().match(/\.[a-z][\w:]*/g)), '.b128', '.pred', '.v8', '.constructor'];
const OPERANDS = [
  ...[
    '%p1',
    '!%p1',
    '%h1',
    '%r3',
    '%rd1',
    '%f1',
    '%fd1',
    '%huge',
    '%pair',
    '%pair.x',
    '%r3.b1',
    '-%r3',
    '%r3|%p1',
    '%tid',
    '%clock64',
  ],
  ...[
    '0',
    '-1',
    '33',
    '0x100000000',
    '1.5',
    '0f7fc00000',
    '_',
    '{}',
    '{%r3}',
    '{%r3, _}',
    '{%rd1, %h1, 1}',
    '{{%r3}}',
    '()',
    '(%r3)',
  ],
  ...[
    '[%out]',
    '[0]',
    '[%p1]',
    '[%out, {%r3}]',
    '[cells+1]',
    'cells',
    'cells[1]',
    'p_out',
    'test',
    'identity',
    'end',
    'signature',
  ],
];

function mutant(random: Random): string {
  let text = random.pick(random.pick(STATEMENTS));
  const replace = (pattern: RegExp, by: (old: string) => string) => {
    const matches = [...text.matchAll(pattern)];
    const { index = 0, 0: old = '' } = random.pick(matches) ?? {};
    text = text.slice(0, index) + by(old) + text.slice(index + old.length);
  };
  const edits = [
    () => replace(/%\w+/g, () => random.pick(OPERANDS)),
    () => replace(/%\w+|\{[^{}]*\}|\[[^\]]*\]|(?<= )\d+/g, () => random.pick(OPERANDS)),
    () => replace(/, *%\w+/g, (old) => random.pick(['', old + old])),
    () => replace(/\.[a-z][\w:]*/g, (old) => random.pick(['', old]) + random.pick(MODIFIERS)),
    () => replace(/\.[a-z][\w:]*/g, () => ''),
    () =>
      replace(/^\w+/g, (old) =>
        random.pick([
          `@%p1 ${old}`,
          `@%r3 ${old}`,
          'constructor',
          /\w+/.exec(random.pick(random.pick(STATEMENTS)))![0],
        ]),
      ),
  ];
  for (let left = 1 + random.below(2); left > 0; left--) random.pick(edits)();
  return text;
}

function declarationOf(name: string): string {
  const kind = /^%k(.)/.exec(name)?.[1];
  if (kind === 'p') return `.reg .pred ${name}; setp.lt.u32 ${name}, %id, 7;`;
  if (kind === 'h' || kind === 'g') return `.reg .b16 ${name}; cvt.u16.u32 ${name}, %id;`;
  if (kind === 'l' || kind === 'd' || /^%(?!k|[mx]\d|shared|column)/.test(name))
    return `.reg .b64 ${name}; mov.b64 ${name}, %out;`;
  return `.reg .b32 ${name}; mov.b32 ${name}, ${name.startsWith('%shared') ? 'cells' : '%id'};`;
}

function moduleFor(statements: string): string {
  const names = new Set(
    statements.match(/%\w+/g)?.filter((name) => !OPERANDS.includes(name) && !/^%(id|out)$/.test(name)),
  );
  return `.func (.reg .b32 %y) identity(.reg .b32 %x) { mov.b32 %y, %x; }
    ${entry(
      ['out'],
      `.shared .align 16 .b8 cells[2048], barrier[8]; .reg .b128 %huge; .reg .v2 .b32 %pair;
      signature: .callprototype (.reg .b32 _) _ (.reg .b32 _); setp.lt.u32 %p1, %id, 20;
      ${[...names].map(declarationOf).join(' ')}
      ${statements}
      end:`,
    )}`;
}

describe('instructions with wrong operands and modifiers', () => {
  it('are refused, fault or run, and leave the device as it was', () => {
    const arenas = newArenas();
    const random = new Random(`operands${SEED}`);
    const endings = new Set<string>();
    for (let round = 0; round < 400 * SEEDS; round++) {
      const text = mutant(random);
      const { fault, problem } = arenas[round % 4].run(moduleFor(text));
      endings.add(fault ? 'fault' : problem ? 'refused' : 'clean');
      assert.doesNotMatch(problem ?? '', /undefined|NaN|\[object/, text);
    }
    assert.equal(endings.size, 3);
    for (const arena of arenas) arena.assertIntact();
  });
});
