import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { commandReference } from '../adapter/terminal/index';
import { debuggerContribution, referencePage } from './attributes';
import { supportReference } from './compatibility';
import { ROOT } from './root';

function manifest(): string {
  const json = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  Object.assign(json.contributes.debuggers[0], debuggerContribution());
  return JSON.stringify(json);
}

/** A page that is written by hand down to a heading, and generated from there on. */
function endingWith(name: string, heading: string, reference: () => string): string {
  const page = readFileSync(join(ROOT, name), 'utf8');
  return page.replace(new RegExp(`^### ${heading}\\r?$[^]*`, 'm'), reference);
}

async function formatted(name: string, text: string): Promise<{ path: string; text: string }> {
  const path = join(ROOT, name);
  return { path, text: await format(text, { ...(await resolveConfig(path)), filepath: path }) };
}

/** What each file that depends on the launch attributes, the commands or the tables of instructions and calls should hold. */
export function generatedFiles(): Promise<{ path: string; text: string }[]> {
  return Promise.all([
    formatted('package.json', manifest()),
    formatted('docs/launch-attributes.md', referencePage()),
    formatted('docs/terminal.md', endingWith('docs/terminal.md', 'Running', commandReference)),
    formatted('docs/compatibility.md', endingWith('docs/compatibility.md', 'PTX instructions', supportReference)),
  ]);
}

if (require.main === module) {
  void generatedFiles().then((files) => files.forEach(({ path, text }) => writeFileSync(path, text)));
}
