import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/cli';
import { useEditor } from './suite';

const LEAVES_A_MARK = `#include <cstdio>
__global__ void nothing() {}
int main() {
  nothing<<<1, 1>>>();
  fclose(fopen("mark", "w"));
  puts("left a mark");
}
`;

describe('VS Code, in a workspace that is not trusted', function () {
  const open = useEditor(this, { trustEverything: false });

  it('launches nothing until the user trusts it', async () => {
    const folder = folderWith({ 'mark.cu': LEAVES_A_MARK });
    const editor = await open(folder, 'mark.cu');
    const { page } = editor;
    await editor.sees('.statusbar-item', 'Restricted Mode');

    const ways = [() => editor.start(), () => page.getByRole('button', { name: 'Run CUDA File' }).click()];
    for (const launch of ways) {
      await launch();
      const dialog = await editor.sees('.monaco-dialog-box', 'Do you trust the authors');
      await editor.screenshot('untrusted');
      await dialog.getByRole('button', { name: 'Cancel' }).click();
      await dialog.waitFor({ state: 'detached' });
    }
    assert.equal(await page.locator('.debug-toolbar').isVisible(), false);
    assert.equal(existsSync(join(folder, 'mark')), false);

    await editor.start();
    await page.getByRole('button', { name: /^Trust.*Continue/ }).click();
    await editor.sees('.repl', 'left a mark');
    assert.equal(await page.locator('.repl').getByText('left a mark').count(), 1);
    assert.equal(existsSync(join(folder, 'mark')), true);
  });
});
