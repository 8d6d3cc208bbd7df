import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/cli';
import { Marked, program, withEditor, type Editor } from '../support/dap';

const square = program('square.ptx');
const launch = { block: 32, params: ['i32[64]'] };

describe('debugging a .ptx file', () => {
  let editor: Editor;
  withEditor((opened) => (editor = opened));

  it('moves a breakpoint to an instruction, but not into the next function', async () => {
    await editor.load(square, launch);
    const [, outside] = await editor.breakAt(square, ['declaration', 'between']);
    assert.equal(await editor.go('configurationDone'), 'breakpoint in squares @first');
    assert.equal(editor.latest(outside).verified, false);
    assert.equal(await editor.go('next'), 'step in squares @tid');
  });

  it('steps by instruction: in, out and over', async () => {
    await editor.debug(square, ['call'], launch);
    assert.deepEqual(await editor.repeat('stepIn', 2), ['step in square @load', 'step in square @multiply']);
    assert.deepEqual(await editor.backtrace(), ['square @multiply', 'squares @call']);
    assert.equal(await editor.go('stepOut'), 'step in squares @returned');
    await editor.go('restart');
    assert.equal(await editor.go('next'), 'step in squares @returned');
  });

  it('opens a register into its lanes, and changes one', async () => {
    await editor.debug(square, { offset: { condition: '%r2 == 49' } }, launch);
    assert.equal((await editor.view('Warp')).lane, '7');
    const variablesReference = await editor.open('Registers', '%r2');
    const lanes = await editor.children(variablesReference);
    assert.deepEqual(
      lanes.map(({ value }) => value),
      Array.from({ length: 32 }, (_, lane) => `${lane * lane}`),
    );
    assert.equal(
      (await editor.ask('setVariable', { variablesReference, name: lanes[3].name, value: '-5' })).value,
      '-5',
    );
    await editor.watch({ variablesReference: await editor.open('Global', 'out'), name: '[3]' });
    assert.equal(await editor.go(), 'data breakpoint in squares @store');
    assert.equal(
      editor.lastStop.text,
      `block (0,0,0) thread (3,0,0) wrote out[3] at square.ptx:${square.line('store')}: 0 → -5`,
    );
  });

  it('stops at what cannot be emulated, and then ends', async () => {
    assert.equal(await editor.debug(square, [], { ...launch, block: 64 }), 'exception in squares @unsupported');
    assert.match((await editor.ask('exceptionInfo')).description, /wgmma/);
    assert.equal(await editor.go(), 'exited 125');
    assert.match(editor.output('console'), /wgmma/);
  });

  function withLines(files: Record<string, string>): Marked {
    const text = readFileSync(square.path, 'utf8')
      .replace('  ld.param.u64', '.loc 1 1 1\n$&')
      .replace('  mul.wide', '.loc 1 2 1\n$&');
    return new Marked(join(folderWith({ 'square.ptx': `${text}.file 1 "square.py"\n`, ...files }), 'square.ptx'));
  }

  it('shows the source that .loc names, until a breakpoint in the PTX is hit', async () => {
    const ptx = withLines({ 'square.py': 'square() // @one\nstore() // @two\n' });
    assert.equal(await editor.debug(ptx, ['store'], { ...launch, stopOnEntry: true }), 'entry in squares @one');
    assert.equal(await editor.go('next'), 'step in squares @two');
    assert.equal(await editor.go(), 'breakpoint in squares @store');
    assert.equal(await editor.go('next'), 'step in squares @after');
  });

  it('shows the PTX when that source is not on this machine', async () => {
    assert.equal(await editor.debug(withLines({}), [], { ...launch, stopOnEntry: true }), 'entry in squares @first');
    assert.equal(await editor.go('next'), 'step in squares @tid');
  });
});
