import assert from 'node:assert/strict';
import fc from 'fast-check';
import { needsCompiler } from '../support/compiler';
import { program, withEditor, type Editor } from '../support/dap';

const flow = program('flow.cu');
const MARKERS = ['first', 'for', 'loop', 'even', 'odd', 'call', 'barrier', 'other', 'inline', 'atomic', 'long', 'end'];

const move = fc.record({
  command: fc.constantFrom('next', 'next', 'stepIn', 'stepIn', 'stepOut', 'continue'),
  thread: fc.nat(63),
  lane: fc.nat(31),
  markers: fc.subarray(MARKERS, { minLength: 3 }),
});

describe('a random walk of steps, focus moves and breakpoints', () => {
  let editor: Editor;
  needsCompiler();
  withEditor((opened) => (editor = opened));

  async function showEverything() {
    for (const { id } of (await editor.threadsRequest()).body.threads) {
      for (const frame of await editor.frames(id)) {
        const { scopes } = await editor.ask('scopes', { frameId: frame.id });
        await Promise.all(scopes.map(({ variablesReference }) => editor.children(variablesReference)));
      }
    }
  }

  for (const [seed, optimize] of [
    [1, false],
    [2, false],
    [3, true],
  ] as const) {
    it(`can show every stop and leaves the result unchanged (seed ${seed}${optimize ? ', optimised' : ''})`, async () => {
      let stop = await editor.debug(flow, [], { stopOnEntry: true, optimize });
      for (const { command, thread, lane, markers } of fc.sample(move, { seed, numRuns: 50, unbiased: true })) {
        if (stop.startsWith('exited') || stop.includes('halve')) break;
        await showEverything();
        await editor.breakAt(flow, markers);
        const warps = (await editor.threadsRequest()).body.threads.slice(0, -1);
        await editor.go('warpstep/focus', { threadId: warps[thread % warps.length].id, lane });
        stop = await editor.go(command);
      }
      await editor.breakAt(flow, []);
      while (!stop.startsWith('exited')) stop = await editor.go();
      assert.equal(editor.output('stdout'), `out[33] = ${2 * (3 + 200 + 2 * 61)}\n`);
    });
  }
});
