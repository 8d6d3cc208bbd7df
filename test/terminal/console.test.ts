import assert from 'node:assert/strict';
import { needsCompiler } from '../support/compiler';
import { type Editor, withEditor } from '../support/dap';
import { at, TOUR } from './support';

describe('commands in the Debug Console', () => {
  needsCompiler();
  let editor: Editor;
  withEditor((fresh) => (editor = fresh));
  const type = (line: string) => editor.print(line, 'repl');

  it("answer for the editor's frame, and complete", async () => {
    await editor.debug(TOUR, { twice: { condition: 'value == 9' } });
    assert.equal(await type('`p/x value * 2'), '$1 = 0x12');
    const [, caller] = await editor.frames();
    const asked = { expression: '-exec p limit', context: 'repl', frameId: caller.id };
    assert.equal((await editor.ask('evaluate', asked)).result, '$2 = 64');
    await assert.rejects(type('-exec info nothing'), /\ninfo nothing\n {5}\^$/);
    const complete = async (text: string) =>
      (await editor.ask('completions', { text, column: text.length + 1, frameId: caller.id })).targets;
    assert.deepEqual(await complete('`info cuda ke'), [{ label: 'kernels', length: 2 }]);
    assert.deepEqual(await complete('-exec p 1+pair.w'), [{ label: 'weight', length: 1 }]);
  });

  it('keep the editor in step when they move the focus, run or restart', async () => {
    await editor.debug(TOUR, { store: { condition: 't == 0' } });
    await type('`cuda thread 5');
    assert.equal(await editor.nextStop(), 'focus in tour @store');
    assert.equal(await editor.print('t'), '5');
    await type('`next');
    await editor.nextEvent('continued');
    assert.equal(await editor.nextStop(), 'step in tour @add');
    await type('`run a');
    assert.equal(await editor.nextStop(), 'breakpoint in tour @store');
    await type('`delete');
    assert.equal((await editor.nextEvent('breakpoint')).body.reason, 'removed');
    await type('`c');
    assert.equal(await editor.nextStop(), 'exited 1');
  });

  it('share a breakpoint with the gutter, and keep its condition', async () => {
    await editor.debug(TOUR, { first: {} });
    await type(`\`break ${at('add')} if t == 50`);
    const { breakpoint, reason } = (await editor.nextEvent('breakpoint')).body;
    assert.deepEqual([reason, breakpoint.line], ['new', TOUR.line('add')]);
    assert.deepEqual(
      (await editor.breakAt(TOUR, ['add'])).map(({ id }) => id),
      [breakpoint.id],
    );
    assert.equal(await editor.go(), 'breakpoint in tour @add');
    assert.equal(await editor.print('t'), '50');
    await editor.breakAt(TOUR, []);
    assert.equal(await editor.go(), 'exited 0');
  });
});
