import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, type Browser, type Locator, type Page } from 'playwright-core';
import { ROOT } from '../../scripts/root';
import { requireCommand, startServer, type Server } from './server';

const OFFLINE = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

/** One window of VS Code, worked with mouse and keyboard. */
export class Editor {
  constructor(
    readonly page: Page,
    private readonly folder: string,
  ) {}

  /** The number of the first line of `file` that holds `text`. */
  lineOf(file: string, text: string): number {
    const lines = readFileSync(join(this.folder, file), 'utf8').split('\n');
    const index = lines.findIndex((line) => line.includes(text));
    assert.notEqual(index, -1, `${file} has no line with ${text}`);
    return index + 1;
  }

  private margin(line: number): Locator {
    const number = this.page.locator('.line-numbers', { hasText: new RegExp(`^${line}$`) });
    return this.page.locator('.editor-instance .margin-view-overlays > div', { has: number });
  }

  /** Clicks in the gutter, once the editor offers a breakpoint there. */
  async setBreakpoint(line: number): Promise<void> {
    const box = (await this.margin(line).boundingBox())!;
    const [x, y] = [box.x + 9, box.y + box.height / 2];
    await this.until(async () => {
      await this.page.mouse.move(x + 100, y);
      await this.page.mouse.move(x, y, { steps: 3 });
      return this.page.locator('.codicon-debug-hint').isVisible();
    }, 'the gutter to offer a breakpoint');
    await this.page.mouse.click(x, y);
  }

  async until(condition: () => Promise<boolean>, what: string): Promise<void> {
    for (let tries = 0; !(await condition()); tries++) {
      assert.ok(tries < 200, `Gave up waiting for ${what}`);
      await this.page.waitForTimeout(150);
    }
  }

  async sees(selector: string, text: string | RegExp): Promise<Locator> {
    const element = this.page.locator(selector, { hasText: text }).first();
    await element.waitFor();
    return element;
  }

  async stopsAt(file: string, line: number): Promise<void> {
    await this.sees('.debug-call-stack .stack-frame', new RegExp(`${file}\\s*${line}(:\\d+)?`));
  }

  /** The row of the Variables pane that has this name. */
  async variable(name: string | RegExp): Promise<Locator> {
    const label = this.page.locator('.name, .scope', { hasText: typeof name === 'string' ? startingWith(name) : name });
    const row = this.page.locator('.debug-variables .monaco-list-row', { has: label }).first();
    await row.waitFor();
    return row;
  }

  async expand(name: string | RegExp, open = true): Promise<void> {
    const row = await this.variable(name);
    if ((await row.getAttribute('aria-expanded')) !== String(open)) await row.locator('.monaco-tl-twistie').click();
  }

  async valueOf(name: string | RegExp): Promise<string> {
    return (await this.variable(name)).locator('.value').innerText();
  }

  /** Waits for a variable to have a value, since the pane keeps the old one for a moment after a stop. */
  async shows(name: string, value: string | RegExp): Promise<void> {
    const matches = (text: string) => (typeof value === 'string' ? text === value : value.test(text));
    await this.until(async () => matches(await this.valueOf(name)), `${name} to be ${value}`);
  }

  /** Sets a data breakpoint from a variable's context menu, and waits until the Breakpoints pane lists it. */
  async breakOnChange(name: string): Promise<void> {
    await (await this.variable(name)).click({ button: 'right' });
    // A menu ignores clicks for a moment after it opens, but never a key.
    await this.page.getByRole('menuitem', { name: 'Break on Value Change' }).hover();
    await this.page.keyboard.press('Enter');
    // The exception filters fill the pane, and a list has no elements for the rows out of sight.
    const pane = this.page.locator('.debug-breakpoints');
    await this.until(async () => {
      await pane.hover();
      await this.page.mouse.wheel(0, 500);
      return pane.locator('.monaco-list-row', { hasText: name }).first().isVisible();
    }, `a data breakpoint on ${name}`);
  }

  async command(title: string): Promise<void> {
    await this.page.keyboard.press('F1');
    await this.page.locator('.quick-input-box input').fill(`>${title}`);
    await this.sees('.quick-input-list .monaco-list-row.focused', title);
    await this.page.keyboard.press('Enter');
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: join(ROOT, 'screenshots', `${name.replace(/\W+/g, '-')}.png`) });
  }
}

function startingWith(name: string): RegExp {
  return new RegExp(`^${name.replace(/[[\]().*$]/g, '\\$&')}( =|:)?\\s*$`);
}

/** Call inside a `describe`. Gives a function that opens a file in a new window, which lasts until the test ends, unless `shared`. */
export function useEditor(options: {
  trustEverything: boolean;
  shared?: boolean;
}): (folder: string, file: string) => Promise<Editor> {
  let server: Server | undefined;
  let browser: Browser | undefined;
  let editor: Editor | undefined;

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
    editor = new Editor(page, folder);
    const payload = JSON.stringify([['openFile', `vscode-remote://${server!.host}${encodeURI(join(folder, file))}`]]);
    await page.goto(
      `http://${server!.host}/?folder=${encodeURIComponent(folder)}&payload=${encodeURIComponent(payload)}`,
    );
    await page.locator('.editor-instance .view-line').first().waitFor();
    // F5 does nothing until the extension host is up, and then the Run and Debug view offers a way to start.
    await page.locator('.activitybar .codicon-run-view-icon').click();
    const sidebar = page.locator('.part.sidebar');
    await sidebar.getByText('To customize Run and Debug').or(sidebar.locator('.start-debug-action-item')).waitFor();
    await page.locator('.tab.active').click();
    return editor;
  };
}
