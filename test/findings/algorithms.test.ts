import assert from 'node:assert/strict';
import { join } from 'node:path';
import { warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';

const FILE = join(__dirname, 'algorithms.cu');

describe('Thrust, cooperative groups and libcu++', function () {
  this.timeout(240_000);
  needsCompiler();

  for (const build of [[], ['--optimize']]) {
    it(`give right results and no findings, and stop in a functor ${build.join()}`, () => {
      const { status, stdout, stderr } = warpstep([
        'debug',
        FILE,
        ...build,
        '--batch',
        ...['tbreak algorithms.cu:14', 'run', 'continue'].flatMap((command) => ['-ex', command]),
      ]);
      assert.equal(status, 0, stdout + stderr);
      assert.match(stdout, /Third::operator\(\).* at .*algorithms\.cu:14/);
      assert.ok(stdout.includes(`2000 700 ${(127 * 128) / 2}\n`), stdout);
    });
  }
});
