import assert from 'node:assert/strict';
import { needsCompiler } from '../support/compiler';
import { at, rows, session, TOUR } from './support';

const lineOf = (text: string) => TOUR.marker(Number(/^(\d+)\t/m.exec(text)?.[1]));
const TOTAL = 2 * (40 * 3 - 24);

describe('terminal commands', () => {
  needsCompiler();

  it('stop in one thread, and step, finish and climb from there', () => {
    const { said, errors } = session(
      ...[`b ${at('call')} if blockIdx.x == 1 && t == 37`, 'r', 's', 'bt', 'up', 'p t', 'down', 'info args'],
      ...['fin', 'n 2', 'si', 'i b', 'd', 'c'],
    );
    const kernel = `tour<<<(2,1,1),(64,1,1)>>> (out=ADDRESS, limit=64) at ${at('call')}`;
    const plain = said.map((text) => text.replace(/out=0x\w+/g, 'out=ADDRESS'));
    assert.equal(errors, '');
    assert.deepEqual(plain[1].split('\n').slice(0, 2), [
      '[Switching focus to block (1,0,0), thread (37,0,0), warp 1, lane 5]',
      `Breakpoint 1, ${kernel}`,
    ]);
    assert.equal(plain[3], `#0  twice (value=37) at ${at('twice')}\n#1  ${kernel}`);
    assert.deepEqual([said[5], said[7]], ['$1 = 37', 'value = 37']);
    assert.deepEqual(
      [2, 4, 6, 8, 9].map((i) => lineOf(said[i])),
      ['@twice', '@call', '@twice', '@call', '@barrier'],
    );
    assert.match(said[10], /^=> 0x\w+:\t\w.*;$/m);
    assert.equal(rows(said[11])[0], `1 breakpoint y 1 ${at('call')}`);
    assert.equal(said[13], `total ${TOTAL}\n[The program exited with status 0]`);
  });

  it('leave loops, jump, and go on to the next block', () => {
    const { said, errors } = session(
      ...[
        `tb ${at('loop')}`,
        'r',
        'display sum',
        'until',
        'display',
        'undisplay',
        'next',
        `tb ${at('branch')}`,
        `j ${at('branch')}`,
      ],
      ...['i b', `adv ${at('add')}`, 'p sum', 'next block', 'next launch'],
    );
    assert.equal(errors, '');
    assert.match(said[3], /\/\/ @call\n1: sum = 3$/);
    assert.deepEqual([lineOf(said[8]), said[9]], ['@branch', 'No breakpoints or watchpoints.']);
    assert.deepEqual([lineOf(said[10]), said[11]], ['@add', '$1 = -1']);
    assert.match(said[12], /block \(1,0,0\)[^]*@first/);
    assert.match(said[13], /exited with status 0/);
  });

  it('change breakpoints, and log without stopping', () => {
    const { said, errors } = session(
      ...[
        `b ${at('loop')}`,
        'ignore 1 1',
        'r',
        'p i',
        'cond 1 t == 33',
        'c 2',
        'p i',
        'disable 1',
        'b twice',
        'clear twice',
      ],
      ...[`log ${at('store')} "tile has {tile[t]}" if t == 5`, 'c', 'enable', 'r', 'p t'],
    );
    assert.equal(errors, '');
    assert.deepEqual([said[3], said[6], said[9]], ['$1 = 1', '$2 = 1', 'Deleted breakpoint 2']);
    assert.match(said[11], /^tile has 10\ntile has 10\ntotal/);
    assert.equal(said[14], '$3 = 33');
  });

  it('print, examine and change values', () => {
    const cases = {
      'p pair': '$1 = {key = 10, weight = 5}',
      'p $.weight / 4': '$2 = 1.25',
      'p/x tile[t]@3': '$3 = {0x14, 0x16, 0x18}',
      'p/t t': '$4 = 1010',
      'p/u -t': `$5 = ${2 ** 32 - 10}`,
      'p/c 55 + t': "$6 = 65 'A'",
      'set var t = 7': '',
      'p $4 + t + $$4': '$7 = 18.25',
      'p ~0ull': `$8 = ${2n ** 64n - 1n}`,
      'p $ - 1': `$9 = ${2n ** 64n - 2n}`,
      'set t=10': '',
      'x/6fw out': '31.5 31 30.5 30\n29.5 29',
      x: '28.5 28 27.5 27\n26.5 26',
      'x/2xh &tile[9]': '0x0012 0x0000',
      'set print elements 2': '',
      'p tile': '$10 = {0, 2, …62 more}',
      'across t * 2': 't * 2  0, 2…62',
      'whatis &pair': 'type = Pair *',
      'ptype Pair': 'type = Pair {\n    key: int\n    weight: float\n}',
      'info locals': 't = 10\npair = {key = 10, weight = 5}\nsum = 3',
      'lane apply 2-3 p tile[t]': 'Lane 2, thread (2,0,0): $11 = 4\nLane 3, thread (3,0,0): $12 = 6',
    };
    const { said, errors } = session(`b ${at('add')} if t == 10`, 'r', ...Object.keys(cases));
    assert.equal(errors, '');
    const plain = said.slice(2).map((text) => text.replace(/^0x\w+:\t/gm, '').replaceAll('\t', ' '));
    assert.deepEqual(plain, Object.values(cases));
  });

  it('show the device in ranges, and move the focus', () => {
    const { said, errors } = session(
      ...[`b ${at('branch')}`, 'r', 'i cu k', 'i cu bl', 'i cu th', 'i cu w', 'i lanes', 'i cu ba'],
      ...[
        'cuda thread 3',
        'cuda warp 1',
        'lane 9',
        'cuda thread',
        'lane apply all -inactive p t',
        'thread apply all p $warpid',
      ],
    );
    const [barrier, branch] = [`tour at ${at('barrier')}`, `tour at ${at('branch')}`];
    assert.equal(errors, '');
    assert.deepEqual(said.slice(2, 8).map(rows), [
      ['* tour (2,1,1) (64,1,1) 0 1 0'],
      ['* (0,0,0) (0,0,0) 1 running', '1 not started'],
      [
        `(0,0,0) (0,0,0) (0,0,0) (31,0,0) 32 at barrier 0 ${barrier}`,
        `(0,0,0) (32,0,0) (0,0,0) (39,0,0) 8 ready ${barrier}`,
        `* (0,0,0) (40,0,0) (0,0,0) (63,0,0) 24 ready ${branch}`,
      ],
      [`0 (0,0,0) 0xffffffff 0x00000000 at barrier 0 ${barrier}`, `* 1 (32,0,0) 0xffffff00 0x000000ff ready ${branch}`],
      [`0-7 (32,0,0) (39,0,0) divergent ${barrier}`, `* 8-31 (40,0,0) (63,0,0) active ${branch}`],
      [`(0,0,0) barrier 0 32 of 64 0 ${barrier}`],
    ]);
    assert.deepEqual(
      said.slice(8, 12).map((text) => /thread \((\d+)/.exec(text)?.[1]),
      ['3', '35', '41', '41'],
    );
    assert.deepEqual(said[12].match(/\d+$/gm), ['32', '33', '34', '35', '36', '37', '38', '39']);
    assert.match(said[13], /warp 0: \$9 = 0\n.*warp 1: \$10 = 1\n/);
  });

  it('watch in one thread or all, with a condition, or only count', () => {
    const { said, errors } = session(
      ...[`tb ${at('loop')} if t == 2`, 'r', 'watch -count total', 'watch sum if i == 2', 'c', 'delete 3'],
      ...[
        'rwatch tile[60]@2 if t == 3',
        'c',
        'delete 4',
        'awatch -all sum if sum < 0',
        'c',
        'delete 5',
        'c',
        'info watch',
      ],
    );
    assert.equal(errors, '');
    assert.equal(said[3], 'Watchpoint 3 on sum, for block (0,0,0) thread (2,0,0)');
    assert.ok(
      said[4].startsWith(`block (0,0,0) thread (2,0,0) wrote sum at ${at('loop')}: 1 → 3\nWatchpoint 3, tour`),
      said[4],
    );
    assert.ok(said[7].includes(`thread (3,0,0) read tile[60] at ${at('store')}: 120`), said[7]);
    assert.match(said[10], /thread \(40,0,0\) (read|wrote) sum/);
    assert.equal(rows(said[13])[0], '2 watch y - 128 total all');
  });

  it('list the source and the PTX', () => {
    const { said, errors } = session(
      'list 4,5',
      'list',
      'b twice',
      'r',
      'list',
      'list -',
      'disas /s',
      'x/2i $pc',
      'i r tid.x',
    );
    const numbers = (text: string) => text.match(/^\d+\b/gm)!.map(Number);
    const line = TOUR.line('twice');
    assert.equal(errors, '');
    assert.equal(said[0], '4\tstruct Pair {\n5\t  int key;');
    assert.deepEqual(
      [1, 4, 5].map((i) => [numbers(said[i])[0], numbers(said[i]).at(-1)]),
      [
        [6, 15],
        [line - 5, line + 4],
        [1, line - 6],
      ],
    );
    assert.match(said[6], /^PTX of twice:\n[^]*@twice\n(.*:\n)?=> [^]*\tret;/);
    assert.ok(said[6].includes(said[7]), said[7]);
    assert.deepEqual(rows(said[8]), ['%tid.x 0 0…31']);
  });

  it('point at a mistake, and change nothing', () => {
    // The caret belongs under the character after the bar.
    const mistakes = [
      ...[
        '|brake 3',
        '|di',
        'info |nothing',
        'delete 1 |7',
        'break |tour.cu:',
        'p/|q t',
        'x|/3y out',
        'frame |4',
        'lane |32',
      ],
      ...[
        'cuda thread (1,2|',
        'cuda thread 1 lane |2',
        'watch |-x t',
        'next |0',
        'jump |9999',
        'run a |> b',
        'set var |t == 1',
      ],
      ...['lane apply all |next', 'log 20 |', 'finish |now'],
    ];
    const expressions = [
      'set var t = 1 +* ',
      'cond 1 t ==',
      'cond 1 missing',
      'b 20 if (',
      'b nowhere',
      'watch t if ]',
      'display missing',
      'p $9',
    ];
    const state = ['i b', 'i locals', 'cuda', 'i display'];
    const typed = mistakes.map((text) => text.replace('|', ''));
    const { said, errors } = session(`b ${at('store')} if t == 1`, 'r', ...state, ...typed, ...expressions, ...state);
    for (const [i, text] of mistakes.entries()) {
      assert.ok(errors.includes(`\n${typed[i].trimEnd()}\n${' '.repeat(text.indexOf('|'))}^\n`), `${text}\n${errors}`);
    }
    assert.deepEqual(new Set(said.slice(2 + state.length, -state.length)), new Set(['']));
    assert.deepEqual(said.slice(-state.length), said.slice(2, 2 + state.length));
    assert.doesNotMatch(errors, /Internal/);
  });
});
