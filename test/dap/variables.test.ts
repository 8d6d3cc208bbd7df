import assert from 'node:assert/strict';
import { needsCompiler } from '../support/compiler';
import { program, withEditor, type Editor } from '../support/dap';

const memory = program('memory.cu');
const AT_3_1 = { condition: 'blockIdx.x == 0 && threadIdx.x == 3 && threadIdx.y == 1' };

describe('variables and expressions', () => {
  let editor: Editor;
  needsCompiler();
  withEditor((opened) => (editor = opened));

  it('shows each scope under source names', async () => {
    await editor.debug(memory, { store: AT_3_1 });
    const { scopes } = await editor.ask('scopes', { frameId: (await editor.frame()).id });
    assert.equal(scopes.map(({ name }) => name).join(), 'Locals,Lanes,Shared,Global,Constant,Registers,Warp');
    const { x, y, value } = await editor.view('Locals');
    assert.deepEqual([x, y, value], ['3', '1', '50']);
    assert.deepEqual(
      Object.values(await editor.view('Lanes', 'y')),
      Array.from({ length: 32 }, (_, lane) => `${lane >> 3}`),
    );
    assert.equal((await editor.view('Shared', 'tile', '[3]'))['[7]'], '31');
    assert.deepEqual(Object.keys(await editor.view('Global')), ['totals', 'in', 'out', 'big']);
    assert.equal((await editor.view('Global', 'in'))['[63]'], '63');
    assert.deepEqual(Object.values(await editor.view('Constant', 'weights')), ['1', '2', '3', '4']);
    const warp = await editor.view('Warp');
    assert.deepEqual([warp.threadIdx, warp.lane, warp.active], ['(3,1,0)', '11', '0xffffffff (0-31)']);
  });

  it('shows what a warp waits for', async () => {
    await editor.debug(memory, { fill: { condition: 'y == 4' } });
    await editor.go('warpstep/focus', { thread: [0, 0, 0] });
    assert.match(
      (await editor.view('Warp'))['lanes 0-31'],
      new RegExp(`memory.cu:${memory.line('barrier')}, waiting for barrier`),
    );
  });

  it('pages a large allocation', async () => {
    await editor.debug(memory, ['end']);
    const big = (await editor.children(await editor.open('Global'))).find(({ name }) => name === 'big')!;
    assert.equal(big.indexedVariables, 1_000_000);
    const page = await editor.children(big.variablesReference, { filter: 'indexed', start: 999_998, count: 100 });
    assert.deepEqual(
      page.map(({ name, value }) => `${name} = ${value}`),
      ['[999998] = 0', '[999999] = 7'],
    );
    assert.deepEqual(await editor.children(big.variablesReference, { filter: 'named' }), []);
    assert.equal((await editor.children(big.variablesReference)).at(-1)?.value, '990000 more');
  });

  it('pages a long list of allocations, and keeps those with names in view', async () => {
    await editor.debug(program('moods.cu'), ['overrun'], { args: ['hoard'] });
    const global = await editor.view('Global');
    assert.deepEqual([Object.keys(global), global['all allocations']], [['bins', 'all allocations'], '501']);
    const variablesReference = await editor.open('Global', 'all allocations');
    const [{ name }] = await editor.children(variablesReference, { filter: 'indexed', start: 500, count: 1 });
    assert.equal(name, '[500] bins');
    await editor.watch({ variablesReference, name });
    assert.equal(await editor.go(), 'data breakpoint in tally @tally');
  });

  it('changes values, and the program sees them', async () => {
    await editor.debug(memory, { read: { hitCondition: '1' }, store: { hitCondition: '1' } });
    const row = await editor.open('Shared', 'tile', '[1]');
    assert.equal(
      (await editor.ask('setVariable', { variablesReference: row, name: '[0]', value: '1.25' })).value,
      '1.25',
    );
    await editor.go();
    await editor.ask('setVariable', { variablesReference: await editor.open('Locals'), name: 'value', value: '6 * 7' });
    assert.equal(await editor.go(), 'exited 0');
    assert.equal(editor.output('stdout'), '42 2.5\n');
  });

  it('evaluates, and assigns only in the console', async () => {
    await editor.debug(memory, { store: AT_3_1 });
    assert.equal(await editor.print('tile[y][x] + weights[3]', 'hover'), '15');
    await assert.rejects(editor.print('x = 5', 'hover'));
    assert.equal(await editor.print('x'), '3');
    assert.equal(await editor.print('x = 5', 'repl'), '5');
    assert.equal((await editor.ask('setExpression', { expression: 'y', value: 'x + 21' })).value, '26');
    assert.match((await editor.ask('evaluate', { expression: 'y', format: { hex: true } })).result, /^0x0*1a$/);
  });

  it('points at a mistake, and goes on', async () => {
    await editor.debug(memory, { store: AT_3_1 });
    await assert.rejects(editor.print('x + nothing', 'repl'), /nothing[^]*\n {4}\^/);
    const variablesReference = await editor.open('Locals');
    await assert.rejects(editor.ask('setVariable', { variablesReference, name: 'x', value: '1 +' }));
    await assert.rejects(editor.ask('setVariable', { variablesReference, name: 'z', value: '1' }), /no z here/);
    assert.equal(await editor.print('x'), '3');
  });

  it('completes names', async () => {
    await editor.debug(memory, { store: AT_3_1 });
    const { targets } = await editor.ask('completions', { text: '1 + totals.co + 2', column: 14 });
    assert.deepEqual(targets, [{ label: 'count', length: 2 }]);
  });

  it('refuses the handles of an earlier stop', async () => {
    await editor.debug(memory, ['first']);
    const [{ id: frameId }, variablesReference] = [await editor.frame(), await editor.open('Locals')];
    await editor.go('next');
    await editor.open('Locals');
    await assert.rejects(editor.ask('scopes', { frameId }), /no frame \d+ at this stop/);
    await assert.rejects(editor.children(variablesReference), /no variable \d+ at this stop/);
    await assert.rejects(editor.ask('next', { threadId: 999 }), /no thread 999/);
    assert.equal(await editor.print('x'), '0');
  });

  it("keeps the device's memory in view at the exit", async () => {
    assert.equal(await editor.debug(memory, [], { stopAtExit: true }), 'exit in the program has ended');
    assert.equal(editor.output('stdout'), '0 16\n');
    assert.equal((await editor.view('Global', 'totals')).count, '128');
    assert.equal(await editor.print('totals.count + weights[0]'), '129');
    assert.equal(await editor.go(), 'exited 0');
  });
});
