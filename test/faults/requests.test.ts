import assert from 'node:assert/strict';
import { join } from 'node:path';
import { ROOT } from '../../scripts/root';
import { withEditor, type Editor } from '../support/dap';
import { Mutator } from '../support/mutator';

const LAUNCH = { program: join(ROOT, 'examples/mandelbrot.ptx'), grid: 2, block: 40 };
const source = { path: join(ROOT, 'examples/mandelbrot.cu') };
const BREAKPOINTS = { source, breakpoints: [{ line: 45 }] };
/** How the adapter words an error that no handler meant, and what gives away a value that nothing checked. */
const UNMEANT = /request failed:|undefined|NaN|\[object/;

type Request = [command: string, args: unknown];

describe('wrong requests', () => {
  let editor: Editor;
  withEditor((opened) => (editor = opened));

  async function stop() {
    await editor.load(LAUNCH.program, LAUNCH);
    await editor.ask('setBreakpoints', BREAKPOINTS);
    await editor.go('configurationDone');
  }

  /** One of each request, with the handles of the present stop. */
  async function samples(): Promise<{ looks: Request[]; changes: Request[] }> {
    const { threadId } = editor.lastStop;
    const { id: frameId, instructionPointerReference: code } = await editor.frame();
    const variablesReference = await editor.open('Locals');
    const { memoryReference } = await editor.ask('evaluate', { expression: 'steps', frameId });
    const { dataId } = await editor.ask('dataBreakpointInfo', { name: 'steps[3]', frameId });
    const [span, trigger] = [
      { first: 0, count: 8 },
      { condition: 'threadIdx.x > 3', hitCondition: '2' },
    ];
    const buffer = { frameId, id: 1, expression: 'steps', type: 'i32', shape: '4, *' };
    const looks = {
      threads: {},
      stackTrace: { threadId, startFrame: 0, levels: 5 },
      scopes: { frameId },
      variables: { variablesReference, filter: 'named', start: 0, count: 5, format: { hex: true } },
      evaluate: { expression: 'steps[threadIdx.x] + 1', frameId, context: 'watch' },
      completions: { text: 'threadIdx.', column: 11, line: 1, frameId },
      readMemory: { memoryReference, offset: 4, count: 16 },
      disassemble: { memoryReference: code, offset: 0, instructionOffset: -2, instructionCount: 5 },
      dataBreakpointInfo: { name: memoryReference, asAddress: true, bytes: 4, mode: 'one' },
      gotoTargets: { source, line: 45 },
      exceptionInfo: { threadId },
      'warpstep/blockMap': { frameId },
      'warpstep/lanes': { frameId, expressions: ['steps[threadIdx.x]'], threads: span },
      'warpstep/inlineValues': { frameId },
      'warpstep/buffers': { frameId },
      'warpstep/buffer': { ...buffer, rows: span, columns: span, heatVersion: 0 },
      'warpstep/closeBuffer': { id: 1 },
      'warpstep/listWrites': { name: 'steps[3]', frameId, limit: 2 },
      'warpstep/calls': {},
      'warpstep/allocations': {},
    };
    const step = { threadId, granularity: 'line' };
    const changes = {
      ...{
        next: step,
        stepIn: step,
        stepOut: step,
        stepBack: step,
        continue: step,
        reverseContinue: step,
        pause: step,
      },
      ...{ launch: LAUNCH, restart: { arguments: LAUNCH }, configurationDone: {}, terminate: {} },
      cancel: { progressId: '1' },
      goto: { threadId, targetId: Number(code) },
      setBreakpoints: { source, breakpoints: [{ line: 45 }, { line: 24, ...trigger, logMessage: '{steps}' }] },
      setFunctionBreakpoints: { breakpoints: [{ name: 'mandelbrot', ...trigger }] },
      setInstructionBreakpoints: { breakpoints: [{ instructionReference: code, offset: 1, ...trigger }] },
      setDataBreakpoints: { breakpoints: [{ dataId, accessType: 'readWrite', ...trigger }] },
      setExceptionBreakpoints: { filters: ['data-race'], filterOptions: [{ filterId: 'launch' }] },
      setVariable: { variablesReference, name: 'row', value: '1' },
      setExpression: { expression: 'steps[2]', value: '1', frameId },
      writeMemory: { memoryReference, offset: 0, data: 'AQAAAA==' },
      'warpstep/focus': { threadId, lane: 3, block: [1, 0, 0], thread: [33, 0, 0] },
      'warpstep/runTo': { source, line: 45 },
      'warpstep/lastWrite': { name: 'steps[3]', frameId },
      'warpstep/visitWrite': { index: 0 },
      'warpstep/origin': {},
      'warpstep/goToLaunch': { launch: 1 },
      'warpstep/goToThread': { block: [1, 0, 0], thread: [3, 0, 0] },
      'warpstep/watchElement': { ...buffer, index: 2 },
      'warpstep/whoWroteElement': { ...buffer, index: 2 },
    };
    return { looks: Object.entries(looks), changes: Object.entries(changes) };
  }

  const unmeant: string[] = [];
  afterEach(() => assert.deepEqual(unmeant.splice(0), []));

  /** Says whether it was accepted. */
  async function send([command, args]: Request): Promise<boolean> {
    try {
      await editor.send(command, args);
      return true;
    } catch (error) {
      if (UNMEANT.test(String(error))) unmeant.push(`${command} ${JSON.stringify(args)}: ${error}`);
      return false;
    }
  }

  const state = async () => [
    await editor.threadNames(),
    await editor.backtrace(),
    await editor.view('Locals'),
    await editor.view('Shared'),
    await editor.print('-exec info breakpoints', 'repl'),
  ];

  it('name the argument that is wrong, and take null for one that is left out', async () => {
    await stop();
    await assert.rejects(editor.ask('next'), /In the next request, "threadId" must be a whole number/);
    const breakpoints = [{ line: 45, condition: 1 }];
    await assert.rejects(
      editor.ask('setBreakpoints', { source, breakpoints }),
      /"breakpoints.0.condition" must be a s/,
    );
    assert.equal((await editor.ask('evaluate', { expression: '1 + 1', frameId: null, format: null })).result, '2');
  });

  it('are skipped if they are not JSON', async () => {
    await stop();
    for (const text of ['{"seq": 1,', 'null'])
      editor.adapter.stdin.write(`Content-Length: ${text.length}\r\n\r\n${text}`);
    assert.match(await editor.go('next'), /^step/);
    assert.match(editor.output('console'), /A message from the client was skipped/);
  });

  it('change nothing when they are refused', async () => {
    const mutator = new Mutator('arguments');
    await stop();
    let [{ looks, changes }, before] = [await samples(), await state()];
    for (const round of mutator.rounds(75, Number)) {
      const [command, args] = mutator.pick(round % 3 ? looks : changes);
      const request: Request = [command, mutator.json(args)];
      const accepted = await send(request);
      if (round % 3) continue;
      // A restart has ended the old run by the time that it finds the new program missing.
      if (accepted || command === 'restart') {
        await restart();
        [{ looks, changes }, before] = [await samples(), await state()];
      } else assert.deepEqual(await state(), before, JSON.stringify(request));
    }
  });

  /** Returns to the first stop from wherever the session is. */
  async function restart() {
    await editor.ask('terminate');
    for (const kind of ['Function', 'Instruction', 'Data', 'Exception']) await editor.ask(`set${kind}Breakpoints`);
    await editor.ask('evaluate', { expression: '-exec delete', context: 'repl' });
    await editor.ask('setBreakpoints', BREAKPOINTS);
    editor.skipEvents();
    assert.match(await editor.go('restart', { arguments: LAUNCH }), /^breakpoint in mandelbrot mandelbrot.cu:45/);
  }

  it('are all answered in any order, with no waiting and with stale handles', async () => {
    const mutator = new Mutator('order');
    await stop();
    const first = await editor.view('Locals');
    for (const round of mutator.rounds(3, Number)) {
      const requests = Object.values(await samples()).flat();
      const answers = [];
      for (let left = 30; left > 0; left--) {
        const request = mutator.pick(requests);
        answers.push(send(request), mutator.below(4) === 0 && send(request));
        if (mutator.below(1 + (round % 8)) === 0) await answers.at(-2);
      }
      await Promise.all(answers);
      await restart();
      assert.deepEqual(await editor.view('Locals'), first);
    }
  });
});
