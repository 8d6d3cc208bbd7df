import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { Marked, program, withEditor, type Editor } from '../support/dap';

const memory = program('memory.cu');
const at = (marker: string) => `at memory.cu:${memory.line(marker)}`;

describe('data breakpoints', () => {
  let editor: Editor;
  needsCompiler();
  withEditor((opened) => (editor = opened));

  const enter = (file = memory) => editor.debug(file, [], { stopOnEntry: true });

  it('stop just after a write to a shared element, on its line and lane', async () => {
    await editor.debug(memory, { fill: { hitCondition: '1' } });
    const { id } = await editor.watch({ variablesReference: await editor.open('Shared', 'tile', '[3]'), name: '[7]' });
    assert.equal(await editor.go(), 'data breakpoint in transpose @fill');
    const text = `block (0,0,0) thread (7,3,0) wrote tile[3][7] ${at('fill')}: 1 → 31`;
    assert.deepEqual([editor.lastStop.text, editor.lastStop.hitBreakpointIds], [text, [id]]);
    assert.equal(editor.output('console'), `${text}\n`);
    assert.equal(await editor.print('y * 10 + x'), '37');
    assert.equal(await editor.print('tile[3][7]'), '31');
    assert.equal(await editor.go('next'), 'step in transpose @barrier');
  });

  it('leave a breakpoint on the next line to be hit', async () => {
    await enter();
    await editor.watch('tile[0][0]', { hitCondition: '1' });
    await editor.breakAt(memory, ['fill']);
    assert.deepEqual(await editor.repeat('continue', 2), [
      'data breakpoint in transpose @clear',
      'breakpoint in transpose @fill',
    ]);
    assert.equal(await editor.print('y'), '0');
  });

  it('watch reads of a shared element in every block', async () => {
    await enter();
    await editor.watch('tile[3][7]', { accessType: 'read' });
    assert.deepEqual(await editor.hitsToTheEnd(), [
      `block (0,0,0) thread (3,7,0) read tile[3][7] ${at('read')}: 31`,
      `block (1,0,0) thread (3,7,0) read tile[3][7] ${at('read')}: 131`,
    ]);
  });

  it('watch both kinds of access, with a condition', async () => {
    await enter();
    await editor.watch('tile[3][7]', { accessType: 'readWrite', condition: 'blockIdx.x == 1' });
    assert.deepEqual(
      (await editor.hitsToTheEnd()).map((hit) => hit.split(' ')[4]),
      ['wrote', 'wrote', 'read'],
    );
  });

  it('watch a whole allocation, and name the element', async () => {
    await enter();
    await editor.watch({ variablesReference: await editor.open('Global'), name: 'out' }, { condition: 'value == 218' });
    assert.deepEqual(await editor.hitsToTheEnd(), [
      `block (1,0,0) thread (1,1,0) wrote out[73] ${at('store')}: 0 → 218`,
    ]);
  });

  it('watch a range of addresses', async () => {
    await enter();
    const name = await editor.print('(unsigned long long)&out[31]');
    await editor.watch({ name, asAddress: true, bytes: 8 });
    assert.deepEqual(await editor.hitsToTheEnd(), [
      `block (0,0,0) thread (7,3,0) wrote out[31] ${at('store')}: 0 → 118`,
      `block (0,0,0) thread (0,4,0) wrote out[32] ${at('store')}: 0 → 8`,
    ]);
  });

  it("see an atomic inside the toolkit from the user's line", async () => {
    await enter();
    await editor.watch('totals', { hitCondition: '2' });
    assert.equal(await editor.go(), 'data breakpoint in transpose @count');
    assert.equal(
      editor.lastStop.text,
      `block (0,0,0) thread (0,4,0) and 31 more together updated totals.count ${at('count')}: 32 → 64`,
    );
    assert.equal((await editor.frames())[0].presentationHint, 'subtle');
    assert.equal(await editor.go('next'), 'step in transpose @last');
  });

  it('say why something cannot be watched', async () => {
    await editor.debug(memory, ['fill']);
    for (const [target, reason] of [
      [{ name: 'out + 1' }, /write \*\(out \+ 1\)@count/],
      [{ name: '*out@1000' }, /only 512 remain/],
      [{ name: 'x + 1' }, /no bytes of its own/],
      [{ name: 'nothing' }, /nothing/],
      [{ name: 'tile', asAddress: true }, /not an address/],
      [{ name: '0x10', asAddress: true }, /no memory of the device/],
      [{ name: 'tile', bytes: -1 }, /Cannot watch -1 bytes/],
    ] as const) {
      const { dataId, description } = await editor.ask('dataBreakpointInfo', target);
      assert.equal(dataId, null);
      assert.match(description, reason);
    }
    const { breakpoints } = await editor.ask('setDataBreakpoints', { breakpoints: [{ dataId: 'stale' }] });
    assert.equal(breakpoints[0].verified, false);
  });

  it('stop no more once removed', async () => {
    await enter();
    await editor.watch('tile');
    await editor.go();
    await editor.ask('setDataBreakpoints', { breakpoints: [] });
    assert.equal(await editor.go(), 'exited 0');
  });

  it('outlast a restart, unless the program has changed', async () => {
    const text = readFileSync(memory.path, 'utf8');
    const copy = new Marked(join(folderWith({ 'memory.cu': text }), 'memory.cu'));
    await enter(copy);
    const watched = await editor.watch('out[5]');
    assert.match(await editor.go('restart'), /^data breakpoint in host code/);
    assert.equal(await editor.go(), 'entry in transpose @first');
    assert.equal(await editor.go(), 'data breakpoint in transpose @store');
    writeFileSync(copy.path, text.replace('= 7;', '= 8;'));
    await editor.go('restart');
    assert.match(editor.latest(watched).message!, /out\[5\] may have moved/);
    assert.equal(await editor.go(), 'exited 0');
  });
});
