import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Locator, Page } from 'playwright-core';
import { ROOT } from '../../scripts/root';

/** How long any one step may take. Only a failing test waits so long. */
export const PATIENCE_MS = 120_000;

/** For each step of an attempt that `retry` can make again. */
export const BRIEFLY = { timeout: 5000 };

/**
 * One window of VS Code, worked with mouse and keyboard. The editor rebuilds its panes, closes its menus and moves the
 * focus at times of its own, so each gesture that is safe to repeat is made until its effect shows.
 */
export class Editor {
  /** The box of the Command Palette, and of every other question. */
  readonly input: Locator;

  constructor(
    readonly page: Page,
    private readonly folder: string,
  ) {
    this.input = page.locator('.quick-input-box input');
  }

  /** Makes an attempt until it does not throw. */
  async retry<Result>(attempt: () => Promise<Result>): Promise<Result> {
    for (const end = Date.now() + PATIENCE_MS; Date.now() < end && !this.page.isClosed(); await setTimeout(150)) {
      const outcome = await Promise.allSettled([attempt()]);
      if (outcome[0].status === 'fulfilled') return outcome[0].value;
    }
    return attempt();
  }

  becomes<Value>(read: () => Promise<Value>, expected: Value): Promise<void> {
    return this.retry(async () => assert.deepEqual(await read(), expected));
  }

  find(selector: string, text: string | RegExp): Locator {
    return this.page.locator(selector, { hasText: text }).first();
  }

  async sees(selector: string, text: string | RegExp, wait?: typeof BRIEFLY): Promise<Locator> {
    const element = this.find(selector, text);
    await element.waitFor(wait);
    return element;
  }

  /** The number of the first line of `file` that holds `text`. */
  lineOf(file: string, text: string): number {
    const lines = readFileSync(join(this.folder, file), 'utf8').split('\n');
    const index = lines.findIndex((line) => line.includes(text));
    assert.notEqual(index, -1, `${file} has no line with ${text}`);
    return index + 1;
  }

  /** Types into the Command Palette until it lists an entry, and clicks that once. */
  async open(text: string, label: string | RegExp): Promise<void> {
    const entry = await this.retry(async () => {
      await this.page.keyboard.press('F1');
      await this.input.fill(text, BRIEFLY);
      // A list that has yet to be filtered has no highlights, and its rows are about to change. A line number gets none.
      const rows = `.quick-input-list .label-name${text.startsWith(':') ? '' : ':has(.highlight)'}`;
      return this.sees(rows, exactly(label), BRIEFLY);
    });
    await entry.click();
  }

  command(title: string): Promise<void> {
    return this.open(`>${title}`, title);
  }

  /** In a list that is already open. */
  async choose(text: string, label: string): Promise<void> {
    await this.input.fill(text);
    await this.find('.quick-input-list .label-name', exactly(label)).click();
  }

  /** Puts the cursor, and the keyboard, at a place in the active file. */
  async goTo(line: number, column = 1): Promise<void> {
    await this.open(`:${line}:${column}`, new RegExp(`line ${line}\\b`));
    await this.sees('.statusbar-item', exactly(`Ln ${line}, Col ${column}`));
    await this.page.locator('.editor-instance .monaco-editor.focused').waitFor();
  }

  async complete(entry: string): Promise<void> {
    await this.retry(async () => {
      await this.page.keyboard.press('Escape');
      await this.page.keyboard.press('Control+Space');
      await this.sees('.suggest-widget .monaco-list-row', entry, BRIEFLY);
    });
  }

  /** Chooses an item from the context menu of an element. */
  async menu(target: Locator, name: string): Promise<void> {
    const item = this.page.getByRole('menuitem', { name });
    await this.retry(async () => {
      if (await this.page.getByRole('menu').first().isVisible()) await this.page.keyboard.press('Escape');
      await target.click({ button: 'right', ...BRIEFLY });
      // A menu ignores clicks for a moment after it opens, but never a key.
      await item.hover(BRIEFLY);
      await item.press('Enter', BRIEFLY);
    });
  }

