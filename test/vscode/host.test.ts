import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { HOST } from '../gdb/support';
import { folderWith } from '../support/cli';
import { needsGdb } from '../support/compiler';
import { useEditor } from './editor';

describe('VS Code, in host code', function () {
  this.timeout(180_000);
  needsGdb();
  const open = useEditor({ trustEverything: true });

  it('stops on the host, steps into the kernel, and lists calls and allocations', async () => {
    const editor = await open(folderWith({ 'host.cu': readFileSync(HOST.path) }), 'host.cu');
    const { page } = editor;
    await editor.setBreakpoint(HOST.line('launch'));
    await page.keyboard.press('F5');
    await editor.stopsAt('host.cu', HOST.line('launch'));
    await editor.expand('job');
    await editor.expand('data');
    await editor.shows('[3]', '3');
    await editor.screenshot('host frame');

    await page.keyboard.press('F11');
    await editor.stopsAt('host.cu', HOST.line('kernel'));
    assert.equal(await editor.valueOf('factor'), '1.5');
    await page.keyboard.press('F5');
    await editor.stopsAt('host.cu', HOST.line('again'));

    await page.getByRole('button', { name: 'CUDA Allocations Section' }).click();
    await editor.sees('.monaco-list-row', new RegExp(`12 bytes\\s*managed · host.cu:${HOST.line('managed')}`));
    await page.getByRole('button', { name: 'CUDA Calls Section' }).click();
    const launch = await editor.sees('.monaco-list-row', 'launch 1: scale');
    await editor.screenshot('calls and allocations');
    await launch.locator('.label-name').click();
    await editor.stopsAt('host.cu', HOST.line('kernel'));
    await editor.shows('factor', '1.5');
    await editor.screenshot('back at a launch');
  });
});
