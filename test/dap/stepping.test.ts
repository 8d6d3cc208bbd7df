import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { needsCompiler } from '../support/compiler';
import { program, withEditor, type Editor } from '../support/dap';

const flow = program('flow.cu');
const markers = (stops: string[]) => stops.map((stop) => stop.split(' ').at(-1)).join(' ');

describe('stepping', () => {
  let editor: Editor;
  needsCompiler();
  withEditor((opened) => (editor = opened));

  async function stopOnceAt(marker: string, thread: number, block = 0) {
    await editor.debug(flow, { [marker]: { condition: `threadIdx.x == ${thread} && blockIdx.x == ${block}` } });
    await editor.breakAt(flow, []);
  }

  for (const [thread, branch] of [
    [4, '@even'],
    [37, '@odd'],
  ] as const) {
    it(`follows thread ${thread} over a loop, a branch, calls and a barrier`, async () => {
      await stopOnceAt('first', thread);
      assert.equal(
        markers(await editor.repeat('next', 15)),
        `@sum @for @loop @for @loop @for @loop @for @if ${branch} @call @barrier @other @inline @atomic`,
      );
      assert.equal(await editor.print('t'), `${thread}`);
      assert.equal(await editor.print('other'), `${2 * (63 - thread)}`);
    });
  }

  it('goes into a call and out again', async () => {
    await stopOnceAt('call', 5);
    assert.equal(await editor.go('stepIn'), 'step in twice<int> @twice');
    assert.equal(await editor.print('value'), '5');
    assert.equal(await editor.go('stepOut'), 'step in flow @call');
    assert.equal(await editor.go('next'), 'step in flow @barrier');
  });

  it('treats an inlined function as a frame', async () => {
    await stopOnceAt('inline', 5);
    assert.equal(markers(await editor.repeat('stepIn', 3)), '@bump @bump-return @twice');
    assert.deepEqual(await editor.backtrace(), ['twice<int> @twice', 'bump @bump-return', 'flow @inline']);
    assert.deepEqual(await editor.repeat('stepOut', 2), ['step in bump @bump-return', 'step in flow @inline']);
  });

  it('passes through toolkit headers', async () => {
    await stopOnceAt('atomic', 5);
    assert.equal(await editor.go('stepIn'), 'step in flow @long');
  });

  it("goes from a functor through a library's kernel to its next call, in this thread or another", async () => {
    const functor = program('functor.cu');
    await editor.debug(functor, ['square'], { cwd: dirname(functor.path) });
    await editor.breakAt(functor, []);
    assert.deepEqual(
      (await editor.frames()).map(({ presentationHint }) => presentationHint),
      ['normal', 'subtle'],
    );
    for (const x of [1, 64, 65]) {
      assert.equal(await editor.go('next'), 'step in Square::operator() @square');
      assert.equal(await editor.print('x'), `${x}`);
    }
    assert.equal(await editor.go('next'), 'exited 0');
  });

  it("is not stolen by other warps' plain breakpoints, nor stopped twice by one where it lands", async () => {
    await stopOnceAt('barrier', 0);
    await editor.breakAt(flow, ['sum', 'other']);
    assert.equal(markers([await editor.go('next')]), '@other');
    assert.equal(await editor.print('t'), '0');
    assert.equal(await editor.go(), 'breakpoint in flow @other');
    assert.equal(await editor.print('t'), '32');
  });

  it("is stopped by another warp's condition", async () => {
    await stopOnceAt('barrier', 0);
    await editor.breakAt(flow, { sum: { condition: 't == 40' } });
    assert.equal(await editor.go('next'), 'breakpoint in flow @sum');
    assert.equal(await editor.print('t'), '40');
  });

  it('is stopped by a breakpoint inside the call that it steps over', async () => {
    await stopOnceAt('call', 5);
    await editor.breakAt(program('helpers.cuh'), ['twice-return']);
    assert.equal(await editor.go('next'), 'breakpoint in twice<int> @twice-return');
    assert.equal(await editor.print('result'), '10');
  });

  it('goes on from the end of a thread to the next block', async () => {
    await stopOnceAt('end', 32);
    assert.equal(await editor.go('next'), 'step in flow @first');
    assert.equal(await editor.print('blockIdx.x'), '1');
  });

  it('goes on to the next launch, and then to the end', async () => {
    await stopOnceAt('end', 32, 1);
    assert.deepEqual(await editor.repeat('next', 3), ['step in halve @halve', 'step in halve @halve-end', 'exited 0']);
    // Thread 33 adds 0 + 1 + 2, 200, and twice one more than twice 30; then it doubles that.
    assert.equal(editor.output('stdout'), `out[33] = ${2 * (3 + 200 + 2 * 61)}\n`);
  });

  it('lists warps as threads whose ids last, each with its own backtrace', async () => {
    await stopOnceAt('call', 40, 1);
    const before = (await editor.threadsRequest()).body.threads;
    assert.deepEqual(
      before.map(({ name }) => name),
      ['block (1,0,0) warp 0', 'block (1,0,0) warp 1', 'host'],
    );
    assert.equal(editor.lastStop.threadId, before[1].id);
    assert.equal((await editor.backtrace(before[0].id)).at(-1), 'flow @barrier');
    await editor.go('next');
    assert.deepEqual((await editor.threadsRequest()).body.threads, before);
    assert.equal(await editor.go('next', { threadId: before[0].id }), 'step in flow @other');
    assert.equal(await editor.print('t'), '0');
  });

  it('follows the lane to which the focus has moved', async () => {
    await stopOnceAt('if', 32);
    assert.equal(await editor.go('warpstep/focus', { lane: 3 }), 'focus in flow @if');
    assert.equal(editor.lastStop.description, 'lane 3');
    assert.equal(await editor.go('next'), 'step in flow @odd');
    assert.equal(await editor.go('warpstep/focus', { thread: [7, 0, 0] }), 'focus in flow @barrier');
    assert.equal(await editor.print('sum'), '203');
    await editor.ask('setVariable', { variablesReference: await editor.open('Warp'), name: 'lane', value: '8' });
    await editor.nextStop();
    assert.equal(await editor.print('sum'), '103');
  });

  it('refuses a focus on a thread that is not there, and stays', async () => {
    await stopOnceAt('if', 9);
    await assert.rejects(editor.ask('warpstep/focus', { lane: 32 }), /no lane 32/);
    await assert.rejects(editor.ask('warpstep/focus', { thread: [64, 0, 0] }), /no thread \(64,0,0\)/);
    await assert.rejects(editor.ask('warpstep/focus', { block: [9, 0, 0] }), /no block \(9,0,0\)/);
    assert.equal(await editor.print('t'), '9');
  });
});
