import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { parsePtx } from '../../emulator/index';
import manifest from '../../package.json';
import { stamp } from '../../scripts/precompile';
import { ROOT } from '../../scripts/root';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';

const EXAMPLES = join(ROOT, 'examples');

describe('the precompiled example', () => {
  const text = readFileSync(join(EXAMPLES, 'mandelbrot.ptx'), 'utf8');

  it('was made from its source as it is now', () => {
    assert.equal(text.split(/\r?\n/, 1)[0], stamp('mandelbrot.cu'), 'Run: npm run precompile');
  });

  it('names its source by a relative path, and holds no absolute one', () => {
    const ptx = parsePtx(text, 'mandelbrot.ptx');
    const files = [...ptx.files.values()];
    assert.ok(files.includes('mandelbrot.cu'));
    assert.deepEqual(files.filter(isAbsolute), []);
    const dwarf = Buffer.from(ptx.section('.debug_info')!.bytes).toString('latin1');
    assert.match(dwarf, /mandelbrot\.cu\0/);
    assert.doesNotMatch(dwarf, /\/\w+\//);
  });

  it('is debugged, and draws the Mandelbrot set, under `npm start`, with nothing on PATH', () => {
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

  it('off-by-one.cu is caught on its stray write', () => {
    const lines = readFileSync(join(EXAMPLES, 'off-by-one.cu'), 'utf8').split('\n');
    const { status, stderr } = run('off-by-one.cu');
    assert.equal(status, 66);
    assert.ok(stderr.includes(`off-by-one.cu:${lines.findIndex((line) => line.includes('out[i] =')) + 1}`), stderr);
  });
});
