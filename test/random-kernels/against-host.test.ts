// Kernel number N is always the same. For a longer run, or for one kernel:
//   FIRST=1000 KERNELS=500 npx mocha test/random-kernels/against-host.test.ts
// KEEP names a folder in which to leave the programs.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { randomProgram } from './program';

const FIRST = Number(process.env.FIRST ?? 0);
const END = FIRST + Number(process.env.KERNELS ?? 10);
const PER_PROGRAM = 25;

for (let first = FIRST; first < END; first += PER_PROGRAM) {
  const count = Math.min(PER_PROGRAM, END - first);

  describe(`random kernels ${first} to ${first + count - 1}`, () => {
    needsCompiler();
    const file = `k${first}.cu`;
    let cwd: string;
    let expected: string;

    before(() => {
      cwd = process.env.KEEP ?? folderWith();
      for (const header of ['harness.h', 'host.h']) copyFileSync(join(__dirname, header), join(cwd, header));
      writeFileSync(join(cwd, file), randomProgram(first, count));
      execFileSync('g++', ['-std=c++20', '-w', '-ffp-contract=off', '-x', 'c++', file, '-o', 'native'], { cwd });
      expected = execFileSync(join(cwd, 'native'), { encoding: 'utf8' });
      assert.equal(expected.match(/ out 23 /g)?.length, count);
    });

    for (const options of [[], ['--no-checks'], ['--optimize'], ['--optimize', '--no-checks']]) {
      it(`write what they write on the host, with no finding ${options.join(' ')}`, () => {
        const { status, stdout, stderr } = warpstep(
          ['run', file, ...options, '--compiler-arg=--fmad=false', '--compiler-arg=-w'],
          { cwd, env: { WARPSTEP_CACHE_DIR: join(cwd, 'cache') } },
        );
        assert.equal(status, 0, stderr);
        assert.equal(stdout, expected);
      });
    }
  });
}
