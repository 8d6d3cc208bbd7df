import assert from 'node:assert/strict';
import { launch } from '../../adapter/library/index';
import type { LaunchOptions, Run } from '../../adapter/library/api';
import { TEST_ENV } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { TOUR } from '../terminal/support';

describe('the library', () => {
  needsCompiler();
  let run: Run;
  let output: string;
  const start = async ({ env, ...options }: Partial<LaunchOptions> = {}) => {
    output = '';
    const cache = { WARPSTEP_CACHE_DIR: TEST_ENV.WARPSTEP_CACHE_DIR! };
    run = await launch({
      program: TOUR.path,
      env: { ...cache, ...env },
      onOutput: (text) => (output += text),
      ...options,
    });
  };
  afterEach(() => run?.close());

  it('stops, steps, watches and reads', async () => {
    await start();
    const id = run.setBreakpoint(
      { file: 'tour.cu', line: TOUR.line('call') },
      { condition: 'blockIdx.x == 1 && t == 6' },
    );
    assert.deepEqual(await run.continue(), {
      ...{ kind: 'stopped', reason: 'breakpoint', ids: [id], message: undefined, finding: undefined },
      focus: { block: [1, 0, 0], thread: [6, 0, 0] },
    });
    const pair = run.evaluate('pair');
    assert.deepEqual(
      pair.children().map(({ name, text }) => `${name} ${text}`),
      ['key 6', 'weight 3'],
    );
    assert.deepEqual(run.readMemory(pair.address!, 4), Uint8Array.of(6, 0, 0, 0));
    assert.throws(() => run.readMemory(8, 4), /only 0/);
    assert.throws(() => run.readMemory(BigInt(pair.address!) as never, 4), /must be a number, not a bigint/);
    run.focus({ thread: [7, 0, 0] });
    await run.step('in');
    assert.throws(() => pair.children(), /has run on/);
    assert.deepEqual(
      run.stack().map(({ name, line }) => `${name} ${TOUR.marker(line!)}`),
      ['twice @twice', 'tour @call'],
    );
    assert.deepEqual(
      run
        .stack()[0]
        .locals()
        .map(({ text }) => text),
      ['7'],
    );
    await run.step('out');
    const watch = run.setWatchpoint('tile[50]', { access: 'read' });
    const hit = await run.continue();
    assert.ok(hit.kind === 'stopped');
    assert.deepEqual([hit.reason, hit.ids, hit.focus?.thread], ['watchpoint', [watch], [13, 0, 0]]);
    run.remove(watch);
    assert.deepEqual(await run.continue(), { kind: 'exited', status: 0, findings: [] });
    assert.equal(output, `total ${2 * (40 * 3 - 24)}\n`);
    await assert.rejects(run.continue(), /has ended/);
  });

  it('refuses a mistake and stays usable', async () => {
    await assert.rejects(start({ grid: -1 }), /"grid"/);
    await start({ env: { STRAY: '1' } });
    assert.throws(() => run.setBreakpoint('twice', { condition: '1 +' }), /column/);
    await assert.rejects(run.step('over'), /not started/);
    const pending = run.continue();
    await assert.rejects(run.continue(), /is running/);
    const stop = await pending;
    assert.ok(stop.kind === 'stopped');
    assert.deepEqual([stop.finding?.kind, stop.finding?.line], ['invalid-access', TOUR.line('store')]);
    assert.throws(() => run.setBreakpoint('nowhere'), /nowhere/);
    assert.equal(run.evaluate('t').text, '63');
  });

  it('traces launches, instructions and accesses', async () => {
    await start();
    const seen: string[] = [];
    const stored = new Set<number>();
    run.trace({
      kernelStart: ({ name, grid, block }) => seen.push(`start ${name} ${grid} ${block}`),
      instruction: ({ opcode, block, warp, lanes }) =>
        /^bar/.test(opcode) && seen.push(`${block[0]} ${warp} ${lanes.toString(16)}`),
      access: ({ space, write, read, address, line }) =>
        space === 'global' && write && !read && line === TOUR.line('store') && stored.add(address),
      kernelEnd: ({ name }) => seen.push(`end ${name}`),
    });
    await run.continue();
    assert.deepEqual(seen, [
      'start tour 2,1,1 64,1,1',
      ...['0 0', '0 1', '1 0', '1 1'].map((warp) => `${warp} ffffffff`),
      'end tour',
    ]);
    assert.deepEqual([stored.size, Math.max(...stored) - Math.min(...stored)], [128, 127 * 4]);
  });

  it('rejects with what a tracer throws', async () => {
    await start();
    run.trace({ access: () => assert.fail('from the tracer') });
    await assert.rejects(run.continue(), /from the tracer/);
  });

  it('pauses', async () => {
    await start();
    run.trace({ kernelStart: () => run.pause() });
    const stop = await run.continue();
    assert.equal(stop.kind === 'stopped' && stop.reason, 'pause');
  });
});
