import { join } from 'node:path';
import { chromium, type Browser } from 'playwright-core';
import { BRIEFLY, Editor, PATIENCE_MS } from './editor';
import { requireCommand, startServer, type Server } from './server';

const OFFLINE = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

async function load(editor: Editor, host: string, folder: string, file: string): Promise<void> {
  const { page } = editor;
  const payload = JSON.stringify([['openFile', `vscode-remote://${host}${encodeURI(join(folder, file))}`]]);
  await page.goto(`http://${host}/?folder=${encodeURIComponent(folder)}&payload=${encodeURIComponent(payload)}`);
  await page.locator('.editor-instance .view-line').first().waitFor();
  const sidebar = page.locator('.part.sidebar');
  await editor.retry(async () => {
    await page.keyboard.press('Control+Shift+D');
    await page.locator('.activitybar .checked .codicon-run-view-icon').waitFor(BRIEFLY);
  });
  // Once the extension host is up, the Run and Debug view offers a way to start.
  await sidebar.getByText('To customize Run and Debug').or(sidebar.locator('.start-debug-action-item')).waitFor();
  await page.locator('.tab.active').click();
}

/** Gives a function that opens a file in a new window, which lasts until the test ends, unless `shared`. */
export function useEditor(
  suite: Mocha.Suite,
  options: { trustEverything: boolean; shared?: boolean },
): (folder: string, file: string) => Promise<Editor> {
  let server: Server | undefined;
  let browser: Browser | undefined;
  let editor: Editor | undefined;

  suite.timeout(5 * PATIENCE_MS);
  before(async () => {
    const executablePath = requireCommand('chromium', 'sudo apt install chromium');
    server = await startServer(options);
    browser = await chromium.launch({ executablePath, args: OFFLINE });
  });
  afterEach(async function () {
    if (this.currentTest?.isFailed()) await editor?.screenshot(`failed ${this.currentTest.title}`);
    if (options.shared) return;
    await editor?.page.close();
    editor = undefined;
  });
  after(async () => {
    await browser?.close();
    await server?.stop();
  });

  return async (folder, file) => {
    const page = await browser!.newPage({ viewport: { width: 1500, height: 1200 } });
    page.setDefaultTimeout(PATIENCE_MS);
    editor = new Editor(page, folder);
    await load(editor, server!.host, folder, file);
    return editor;
  };
}
