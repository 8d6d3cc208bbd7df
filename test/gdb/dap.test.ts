import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { folderWith } from '../support/cli';
import { needsCompiler, needsGdb } from '../support/compiler';
import { Marked, withEditor, type Editor } from '../support/dap';
import { allEnded, childrenOf, HOST } from './support';

describe('host code through DAP', () => {
  needsCompiler();
  needsGdb();
  let editor: Editor;
  withEditor((opened) => (editor = opened), { gdb: true });
  const children = () => childrenOf(editor.adapter.pid!);

  it('stops in main, and steps over, into and out of calls', async () => {
    await editor.load(HOST);
    const [moved] = await editor.breakAt(HOST, ['comment']);
    assert.equal(await editor.go('configurationDone'), 'breakpoint in main @loop');
    assert.deepEqual([editor.latest(moved).verified, editor.latest(moved).line], [true, HOST.line('loop')]);
    await editor.breakAt(HOST, []);
    assert.equal(await editor.go('next'), 'step in main @add');
    assert.equal(await editor.go('stepIn'), 'step in square @square');
    assert.deepEqual(await editor.backtrace(), ['square @square', 'main @add']);
    assert.equal(await editor.go('stepOut'), 'step in main @add');
    await assert.rejects(editor.ask('stepOut', { threadId: 1 }), /outermost/);
    assert.deepEqual(await editor.repeat('next', 3), ['step in main @loop', 'step in main @add', 'step in main @loop']);
    assert.equal(await editor.go(), 'exited 0');
    assert.equal(editor.output('stdout'), 'sum 14, last 27\n');
  });

  it('shows and changes variables, with device pointers as arrays', async () => {
    await editor.debug(HOST, ['call']);
    const { sum, mode } = await editor.view('Locals');
    assert.deepEqual([sum, mode], [`${0 + 1 + 4 + 9}`, '""']);
    const numbers = { '[0]': '0.1', '[1]': '1', '[2]': '2', '[3]': '3' };
    assert.deepEqual(await editor.view('Locals', 'host'), numbers);
    assert.deepEqual(await editor.view('Locals', 'job', 'data'), numbers);
    assert.deepEqual(await editor.view('Locals', 'shared'), { '[0]': '0', '[1]': '7', '[2]': '0' });
    assert.equal(await editor.print('job.data[sum - 12] * job.scale + launches'), '3');
    const window = { first: 0, count: 4 };
    const request = { id: 1, expression: 'device', rows: { first: 0, count: 1 }, columns: window };
    assert.equal((await editor.ask('warpstep/buffer', request)).layout.count, 4);
    const { buffers } = await editor.ask('warpstep/buffers');
    assert.deepEqual(buffers[0], { name: 'device', typeName: 'float *' });
    await assert.rejects(editor.print('sum = 1', 'hover'), /assignment/);
    await assert.rejects(editor.print('square(2)'), /cannot call/);
    await assert.rejects(editor.print('sum"\n-gdb-exit'));
    await editor.ask('setVariable', { variablesReference: await editor.open('Locals'), name: 'sum', value: '5' });
    await editor.print('device[3] = 1', 'repl');
    assert.equal(await editor.go(), 'exited 0');
    assert.equal(editor.output('stdout'), `sum 5, last ${3 * 3}\n`);
  });

  it('steps into a launch and off its end, and goes back to an earlier one', async () => {
    await editor.debug(HOST, ['launch']);
    await editor.breakAt(HOST, []);
    assert.equal(await editor.go('stepIn'), 'step in scale @kernel');
    assert.deepEqual(await editor.backtrace(1), ['launch @launch', 'main @call']);
    assert.equal((await editor.repeat('next', 4)).at(-1), 'step in launch @sync');
    await editor.breakAt(HOST, ['print']);
    assert.equal(await editor.go(), 'breakpoint in main @print');
    assert.match(await editor.go('warpstep/goToLaunch', { launch: 1 }), / in scale @kernel$/);
    assert.equal(await editor.print('values[3]'), '3');
    assert.equal(await editor.go(), 'breakpoint in main @print');
    await editor.go('stepBack');
    assert.match(editor.output('console'), /Only the device runs backwards/);
  });

  it('takes conditions, hit counts and log points, and a step goes on through them', async () => {
    await editor.debug(HOST, {
      add: { condition: 'i == 1' },
      square: { logMessage: 'x={x}' },
      squared: { hitCondition: '4' },
    });
    assert.equal(await editor.print('i'), '1');
    assert.equal(await editor.go('next'), 'step in main @loop');
    assert.equal(await editor.go(), 'breakpoint in square @squared');
    assert.equal(await editor.print('result'), '9');
    assert.equal(editor.output('console'), 'x=0\nx=1\nx=2\nx=3\n');
  });

  it("tests a condition against the device's memory", async () => {
    assert.equal(
      await editor.debug(HOST, { launch: { condition: 'job.data[1] == 3' } }),
      'breakpoint in launch @launch',
    );
    assert.deepEqual(await editor.backtrace(), ['launch @launch', 'main @again']);
    await editor.breakAt(HOST, { print: { condition: 'launches == 2' } });
    assert.equal(await editor.go(), 'breakpoint in main @print');
  });

  it("starts gdb only for a look at the host's stack, when the breakpoints are in kernels", async () => {
    await editor.load(HOST);
    await editor.breakAt(HOST, ['store']);
    await editor.ask('setFunctionBreakpoints', { breakpoints: [{ name: 'scale' }] });
    assert.equal(await editor.go('configurationDone'), 'function breakpoint in scale @kernel');
    assert.equal(await editor.go(), 'breakpoint in scale @store');
    assert.deepEqual(Object.keys(children()), ['host']);
    assert.deepEqual(await editor.backtrace(1), ['launch @launch', 'main @call']);
    assert.deepEqual(Object.keys(children()).sort(), ['gdb', 'host']);
    assert.equal(await editor.go(), 'function breakpoint in scale @kernel');
  });

  it("shows the host's stack at a watched copy, and refuses to watch the host's memory", async () => {
    await editor.debug(HOST, ['upload']);
    await assert.rejects(editor.watch('sum'), /host's memory/);
    await editor.watch('device[2]');
    assert.equal(await editor.go(), 'data breakpoint in main @upload');
    assert.equal(await editor.go('next'), 'step in main @job');
    assert.equal(await editor.go(), 'data breakpoint in scale @store');
  });

  it('stops at a crash, and explains a device pointer', async () => {
    assert.equal(await editor.debug(HOST, [], { args: ['crash'] }), 'exception in main @crash');
    const { exceptionId, description } = await editor.ask('exceptionInfo');
    assert.equal(exceptionId, 'SIGSEGV');
    assert.match(description, new RegExp(`device pointer: .* byte 8 of the 16 .*host.cu:${HOST.line('malloc')}\\b`));
    assert.equal(await editor.go(), 'exited 139');
  });

  it('pauses in host code, and lists other threads', async () => {
    await editor.debug(HOST, ['again'], { args: ['spin'] });
    await editor.ask('continue');
    while (!(await editor.go('pause')).includes('main @spin')) await editor.ask('continue');
    await editor.print('spins = false', 'repl');
    assert.equal(await editor.go(), 'exited 0');
    await editor.breakAt(HOST, ['work']);
    assert.equal(
      await editor.go('restart', { arguments: { program: HOST.path, args: ['threads'] } }),
      'breakpoint in work @work',
    );
    const [, other, ...more] = (await editor.threadsRequest()).body.threads;
    assert.deepEqual([(await editor.backtrace(other.id)).at(-1), more], ['main @join', []]);
  });

  it('takes a breakpoint while the program runs', async () => {
    await editor.load(HOST, { args: ['spin'] });
    await editor.breakAt(HOST, { kernel: { hitCondition: '2' } });
    await editor.go('configurationDone');
    await editor.ask('continue');
    assert.equal((await editor.breakAt(HOST, ['loop', 'spinning']))[1].verified, true);
    assert.equal(await editor.nextStop(), 'breakpoint in main @spinning');
  });

  it('takes an awkward path, follows a script, and reads no start-up file of gdb', async () => {
    const name = "l'été 2/a b.cu";
    const home = folderWith({ [name]: readFileSync(HOST.path), '.gdbinit': 'shell touch $HOME/read\n' });
    const file = new Marked(join(home, name));
    assert.equal(await editor.debug(file, ['first'], { env: { HOME: home } }), 'breakpoint in main @first');
    assert.ok(!existsSync(join(home, 'read')));
    const built = readFileSync(`/proc/${children()['a b']}/cmdline`, 'utf8').split('\0')[0];
    const script = { program: 'sh', args: ['-c', '"$0"; echo done', built] };
    assert.equal(await editor.go('restart', { arguments: script }), 'breakpoint in main @first');
    assert.equal(await editor.go(), 'exited 0');
  });

  for (const [how, end] of Object.entries<(pids: Record<string, number>) => unknown>({
    'its end': () => editor.go(),
    terminate: () => editor.go('terminate'),
    disconnect: () => editor.ask('disconnect'),
    'a closed pipe': () => editor.close(),
    'SIGKILL to warpstep': () => editor.adapter.kill('SIGKILL'),
    'SIGKILL to the program': ({ host }) => process.kill(host, 'SIGKILL'),
    'SIGKILL to gdb': ({ gdb }) => (process.kill(gdb, 'SIGKILL'), editor.go('terminate')),
  })) {
    it(`leaves no process behind after ${how}`, async () => {
      await editor.debug(HOST, ['first'], { args: [how === 'its end' ? '' : 'spin'] });
      const pids = children();
      assert.deepEqual(Object.keys(pids).sort(), ['gdb', 'host']);
      await end(pids);
      await allEnded(Object.values(pids));
    });
  }
});

describe('the host program with no gdb', () => {
  needsCompiler();
  let editor: Editor;
  withEditor((opened) => (editor = opened));

  it('leaves a host breakpoint unverified with the reason, and debugs kernels', async () => {
    await editor.load(HOST, { args: ['crash'] });
    const [first] = await editor.breakAt(HOST, ['first', 'twice']);
    assert.equal(await editor.go('configurationDone'), 'breakpoint in twice @twice');
    assert.equal(editor.latest(first).verified, false);
    assert.match(editor.latest(first).message!, /needs gdb.*apt install gdb/);
    assert.deepEqual(await editor.backtrace(1), ['host code @launch']);
    await editor.breakAt(HOST, []);
    assert.equal(await editor.go(), 'exited 139');
    assert.match(editor.output('console'), /dereferenced a device pointer/);
  });

  it('stops at calls by name, at launches and at failures, and lists calls and allocations', async () => {
    await editor.load(HOST, { args: ['fail'] });
    const breakpoints = [
      { name: 'cudaMalloc*', condition: 'size == 12' },
      { name: 'cudaMemcpy', hitCondition: '1' },
    ];
    await editor.ask('setFunctionBreakpoints', { breakpoints });
    await editor.ask('setExceptionBreakpoints', { filters: ['launch', 'failed-call'] });
    assert.equal(await editor.go('configurationDone'), 'function breakpoint in host code @managed');
    assert.equal(await editor.go(), 'function breakpoint in host code @upload');
    const { count, kind } = await editor.view('Call');
    assert.deepEqual([count, kind], ['16', 'cudaMemcpyHostToDevice']);
    assert.deepEqual(await editor.repeat('continue', 2), Array(2).fill('launch in host code @launch'));
    assert.match(editor.lastStop.text!, /kernel=scale, grid=\(1,1,1\), block=\(4,1,1\), arguments=\(0x\w+, 1.5, 4\)/);
    assert.equal(await editor.go(), 'failed call in host code @fail');
    const { calls } = await editor.ask('warpstep/calls');
    assert.deepEqual(
      calls.map((call: { line: number; launch?: number }) => `${HOST.marker(call.line)}${call.launch ?? ''}`),
      ['@malloc', '@managed', '@upload', '@launch1', '@sync', '@launch2', '@sync', '@fail'],
    );
    assert.equal(calls.at(-1).result, 'cudaErrorMemoryAllocation');
    const { allocations } = await editor.ask('warpstep/allocations');
    assert.deepEqual(
      allocations.map((one: { size: number; kind: string; line: number }) => [
        one.size,
        one.kind,
        HOST.marker(one.line),
      ]),
      [
        [16, 'device', '@malloc'],
        [12, 'managed', '@managed'],
      ],
    );
  });

  it('reads what is typed in the Debug Console', async () => {
    await editor.load(HOST, { args: ['read'] });
    await editor.ask('configurationDone');
    while (!editor.output('console').includes('waiting for input')) await setTimeout(20, undefined, { ref: false });
    for (const expression of ['100 200', '-exec input end'])
      await editor.ask('evaluate', { expression, context: 'repl' });
    assert.equal(await editor.nextStop(), 'exited 0');
    assert.equal(editor.output('stdout'), 'sum 314, last 27\n');
  });
});
