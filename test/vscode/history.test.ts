import { readFileSync } from 'node:fs';
import { folderWith } from '../support/cli';
import { program } from '../support/dap';
import { useEditor } from './editor';

const history = program('history.cu');

describe('going back in VS Code', function () {
  this.timeout(180_000);
  const open = useEditor({ trustEverything: true });

  it('steps back, finds a writer from the Variables pane, and visits a listed write', async () => {
    const editor = await open(folderWith({ 'history.cu': readFileSync(history.path, 'utf8') }), 'history.cu');
    const { page } = editor;
    const stopsAt = (marker: string) => editor.stopsAt('history.cu', history.line(marker));
    const choose = async (variable: string, item: string) => {
      await (await editor.variable(variable)).click({ button: 'right' });
      await page.getByRole('menuitem', { name: item }).hover();
      await editor.screenshot('history menu');
      await page.keyboard.press('Enter');
    };

    await editor.setBreakpoint(history.line('store'));
    await page.keyboard.press('F5');
    await stopsAt('store');
    await page.locator('.debug-toolbar .codicon-debug-step-back').click();
    await stopsAt('if');
    await page.locator('.debug-toolbar .codicon-debug-step-back').click();
    await stopsAt('for');
    await editor.shows('k', '2');

    await choose('sum', 'List Its Writes');
    await page.locator('.quick-input-list .monaco-list-row, .notification-list-item').first().waitFor();
    await editor.screenshot('history list of writes');
    const entry = await editor.sees('.quick-input-list .monaco-list-row', '189 → 190');
    await entry.click();
    await stopsAt('loop');
    await editor.shows('k', '1');

    await choose('i', 'Who Wrote This?');
    await stopsAt('index');
    await editor.sees('.repl', /thread \(0,0,0\) wrote i at/);
    await editor.screenshot('history who wrote');

    await editor.command('warpstep: Who Wrote This?');
    await editor.sees('.quick-input-message', 'A variable or an element');
    await page.locator('.quick-input-box input').fill('data[3]');
    await page.keyboard.press('Enter');
    await editor.sees('.notification-list-item', 'The host wrote data[3] with cudaMemcpy');
    await editor.screenshot('history host copy');
  });
});
