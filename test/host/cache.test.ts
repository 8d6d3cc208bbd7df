import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { cached } from '../../adapter/host/build/cache';
import { folderWith, WARPSTEP } from '../support/cli';
import { needsCompiler } from '../support/compiler';

/** Longer than the clock tick of any file system with fine times. */
const settle = () => setTimeout(50);

(process.platform === 'linux' ? describe : describe.skip)('the build cache', () => {
  function setUp(files: Record<string, string>) {
    const folder = folderWith(files);
    const env = { WARPSTEP_CACHE_DIR: folderWith(), WARPSTEP_CACHE_MB: '1' };
    const reads = { files: Object.keys(files).map((name) => join(folder, name)), binaries: [], folders: [] };
    let builds = 0;
    const build = (recipe: string, during: (output: string) => void = () => {}) =>
      cached(env, recipe, async (output) => {
        during(output);
        return { reads, facts: ++builds };
      });
    return { folder, build };
  }

  it('does not keep a build whose input changed while it ran', async () => {
    const { folder, build } = setUp({ 'a.h': 'old' });
    await settle();
    await build('a', () => writeFileSync(join(folder, 'a.h'), 'new'));
    await settle();
    assert.equal((await build('a')).facts, 2);
    assert.equal((await build('a')).facts, 2);
  });

  it('ignores a save that changes nothing, and an unrelated new file, but not one that __has_include asked for', async () => {
    const text = '#if __has_include("extra.h")';
    const { folder, build } = setUp({ 'a.h': text });
    await settle();
    await build('a');
    for (const name of ['a.h', 'notes.txt']) writeFileSync(join(folder, name), text);
    assert.equal((await build('a')).facts, 1);
    writeFileSync(join(folder, 'extra.h'), '');
    assert.equal((await build('a')).facts, 2);
  });

  it('drops the builds used longest ago when it is full', async () => {
    const { build } = setUp({});
    const folders = [];
    for (const age of [1, 2, 3]) {
      const { folder } = await build(`${age}`, (output) => writeFileSync(join(output, 'big'), Buffer.alloc(400_000)));
      utimesSync(folder, age, age);
      folders.push(folder);
    }
    assert.deepEqual(folders.map(existsSync), [false, true, true]);
    assert.equal((await build('1')).facts, 4);
  });
});

describe('runs at once', () => {
  needsCompiler();

  it('share a cache that starts empty and is always over its size', async () => {
    const cwd = folderWith({ 'a.cpp': '#include <stdio.h>\nint main() { printf("%d", N); }' });
    const env = { ...process.env, WARPSTEP_CACHE_DIR: folderWith(), WARPSTEP_CACHE_MB: '0.001' };
    const run = (n: string) =>
      promisify(execFile)(process.execPath, [WARPSTEP, 'run', 'a.cpp', `-DN=${n}`], { cwd, env });
    const printed = (await Promise.all(['1', '1', '2'].map(run))).map(({ stdout }) => stdout);
    assert.deepEqual([...printed, (await run('1')).stdout], ['1', '1', '2', '1']);
  });
});
