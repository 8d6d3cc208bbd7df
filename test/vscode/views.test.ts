import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { FrameLocator, Locator } from 'playwright-core';
import { parseNpy } from '../../adapter/host/kernel/npy';
import { ROOT } from '../../scripts/root';
import { folderWith } from '../support/cli';
import { BRIEFLY, type Editor } from './editor';
import { useEditor } from './suite';

const example = (name: string) => readFileSync(join(ROOT, 'examples', name), 'utf8');
const SETTINGS = {
  'breadcrumbs.enabled': false,
  'debug.toolBarLocation': 'commandCenter',
  'debug.showInStatusBar': 'never',
  'debug.openDebug': 'neverOpen',
};
const LAUNCHES = [
  {
    name: 'Squares',
    program: 'off-by-one.ptx',
    grid: 1,
    block: 1024,
    params: [`i32[${2 ** 24}]=-1`, 1023],
    stopOnEntry: true,
  },
  {
    name: 'No compiler',
    program: 'ripple.cu',
    env: { PATH: '', CC: null },
  },
].map((launch) => ({ type: 'warpstep', request: 'launch', internalConsoleOptions: 'neverOpen', ...launch }));

describe('VS Code, with the views', function () {
  const open = useEditor(this, { trustEverything: true, shared: true });
  const copies = ['ripple.cu', 'off-by-one.cu', 'off-by-one.ptx'].map((name) => [name, example(name)]);
  let folder: string;
  let editor: Editor;
  const violations: string[] = [];

  before(async () => {
    const files = [
      ...copies,
      ['.vscode/settings.json', JSON.stringify(SETTINGS)],
      ['.vscode/launch.json', JSON.stringify({ configurations: LAUNCHES })],
    ];
    folder = join(folderWith(Object.fromEntries(files.map(([name, text]) => [`kernels/${name}`, text]))), 'kernels');
    editor = await open(folder, '.vscode/launch.json');
    await editor.page.setViewportSize({ width: 1400, height: 800 });
    await run('View: Toggle Primary Side Bar Visibility');
    editor.page.on(
      'console',
      (message) =>
        void (/Content.Security.Policy.*default-src 'none'/.test(message.text()) && violations.push(message.text())),
    );
  });
  afterEach(() => assert.deepEqual(violations.splice(0), []));

  /** The page in front whose heading is this. */
  function view(heading: string): Promise<FrameLocator> {
    return editor.retry(async () => {
      for (const frame of await editor.page.locator('iframe.webview.ready:visible').all()) {
        // By name, since its place among the frames changes when another view opens or closes.
        const name = await frame.getAttribute('name', BRIEFLY);
        const page = editor.page.frameLocator(`iframe[name="${name}"]`).frameLocator('#active-frame');
        if (await page.getByRole('heading', { name: heading, exact: true }).isVisible()) return page;
      }
      assert.fail(`There is no view of ${heading}.`);
    });
  }

  const reads = (locator: Locator, expected: string[]) =>
    editor.becomes(async () => (await locator.allTextContents()).map((text) => text.trim()), expected);
  const run = (title: string) => editor.command(title);
  const launch = (name: string) => editor.open(`debug ${name}`, name);

  async function stop(): Promise<void> {
    await run('Debug: Stop');
    await editor.sessionEnds();
    await editor.find('.statusbar-item', 'thread (').waitFor({ state: 'hidden' });
  }

  async function tour(step: string, action: string): Promise<void> {
    await run('View: Close All Editors');
    await editor.becomes(() => editor.page.locator('.tab').count(), 0);
    await run('warpstep: Get Started with Examples');
    const button = await editor.retry(async () => {
      const entry = await editor.sees('.getting-started-step', step, BRIEFLY);
      if ((await entry.getAttribute('aria-expanded', BRIEFLY)) !== 'true') await entry.click(BRIEFLY);
      await entry.getByText(action).click({ trial: true, ...BRIEFLY });
      return entry.getByText(action);
    });
    await editor.screenshot(`walkthrough ${action}`);
    await button.click();
  }

  async function picture(name: string): Promise<void> {
    const walkthrough = editor.page.locator('.tab', { hasText: /Walkthrough|Welcome/ });
    if (await walkthrough.isVisible()) await walkthrough.click({ button: 'middle' });
    await editor.page.mouse.move(300, 10);
    await editor.page.locator('.workbench-hover').waitFor({ state: 'hidden' });
    await editor.screenshot(name);
  }

  /** Pictures the window in each kind of theme, and leaves it dark. */
  async function inEachTheme(name: string, page: FrameLocator): Promise<void> {
    await picture(name);
    const themes = { 'Light Modern': 'light', 'Dark High Contrast': 'high-contrast', 'Dark Modern': 'dark' };
    for (const [theme, kind] of Object.entries(themes)) {
      await run('Preferences: Color Theme');
      await editor.sees('.quick-input-list .monaco-list-row', 'Dark Modern');
      await editor.choose(theme, theme);
      await page.locator(`body.vscode-${kind}`).waitFor();
      if (kind !== 'dark') await editor.screenshot(`${name} ${kind}`);
    }
  }

  async function besideLines(text: string): Promise<void> {
    const spans = editor.page.locator('.editor-instance .view-line span span');
    const has = (nodes: Element[], wanted: string) =>
      nodes.some((node) =>
        (node.textContent + getComputedStyle(node, '::after').content).replace(/\s/g, ' ').includes(wanted),
      );
    await editor.retry(async () => assert.ok(await spans.evaluateAll(has, text), `${text} is not in the source.`));
  }

  /** A table ignores a key that comes before its rows. */
  const moves = (page: FrameLocator, key: string, selector: string, expected: string) =>
    editor.retry(async () => {
      await page.getByRole('grid').press(key, BRIEFLY);
      assert.equal((await page.locator(selector).last().textContent(BRIEFLY))?.trim(), expected);
    });

  const focusIs = (place: string) => editor.sees('.statusbar-item', place);

  it('shows the lanes of a divergent branch, and moves the focus', async () => {
    await tour('See every thread', 'Stop in a Kernel');
    const lanes = await view('ripple');
    // In row 2, dy is -30, so r < 31 for dx from -7 up.
    await focusIs('block (0,0,0) thread (25,2,0)');
    const [taken, other] = ['float wave', 'h = 0'].map((text) => editor.lineOf('ripple.cu', text));
    await reads(lanes.locator('.warp').nth(2).locator('.bar'), [`▸ ${taken}`, `◇ ${other}`]);
    await besideLines('▸ lanes 25-31');
    await besideLines('◇ lanes 0-24');
    await besideLines('dx = -7');
    await reads(lanes.locator('tr.focused .uninitialized'), ['?']);

    await run('Debug: Continue');
    await focusIs('thread (22,3,0)');
    await run('Debug: Step Over');
    await editor.becomes(() => lanes.locator('tr.focused .changed').count(), 1);
    assert.equal(await lanes.locator('tr.inactive .changed').count(), 0);
    const addColumn = async (expression: string) => {
      await lanes.getByLabel('Add a column').fill(expression);
      await lanes.getByLabel('Add a column').press('Enter');
      const remove = lanes.getByRole('button', { name: `Remove ${expression}` });
      await remove.waitFor();
      return remove;
    };
    const remove = await addColumn('"<b>" + 1');
    assert.equal(await lanes.locator('b').count(), 0);
    await remove.click();
    await addColumn('r < radius');
    await reads(lanes.locator('tr.focused td').nth(1), ['true']);
    await reads(lanes.locator('tr.inactive').last().locator('td').nth(1), ['false']);
    await inEachTheme('lanes', lanes);

    // The editor moves the keyboard to the source, and the view takes it back. A busy editor may not focus its frame.
    const movesTo = (place: string, gesture: () => Promise<void>) =>
      editor.retry(async () => {
        await lanes.locator('body').evaluate((body) => {
          body.dataset.keyboard = 'kept';
          addEventListener('blur', () => (body.dataset.keyboard = 'lost'), { once: true });
        });
        await gesture();
        await lanes.getByRole('button', { name: place }).waitFor(BRIEFLY);
        await editor.sees('.statusbar-item', place, BRIEFLY);
        await lanes.locator('body[data-keyboard=lost] :is(.grid, .warps):focus').waitFor(BRIEFLY);
      });
    const toEndOfRow = (part: string, row: number) => async () => {
      for (const key of ['Control+Home', ...Array(row).fill('ArrowDown'), 'End', 'Enter'])
        await lanes.locator(part).press(key);
    };
    await movesTo('thread (21,3,0)', () => lanes.getByRole('rowheader', { name: '21,3' }).click());
    await movesTo('thread (2,3,0)', toEndOfRow('.grid', 2));
    await movesTo('thread (0,5,0)', () =>
      lanes
        .locator('.warp-lanes')
        .nth(5)
        .click({ position: { x: 2, y: 4 } }),
    );
    await movesTo('thread (31,4,0)', toEndOfRow('.warps', 4));
    await (await focusIs('thread (31,4,0)')).click();
    await editor.choose('thread 30,3', 'Go to block (0,0,0) thread (30,3,0)');
    await (await focusIs('thread (30,3,0)')).click();
    await editor.choose('block 1,4 thread 3', 'Go to block (1,4,0) thread (3,0,0)');
    await focusIs('block (1,4,0) thread (3,0,0)');
    await besideLines('dx = 3');
  });

  it('leads from a NaN in a heat map to the thread that wrote it, and saves the buffer', async () => {
    const { page } = editor;
    await tour('Trace a wrong result', 'Open the Ripple');
    const height = await view('height');
    await height.getByRole('button', { name: '1 NaN or infinite' }).click();
    await reads(height.locator('.selected'), ['height[32][32] = nan']);

    await height.getByRole('button', { name: 'Save as .npy' }).click();
    await editor.sees('.quick-input-list .monaco-list-row', '.vscode');
    await editor.input.press('Enter');
    const { shape, bytes } = await editor.retry(async () => parseNpy(await readFile(join(folder, 'height.npy'))));
    assert.deepEqual([shape, Buffer.from(bytes).readFloatLE(4 * (64 * 32 + 32))], [[64, 64], NaN]);

    await editor.menu(height.locator('td.nan'), 'Who Wrote This');
    await focusIs('block (1,4,0) thread (0,0,0)');
    await besideLines('r = 0');
    await height.locator('.tally.changed').waitFor();

    for (let down = 0; down < 17; down++) await height.getByRole('grid').press('ArrowDown');
    await height.getByRole('button', { name: 'Break on Write' }).click();
    await height.locator('td.watched').waitFor();
    await run('Debug: Continue');
    await focusIs('block (1,6,0) thread (0,1,0)');
    await height.locator('td.watched.changed').waitFor();
    await height.getByRole('button', { name: 'Stop Breaking on Write' }).click();
    await height.locator('td.watched').waitFor({ state: 'detached' });
    await run('Debug: Continue');
    await page.locator('.statusbar-item', { hasText: 'thread (' }).waitFor({ state: 'hidden' });
    await height.locator('body[data-activity=stopped]').waitFor();
    await height.getByRole('button', { name: '1 NaN or infinite' }).click();
    await inEachTheme('buffer', height);
  });

  it('leads to a race and to a stray access', async () => {
    await tour('Catch a race', 'Run the Race');
    await editor.sees('.exception-widget', /write of tile\[64\].*read by thread \(63,0,0\)/);
    await reads((await view('reverse')).locator('tr.focused th'), ['64']);
    await picture('race');

    await tour('Stop on a stray access', 'Run the Stray Access');
    await editor.sees('.exception-widget', 'out[1000] is one past');
    await focusIs(`block (3,0,0) thread (${1000 - 3 * 256},0,0)`);
    await view('squares');
    await editor.screenshot('stray access with lanes');
    await stop();
  });

  it('reaches the last of 1,024 threads and of 16 million elements', async () => {
    await launch('Squares');
    await focusIs('block (0,0,0) thread (0,0,0)');
    await run('warpstep: Show Lanes');
    const lanes = await view('squares');
    await lanes.getByLabel('Rows').selectOption('block');
    await moves(lanes, 'Control+End', 'tbody th', '1023');
    await editor.screenshot('lanes of a large block');

    await run('View: Toggle Primary Side Bar Visibility');
    await editor.menu(editor.variable('out'), 'View Buffer');
    const out = await view('out');
    await moves(out, 'Control+End', '.selected', `out[${2 ** 24 - 1}] = -1`);
    await out.getByLabel('Type').selectOption('u16');
    await out.getByLabel('Shape').fill('*, count - 1021');
    await moves(out, 'Control+Home', '.selected', 'out[0][0] = 65535');
    await out.getByRole('grid').evaluate((grid) => (grid.scrollTop = grid.scrollHeight));
    await reads(out.locator('tbody th').last(), [`[${2 ** 24 - 1}]`]);
    await editor.screenshot('large buffer');
    await stop();
  });

  it('says how to install a missing compiler', async () => {
    await launch('No compiler');
    // An nvcc in its usual place is found with no PATH, and then it is the host compiler that is missing.
    const message = await editor.sees('.notification-toast', /Cannot find .* with: (conda|sudo apt) install/);
    await editor.screenshot('missing compiler');
    await message.getByRole('button', { name: 'Try the Examples' }).click();
    await editor.sees('.getting-started-step', 'Catch a race');
  });
});
