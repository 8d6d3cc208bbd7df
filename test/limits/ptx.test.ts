import assert from 'node:assert/strict';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, warpstep } from '../support/cli';
import { entry, HEADER } from '../support/kernel';

function run(ptx: string, options: string, env = {}) {
  return warpstep(['run', 'a.ptx', ...options.split(' ')], { cwd: folderWith({ 'a.ptx': HEADER + ptx }), env });
}

const ONE = '--block 1';
const EMPTY = entry([], '');
const nested = (depth: number) => entry([], '{'.repeat(depth) + '}'.repeat(depth));
const withParameters = (bytes: number) => `${EMPTY} .entry other(.param .b8 all[${bytes}]) { ret; }`;
const using = (space: string, bytes: number) => entry([], `.${space} .b8 a[${bytes}]; st.${space}.u8 [a], 1;`);
const recursion = (depth: number) =>
  `.func down(.reg .b32 %n) { .reg .pred %p; setp.eq.u32 %p, %n, 1; @%p ret; sub.u32 %n, %n, 1; call down, (%n); }
  ${entry([], `call down, (${depth});`)}`;

type Run = readonly [ptx: string, options: string];

/** A run at the limit, one just past it, and what must be said of that. */
const LIMITS: Record<string, [Run, Run, RegExp]> = {
  'threads in a block': [[EMPTY, '--block 32,32'], [EMPTY, '--block 25,41'], /1025 threads exceeds the limit of 1024/],
  'blocks along y': [
    [EMPTY, '--grid 1,65535'],
    [EMPTY, '--grid 1,65536'],
    /not between \(1,1,1\) and \(2147483647,65535,65535\)/,
  ],
  'static shared memory': [[using('shared', 49152), ONE], [using('shared', 49153), ONE], /exceed the limit of 49152/],
  'dynamic shared memory': [[EMPTY, '--shared-bytes 101376'], [EMPTY, '--shared-bytes 101377'], /limit of 101376/],
  'local memory': [[using('local', 524288), ONE], [using('local', 524289), ONE], /exceed the limit of 524288/],
  'constant memory': [
    [`.const .b8 c[65536]; ${EMPTY}`, ONE],
    [`.const .b8 c[65537]; ${EMPTY}`, ONE],
    /a\.ptx:4:\d+: c is larger than constant memory, which holds 65536 bytes/,
  ],
  parameters: [
    [withParameters(32764), '--kernel test'],
    [withParameters(32765), '--kernel test'],
    /a\.ptx:\d+:\d+: the parameters of other exceed 32764 bytes/,
  ],
  nesting: [[nested(200), ONE], [nested(201), ONE], /a\.ptx:\d+:\d+: this is nested more than 200 levels deep/],
};

describe('the limits of a kernel', () => {
  for (const [name, [within, past, refusal]] of Object.entries(LIMITS)) {
    it(`hold exactly for ${name}`, () => {
      assert.deepEqual(run(...within), { status: 0, stdout: '', stderr: '' });
      const { status, stderr } = run(...past);
      assert.match(stderr, refusal);
      assert.equal(status, 125);
    });
  }

  it('allow 2,048 nested calls, and report a deeper recursion in a few lines', () => {
    assert.equal(run(recursion(2048), ONE).status, 0);
    const { status, stderr } = run(recursion(2100), ONE);
    assert.match(stderr, /stack overflow: .* raise cudaLimitStackSize/);
    assert.ok(stderr.split('\n').length < 60, stderr);
    assert.equal(status, 66);
  });

  it("refuse PTX that Node's heap could not hold, and say how to raise it", () => {
    const { status, stderr } = run(EMPTY + ' '.repeat(2 ** 24), ONE, { NODE_OPTIONS: '--max-old-space-size=64' });
    assert.match(stderr, /a\.ptx has \d+ bytes of PTX, and at most \d+ can be loaded.*--max-old-space-size/);
    assert.equal(status, 125);
  });

  it('refuse a file that is longer than any string', () => {
    const cwd = folderWith({ 'a.ptx': HEADER });
    truncateSync(join(cwd, 'a.ptx'), 2 ** 29);
    const { status, stderr } = warpstep(['run', 'a.ptx'], { cwd });
    assert.match(stderr, /a\.ptx has 536870912 bytes of PTX/);
    assert.equal(status, 125);
  });
});

describe('the memory of the race check', () => {
  const NOTE = /Kernel test touched more memory than the race check can remember/;
  /** A byte in each of so many pages. The first two warps of the last block write the same ones. */
  function touch(pages: number) {
    const code = `setp.ge.u32 %p1, %id, ${pages - 32}; @%p1 sub.u32 %id, %id, 32;
      mad.wide.u32 %rd1, %id, 4096, %out; st.global.u8 [%rd1], %r2;`;
    return run(entry(['out'], code), `--grid ${pages / 64} --block 64 --param u8[${4096 * pages}]`);
  }

  it('holds 85 MiB that are written by bytes', () => {
    const { stderr } = touch(85 * 256);
    assert.match(stderr, /data-race/);
    assert.doesNotMatch(stderr, NOTE);
  });

  it('says when it is full, and still finds a race among recent accesses', () => {
    const { stderr } = touch(86 * 256);
    assert.match(stderr, /data-race/);
    assert.match(stderr, NOTE);
  });
});
