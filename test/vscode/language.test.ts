import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../scripts/root';
import { folderWith } from '../support/cli';
import { useEditor } from './editor';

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
  this.timeout(180_000);
  const open = useEditor({ trustEverything: true });

  it('reads PTX, follows a .loc, and shows the costs and the PTX of source lines', async () => {
    const source = readFileSync(join(ROOT, 'examples/transpose.cu'));
    const editor = await open(folderWith({ 'twice.ptx': PTX, 'transpose.cu': source }), 'twice.ptx');
    const { page } = editor;
    const token = (text: string | RegExp) =>
      page.locator('.editor-instance .view-line span span', { hasText: text }).first();
    const goTo = async (place: string) => {
      await page.keyboard.press('Control+G');
      await page.keyboard.type(`${place}\n`);
    };
    const hoverAt = async (place: string, text: string) => {
      await goTo(place);
      await page.keyboard.press('Control+K');
      await page.keyboard.press('Control+I');
      await editor.sees('.monaco-hover:visible', text);
    };

    await page.locator('.squiggly-error').waitFor();
    await page.locator('.squiggly-warning').waitFor();
    const colour = (text: RegExp) => token(text).evaluate((span) => getComputedStyle(span).color);
    const colours = await Promise.all([/^mad$/, /^\.wide$/, /^\.u32$/, /^%value$/, /^100$/].map(colour));
    assert.equal(new Set(colours).size, colours.length);
    await hoverAt('18:6', 'Reads through a cache');
    await editor.screenshot('ptx hover');
    await page.keyboard.press('Escape');

    await goTo('16:14');
    await page.keyboard.press('F12');
    await editor.sees('.statusbar-item', 'Ln 22, Col 1');
    await editor.sees('.breadcrumbs-control', 'twice');
    await page.keyboard.press('End');
    await page.keyboard.type('\nshfl.sync.');
    await editor.sees('.suggest-widget .monaco-list-row', '.bfly');
    await editor.screenshot('ptx completion');
    await page.keyboard.press('Escape');
    await editor.command('File: Revert File');

    await goTo('12:12');
    await editor.command('Open Link');
    await editor.sees('.tab.active', 'transpose.cu');
    await editor.sees('.statusbar-item', 'Ln 11, Col 3');

    await editor.command('warpstep: Profile CUDA File');
    await editor.sees('.repl', 'padded: 1 launch');
    const remarks = () =>
      page
        .locator('.editor-instance .view-line [class*="TextEditorDecorationType"]')
        .evaluateAll((spans) => spans.map((span) => getComputedStyle(span, '::after').content.replace(/\s/g, ' ')));
    const worded = async () => (await remarks()).filter((text) => /^".+"$/.test(text)).sort();
    await editor.until(async () => (await worded()).length > 0, 'the remarks');
    const clean = '"coalesced · no conflicts"';
    assert.deepEqual(await worded(), [clean, clean, clean, '"load: 32-way bank conflict"', '"store: 8× sectors"']);
    await page.locator('.tab.active').click();
    await hoverAt('21:5', '15,872 bank conflicts');
    await editor.screenshot('profile');
    await page.keyboard.press('Escape');

    await editor.command('warpstep: Show Optimised PTX for This Line');
    await editor.sees('.tab', 'transpose.cu.optimised.ptx');
    await editor.sees('.view-line', 'ld.shared.f32');
    await page.locator('.view-overlays [class*="TextEditorDecorationType"]').first().waitFor();
    await editor.screenshot('ptx of a line');
    await goTo('11');
    await editor.sees('.view-line', /\.loc\s+1\s11\s3/);

    await page.keyboard.type(' ');
    await editor.until(async () => (await worded()).length === 0, 'the remarks to go after an edit');
  });
});
