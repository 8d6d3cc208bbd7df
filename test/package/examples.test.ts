import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { parsePtx } from '../../emulator/index';
import manifest from '../../package.json';
import { PRECOMPILED, stamp } from '../../scripts/precompile';
import { ROOT } from '../../scripts/root';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';

const EXAMPLES = join(ROOT, 'examples');

describe('the precompiled examples', () => {
  for (const source of PRECOMPILED) {
    const text = readFileSync(join(EXAMPLES, source.replace(/cu$/, 'ptx')), 'utf8');

    it(`include one made from ${source} as it is now`, () => {
      assert.equal(text.split(/\r?\n/, 1)[0], stamp(source), 'Run: npm run precompile');
    });

    it(`name ${source} by a relative path, and hold no absolute one`, () => {
      const ptx = parsePtx(text, 'example.ptx');
      const files = [...ptx.files.values()];
      assert.ok(files.includes(source));
      assert.deepEqual(files.filter(isAbsolute), []);
      const dwarf = Buffer.from(ptx.section('.debug_info')!.bytes).toString('latin1');
      assert.ok(dwarf.includes(`${source}\0`));
      assert.doesNotMatch(dwarf, /\/\w+\//);
    });
  }

  it('are debugged, and draw the Mandelbrot set, under `npm start`, with nothing on PATH', () => {
    const args = manifest.scripts.start.split(' ').slice(2);
    const { status, stdout, stderr } = warpstep(args, { cwd: ROOT, env: { PATH: folderWith() } });
    assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
    assert.match(stdout, /^Breakpoint 1, stepsToEscape [^]*^Watchpoint 2, mandelbrot[^]*^Breakpoint 3, /m);
    const rows = stdout.split('(warpstep) continue\n')[2].split('\n');
    // The middle row is the real axis, which the set covers from -2 to 1/4.
    const onAxis = Array.from({ length: 76 }, (_, column) => -2.1 + (2.8 * column) / 76);
    assert.deepEqual(
      [...rows[11]].map((character) => character === '@'),
      onAxis.map((re) => re >= -2 && re <= 0.25),
    );
    assert.match(stdout, /1748 CUDA threads in 23 blocks/);
  });
});

describe('the examples', () => {
  needsCompiler();
  const run = (name: string) => warpstep(['run', name], { cwd: EXAMPLES });

  it('reduce.cu sums 1 to 1024', () => {
    const stdout = `Summing 1024 numbers\nsum = ${(1024 * 1025) / 2}\n`;
    assert.deepEqual(run('reduce.cu'), { status: 0, stdout, stderr: '' });
  });

  it('warp-scan.cu sums 1 to 32', () => {
    assert.deepEqual(run('warp-scan.cu'), { status: 0, stdout: `1 + 2 + ... + 32 = ${(32 * 33) / 2}\n`, stderr: '' });
  });

  it('ripple.cu prints nan', () => {
    assert.match(run('ripple.cu').stdout, /^mean height = -?nan$/m);
  });

  it('race.cu is caught on its race', () => {
    const { status, stderr } = run('race.cu');
    assert.equal(status, 66);
    assert.match(stderr, /tile\[\d+\].*\[data-race\]/);
  });

  it('off-by-one.cu is caught on its stray write', () => {
    const lines = readFileSync(join(EXAMPLES, 'off-by-one.cu'), 'utf8').split('\n');
    const { status, stderr } = run('off-by-one.cu');
    assert.equal(status, 66);
    assert.ok(stderr.includes(`off-by-one.cu:${lines.findIndex((line) => line.includes('out[i] =')) + 1}`), stderr);
  });
});
