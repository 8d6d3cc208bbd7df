import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { commandReference } from '../adapter/terminal/index';
import { debuggerContribution, referencePage } from './attributes';
import { ROOT } from './root';

function manifest(): string {
  const json = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  Object.assign(json.contributes.debuggers[0], debuggerContribution());
  return JSON.stringify(json);
}

/** The reference is the page's last section. */
function terminalPage(): string {
  const page = readFileSync(join(ROOT, 'docs/terminal.md'), 'utf8');
  return page.replace(/^### Running\r?$[^]*/m, commandReference);
}

async function formatted(name: string, text: string): Promise<{ path: string; text: string }> {
  const path = join(ROOT, name);
  return { path, text: await format(text, { ...(await resolveConfig(path)), filepath: path }) };
}

/** What each file that depends on the launch attributes or the commands should hold. */
export function generatedFiles(): Promise<{ path: string; text: string }[]> {
  return Promise.all([
    formatted('package.json', manifest()),
    formatted('docs/launch-attributes.md', referencePage()),
    formatted('docs/terminal.md', terminalPage()),
  ]);
}

if (require.main === module) {
  void generatedFiles().then((files) => files.forEach(({ path, text }) => writeFileSync(path, text)));
}
