import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { program, withEditor, type Editor } from '../support/dap';

const moods = program('moods.cu');
const square = program('square.ptx');

describe('requests out of order', () => {
  let editor: Editor;
  withEditor((opened) => (editor = opened));

  it('fail with the reason, and leave the session usable', async () => {
    for (const command of ['continue', 'next', 'pause', 'stackTrace', 'scopes', 'evaluate', 'exceptionInfo']) {
      await assert.rejects(editor.ask(command, { threadId: 1, expression: '1' }), /has not started/);
    }
    await assert.rejects(editor.ask('restart'), /No program has been launched/);
    await assert.rejects(editor.ask('setBreakpoints'), /needs a source/);
    await assert.rejects(editor.ask('toString'), /does not support the toString request/);
    await assert.rejects(editor.load(square, { stopOnEntyr: true }), /Did you mean "stopOnEntry"/);
    await editor.ask('configurationDone');
    await editor.breakAt(square, ['tid']);
    await editor.load(square, { block: 1, params: ['i32[1]'] });
    assert.equal(await editor.nextStop(), 'breakpoint in squares @tid');
    await assert.rejects(editor.load(square), /already been launched/);
    await assert.rejects(editor.ask('restart', { arguments: { program: 1 } }), /"program" is 1/);
    await assert.rejects(editor.ask('exceptionInfo'), /did not stop at an exception/);
    assert.equal(await editor.go(), 'exited 0');
    await assert.rejects(editor.ask('continue', { threadId: 1 }), /has ended/);
  });

  it('can come from a client that counts lines from 0', async () => {
    await editor.load(square, { block: 1, params: ['i32[1]'] });
    await editor.ask('initialize', { linesStartAt1: false });
    await editor.ask('setBreakpoints', {
      source: { path: square.path },
      breakpoints: [{ line: square.line('tid') - 1 }],
    });
    await editor.go('configurationDone');
    assert.equal((await editor.frame()).line, square.line('tid') - 1);
  });
});

describe('a debug session', () => {
  let editor: Editor;
  needsCompiler();
  withEditor((opened) => (editor = opened));

  const printed = () => editor.output('stdout').replace(/^pid \d+\n/gm, '');

  async function hostPid(): Promise<number> {
    while (!editor.output('stdout').includes('\n')) await editor.nextEvent('output');
    return Number(/^pid (\d+)/.exec(editor.output('stdout'))![1]);
  }

  it('has shown all that was printed before a stop, host and device in order', async () => {
    await editor.debug(moods, ['greeted'], { args: ['greet'], env: { GREETING: 'hello' } });
    assert.deepEqual([printed(), editor.output('stderr')], ['host 0\ndevice é 0\n', 'hello\n']);
    await editor.go();
    assert.equal(printed(), 'host 0\ndevice é 0\nhost 1\ndevice é 1\n');
    assert.equal(await editor.go(), 'exited 3');
  });

  it('runs without debugging, and still reports a fault', async () => {
    assert.equal(await editor.debug(moods, ['tally'], { args: ['overrun'], noDebug: true }), 'exited 0');
    assert.equal(printed(), 'cudaErrorIllegalAddress\n');
    const { output, source, line } = editor.bodies('output').find((body) => body.source);
    assert.match(output, /error: invalid-access/);
    assert.deepEqual([source.path, line], [moods.path, moods.line('tally')]);
  });

  it('restarts with its breakpoints, their counts at zero, and no old program left', async () => {
    await editor.debug(moods, { greet: { hitCondition: '2' } }, { args: ['greet'] });
    const pid = await hostPid();
    assert.equal(await editor.go('restart'), 'breakpoint in greet @greet');
    assert.equal(await editor.print('round'), '1');
    assert.throws(() => process.kill(pid, 0), /ESRCH/);
  });

  it('runs only the last of several restarts that overlap', async () => {
    await editor.debug(moods, ['greet'], { args: ['greet'] });
    await Promise.all([editor.ask('restart'), editor.ask('restart'), editor.ask('restart')]);
    assert.equal(await editor.nextStop(), 'breakpoint in greet @greet');
    await editor.breakAt(moods, ['greeted']);
    assert.deepEqual(await editor.valuesAtEachStop('round'), ['0', '0', '1']);
  });

  it('reports progress in an endless kernel, pauses it, and takes a breakpoint while it runs', async () => {
    await editor.load(moods, { args: ['spin'] });
    await editor.ask('configurationDone');
    await hostPid();
    assert.equal((await editor.nextEvent('progressStart')).body.message, 'Running spin: 0 of 1 blocks done');
    await assert.rejects(editor.ask('evaluate', { expression: '1' }), /Pause it first/);
    assert.equal((await editor.breakAt(moods, ['spun']))[0].verified, true);
    assert.equal(await editor.go('pause'), 'pause in spin @spin');
    assert.equal(editor.bodies('progressEnd').length, editor.bodies('progressStart').length);
    await editor.print('*flag = 1', 'repl');
    assert.equal(await editor.go(), 'breakpoint in spin @spun');
  });

  it('pauses the host, and steps from there to the next kernel', async () => {
    const signal = join(folderWith(), 'go');
    await editor.load(moods, { args: ['wait', signal] });
    await editor.ask('configurationDone');
    await hostPid();
    assert.equal(await editor.go('pause'), 'pause in host code');
    assert.deepEqual(await editor.threadNames(), ['host']);
    writeFileSync(signal, '');
    assert.equal(await editor.go('stepIn'), 'step in greet @greet');
  });

  for (const [how, end] of Object.entries<(editor: Editor) => Promise<unknown>>({
    terminate: (editor) => editor.go('terminate'),
    disconnect: (editor) => editor.ask('disconnect').then(() => editor.closed),
    'a closed pipe': (editor) => editor.close(),
  })) {
    it(`leaves no program behind after ${how}`, async () => {
      await editor.load(moods, { args: ['spin'] });
      await editor.ask('configurationDone');
      const pid = await hostPid();
      await end(editor);
      assert.throws(() => process.kill(pid, 0), /ESRCH/);
    });
  }

  it('says how the host crashed', async () => {
    assert.equal(await editor.debug(moods, [], { args: ['crash'] }), 'exited 139');
    assert.match(editor.output('console'), /SIGSEGV/);
  });

  it('ends when the host dies during a stop', async () => {
    await editor.debug(moods, ['greet'], { args: ['greet'] });
    process.kill(await hostPid(), 'SIGKILL');
    assert.equal(await editor.nextStop(), 'exited 137');
  });

  it('shows a compile error as the compiler wrote it, linked to its line', async () => {
    const cwd = folderWith({ 'bad one.cu': '__global__ void k() {\n  oops = 1;\n}\nint main() {}\n' });
    await assert.rejects(editor.load('bad one.cu', { cwd }), /bad one\.cu/);
    const { output, source, line } = editor.bodies('output').find((body) => body.source);
    assert.match(output, /bad one\.cu\(2\): error: identifier "oops" is undefined\n$/);
    assert.deepEqual([source.path, line], [join(cwd, 'bad one.cu'), 2]);
  });
});
