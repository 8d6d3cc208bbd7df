import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { folderWith } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { Marked, program, withEditor, type Editor } from '../support/dap';

const flow = program('flow.cu');
const watched = program('watched.cu');
const square = program('square.ptx');
const SQUARES = { grid: 1, block: 8, params: ['u32[8]'] };

describe('the machine under the source', () => {
  let editor: Editor;
  withEditor((opened) => (editor = opened));

  async function disassemble(offset: number, count: number): Promise<DebugProtocol.DisassembledInstruction[]> {
    const [{ instructionPointerReference: memoryReference }] = await editor.frames();
    const args = { memoryReference, instructionOffset: offset, instructionCount: count };
    return (await editor.ask('disassemble', args)).instructions;
  }

  const current = async () => (await disassemble(0, 1))[0];

  async function stepInstruction(command: string): Promise<string> {
    await editor.go(command, { granularity: 'instruction' });
    return (await current()).instruction;
  }

  async function referenceOf(expression: string): Promise<string> {
    return (await editor.ask('evaluate', { expression, frameId: (await editor.frame()).id })).memoryReference;
  }

  async function readWords(memoryReference: string, count: number, offset = 0): Promise<number[]> {
    const { data } = await editor.ask('readMemory', { memoryReference, offset, count: 4 * count });
    return [...new Int32Array(new Uint8Array(Buffer.from(data, 'base64')).buffer)];
  }

  const base64 = (...words: number[]) => Buffer.from(Int32Array.from(words).buffer).toString('base64');

  it('disassembles in the order of the text, with a row for each address asked for', async () => {
    await editor.debug(square, ['first'], SQUARES);
    const rows = await disassemble(-1, 14);
    const text = readFileSync(square.path, 'utf8')
      .split('\n')
      .slice(square.line('first') - 1);
    const expected = text.flatMap((line) => /^\s*([a-z@].*;)/.exec(line)?.[1] ?? []);
    assert.deepEqual(
      rows.map(({ instruction }) => instruction),
      ['', ...expected, '', ''],
    );
    assert.deepEqual(
      rows.map(({ address }) => Number(address) - Number(rows[0].address)),
      [...rows.keys()],
    );
    assert.deepEqual(
      [rows[0].presentationHint, rows[2].symbol, rows[2].line],
      ['invalid', 'squares', square.line('tid')],
    );
    assert.equal((await disassemble(-5000, 5001)).at(-1)!.instruction, expected[0]);
    await assert.rejects(disassemble(0, 1e9), /Cannot disassemble/);
  });

  it('finds the source of PTX that was built elsewhere', async () => {
    const ptx = `.version 8.0\n.target sm_89\n.address_size 64\n.file 1 "C:\\\\ci\\\\src\\\\k.cu"\n.file 2 "/ci/src-old/k.cu"
      .entry k() {\n.reg .b32 %r<2>;\n.loc 1 2 1\nmov.u32 %r1, 1;\n.loc 2 1 1\nret;\n}`;
    const cwd = folderWith({ 'k.ptx': ptx, 'k.cu': 'void k() {\n  int a = 1; // @here\n}\n' });
    const sourceFileMap = { 'C:\\ci': '/nowhere', 'C:\\ci\\src\\': '.', '/ci/src': '.' };
    await editor.load('k.ptx', { cwd, sourceFileMap, grid: 1, block: 1 });
    await editor.breakAt(new Marked(join(cwd, 'k.cu')), ['here']);
    assert.equal(await editor.go('configurationDone'), 'breakpoint in k @here');
    assert.equal((await disassemble(1, 1))[0].location!.path, '/ci/src-old/k.cu');
  });

  it('steps over a line that begins with inlined code, and then into it', async () => {
    const inlined = (line: number) => `.loc 1 1 1, function_name $name, inlined_at 1 ${line} 1`;
    const ptx = `.version 8.0\n.target sm_89\n.address_size 64\n.file 1 "k.cu"
      .entry k() {\n.reg .b32 %r<2>;\n.loc 1 2 1\nmov.u32 %r1, 1;
      ${[3, 4].map((line) => `.loc 1 ${line} 1\n${inlined(line)}\nadd.u32 %r1, %r1, 1;\nadd.u32 %r1, %r1, 1;`).join('\n')}
      .loc 1 5 1\nret;\n}\n.section .debug_str {\n$name:\n.b8 102, 0\n}`;
    const cwd = folderWith({ 'k.ptx': ptx, 'k.cu': 'f // @inner\n// @first\n// @second\n// @third\n}\n' });
    await editor.load('k.ptx', { cwd, grid: 1, block: 1, stopOnEntry: true });
    await editor.go('configurationDone');
    assert.deepEqual(await editor.repeat('next', 2), ['step in k @second', 'step in k @third']);
    assert.equal(await editor.go('stepIn'), 'step in f @inner');
  });

  describe('in CUDA', () => {
    needsCompiler();

    it('steps by instruction, into a call or over it', async () => {
      await editor.debug(flow, { call: { condition: 'threadIdx.x == 0' } });
      const rows = (await disassemble(0, 40)).map(({ instruction }) => instruction);
      const call = rows.findIndex((row) => row.startsWith('call'));
      assert.match(rows[call], /^call\S* \(retval0\), \w*twice\w*, \( param0 \);$/);
      assert.equal((await current()).line, flow.line('call'));
      for (let i = 1; i <= call + 1; i++) assert.equal(await stepInstruction('next'), rows[i]);
      await editor.go();
      for (let i = 1; i <= call + 1; i++) await stepInstruction('stepIn');
      assert.match((await current()).symbol!, /^twice/);
      assert.equal(await stepInstruction('stepOut'), rows[call + 1]);
    });

    it('stops at an instruction, with a condition', async () => {
      await editor.debug(flow, ['sum']);
      await editor.breakAt(flow, []);
      const rows = await disassemble(0, 60);
      const offset = rows.findLastIndex(({ line }) => line === flow.line('loop')) - 1;
      const breakpoints = [
        { instructionReference: rows[0].address, offset, condition: 'i == 2 && threadIdx.x == 40' },
        { instructionReference: '0x1' },
      ];
      const [good, bad] = (await editor.ask('setInstructionBreakpoints', { breakpoints })).breakpoints;
      assert.deepEqual([good.verified, bad.message], [true, 'There is no instruction at 0x1 that can ever run.']);
      assert.equal(await editor.go(), 'instruction breakpoint in flow @loop');
      assert.deepEqual([(await current()).address, await editor.print('t')], [rows[offset].address, '40']);
    });

    it("runs to a line in the focus lane, past other warps' breakpoints", async () => {
      await editor.debug(flow, ['first']);
      await editor.ask('warpstep/focus', { lane: 3 });
      await editor.nextStop();
      const runTo = (marker: string) => editor.go('warpstep/runTo', { source: flow, line: flow.line(marker) });
      await assert.rejects(runTo('host'), /no device code/);
      assert.equal(await runTo('other'), 'step in flow @other');
      assert.equal(await editor.print('t'), '3');
      await editor.breakAt(flow, []);
      assert.equal(await runTo('halve'), 'step in halve @halve');
    });

    it('goes on to the next block, and the next launch', async () => {
      await editor.debug(flow, ['sum']);
      assert.equal(await editor.go('warpstep/runTo', { next: 'block' }), 'step in flow @first');
      assert.equal(await editor.print('blockIdx.x * 100 + threadIdx.x'), '100');
      assert.equal(await editor.go('warpstep/runTo', { next: 'block' }), 'step in halve @halve');
      await editor.go('restart');
      assert.equal(await editor.go('warpstep/runTo', { next: 'launch' }), 'step in halve @halve');
      assert.equal(await editor.go('warpstep/runTo', { next: 'launch' }), 'exited 0');
    });

    it('jumps forwards and back within a function, and nowhere else', async () => {
      const targets = (marker: string) => editor.ask('gotoTargets', { source: flow, line: flow.line(marker) });
      const jump = async (marker: string) => editor.go('goto', { targetId: (await targets(marker)).targets[0].id });
      await editor.debug(flow, { if: { hitCondition: '1' } });
      assert.equal(await editor.print('sum'), '3');
      assert.equal(await jump('for'), 'goto in flow @for');
      await editor.go('warpstep/runTo', { source: flow, line: flow.line('if') });
      assert.equal(await editor.print('sum'), '6');
      await assert.rejects(targets('halve'), /is in flow, and cannot jump out of it/);
      assert.equal(await jump('call'), 'goto in flow @call');
      assert.equal(await editor.go('next'), 'step in flow @barrier');
      assert.equal((await editor.view('Lanes')).sum, 'all 6');
      assert.equal(await editor.go(), 'exited 0');
    });

    it("reads and writes global memory, and a lane's own", async () => {
      await editor.debug(flow, { other: { condition: 'threadIdx.x == 2' } });
      assert.deepEqual(await readWords(await referenceOf('slots'), 3, 4), [2, 4, 6]);
      const lanes = await editor.children(await editor.open('Lanes', 't'));
      assert.deepEqual(await readWords(lanes[9].memoryReference!, 1), [9]);
      const out = await referenceOf('out');
      await editor.ask('writeMemory', { memoryReference: out, offset: 4 * 127, data: base64(7, 8) });
      assert.equal(await editor.print('out[127]@2'), '{7, 8}');
      const past = { memoryReference: out, offset: 4 * 128 };
      await assert.rejects(editor.ask('writeMemory', { ...past, data: base64(1, 2) }), /only 4 remain/);
      const { data, unreadableBytes } = await editor.ask('readMemory', { ...past, count: 12 });
      assert.deepEqual([data, unreadableBytes], [base64(8), 8]);
      assert.deepEqual(await readWords('0x0', 4), []);
      await assert.rejects(readWords('out', 1), /not an address/);
    });

    it("keeps the backtrace when all of a thread's local memory is overwritten", async () => {
      await editor.debug(watched, { round: { condition: 'threadIdx.x == 5', hitCondition: '1' } });
      const memoryReference = await referenceOf('&result');
      let offset = 0;
      while ((await readWords(memoryReference, 1, offset - 4)).length > 0) offset -= 4;
      const stack = await readWords(memoryReference, 1024, offset);
      await editor.ask('writeMemory', { memoryReference, offset, data: base64(...stack.fill(0x41414141)) });
      const [, caller] = await editor.frames();
      assert.equal((await editor.ask('evaluate', { expression: 'sum', frameId: caller.id })).result, `${0x41414141}`);
      assert.equal(await editor.print('value'), `${0x41414141}`);
      assert.deepEqual(await editor.backtrace(), ['triple @round', 'work @table']);
      assert.equal(await editor.go('stepOut'), 'step in work @table');
    });
  });
});
