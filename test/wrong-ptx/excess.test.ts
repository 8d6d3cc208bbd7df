import assert from 'node:assert/strict';
import { entry } from '../support/kernel';
import { newArenas } from './arena';

const repeat = (count: number, text: (index: number) => string, separator = ' ') =>
  Array.from({ length: count }, (_, i) => text(i)).join(separator);
const kernel = (statements: string, before = '') => `${before}\n${entry(['out'], statements)}`;
const VPRINTF = '.extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);';
const bytes = (name: string, text: string) => `.global .b8 ${name}[] = {${[...Buffer.from(text)].join()}};`;
const print = (format: string) =>
  kernel('mov.u64 %rd1, format; call (%r3), vprintf, (%rd1, %out);', VPRINTF + bytes('format', format));

/** The module, and what must be said of it. Nothing is said of one that is only large. */
const CASES: Record<string, [() => string, RegExp | undefined]> = {
  'endless recursion': [() => kernel('call again;', '.func again() { call again; }'), /stack overflow/],
  'endless recursion through a pointer, with large frames': [
    () =>
      kernel(
        'call again;',
        '.func again() { .local .b8 room[9000]; .reg .b64 %a; mov.u64 %a, again; s: .callprototype _ (); call %a, (), s; }',
      ),
    /stack overflow/,
  ],
  'a chain of 600 calls': [
    () =>
      kernel(
        'call f599;',
        repeat(600, (i) => `.func f${i}() { ${i ? `call f${i - 1};` : ''} }`),
      ),
    undefined,
  ],
  'a local array of 4 GiB': [() => kernel('.local .b8 a[4294967295]; st.local.u8 [a+4000000000], 1;'), /local memory/],
  'local arrays that add up to 4 GiB in a callee': [
    () => kernel('call f;', '.func f() { .local .b8 a[2147483648], b[2147483648]; st.local.u8 [b], 1; }'),
    /local memory/,
  ],
  'a forged pointer to a function with a frame of 4 GiB': [
    () =>
      kernel(
        'mov.u64 %rd1, near; add.u64 %rd1, %rd1, 1024; s: .callprototype _ (); call %rd1, (), s;',
        '.func near() { } .func far() { .local .b8 a[2147483648], b[2147483648]; st.local.u8 [b], 1; }',
      ),
    /stack overflow/,
  ],
  'a shared array of 4 GiB': [() => kernel('.shared .b8 a[4294967295]; st.shared.u8 [a], 1;'), /shared variables/],
  'a global array of 4 GiB': [() => kernel('', '.global .b8 a[4294967295];'), /no room/],
  'an argument of 2 GiB': [
    () => kernel('.param .b8 a[2147483648]; call f, (a);', '.func f(.param .b8 a[2147483648]) { }'),
    /local memory/,
  ],
  'an argument of 20,000 bytes, passed twice': [
    () => kernel('.param .b8 a[20000]; call f, (a); call f, (a);', '.func f(.param .b8 a[20000]) { }'),
    undefined,
  ],
  'an argument of 400,000 bytes for printf': [
    () => kernel('.param .b8 a[400000]; call (%r3), vprintf, (a);', VPRINTF),
    /too many arguments/,
  ],
  'a callee that is declared with a parameter of 2 GiB': [
    () => kernel('call f, (1);', '.func f(.param .b8 a[2147483648]) { st.param.u8 [a+2000000000], 1; }'),
    /arguments do not match/,
  ],
  'two billion registers that are declared': [
    () => kernel('.reg .b64 %x<2000000000>; mov.u64 %x1999999999, 1;'),
    undefined,
  ],
  '20,000 registers that are used': [
    () =>
      kernel(
        `.reg .b32 %x<20001>; mov.u32 %x0, %id; ${repeat(20_000, (i) => `xor.b32 %x${i + 1}, %x${i}, ${i};`)} st.global.u32 [%out], %x20000;`,
      ),
    undefined,
  ],
  'a chain of 20,000 additions to the stack pointer': [
    () =>
      kernel(
        `.local .b8 a[4]; .reg .b64 %x<20001>; mov.u64 %x0, a; ${repeat(20_000, (i) => `add.u64 %x${i + 1}, %x${i}, 0;`)} st.local.u8 [%x20000], 1;`,
      ),
    undefined,
  ],
  'a call with 5,000 arguments': [
    () =>
      kernel(
        `call f, (${repeat(5000, () => '%id', ', ')});`,
        `.func f(${repeat(5000, (i) => `.reg .b32 %a${i}`, ', ')}) { }`,
      ),
    undefined,
  ],
  'a branch table of 20,000 labels': [
    () =>
      kernel(
        `list: .branchtargets ${repeat(20_000, (i) => `to${i % 50}`, ', ')}; brx.idx %id, list; ${repeat(50, (i) => `to${i}: add.u32 %r3, %id, ${i};`)}`,
      ),
    undefined,
  ],
  '200 nested loops': [
    () =>
      kernel(
        `setp.gt.u32 %p1, %id, 99; ${repeat(200, (i) => `in${i}: add.u32 %r3, %id, 1;`)} ${repeat(200, (i) => `@%p1 bra in${199 - i};`)}`,
      ),
    undefined,
  ],
  '10,000 shared variables': [
    () => kernel(repeat(10_000, (i) => `.shared .b8 s${i};`) + 'st.shared.u8 [s0], 1; st.shared.u8 [s9999], 1;'),
    undefined,
  ],
  'a format with no end': [() => print('no end'), /just past the end of format/],
  'a format past the end of its variable': [
    () => print('x').replace('mov.u64 %rd1, format;', '$& add.u64 %rd1, %rd1, 9;'),
    /8 bytes past the end of format/,
  ],
  'a format with 9,000 very wide fields': [() => print(`${'%99999d'.repeat(9000)}\0`), /one printf may print at most/],
  'a format with 200,000 flags': [() => print(`%${'0'.repeat(200_000)}\0`), undefined],
};

describe('PTX that asks for too much', () => {
  let arenas: ReturnType<typeof newArenas>;
  before(() => (arenas = newArenas()));

  Object.entries(CASES).forEach(([name, [text, expected]], number) => {
    it(`${expected ? 'is told so' : 'runs'}: ${name}`, () => {
      for (const arena of process.env.SEEDS ? arenas : [arenas[number % 4]]) {
        const { problem, finished } = arena.run(text());
        if (expected) assert.match(problem ?? 'no problem', expected);
        else assert.deepEqual([problem, finished], [undefined, true]);
        arena.assertIntact();
      }
    });
  });
});
