import { readFileSync } from 'node:fs';
import { folderWith } from '../support/cli';
import { program } from '../support/dap';
import { useEditor } from './suite';

const history = program('history.cu');

describe('going back in VS Code', function () {
  const open = useEditor(this, { trustEverything: true });

  it('steps back, finds a writer from the Variables pane, and visits a listed write', async () => {
    const editor = await open(folderWith({ 'history.cu': readFileSync(history.path, 'utf8') }), 'history.cu');
    const { page } = editor;
    const stopsAt = (marker: string) => editor.stopsAt('history.cu', history.line(marker));

    await editor.setBreakpoint(history.line('store'));
    await editor.start();
    await stopsAt('store');
    await page.locator('.debug-toolbar .codicon-debug-step-back').click();
    await stopsAt('if');
    await page.locator('.debug-toolbar .codicon-debug-step-back').click();
    await stopsAt('for');
    await editor.shows('k', '2');

    await editor.menu(editor.variable('sum'), 'List Its Writes');
    const entry = await editor.sees('.quick-input-list .monaco-list-row', '189 → 190');
    await editor.screenshot('history list of writes');
    await entry.click();
    await stopsAt('loop');
    await editor.shows('k', '1');

    await editor.menu(editor.variable('i'), 'Who Wrote This?');
    await stopsAt('index');
    await editor.sees('.repl', /thread \(0,0,0\) wrote i at/);
    await editor.screenshot('history who wrote');

    await editor.command('warpstep: Who Wrote This?');
    await editor.sees('.quick-input-message', 'A variable or an element');
    await editor.input.fill('data[3]');
    await editor.input.press('Enter');
    await editor.sees('.notification-list-item', 'The host wrote data[3] with cudaMemcpy');
    await editor.screenshot('history host copy');
  });
});
