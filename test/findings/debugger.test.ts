import assert from 'node:assert/strict';
import { join } from 'node:path';
import { warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { Marked, withEditor, type Editor } from '../support/dap';

const CASES = new Marked(join(__dirname, 'cases.cu'));

describe('findings in the debugger', () => {
  let editor: Editor;
  needsCompiler();
  withEditor((made) => (editor = made));

  async function start(args: string, filters: string[]): Promise<string> {
    await editor.load(CASES, { args: args.split(' ') });
    await editor.ask('setExceptionBreakpoints', { filters });
    return editor.go('configurationDone');
  }

  it('stop once on the line and lane of a race, link both accesses, and go on', async () => {
    assert.equal(await editor.debug(CASES, [], { args: ['swap'] }), 'exception in swap @read');
    assert.equal(await editor.print('threadIdx.x'), '63');
    const { exceptionId, description } = await editor.ask('exceptionInfo', { threadId: editor.lastStop.threadId });
    assert.equal(exceptionId, 'data-race');
    assert.match(description, /tile\[3\]\[7\]/);
    assert.equal(await editor.go(), 'exited 0');
    const linked = editor.bodies('output').filter(({ output }) => output.includes('tile[3][7]'));
    assert.deepEqual(
      linked.map(({ line }) => CASES.marker(line)),
      ['@read', '@write'],
    );
  });

  it('are reported without a stop when their filter is off', async () => {
    assert.equal(await start('swap', ['uninitialized-value']), 'exited 0');
    assert.match(editor.output('console'), /error: data-race: /);
  });

  it('show unwritten values as such, and stop at their use', async () => {
    assert.equal(await editor.debug(CASES, ['store'], { args: ['unset'] }), 'breakpoint in unset @store');
    const { digits, loaded } = await editor.view('Locals');
    assert.equal(digits, '{5, <uninitialized>, <uninitialized>, <uninitialized>}');
    assert.equal(loaded, '<uninitialized>');
    assert.equal(await editor.print('fresh[3]', 'hover'), '<uninitialized>');
    assert.equal((await editor.view('Lanes')).loaded, 'all <uninitialized>');
    await editor.print('fresh[3] = 9', 'repl');
    assert.equal(await editor.print('fresh[3]'), '9');
    assert.equal(await editor.go(), 'exception in unset @use');
    assert.equal(await editor.go(), 'exited 0');
  });

  it("give a local array the program's own address, and watch it", async () => {
    await editor.debug(CASES, ['load'], { args: ['unset'] });
    assert.equal(await editor.print('first == &digits[0] && first + 2 == digits + 2'), 'true');
    await editor.watch('first[1]');
    assert.equal(await editor.go(), 'data breakpoint in unset @store');
    assert.equal(await editor.print('digits[1]'), '6');
  });

  it('stop where an infinity is made, on request, and make no finding of it', async () => {
    assert.equal(await start('divide', ['special-value']), 'exception in divide @divide');
    assert.equal(await editor.go(), 'exited 0');
    assert.doesNotMatch(editor.output('console'), /special-value|infinity/);
  });

  it('do not stop for an infinity at first', async () => {
    assert.equal(await editor.debug(CASES, [], { args: ['divide'] }), 'exited 0');
  });

  it('are chosen with catch in the terminal', () => {
    const debug = (command: string, name: string) =>
      warpstep(['debug', CASES.path, '--batch', '-ex', command, '-ex', 'run', '--', name]).stdout;
    assert.match(debug('catch special-value', 'divide'), /makes a NaN or an infinity.*\n.*\n.*@divide/);
    assert.match(debug('catch', 'swap'), /data-race: on\n[^]*Data race, /);
    assert.match(debug('catch data-race off', 'swap'), /^done$/m);
  });

  it('stop at the allocation of a leak, on request', async () => {
    assert.match(await start('leak well', ['leak']), /^exception in .* @leak$/);
    assert.equal(await editor.go(), 'exited 0');
  });
});
