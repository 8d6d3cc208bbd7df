import assert from 'node:assert/strict';
import { needsCompiler } from '../support/compiler';
import { program, withEditor, type Editor } from '../support/dap';

const moods = program('moods.cu');

describe('findings in the debugger', () => {
  let editor: Editor;
  needsCompiler();
  withEditor((opened) => (editor = opened));

  it("stop on the faulting lane, at the user's line", async () => {
    assert.equal(await editor.debug(moods, [], { args: ['overrun'] }), 'exception in tally @tally');
    assert.equal((await editor.backtrace()).at(-1), 'overrun @overrun');
    assert.equal(await editor.print('threadIdx.x'), '37');
    const { exceptionId, details } = await editor.ask('exceptionInfo', { threadId: editor.lastStop.threadId });
    assert.equal(exceptionId, 'invalid-access');
    assert.match(details.message, /kernel overrun, block \(0,0,0\), thread \(37,0,0\)/);
    assert.equal(await editor.go('next'), 'exited 0');
    assert.match(editor.output('stdout'), /cudaErrorIllegalAddress/);
  });

  it('stop at a failed assertion', async () => {
    assert.equal(await editor.debug(moods, [], { args: ['doubt'] }), 'exception in doubt @assert');
    assert.equal(await editor.print('threadIdx.x'), '3');
    assert.equal((await editor.ask('exceptionInfo')).exceptionId, 'assertion');
  });

  for (const [mood, kind, place] of [
    ['skew', 'misaligned-access', 'skew @skew'],
    ['sink', 'invalid-access', 'dive @dive'],
    ['standoff', 'deadlock', 'standoff @standoff'],
  ]) {
    it(`stop at ${kind} in ${place}`, async () => {
      assert.equal(await editor.debug(moods, [], { args: [mood] }), `exception in ${place}`);
      assert.equal((await editor.ask('exceptionInfo')).exceptionId, kind);
      assert.equal(await editor.go(), 'exited 0');
    });
  }

  it('hold the host at a call that fails', async () => {
    assert.equal(await editor.debug(moods, [], { args: ['shape'] }), 'exception in host code @shape');
    assert.match((await editor.ask('exceptionInfo')).description, /cudaErrorInvalidConfiguration/);
    assert.doesNotMatch(editor.output('stdout'), /cuda/);
    assert.equal(await editor.go(), 'exited 0');
  });

  it('have few filters in VS Code, whose defaults stop at a fault', async () => {
    const { exceptionBreakpointFilters } = await editor.ask('initialize', {
      adapterID: 'warpstep',
      clientID: 'vscode',
    });
    const offered = exceptionBreakpointFilters as { filter: string; default: boolean }[];
    assert.ok(offered.length <= 6);
    await editor.ask('launch', { program: moods.path, args: ['overrun'] });
    const filters = offered.filter((filter) => filter.default).map(({ filter }) => filter);
    await editor.ask('setExceptionBreakpoints', { filters });
    assert.match(await editor.go('configurationDone'), /^exception .* @tally$/);
  });

  it('are only printed when their filter is off', async () => {
    await editor.load(moods, { args: ['overrun'] });
    await editor.ask('setExceptionBreakpoints', { filters: ['assertion'] });
    assert.equal(await editor.go('configurationDone'), 'exited 0');
    assert.match(editor.output('console'), new RegExp(`moods.cu:${moods.line('tally')}: error: invalid-access`));
  });
});
