import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../scripts/root';
import { folderWith } from '../support/cli';
import { BRIEFLY } from './editor';
import { useEditor } from './suite';

const PTX = `.version 8.5
.target sm_89
.address_size 64

// Doubles each element.
.visible .entry _Z5twicePf(.param .u64 data)
{
    .reg .pred %p;
    .reg .b32 %r<2>;
    .reg .b64 %rd<2>;
    .reg .f32 %value;
    .loc 1 11 3
    ld.param.u64 %rd0, [data];
    mov.u32 %r0, %tid.x;
    setp.ge.u32 %p, %r0, 100;
    @%p bra done;
    mad.wide.u32 %rd1, %r0, 4, %rd0;
    ld.global.nc.f32 %value, [%rd1];
    mul.f32 %value, %value, 0f40000000;
    st.global.f32 [%r0], %rd1, 1;
    elect.sync %r1|%p, -1;
done:
    ret;
}
.file 1 "transpose.cu"
`;

describe('VS Code, with PTX and a profile', function () {
  const open = useEditor(this, { trustEverything: true });

  it('reads PTX, follows a .loc, and shows the costs and the PTX of source lines', async () => {
    const source = readFileSync(join(ROOT, 'examples/transpose.cu'));
    const editor = await open(folderWith({ 'twice.ptx': PTX, 'transpose.cu': source }), 'twice.ptx');
    const { page } = editor;
    const token = (text: string | RegExp) =>
      page.locator('.editor-instance .view-line span span', { hasText: text }).first();
    const hoverAt = (line: number, column: number, text: string) =>
      editor.retry(async () => {
        await editor.goTo(line, column);
        await page.keyboard.press('Control+K');
        await page.keyboard.press('Control+I');
        await editor.sees('.monaco-hover:visible', text, BRIEFLY);
      });

    await page.locator('.squiggly-error').waitFor();
    await page.locator('.squiggly-warning').waitFor();
    const colour = (text: RegExp) => token(text).evaluate((span) => getComputedStyle(span).color);
    const kinds = [/^mad$/, /^\.wide$/, /^\.u32$/, /^%value$/, /^100$/];
    await editor.becomes(async () => new Set(await Promise.all(kinds.map(colour))).size, kinds.length);
    await hoverAt(18, 6, 'Reads through a cache');
    await editor.screenshot('ptx hover');
    await page.keyboard.press('Escape');

    await editor.goTo(16, 14);
    await page.keyboard.press('F12');
    await editor.sees('.statusbar-item', 'Ln 22, Col 1');
    await editor.sees('.breadcrumbs-control', 'twice');
    await page.keyboard.press('End');
    await page.keyboard.type('\nshfl.sync.');
    await editor.complete('.bfly');
    await editor.screenshot('ptx completion');
    await page.keyboard.press('Escape');
    await editor.command('File: Revert File');
    await page.locator('.tab.dirty').waitFor({ state: 'detached' });

    // The editor asks for links again a while after each edit.
    await editor.retry(async () => {
      if (await editor.find('.tab', 'transpose.cu').isVisible()) return;
      await editor.goTo(12, 12);
      await editor.command('Open Link');
      await editor.sees('.tab', 'transpose.cu', BRIEFLY);
    });
    await editor.sees('.tab.active', 'transpose.cu');
    await editor.sees('.statusbar-item', 'Ln 11, Col 3');

    await editor.command('warpstep: Profile CUDA File');
    await editor.sees('.repl', 'padded: 1 launch');
    const remarks = () =>
      page
        .locator('.editor-instance .view-line [class*="TextEditorDecorationType"]')
        .evaluateAll((spans) => spans.map((span) => getComputedStyle(span, '::after').content.replace(/\s/g, ' ')));
    const worded = async () => (await remarks()).filter((text) => /^".+"$/.test(text)).sort();
    const clean = '"coalesced · no conflicts"';
    await editor.becomes(worded, [clean, clean, clean, '"load: 32-way bank conflict"', '"store: 8× sectors"']);
    await editor.sessionEnds();
    await hoverAt(21, 5, '15,872 bank conflicts');
    await editor.screenshot('profile');
    await page.keyboard.press('Escape');

    await editor.command('warpstep: Show Optimised PTX for This Line');
    await editor.sees('.tab', 'transpose.cu.optimised.ptx');
    await editor.sees('.view-line', 'ld.shared.f32');
    await page.locator('.view-overlays [class*="TextEditorDecorationType"]').first().waitFor();
    await editor.screenshot('ptx of a line');
    await editor.goTo(11);
    await editor.sees('.view-line', /\.loc\s+1\s11\s3/);

    await page.keyboard.type(' ');
    await editor.becomes(worded, []);
  });
});
