import assert from 'node:assert/strict';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { Marked, program, withEditor, type Editor } from '../support/dap';

const flow = program('flow.cu');
const helpers = program('helpers.cuh');
const WHO = 'blockIdx.x * 1000 + threadIdx.x';

describe('breakpoints', () => {
  let editor: Editor;
  needsCompiler();
  withEditor((opened) => (editor = opened));

  it('are verified when the code arrives, and move to the next line that has some', async () => {
    await editor.load(flow);
    const set = await editor.breakAt(flow, ['signature', 'comment']);
    assert.deepEqual(
      set.map(({ reason }) => reason),
      ['pending', 'pending'],
    );
    assert.equal(await editor.go('configurationDone'), 'breakpoint in flow @first');
    const shown = set.map((breakpoint) => editor.latest(breakpoint));
    assert.deepEqual(
      shown.map(({ verified, line }) => verified && flow.marker(line!)),
      ['@first', '@sum'],
    );
    assert.deepEqual(editor.lastStop.hitBreakpointIds, [set[0].id]);
    assert.equal(await editor.print('rounds'), '3');
  });

  it('stay unverified in host code with no gdb, and give the reason', async () => {
    await editor.load(flow);
    const set = await editor.breakAt(flow, ['host', 'launch']);
    assert.equal(await editor.go('configurationDone'), 'exited 0');
    for (const { verified, message } of set.map((breakpoint) => editor.latest(breakpoint))) {
      assert.equal(verified, false);
      assert.match(message!, /host code needs gdb/);
    }
  });

  it('stop once for each warp on a statement that spans two lines', async () => {
    await editor.debug(flow, ['long']);
    assert.deepEqual(await editor.valuesAtEachStop(WHO), ['0', '32', '1000', '1032']);
  });

  it('stop once on a line that calls an inlined function', async () => {
    await editor.debug(flow, ['inline']);
    assert.deepEqual(await editor.valuesAtEachStop(WHO), ['0', '32', '1000', '1032']);
  });

  it('stop on each round of a loop', async () => {
    await editor.debug(flow, { loop: { condition: `${WHO} == 1037` } });
    assert.deepEqual(await editor.valuesAtEachStop('threadIdx.x * 10 + i'), ['370', '371', '372']);
  });

  it('focus a lane that took the branch', async () => {
    await editor.debug(flow, ['odd']);
    assert.deepEqual(await editor.valuesAtEachStop(WHO), ['1', '33', '1001', '1033']);
  });

  it('stop in every instance of a template in a header', async () => {
    await editor.load(flow);
    await editor.breakAt(helpers, {
      twice: { condition: 'value == 0.25 || (value == 1 && threadIdx.x == 1 && blockIdx.x == 1)' },
    });
    assert.equal(await editor.go('configurationDone'), 'breakpoint in twice<int> @twice');
    assert.equal(await editor.go(), 'breakpoint in twice<float> @twice');
    assert.deepEqual(await editor.backtrace(), ['twice<float> @twice', 'halve @halve']);
  });

  it('can be added and removed at a stop', async () => {
    await editor.debug(flow, ['first']);
    const [added] = await editor.breakAt(flow, ['halve']);
    assert.equal(added.verified, true);
    assert.deepEqual(await editor.repeat('continue', 2), ['breakpoint in halve @halve', 'exited 0']);
  });

  for (const [hitCondition, expected] of [
    ['3', ['1000']],
    ['>= 3', ['1000', '1032']],
    ['%2', ['32', '1032']],
  ] as const) {
    it(`count the hits of warps: ${hitCondition}`, async () => {
      await editor.debug(flow, { sum: { hitCondition } });
      assert.deepEqual(await editor.valuesAtEachStop(WHO), expected);
    });
  }

  it('keep their count when a neighbour is added', async () => {
    await editor.debug(flow, { sum: { hitCondition: '% 3' } });
    await editor.breakAt(flow, { sum: { hitCondition: '% 3' }, host: {} });
    await editor.breakAt(flow, { sum: { hitCondition: '% 3' }, first: { hitCondition: '99' } });
    assert.deepEqual(await editor.valuesAtEachStop(WHO), ['1000']);
  });

  it('log a line for each lane in place of stopping', async () => {
    const log = { condition: 'blockIdx.x == 0 && t > 61', logMessage: 'lane {t} read {other}' };
    assert.equal(await editor.debug(flow, { inline: log }), 'exited 0');
    assert.deepEqual(editor.output('console').match(/^lane.*/gm), ['lane 62 read 2', 'lane 63 read 0']);
  });

  it('say what is wrong with a condition or a hit count', async () => {
    await editor.debug(flow, ['first']);
    const set = await editor.breakAt(flow, {
      sum: { condition: 't ==' },
      loop: { condition: 'missing > 1' },
      odd: { hitCondition: 'often' },
    });
    assert.deepEqual(
      set.map(({ verified }) => verified),
      [false, false, false],
    );
    assert.match(set[1].message!, /missing/);
    assert.match(set[2].message!, /"often" is not a hit count/);
    assert.equal(await editor.go(), 'exited 0');
  });

  it('stop when a condition cannot be tested', async () => {
    assert.equal(await editor.debug(flow, { sum: { condition: 'out[t + 5000] == 1' } }), 'breakpoint in flow @sum');
    assert.match(editor.output('console'), /the condition out\[t \+ 5000\] == 1 could not be tested/);
  });

  it('work by the name of a kernel or an inlined function', async () => {
    await editor.load(flow);
    const breakpoints = [{ name: 'bump', hitCondition: '1' }, { name: 'halve' }, { name: 'report' }];
    const set = (await editor.ask('setFunctionBreakpoints', { breakpoints })).breakpoints;
    assert.equal(await editor.go('configurationDone'), 'function breakpoint in bump @bump');
    assert.equal(await editor.go(), 'function breakpoint in halve @halve');
    assert.match(editor.latest(set[2]).message!, /host code needs gdb/);
  });

  it('stop once at the entry of each kernel', async () => {
    assert.equal(await editor.debug(flow, [], { stopOnEntry: true }), 'entry in flow @first');
    assert.deepEqual(await editor.repeat('continue', 2), ['entry in halve @halve', 'exited 0']);
  });

  it('stop only in kernels that pass the filter', async () => {
    const stop = await editor.debug(flow, ['sum'], { stopOnEntry: true, kernelFilter: 'ha*' });
    assert.deepEqual([stop, await editor.go()], ['entry in halve @halve', 'exited 0']);
  });

  it('warn of a filter that nothing passes', async () => {
    assert.equal(await editor.debug(flow, ['sum'], { kernelFilter: 'flo' }), 'exited 0');
    assert.match(editor.output('console'), /kernelFilter "flo" matched none .* flow, halve/);
  });

  it('work through a link, in a file with CRLF and a byte-order mark, and show the path that the user gave', async () => {
    const text = '\ufeff' + readFileSync(flow.path, 'utf8').replaceAll('\n', '\r\n');
    const folder = folderWith({ 'vrai é/flow.cu': text, 'vrai é/helpers.cuh': readFileSync(helpers.path) });
    symlinkSync(join(folder, 'vrai é'), join(folder, 'a link'));
    const linked = new Marked(join(folder, 'a link/flow.cu'));
    await editor.load(join(folder, 'vrai é/flow.cu'));
    await editor.breakAt(linked, ['odd']);
    assert.equal(await editor.go('configurationDone'), 'breakpoint in flow @odd');
    assert.equal((await editor.frame()).source?.path, linked.path);
  });

  it('stop in optimised code', async () => {
    assert.equal(await editor.debug(flow, ['other'], { optimize: true }), 'breakpoint in flow @other');
  });
});
