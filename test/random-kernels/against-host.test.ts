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
const END = FIRST + Number(process.env.KERNELS ?? 5);
const PER_PROGRAM = 25;

/** A debugger runs code that stores every register, and a profile runs code that stops after each instruction. */
const COMMANDS = [
  ['run'],
  ['run', '--no-checks'],
  ['run', '--optimize'],
  ['run', '--optimize', '--no-checks'],
  ['run', '--optimize', '--profile', '--seed', '1'],
  ['debug', '--batch', '-ex', 'run'],
];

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

    for (const [command, ...options] of COMMANDS) {
      it(`write what they write on the host, with no finding: ${command} ${options.join(' ')}`, () => {
        const { status, stdout, stderr } = warpstep(
          [command, file, ...options, '--compiler-arg=--fmad=false', '--compiler-arg=-w'],
          { cwd, env: { WARPSTEP_CACHE_DIR: join(cwd, 'cache') } },
        );
        assert.equal(status, 0, stderr);
        assert.equal(stdout.match(/^k\d.*\n/gm)?.join(''), expected);
      });
    }
  });
}
