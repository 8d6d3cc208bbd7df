import assert from 'node:assert/strict';
import { launch } from '../../adapter/library/index';
import { TEST_ENV } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { program } from '../support/dap';
import { debug } from './support';

const history = program('history.cu');

function say(...commands: string[]) {
  const { stdout, stderr } = debug([history.path], commands.map((command) => `echo ---\n${command}\n`).join(''));
  return { said: stdout.split('---\n').slice(1), errors: stderr };
}

describe('going back in the terminal', () => {
  needsCompiler();

  it("keeps history open after the program's end, with the memory that it has freed", () => {
    const { said, errors } = say(
      ...['run', 'who-wrote total', 'print data[1]', 'print data[1] = 0', 'info writes data[190]', 'goto write 2'],
      ...['cuda block 0 thread 5', 'reverse-next 2', 'reverse-stepi', 'goto launch 2', 'continue', 'reverse-step'],
    );
    assert.match(said[1], /updated total .*: 0 → 6\n[^]*@atomic/);
    assert.equal(said[2], '$1 = -189\n');
    assert.match(errors, /^The past cannot be changed here, because the host program has already seen [^\n]*\n$/);
    assert.match(
      said[4],
      /^1 .*cudaMemset.*\n2 +launch 1, block \(2,0,0\) thread \(62,0,0\).*: 190 → 390\n3 .*cudaMemcpy/,
    );
    assert.match(said[5], /@store/);
    assert.match(said[6], /block \(0,0,0\), thread \(5,0,0\)[^]*@store/);
    assert.match(said[7], /@if/);
    assert.match(said[8], /^=> /m);
    assert.match(said[9], /@malloc/);
    assert.equal(said[10], '[The program exited with status 0]\n');
    assert.match(said[11], /@done/);
  });

  it('runs back to a breakpoint or a watchpoint that is set after the end', () => {
    const { said } = say('run', 'watch total', 'rc', `break ${history.line('odd')}`, 'reverse-continue', 'print i');
    assert.match(said[2], /Watchpoint 1, gather/);
    assert.equal(said[5], '$1 = 161\n');
  });
});

describe('going back in the library', () => {
  needsCompiler();

  it('steps, searches and runs backwards', async () => {
    const env = { WARPSTEP_CACHE_DIR: TEST_ENV.WARPSTEP_CACHE_DIR! };
    const run = await launch({ program: history.path, env, onOutput() {} });
    try {
      assert.equal((await run.continue()).kind, 'exited');
      assert.equal((await run.stepBack('over')).reason, 'step');
      assert.equal((await run.lastWrite('data[250]')).kind, 'stayed');
      const { writes } = await run.listWrites('data[70]');
      assert.deepEqual(
        writes.map(({ line }) => line),
        [history.line('store'), history.line('upload')],
      );
      await run.visitWrite(0);
      assert.equal(run.evaluate('i').text, '70');
      await run.goToThread({ block: [2, 0, 0] });
      assert.equal(run.evaluate('i').text, '134');
      assert.equal((await run.reverseContinue()).reason, 'history edge');
      assert.equal((await run.continue()).kind, 'exited');
    } finally {
      await run.close();
    }
  });
});