  /** Clicks in the gutter, once the editor offers a breakpoint there. */
  async setBreakpoint(line: number): Promise<void> {
    const { mouse } = this.page;
    const number = this.page.locator('.line-numbers', { hasText: exactly(`${line}`) });
    const margin = this.page.locator('.editor-instance .margin-view-overlays > div', { has: number });
    await this.retry(async () => {
      const box = (await margin.boundingBox(BRIEFLY))!;
      await mouse.move(box.x + 109, box.y + box.height / 2);
      await mouse.move(box.x + 9, box.y + box.height / 2, { steps: 3 });
      await this.page.locator('.codicon-debug-hint').waitFor(BRIEFLY);
    });
    await mouse.down();
    await mouse.up();
    await this.page.locator('.editor-instance [class*=codicon-debug-breakpoint]').first().waitFor();
  }

  /** Sets a data breakpoint from a variable's context menu. It must then be in sight, with no scrolling. */
  async breakOnChange(name: string): Promise<void> {
    await this.menu(this.variable(name), 'Break on Value Change');
    await this.sees('.debug-breakpoints .monaco-list-row', name);
  }

  async removeBreakpoints(): Promise<void> {
    await this.command('Remove All Breakpoints');
    await this.becomes(() => this.page.locator('.debug-breakpoints .breakpoint:not(.exception)').count(), 0);
  }

  /** Presses F5, which does nothing while the editor is still finding its debuggers, until a session or a question shows. */
  async start(): Promise<void> {
    const effect = this.page.locator(':is(.debug-toolbar, .monaco-dialog-box, .quick-input-widget):visible').first();
    await this.retry(async () => {
      if (!(await effect.isVisible())) await this.page.keyboard.press('F5');
      await effect.waitFor(BRIEFLY);
    });
  }

  async stopsAt(file: string, line: number): Promise<void> {
    await this.sees('.debug-call-stack .stack-frame', new RegExp(`${file}\\s*${line}(?!\\d)`));
    await this.page.locator('.editor-instance .debug-top-stack-frame-line').first().waitFor();
  }

  /** Until then, some keys have another meaning: Ctrl+K Ctrl+I asks the debugger for the hover. */
  async sessionEnds(): Promise<void> {
    await this.page.locator('.debug-toolbar').waitFor({ state: 'hidden' });
  }

  /** The row of the Variables pane that has this name. */
  variable(name: string | RegExp): Locator {
    const hasText = typeof name === 'string' ? new RegExp(`^${escaped(name)}( =|:)?\\s*$`) : name;
    const has = this.page.locator('.name, .scope', { hasText });
    return this.page.locator('.debug-variables .monaco-list-row', { has }).first();
  }

  private async setExpanded(name: string | RegExp, open: boolean): Promise<void> {
    const row = this.variable(name);
    if ((await row.getAttribute('aria-expanded', BRIEFLY)) === `${open}`) return;
    await row.locator('.monaco-tl-twistie').click(BRIEFLY);
    await row.and(this.page.locator(`[aria-expanded=${open}]`)).waitFor(BRIEFLY);
  }

  collapse(name: string): Promise<void> {
    return this.retry(() => this.setExpanded(name, false));
  }

  /** Opens the rows that lead to a variable, and waits for its value. The pane keeps the old one for a moment. */
  async shows(name: string | RegExp, value: string | RegExp, ...parents: (string | RegExp)[]): Promise<void> {
    await this.retry(async () => {
      for (const parent of parents) await this.setExpanded(parent, true);
      assert.match(await this.variable(name).locator('.value').innerText(BRIEFLY), exactly(value));
    });
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: join(ROOT, 'screenshots', `${name.replace(/\W+/g, '-')}.png`) });
  }
}

function escaped(text: string): string {
  return text.replace(/[[\]().*+?$^|\\]/g, '\\$&');
}

function exactly(text: string | RegExp): RegExp {
  return typeof text === 'string' ? new RegExp(`^\\s*${escaped(text)}\\s*$`) : text;
}
