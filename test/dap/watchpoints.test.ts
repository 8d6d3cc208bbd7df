import assert from 'node:assert/strict';
import { needsCompiler } from '../support/compiler';
import { program, withEditor, type Editor } from '../support/dap';

const watched = program('watched.cu');
const managed = program('managed.cu');
const square = program('square.ptx');
const at = (marker: string) => `at watched.cu:${watched.line(marker)}`;
const thread = (t: number) => `block (0,0,0) thread (${t},0,0)`;

describe('data breakpoints', () => {
  let editor: Editor;
  withEditor((opened) => (editor = opened));

  async function stopAt(marker: string, t: number): Promise<void> {
    await editor.debug(watched, { [marker]: { condition: `threadIdx.x == ${t}`, hitCondition: '1' } });
  }

  it('watch a register, from before it is set until its thread exits', async () => {
    await editor.debug(square, ['first'], { grid: 1, block: 8, params: ['u32[8]'] });
    await editor.ask('warpstep/focus', { lane: 5 });
    await editor.nextStop();
    const target = { variablesReference: await editor.open('Registers'), name: '%r2' };
    const breakpoint = await editor.watch(target, { accessType: 'readWrite' });
    assert.equal(await editor.go(), 'data breakpoint in squares @returned');
    assert.match(editor.lastStop.text!, /^block \(0,0,0\) thread \(5,0,0\) wrote %r2 at square.ptx:\d+: \d+ → 25$/);
    assert.equal(await editor.go(), 'data breakpoint in squares @store');
    assert.equal(editor.lastStop.text, `${thread(5)} read %r2 at square.ptx:${square.line('store')}: 25`);
    await editor.hitsToTheEnd();
    assert.equal(editor.latest(breakpoint).verified, false);
  });

  describe('in CUDA', () => {
    needsCompiler();

    it('watch a local in its own thread, also through a reference', async () => {
      await stopAt('call-add', 37);
      const breakpoint = await editor.watch('sum');
      assert.deepEqual(await editor.hitsToTheEnd(), [
        `${thread(37)} wrote sum ${at('add')}: 10 → 47`,
        `${thread(37)} wrote sum ${at('again')}: 47 → 50`,
        `${thread(37)} wrote sum ${at('parameter')}: 50 → 250`,
        `${thread(37)} wrote sum ${at('constant')}: 250 → 500`,
      ]);
      const end = `The watchpoint on sum has ended after 4 writes: ${thread(37)} has exited.`;
      assert.deepEqual([editor.latest(breakpoint).verified, editor.latest(breakpoint).message], [false, end]);
      assert.ok(editor.output('console').includes(end));
    });

    it("follow a reference to its caller's local, past the return", async () => {
      await stopAt('add', 2);
      await editor.watch('total', { hitCondition: '2' });
      assert.deepEqual(await editor.hitsToTheEnd(), [`${thread(2)} wrote total ${at('again')}: 12 → 15`]);
    });

    it("follow a pointer into its caller's array", async () => {
      await stopAt('bump', 5);
      await editor.watch('values[1]');
      assert.deepEqual(await editor.hitsToTheEnd(), [`${thread(5)} wrote values[1] ${at('bump')}: 15 → 16`]);
    });

    it('end, and say so, when the call of a watched local returns', async () => {
      await stopAt('round', 5);
      await editor.watch('result', { condition: 'result > 5' });
      await editor.repeat('continue', 2);
      assert.equal(editor.lastStop.text, `${thread(5)} wrote result ${at('round')}: 10 → 15`);
      assert.equal(await editor.go(), 'data breakpoint in work @table');
      const end = `The watchpoint on result has ended after 2 writes: ${thread(5)} has returned from triple.`;
      assert.deepEqual([editor.lastStop.text, await editor.print('t')], [end, '5']);
      assert.deepEqual(await editor.hitsToTheEnd(), []);
    });

    it("watch every thread's own copy of a local array", async () => {
      await stopAt('call-add', 0);
      await editor.watch({ name: 'table', mode: 'all' }, { condition: 't == 6 || t == 7', hitCondition: '1' });
      await editor.hitsToTheEnd();
      assert.deepEqual(editor.output('console').trim().split('\n'), [
        `${thread(6)} wrote table[2] ${at('table')}: 0 → 18`,
        `${thread(7)} wrote table[3] ${at('table')}: 0 → 21`,
      ]);
    });

    it("watch a kernel's parameter", async () => {
      await stopAt('sum', 6);
      await editor.watch('settings.steps', { accessType: 'read' });
      assert.deepEqual(await editor.hitsToTheEnd(), [`${thread(6)} read settings.steps[2] ${at('parameter')}: 300`]);
    });

    it('watch constant memory for one thread', async () => {
      await stopAt('sum', 35);
      await editor.watch({ name: 'weights', mode: 'one' }, { accessType: 'readWrite' });
      assert.deepEqual(await editor.hitsToTheEnd(), [`${thread(35)} read weights[3] ${at('constant')}: 4`]);
    });

    it('name each watched element that a vector access overlaps, in the type that was given', async () => {
      await stopAt('sum', 0);
      await editor.watch('out[6]@3', { condition: 'threadIdx.x < 32' });
      await editor.go();
      await editor.watch('*(unsigned*)&out[129]');
      await editor.go();
      assert.deepEqual(editor.output('console').trim().split('\n'), [
        `${thread(1)} wrote out[6] ${at('vector')}: 0 → 2`,
        `${thread(1)} wrote out[7] ${at('vector')}: 0 → 3`,
        `${thread(2)} wrote out[8] ${at('vector')}: 0 → 945`,
        `${thread(32)} wrote *(unsigned*)&out[129] ${at('vector')}: 0 → ${0x3f800000}`,
      ]);
    });

    it('show an element that several lanes write parts of, and a bit field', async () => {
      await stopAt('sum', 0);
      await editor.watch('*(int*)bytes');
      await editor.go();
      assert.equal(
        editor.lastStop.text,
        `${thread(0)} and 3 more together wrote *(int*)bytes ${at('byte')}: 0 → ${0x04030201}`,
      );
      await editor.watch('flags');
      await editor.go();
      assert.ok(editor.output('console').includes(`${thread(0)} wrote flags.high ${at('flag')}: 0 → 9\n`));
    });

    it("stop in the host's copies, on their lines", async () => {
      await stopAt('flag', 63);
      await editor.watch('out[5]', { accessType: 'readWrite' });
      assert.equal(await editor.go(), 'data breakpoint in host code @download');
      assert.equal(editor.lastStop.text, `cudaMemcpy read out[5] ${at('download')}: 1`);
      assert.deepEqual(await editor.hitsToTheEnd(), [
        `cudaMemcpy wrote out[5] ${at('upload')}: 1 → 0.5`,
        `cudaMemset wrote out[5] ${at('memset')}: 0.5 → 0`,
      ]);
    });

    it('show the first element that a copy changes', async () => {
      await stopAt('sum', 0);
      await editor.watch('weights', { condition: 'weights[2] > 3' });
      assert.deepEqual(await editor.hitsToTheEnd(), [
        `cudaMemcpyToSymbol wrote 16 watched bytes, among them weights[2], ${at('symbol')}: 3 → 30`,
      ]);
    });

    it('count without stopping, and keep the last hit', async () => {
      await editor.debug(watched, [], { stopOnEntry: true, stopAtExit: true });
      const { id } = await editor.watch('*out@8', { accessType: 'readWrite', hitCondition: 'count' });
      assert.equal(await editor.go(), 'exit in the program has ended');
      const last = `cudaMemset wrote 32 watched bytes, among them out[0], ${at('memset')}: 113 → 0`;
      assert.deepEqual(await editor.view('Watchpoints'), { [`${id}: *out@8`]: '1 read, 4 writes' });
      assert.deepEqual(await editor.view('Watchpoints', `${id}: *out@8`), { threads: 'all', 'last hit': last });
      assert.equal(editor.output('console'), `*out@8: 1 read, 4 writes. Last: ${last}\n`);
    });

    it('see what the host has stored in managed memory', async () => {
      await editor.debug(managed, { copy: { hitCondition: '1' } });
      await editor.watch('values[8]');
      assert.equal(await editor.go(), 'data breakpoint in host code @launch');
      assert.match(editor.lastStop.text!, /^the host, some time before this \w+, wrote values\[8\] at .*: 0 → 2.5$/);
      assert.deepEqual(await editor.hitsToTheEnd(), []);
    });

    it('give up a local at a restart', async () => {
      await stopAt('call-add', 0);
      const breakpoint = await editor.watch({ name: 'sum', mode: 'all' });
      await editor.go('restart');
      assert.match(editor.latest(breakpoint).message!, /sum belonged to a call in an earlier run/);
      assert.deepEqual(await editor.hitsToTheEnd(), []);
    });
  });
});
