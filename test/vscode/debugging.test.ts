import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../scripts/root';
import { folderWith } from '../support/cli';
import { useEditor } from './suite';

/** Copies examples into a new folder, named as people name theirs. */
function folderOf(examples: string[], others: Record<string, string> = {}): string {
  const copies = examples.map((name) => [name, readFileSync(join(ROOT, 'examples', name), 'utf8')]);
  const files = [...copies, ...Object.entries(others)].map(([name, text]) => [`cours d'été/${name}`, text]);
  return join(folderWith(Object.fromEntries(files)), "cours d'été");
}

describe('VS Code', function () {
  const open = useEditor(this, { trustEverything: true });

  it('stops in a kernel on F5, shows its lanes, and hits data breakpoints', async () => {
    const editor = await open(folderOf(['reduce.cu']), 'reduce.cu');
    const { page } = editor;
    const line = (text: string) => editor.lineOf('reduce.cu', text);

    await editor.setBreakpoint(line('partial[t] = i < count'));
    await editor.start();
    await editor.stopsAt('reduce.cu', line('partial[t] = i < count'));
    await editor.sees('.repl', 'Summing 1024 numbers');
    await editor.shows('count', '1024');
    await editor.screenshot('breakpoint');
    // The Variables pane needs the room, since a list has no elements for the rows out of sight.
    await page.getByRole('button', { name: 'Watch Section' }).click();

    // One register holds threadIdx.x, so in the first warp each lane shows its own number.
    await editor.collapse('Locals');
    await editor.shows(/^%/, /./, 'Registers');
    await editor.screenshot('registers');
    const threadIndex = await editor.sees('.debug-variables .monaco-list-row', /%r\d+ =\s*0…31/);
    await threadIndex.click();
    await editor.shows('lane 0', '0');
    for (let lane = 0; lane < 32; lane++) {
      await page.keyboard.press('ArrowDown');
      await editor.shows(`lane ${lane}`, `${lane}`);
    }
    await editor.screenshot('lanes of a register');
    await page.keyboard.press('Home');
    await editor.collapse('Registers');

    await editor.removeBreakpoints();
    const elementIs = (value: string) => editor.shows('[3]', value, 'Shared', 'partial', /^\[0\.\./);
    await elementIs('<uninitialized>');
    await editor.breakOnChange('[3]');
    await page.keyboard.press('F5');
    await editor.sees('.repl', /partial\[3\].* <uninitialized> → 4/);
    await elementIs('4');
    await page.keyboard.press('F5');
    await editor.stopsAt('reduce.cu', line('partial[t] += '));
    await elementIs(`${4 + 68}`);
    await editor.screenshot('data breakpoint on shared memory');

    await editor.removeBreakpoints();
    await editor.collapse('Shared');
    await editor.shows('total', '0', 'Global');
    await editor.breakOnChange('total');
    await page.keyboard.press('F5');
    await editor.stopsAt('reduce.cu', line('atomicAdd'));
    await editor.sees('.repl', /total.* 0 → 8256/);
    await editor.shows('total', '8256', 'Global');
    await editor.screenshot('data breakpoint on global memory');

    await editor.removeBreakpoints();
    await page.keyboard.press('F5');
    await editor.sees('.repl', `sum = ${(1024 * 1025) / 2}`);
    await editor.sessionEnds();
    await editor.screenshot('finished');
  });

  it('stops on a stray access, from the Debug button', async () => {
    const editor = await open(folderOf(['off-by-one.cu']), 'off-by-one.cu');
    await editor.page.getByRole('button', { name: 'Debug CUDA File' }).click();
    await editor.stopsAt('off-by-one.cu', editor.lineOf('off-by-one.cu', 'out[i] ='));
    await editor.shows('i', '1000');
    await editor.sees('.exception-widget', 'invalid-access');
    await editor.screenshot('stray access');
    await editor.command('Problems: Focus on Problems View');
    await editor.sees('.markers-panel .monaco-list-row', 'out[1000] is one past');
    await editor.sees('.markers-panel .monaco-list-row', 'allocated here');
    await editor.screenshot('problems');

    // No file is active while a view has the keyboard.
    await editor.command('warpstep: Show Lanes');
    await editor.command('Debug: Stop');
    await editor.sessionEnds();
    await editor.page.locator('.exception-widget').waitFor({ state: 'detached' });
    await editor.find('.tab', 'Lanes').click();
    await editor.sees('.editor-group-container.active .tab', 'Lanes');
    await editor.start();
    await editor.sees('.exception-widget', 'invalid-access');
  });

  it('saves the file and passes breakpoints by, from the Run button', async () => {
    const editor = await open(folderOf(['warp-scan.cu']), 'warp-scan.cu');
    const { page } = editor;
    await editor.setBreakpoint(editor.lineOf('warp-scan.cu', 'sum += before'));
    await editor.goTo(editor.lineOf('warp-scan.cu', 'int main'));
    await page.keyboard.press('End');
    await page.keyboard.insertText(' puts("typed just now");');
    await page.locator('.tab.dirty').waitFor();
    await page.getByRole('button', { name: 'Run CUDA File' }).click();
    await editor.sees('.repl', 'typed just now');
    await editor.sees('.repl', '1 + 2 + ... + 32 = 528');
  });

  it("links a compiler's error to its line, and stops in a header once it is mended", async () => {
    const folder = folderOf([], {
      'main.cu': '#include "twice.cuh"\n__global__ void k(int n) { twice(n); }\nint main() { k<<<1, 1>>>(21); }\n',
      'twice.cuh': '#pragma once\n\n__device__ int twice(int value) {\n  return 2 * valu\n  ;\n}\n',
    });
    const editor = await open(folder, 'main.cu');
    const { page } = editor;
    await editor.start();
    const dialog = await editor.sees('.monaco-dialog-box', /main\.cu/);
    await editor.screenshot('failed build');
    await dialog.getByRole('button', { name: 'Cancel' }).click();
    await editor.sessionEnds();

    const error = await editor.sees('.repl .monaco-list-row', 'identifier "valu" is undefined');
    await error.locator('.source').click();
    await editor.sees('.tab.active', 'twice.cuh');
    await editor.sees('.statusbar-item', 'Ln 4,');
    await page.locator('.squiggly-error').waitFor();
    await editor.screenshot('compiler error');

    await editor.goTo(4);
    await page.keyboard.press('End');
    await page.keyboard.insertText('e');
    await editor.setBreakpoint(4);
    await (await editor.sees('.tab', 'main.cu')).click();
    await editor.sees('.view-line', '__global__');
    await editor.start();
    await editor.stopsAt('twice.cuh', 4);
    await editor.shows('value', '21');
    await editor.becomes(() => page.locator('.squiggly-error').count(), 0);
  });

  it('asks how to launch a .ptx file, and stops in it', async () => {
    const ptx = [
      ...['.version 8.0', '.target sm_89', '.address_size 64'],
      '.visible .entry idle() { ret; }',
      '.visible .entry store(.param .u64 out, .param .u32 value) {',
      '  .reg .u64 %address; .reg .u32 %value;',
      '  ld.param.u64 %address, [out];',
      '  ld.param.u32 %value, [value];',
      '  st.global.u32 [%address], %value;',
      '  ret;',
      '}',
    ];
    const editor = await open(folderOf([], { 'store.ptx': ptx.join('\n') }), 'store.ptx');
    const line = editor.lineOf('store.ptx', 'st.global');
    await editor.setBreakpoint(line);
    await editor.start();
    await (await editor.sees('.quick-input-list .monaco-list-row', 'store')).click();
    for (const [index, answer] of ['1', '4, 2', '0', 'u32[1]', '42'].entries()) {
      await editor.sees('.quick-input-title', `Launch store (${index + 1}/5)`);
      if (index === 3) await editor.screenshot('ptx question');
      await editor.input.fill(answer);
      await editor.input.press('Enter');
    }
    await editor.stopsAt('store.ptx', line);
    await editor.shows('%value', /\b42\b/, 'Registers');
    await editor.screenshot('ptx');
  });

  it('launches from launch.json, and completes attributes there', async () => {
    const launch = `{
  // Comments are allowed here.
  "configurations": [
    { "type": "warpstep", "request": "launch", "name": "Picture", "program": "mandelbrot.ptx",
      "grid": 3, "block": 20, "stopOnEntry": true,
    },
  ],
}`;
    const folder = folderOf(['mandelbrot.cu', 'mandelbrot.ptx'], { '.vscode/launch.json': launch });
    const editor = await open(folder, '.vscode/launch.json');
    const { page } = editor;
    await editor.goTo(editor.lineOf('.vscode/launch.json', 'stopOnEntry'));
    await page.keyboard.press('End');
    await editor.complete('compilerArgs');
    await editor.screenshot('completion');
    await page.keyboard.press('Escape');

    await editor.start();
    await editor.stopsAt('mandelbrot.cu', editor.lineOf('mandelbrot.cu', 'int row = '));
    await editor.sees('.tab.active', 'mandelbrot.cu');
    await editor.sees('.view-line', /int\srow\s=/);
  });
});
