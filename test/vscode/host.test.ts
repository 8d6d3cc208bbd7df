import { readFileSync } from 'node:fs';
import { HOST } from '../gdb/support';
import { folderWith } from '../support/cli';
import { needsGdb } from '../support/compiler';
import { useEditor } from './suite';

describe('VS Code, in host code', function () {
  needsGdb();
  const open = useEditor(this, { trustEverything: true });

  it('stops on the host, steps into the kernel, and lists calls and allocations', async () => {
    const editor = await open(folderWith({ 'host.cu': readFileSync(HOST.path) }), 'host.cu');
    const { page } = editor;
    await editor.setBreakpoint(HOST.line('launch'));
    await editor.start();
    await editor.stopsAt('host.cu', HOST.line('launch'));
    await editor.shows('[3]', '3', 'job', 'data');
    await editor.screenshot('host frame');

    await page.keyboard.press('F11');
    await editor.stopsAt('host.cu', HOST.line('kernel'));
    await editor.shows('factor', '1.5');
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
