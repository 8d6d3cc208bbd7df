import assert from 'node:assert/strict';
import { join } from 'node:path';
import { folderWith } from '../support/cli';
import { withEditor, type Editor } from '../support/dap';
import { entry, HEADER } from '../support/kernel';

describe("the debugger's limits", () => {
  let editor: Editor;
  withEditor((given) => (editor = given));

  it('refuse a request, and leave the stop as it was', async () => {
    const folder = folderWith({ 'a.ptx': HEADER + entry(['out'], 'st.global.u32 [%out], 7;') });
    await editor.load(join(folder, 'a.ptx'), { params: ['u8[20000000]'], stopOnEntry: true });
    const stop = await editor.go('configurationDone');
    const [{ memoryReference }] = await editor.children(await editor.open('Global'));
    const parenthesised = (depth: number) => `${'('.repeat(depth)}1${')'.repeat(depth)}`;
    const sum = (length: number) => `${'1+'.repeat(999)}1`.padEnd(length, '0');

    assert.equal(await editor.print(sum(2000)), '1009');
    await assert.rejects(editor.print(sum(2001)), /can have 2000 characters/);
    assert.equal(await editor.print(parenthesised(90)), '1');
    await assert.rejects(editor.print(parenthesised(101)), /can nest 100 deep/);
    await assert.rejects(editor.ask('readMemory', { memoryReference, count: 2 ** 24 + 1 }), /limit is 16777216/);
    await assert.rejects(editor.ask('disassemble', { memoryReference, instructionCount: 100_001 }), /0 to 100000/);
    await assert.rejects(editor.print(`\`x/65537 ${memoryReference}`, 'repl'), /from 1 to 65536/);
    const name = `*(int *)${memoryReference}`;
    await assert.rejects(editor.ask('warpstep/listWrites', { name, limit: 10_001 }), /1 to 10000 writes/);

    assert.equal(`entry in ${(await editor.backtrace())[0]}`, stop);
    assert.equal(await editor.go(), 'exited 0');
  });
});
