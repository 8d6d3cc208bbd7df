import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TILE, type BlockMap, type BufferPage, type LanesPage } from '../../adapter/engine/views/protocol';
import { parseNpy } from '../../adapter/host/kernel/npy';
import { lastMentions } from '../../extension/views/mentions';
import { parsePlace } from '../../extension/views/wording';
import { folderWith } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { program, withEditor, type Editor } from '../support/dap';

const VIEWS = program('views.cu');
const range = (length: number) => Array.from({ length }, (_, i) => i);

describe('the requests behind the views', () => {
  needsCompiler();
  let editor: Editor;
  withEditor((fresh) => (editor = fresh));

  async function column(name: string, expressions: string[] = []) {
    const page: LanesPage = await editor.ask('warpstep/lanes', { expressions, threads: { first: 0, count: 100 } });
    return page.rows.map((row) => row[page.columns.findIndex((each) => each.name === name)]);
  }

  const ids: string[] = [];
  function choice(expression: string) {
    if (!ids.includes(expression)) ids.push(expression);
    return { id: ids.indexOf(expression), expression };
  }
  const buffer = (expression: string, more: object = {}): Promise<BufferPage> =>
    editor.ask('warpstep/buffer', {
      ...{ ...choice(expression), rows: { first: 0, count: 8 }, columns: { first: 0, count: 16 } },
      ...more,
    });
  const texts = ({ cells }: BufferPage) => cells.flat().map(({ text }) => text);
  const indices = <T>(items: T[], test: (item: T) => unknown) => items.flatMap((item, i) => (test(item) ? i : []));

  it('map each thread of the block to its state and line', async () => {
    await editor.debug(VIEWS, { low: { condition: 't == 33' } });
    const { map }: { map: BlockMap } = await editor.ask('warpstep/blockMap');
    const groups = map.warps.map((warp) =>
      warp.map(({ label, state, line }) => `${label} ${state} ${line ? VIEWS.marker(line) : ''}`),
    );
    assert.equal(map.focus, 33);
    assert.deepEqual(groups[0], ['lanes 0-31 waiting @barrier']);
    assert.deepEqual(groups[1].slice(0, 2), ['lanes 0-7 running @low', 'lanes 8-27 diverged @high']);
  });

  it('give each thread its values, and mark what a step in either direction changes', async () => {
    await editor.debug(VIEWS, ['low']);
    assert.deepEqual(
      (await column('t * t', ['t * t'])).slice(0, 32).map(({ text }) => text),
      range(32).map((t) => `${t * t}`),
    );
    assert.equal((await column('ratio'))[3].kind, 'uninitialized');
    await editor.go('next');
    const ratios = await column('ratio');
    assert.equal(ratios.length, 64);
    assert.deepEqual([ratios[0].kind, ratios[1].text, ratios[8].kind], ['nan', '1', 'uninitialized']);
    assert.deepEqual(
      indices(ratios, (cell) => cell.changed),
      range(8),
    );
    assert.deepEqual(
      indices(await column('t'), (cell) => cell.changed),
      [],
    );
    await editor.go('warpstep/focus', { lane: 9 });
    assert.deepEqual(
      indices(await column('ratio'), (cell) => cell.changed),
      range(8),
    );
    await editor.go('warpstep/focus', { lane: 0 });
    await editor.go('stepBack');
    assert.deepEqual(
      indices(await column('ratio'), (cell) => cell.changed && cell.kind === 'uninitialized'),
      range(8),
    );
    await editor.print('t = 77', 'repl');
    assert.equal((await column('t'))[0].text, '77');
    const { columns }: LanesPage = await editor.ask('warpstep/lanes', {
      expressions: ['nothing'],
      threads: { first: 0, count: 1 },
    });
    assert.match(columns[0].problem!, /nothing/);
  });

  it('take the type and shape of a buffer from its declaration', async () => {
    await editor.debug(VIEWS, ['end']);
    const { buffers } = await editor.ask('warpstep/buffers');
    const pages = new Map<string, BufferPage>();
    for (const { name } of buffers) pages.set(name, await buffer(name));
    assert.deepEqual(
      Object.fromEntries([...pages].map(([name, { type, layout }]) => [name, `${type} ${layout.shape}`])),
      {
        ...{ out: 'f32 1000000', halves: 'f16 60', wide: 'i64 60' },
        ...{ own: 'i32 2', tile: 'i32 4,16', corners: 'f32 3,4' },
      },
    );
    const tile = range(64).map((t) => (t % 32 < 8 || t >= 60 ? '<uninitialized>' : `${t}`));
    assert.deepEqual(texts(pages.get('tile')!), tile);
    assert.deepEqual(
      texts(pages.get('halves')!),
      range(60).map((t) => `${t - 0.5}`),
    );
    const extremes = (name: string) => [pages.get(name)!.heat!.least, pages.get(name)!.heat!.most];
    assert.deepEqual(
      [extremes('halves'), extremes('wide'), extremes('tile')],
      [
        [-0.5, 58.5],
        [-59 * 2 ** 40, 0],
        [8, 59],
      ],
    );
    await editor.go('warpstep/focus', { lane: 5 });
    assert.deepEqual(texts(await buffer('own')), ['5', '-5']);
    assert.deepEqual((await buffer('wide', { shape: '*, 2 * t' })).layout.shape, [6, 10]);
    await assert.rejects(buffer('wide', { shape: 'own[1]' }), /not a shape/);
    assert.deepEqual(texts(await buffer('corners', { type: 'u32', shape: '*, 1' })).slice(0, 2), [
      `${0x3f800000}`,
      `${0x40000000}`,
    ]);
  });

  it('mark the cells that a move changes, and lose no NaN in a large heat map', async () => {
    await editor.debug(VIEWS, ['store']);
    const before = (await buffer('out')).heat!;
    assert.deepEqual(before.tallies.uninitialized, { count: 1_000_000, first: 0 });
    assert.equal((await buffer('out', { heatVersion: before.version })).heat, undefined);
    await editor.go('next');
    const { cells, heat } = await buffer('out', { heatVersion: before.version });
    assert.deepEqual(
      indices(cells.flat(), (cell) => cell.changed),
      range(8),
    );
    assert.deepEqual(heat!.tallies, {
      ...{ nan: { count: 1, first: 0 }, changed: { count: 8, first: 0 } },
      uninitialized: { count: 1_000_000 - 8, first: 8 },
    });
    const flags = [...Buffer.from(heat!.tiles, 'base64')].filter((_, i) => i % 2 === 0);
    assert.deepEqual(
      [indices(flags, (bits) => bits & TILE.nan), indices(flags, (bits) => bits & TILE.changed)],
      [[0], [0, 1]],
    );
    await editor.go('stepBack');
    const undone = (await buffer('out')).cells.flat();
    assert.deepEqual(
      indices(undone, (cell) => cell.changed && cell.kind === 'uninitialized'),
      range(8),
    );
  });

  it('break on a write to a cell, find who wrote one, and save', async () => {
    await editor.debug(VIEWS, ['low']);
    await editor.breakAt(VIEWS, ['end']);
    const cell = { ...choice('tile'), index: 45 };
    await editor.ask('warpstep/watchElement', cell);
    assert.deepEqual(
      indices((await buffer('tile')).cells.flat(), (each) => each.watched),
      [45],
    );
    assert.equal(await editor.go(), 'data breakpoint in split @high');
    assert.match(editor.lastStop.text!, /tile\[2\]\[13\]/);
    await editor.ask('warpstep/watchElement', cell);
    assert.deepEqual(
      indices((await buffer('tile')).cells.flat(), (each) => each.watched),
      [],
    );
    await editor.go();

    const path = join(folderWith(), 'été 1.npy');
    await editor.ask('warpstep/saveBuffer', { ...choice('wide'), shape: '6 x *', path });
    const { type, shape, bytes } = parseNpy(readFileSync(path));
    assert.deepEqual([type.name, shape, Buffer.from(bytes).readBigInt64LE(8 * 59)], ['i64', [6, 10], -59n << 40n]);

    assert.match(await editor.go('warpstep/whoWroteElement', { ...choice('out'), index: 35 }), /@store$/);
    assert.equal(await editor.print('t'), '35');
  });

  it('refuse what they cannot show, and stay stopped', async () => {
    await editor.debug(VIEWS, ['low'], { stopAtExit: true });
    await assert.rejects(buffer('t'), /t is no array or pointer/);
    await assert.rejects(buffer('(int *)0'), /leads to no device memory/);
    await assert.rejects(buffer('missing'), /missing/);
    await assert.rejects(buffer('tile', { shape: '9, 9' }), /needs 81 elements, but there are 64/);
    await assert.rejects(buffer('tile', { shape: '*, *' }), /not a shape/);
    await assert.rejects(buffer('tile', { rows: { first: 0, count: 1e9 } }), /A span needs/);
    await assert.rejects(editor.ask('warpstep/watchElement', { ...choice('tile'), index: 64 }), /no element 64/);
    const path = join(folderWith(), 'a.npy');
    await assert.rejects(
      editor.ask('warpstep/saveBuffer', { ...choice('out'), type: 'bf16', path }),
      /NumPy has no bf16/,
    );
    await editor.breakAt(VIEWS, []);
    await editor.go();
    await assert.rejects(buffer('out'), /not allocated at this point/);
    assert.equal((await buffer('corners')).cells[2][3].text, '12');
  });
});

describe("the views' reading of text", () => {
  it('understands the ways to name a thread', () => {
    const read = (text: string) =>
      Object.values(parsePlace(text, { block: [9, 9, 9], thread: [8, 8, 8] }) ?? {}).join(' ');
    for (const text of ['block 3 thread 17', '3 17', 'b3t17', 'Block (3,0,0) thread (17, 0)', '(3)(17)'])
      assert.equal(read(text), '3,0,0 17,0,0', text);
    assert.deepEqual(['block 1, 2', '17', '4, 2', 'warp 3', '1,2,3,4', '-1'].map(read), [
      ...['1,2,0 8,8,8', '9,9,9 17,0,0', '9,9,9 4,2,0'],
      ...['', '', ''],
    ]);
  });

  it('finds no variable in a comment, a string or a member', () => {
    const mentions = lastMentions('int x, é;\r\n/* x\r\n x */ é++;\r\nputs("x"); // x\r\né = threadIdx.x + p->x;');
    assert.deepEqual([mentions.get('x'), mentions.get('é')], [0, 4]);
  });
});
