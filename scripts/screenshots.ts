// Remakes the icon, and the pictures in docs/images from a run of the views' test in real VS Code.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { requireCommand } from '../test/vscode/server';
import { ROOT } from './root';

const PICTURES = ['lanes', 'buffer', 'race'];

async function drawIcon(): Promise<void> {
  const browser = await chromium.launch({ executablePath: requireCommand('chromium', 'sudo apt install chromium') });
  const page = await browser.newPage();
  await page.setContent(readFileSync(join(ROOT, 'media/icon.svg'), 'utf8'));
  await page.locator('svg').screenshot({ path: join(ROOT, 'media/icon.png'), omitBackground: true });
  await browser.close();
}

async function main(): Promise<void> {
  await drawIcon();
  execFileSync('npm', ['run', '--silent', 'package'], { cwd: ROOT, stdio: 'inherit' });
  execFileSync('npx', ['mocha', 'test/vscode/views.test.ts'], { cwd: ROOT, stdio: 'inherit' });
  for (const name of PICTURES) cpSync(join(ROOT, `screenshots/${name}.png`), join(ROOT, `docs/images/${name}.png`));
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
