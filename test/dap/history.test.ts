import assert from 'node:assert/strict';
import { needsCompiler } from '../support/compiler';
import { program, withEditor, type Editor } from '../support/dap';
import { Random } from '../support/random';

const history = program('history.cu');
const culprits = program('culprits.cu');
const only = (block: number, thread: number) => ({ condition: `blockIdx.x == ${block} && threadIdx.x == ${thread}` });
/** What `fill` stores for a thread. */
const filled = (block: number, t: number) => (3 * (64 * block + 63 - t) + 3) * (t % 2 ? -1 : 1);
const OUTPUT = `gathered\n${filled(0, 0)} ${filled(1, 6)}\n`;

describe('going back in time', () => {
  let editor: Editor;
  needsCompiler();
  withEditor((opened) => (editor = opened));

  const who = async () => `${await editor.print('blockIdx.x')}:${await editor.print('threadIdx.x')}`;
  const command = (text: string) => editor.print(`\`${text}`, 'repl');
  const typed = async (text: string) => (await command(text), editor.nextStop());
  const stays = async (request: string, args: object) => {
    const { moved, message } = await editor.ask(request, args);
    assert.equal(moved, false);
    return message;
  };
  const finish = async () => {
    await editor.breakAt(history, []);
    while (!(await editor.go()).startsWith('exited'));
  };

  it('retraces steps over and into calls, and across a barrier', async () => {
    const first = await editor.debug(history, { first: only(1, 33) });
    await editor.breakAt(history, []);
    const places = (stops: string[]) => stops.map((stop) => stop.split(' ').at(-1));
    const over = places([first, ...(await editor.repeat('next', 14))]);
    assert.deepEqual(over.slice(-3), ['@if', '@odd', '@store']);
    assert.deepEqual(places(await editor.repeat('stepBack', 14)), over.slice(0, -1).reverse());
    const into = places([first, ...(await editor.repeat('stepIn', 6))]);
    assert.ok(into.includes('@tripled'));
    for (const place of into.slice(0, -1).reverse()) assert.deepEqual(places([await typed('reverse-step')]), [place]);
    assert.equal(await who(), '1:33');
    await editor.repeat('stepIn', 4);
    assert.match(await typed('reverse-finish'), /^step in fill.* @call$/);
    await assert.rejects(command('reverse-finish'), /outermost frame/);
  });

  it('passes from a first line to the thread that ran before, and stops at the start', async () => {
    await editor.debug(history, ['malloc']);
    assert.match(await editor.go('stepBack'), /fill.* @end$/);
    assert.equal(await who(), '2:32');
    assert.match(await editor.go('reverseContinue'), /^history edge in fill.* @first$/);
    assert.match(await editor.go('stepBack'), /^history edge in fill.* @first$/);
    assert.match(editor.lastStop.text!, /start of the first launch/);
  });

  it('meets the same breakpoints backwards, and counts and logs each hit once', async () => {
    const logged = { logMessage: 'odd {i}', condition: 't == 1' };
    await editor.debug(history, { store: { hitCondition: '% 2' }, odd: logged, atomic: {} }, { stopAtExit: true });
    await editor.ask('setFunctionBreakpoints', { breakpoints: [{ name: 'triple', condition: 'value == 130' }] });
    const forwards = [];
    do forwards.push(`${editor.lastStop.reason} ${await who()}`);
    while (!(await editor.go()).startsWith('exit'));
    assert.equal(forwards.length, 5);
    const counts = await command('info breakpoints');
    for (const stop of forwards.toReversed()) {
      await editor.go('reverseContinue');
      assert.equal(`${editor.lastStop.reason} ${await who()}`, stop);
    }
    for (const stop of forwards.slice(1)) {
      await editor.go();
      assert.equal(`${editor.lastStop.reason} ${await who()}`, stop);
    }
    assert.equal(await editor.go(), 'exit in the program has ended');
    assert.equal(await command('info breakpoints'), counts);
    assert.deepEqual(editor.output('console').match(/odd \d+/g), ['odd 1', 'odd 65', 'odd 129']);
    assert.equal(await editor.go(), 'exited 0');
    assert.equal(editor.output('stdout'), OUTPUT);
  });

  it('applies breakpoints that are set later to the past', async () => {
    await editor.debug(history, ['atomic']);
    await editor.breakAt(history, {
      index: { hitCondition: '2' },
      odd: { logMessage: 'odd {i}', condition: 't == 1' },
    });
    await editor.go('reverseContinue');
    assert.equal(await who(), '2:0');
    await editor.go('reverseContinue');
    await editor.go();
    assert.equal(await who(), '2:0');
    await finish();
    assert.deepEqual(editor.output('console').match(/odd \d+/g), ['odd 129', 'odd 65', 'odd 1']);
  });

  it('stops after watched accesses and host copies in both directions', async () => {
    await editor.debug(history, ['atomic']);
    await editor.breakAt(history, []);
    await editor.watch('data[190]');
    assert.match(await editor.go('reverseContinue'), /^data breakpoint in host code @clear$/);
    assert.match(await editor.go('reverseContinue'), /^data breakpoint in fill.* @store$/);
    assert.match(
      editor.lastStop.text!,
      new RegExp(`thread \\(62,0,0\\) wrote data\\[190\\].*: 190 → ${filled(2, 62)}$`),
    );
    assert.match(await editor.go('reverseContinue'), /@upload$/);
    assert.match(await editor.go(), /@store$/);
    assert.match(await command('info watchpoints'), / y +- +1 +data/);
    await editor.watch('sum');
    const values = [];
    while ((await editor.go('reverseContinue')).startsWith('data'))
      values.push(editor.lastStop.text!.split(' ').at(-1));
    assert.deepEqual(values, ['390', '388', '387', '387']);
  });

  it('goes to the last write, or says that it was the host or nobody', async () => {
    await editor.debug(history, ['atomic']);
    assert.match(
      await stays('warpstep/lastWrite', { name: 'data[190]' }),
      /^The host wrote data\[190\] with cudaMemset at history.cu:\d+/,
    );
    assert.equal(await stays('warpstep/lastWrite', { name: 'data[250]' }), 'Nothing has written data[250].');
    assert.match(await editor.go('warpstep/lastWrite', { name: '*scratch' }), /^write in gather.* @keep$/);
    assert.match(await editor.go('warpstep/lastWrite', { name: 'data[70]' }), /^write in fill.* @store$/);
    assert.deepEqual([await who(), await editor.print('data[70]')], ['1:6', `${filled(1, 6)}`]);
    const variablesReference = await editor.open('Shared', 'tile');
    assert.match(await editor.go('warpstep/lastWrite', { variablesReference, name: '[57]' }), /@call$/);
    assert.equal(await who(), '1:57');
    assert.match(await editor.go('warpstep/lastWrite', { name: 'i' }), /@index$/);
    await finish();
    assert.equal(editor.output('stdout'), OUTPUT);
  });

  it('lists writes without disturbing the stop, and visits them', async () => {
    await editor.debug(history, { store: only(1, 3) });
    await editor.go('stepBack');
    const locals = await editor.open('Locals');
    const before = await editor.children(locals);
    const { writes } = await editor.ask('warpstep/listWrites', { variablesReference: locals, name: 'sum' });
    const values = (list: { text: string }[]) => list.map(({ text }) => Number(text.split(' ').at(-1)));
    assert.deepEqual(values(writes), [375, 373, 372, 372]);
    assert.deepEqual([writes[0].line, writes[0].block, writes[0].thread], [history.line('loop'), [1, 0, 0], [3, 0, 0]]);
    assert.deepEqual(
      (await editor.children(locals)).map(({ value }) => value),
      before.map(({ value }) => value),
    );
    assert.match(await editor.go('warpstep/visitWrite', { index: 3 }), /@read$/);
    assert.match(await editor.go('warpstep/visitWrite', { index: 1 }), /@loop$/);
    assert.equal(await editor.print('k'), '1');
    await assert.rejects(editor.ask('warpstep/visitWrite', { index: 4 }), /no such write/);
    assert.equal((await editor.ask('warpstep/listWrites', { name: 'sum', limit: 2 })).note, 'These are the last 2.');
  });

  for (const seed of [undefined, 5]) {
    it(`goes to any thread of the grid, or says that it never comes (seed ${seed})`, async () => {
      await editor.debug(history, { odd: only(1, 1) }, { seed });
      const thread = (block: number, t: number) => ({ block: [block, 0, 0], thread: [t, 0, 0] });
      for (const [block, t] of [
        [0, 35],
        [2, 9],
        [1, 63],
      ]) {
        assert.match(await editor.go('warpstep/goToThread', thread(block, t)), /@odd$/);
        assert.deepEqual([await who(), await editor.print('sum')], [`${block}:${t}`, `${-filled(block, t)}`]);
      }
      for (const block of [0, 2]) {
        assert.match((await editor.ask('warpstep/focus', thread(block, 40))).message, /never reaches line/);
        assert.equal(await editor.print('i'), '127');
      }
      await assert.rejects(editor.ask('warpstep/focus', thread(3, 0)), /There is no block \(3,0,0\)/);
      await finish();
      assert.equal(editor.output('stdout'), OUTPUT);
    });
  }

  it('starts a new future from a change, unless the host has seen the old one', async () => {
    await editor.debug(history, { store: only(2, 0) });
    await editor.breakAt(history, { read: only(1, 6), atomic: {} });
    await editor.go('reverseContinue');
    await editor.print('tile[57] = 1000', 'repl');
    assert.match(await editor.go(), /@atomic$/);
    assert.match(await editor.go('reverseContinue'), /@read$/);
    await assert.rejects(editor.print('tile[57] = 1', 'repl'), /host program has already seen the results/);
    assert.equal(await editor.print('tile[57]'), '1000');
    await finish();
    assert.equal(editor.output('stdout'), `gathered\n${filled(0, 0)} 1003\n`);
  });

  it('goes from a race to the other access, and reports the race once', async () => {
    assert.match(await editor.debug(culprits, [], { args: ['race'] }), /@racing$/);
    assert.equal(await editor.go('warpstep/origin'), 'origin in put @put');
    assert.match((await editor.backtrace())[1], /@putting$/);
    assert.deepEqual([await who(), await editor.print('value')], ['0:3', '30']);
    await assert.rejects(editor.ask('warpstep/origin'), /needs a stop at a data race/);
    assert.match(await editor.go(), /^exception .* @racing$/);
    assert.equal(await editor.go(), 'exited 0');
    assert.equal(editor.output('console').match(/data-race/g)?.length, 1);
  });

  it('goes from an uninitialised value to the round that loaded it', async () => {
    assert.match(await editor.debug(culprits, [], { args: ['unwritten'] }), /@use$/);
    assert.match(await editor.go('warpstep/origin'), /@load$/);
    assert.equal(await editor.print('k'), '5');
  });

  it('goes back from a fault, meets it again, and can avoid it', async () => {
    const fault = await editor.debug(culprits, [], { args: ['overrun'] });
    await editor.go('warpstep/focus', { lane: 0 });
    assert.match(await editor.go('stepBack'), /^step .* @overrun$/);
    assert.equal(await editor.go(), fault);
    await editor.go('stepBack');
    await editor.print('at = 0', 'repl');
    assert.equal(await editor.go(), 'exited 0');
    assert.equal(editor.output('stdout'), 'cudaSuccess\n');
  });

  for (const which of ['overrun', 'warps overrun']) {
    it(`steps back from the end into a launch that has failed (${which})`, async () => {
      await editor.debug(culprits, [], { args: [which], stopAtExit: true });
      while (!(await editor.go()).startsWith('exit'));
      assert.match(await editor.go('stepBack'), /^step in overrun/);
    });
  }

  it('stays on the host when no kernel has run yet', async () => {
    await editor.load(history, {});
    await editor.ask('setFunctionBreakpoints', { breakpoints: [{ name: 'cudaMemcpy' }] });
    assert.match(await editor.go('configurationDone'), /@upload$/);
    for (const back of ['stepBack', 'reverseContinue']) {
      assert.match(await editor.go(back), /@upload$/);
      assert.match(editor.lastStop.text!, /No kernel has run yet/);
    }
    await editor.ask('setFunctionBreakpoints', { breakpoints: [] });
    assert.equal(await editor.go(), 'exited 0');
  });

  it('keeps a host that has failed a call waiting', async () => {
    const failure = await editor.debug(culprits, [], { args: ['api'] });
    await editor.breakAt(culprits, ['spun']);
    await editor.go('reverseContinue');
    assert.equal(await editor.print('rounds'), '3');
    assert.equal(await editor.go(), failure);
    await editor.go();
    assert.equal(await editor.print('rounds'), '4');
    assert.match(await editor.go('reverseContinue'), /^exception .* @refused$/);
  });

  it('holds a paused host that keeps making calls', async () => {
    await editor.load(culprits, { args: ['busy'] });
    await editor.ask('configurationDone');
    while (!editor.output('stdout')) await editor.nextEvent('output');
    for (let round = 0; round < 3; round++) {
      // A pause that comes at once may find the run still in the past.
      while ((await editor.go('pause')).includes(' in spin')) await editor.ask('continue', { threadId: 1 });
      assert.match(await editor.go('stepBack'), /^step in spin/);
      assert.equal(await editor.print('*out'), `${1 + 4}`);
      await editor.ask('continue', { threadId: 1 });
    }
  });

  it('stops at the edge when the oldest part has been dropped', async () => {
    await editor.debug(culprits, [], { args: ['many'], historyBudget: 1, stopAtExit: true });
    assert.match(await editor.go('reverseContinue'), /^history edge in spin/);
    assert.match(editor.lastStop.text!, /was dropped/);
    await assert.rejects(editor.ask('warpstep/goToLaunch', { launch: 1 }), /holds launches \d+ to 1500/);
    assert.equal(await editor.go(), 'exit in the program has ended');
  });

  it('stays where it was when a search is cancelled', async () => {
    await editor.debug(culprits, ['spun'], { args: ['spin'] });
    await editor.breakAt(culprits, { spun: { condition: 'rounds < 0' } });
    await Promise.all([editor.ask('reverseContinue', { threadId: 1 }), editor.ask('pause', { threadId: 1 })]);
    assert.match(await editor.nextStop(), /^pause .* @spun$/);
    assert.equal(editor.lastStop.text, 'The search was cancelled.');
    assert.equal(await editor.go(), 'exited 0');
  });

  async function stateWith(address: string) {
    const threads = (await editor.threadsRequest()).body.threads.slice(0, -1);
    const stacks = await Promise.all(threads.map(({ id }) => editor.frames(id)));
    const places = stacks.map((frames) => frames.map((frame) => frame.instructionPointerReference));
    const scopes = await Promise.all(['Lanes', 'Registers', 'Global'].map((scope) => editor.view(scope)));
    const { data } = await editor.ask('readMemory', { memoryReference: address, count: 1024 });
    return { threadId: editor.lastStop.threadId, places, scopes, data };
  }

  for (const seed of [1, 2]) {
    it(`shows at each position of a random walk what the first run showed (${seed})`, async () => {
      const random = new Random(`through time ${seed}`);
      const markers = ['tripled', 'read', 'odd', 'store', 'keep', 'free', 'print'];
      await editor.debug(history, ['first', ...markers], { seed, stopAtExit: true });
      const address = await editor.print('(long)data');
      const everything = () => stateWith(address);
      const states = [await everything()];
      for (let [move, at] = [0, 0]; move < 80; move++) {
        const back = at > 0 && random.below(4) === 0;
        if ((await editor.go(back ? 'reverseContinue' : 'continue')).startsWith('exit '))
          await editor.go('reverseContinue');
        else at += back ? -1 : 1;
        assert.deepEqual(await everything(), (states[at] ??= await everything()));
        if (random.below(4) > 0) continue;
        await editor.ask('warpstep/listWrites', { name: address, asAddress: true, bytes: 4 });
        assert.deepEqual(await everything(), states[at]);
      }
      await finish();
      assert.equal(editor.output('stdout'), OUTPUT);
    });
  }
});
