import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { FINDING_KINDS, REPORTED_KINDS } from '../adapter/engine/index';
import { commandReference } from '../adapter/terminal/index';
import { debuggerContribution, referencePage } from './attributes';
import { commandLineReference } from './command-line';
import { supportReference } from './compatibility';
import { ROOT } from './root';

function manifest(): string {
  const json = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  Object.assign(json.contributes.debuggers[0], debuggerContribution());
  return JSON.stringify(json);
}

const madeFrom = (source: string): string => `made from ${source} by \`npm run generate\`.`;

function terminalCommands(): string {
  return [
    '# Debugger commands',
    'These work at the prompt of [`warpstep debug`](terminal.md), and after `-exec` in the Debug Console.',
    commandReference().replace(/^###/gm, '##'),
  ].join('\n\n');
}

/** The page is written by hand around its table. */
function checksPage(): string {
  const rows = REPORTED_KINDS.map((kind) => `| \`${kind}\` | ${FINDING_KINDS[kind].description} |\n`);
  const table = `<!-- From here, ${madeFrom('adapter/engine/findings.ts')} -->\n\n| Kind | Meaning |\n|-|-|\n${rows.join('')}\n`;
  return readFileSync(join(ROOT, 'docs/checks.md'), 'utf8').replace(/<!-- From here[^]*?(?=<!-- To here)/, () => table);
}

async function formatted(name: string, text: string): Promise<{ path: string; text: string }> {
  const path = join(ROOT, name);
  return { path, text: await format(text, { ...(await resolveConfig(path)), filepath: path }) };
}

/** What each file that depends on a table in the code should hold. */
export function generatedFiles(): Promise<{ path: string; text: string }[]> {
  const page = (name: string, source: string, text: string): ReturnType<typeof formatted> =>
    formatted(`docs/${name}.md`, `<!-- This page is ${madeFrom(source)} -->\n\n${text}`);
  return Promise.all([
    formatted('package.json', manifest()),
    formatted('docs/checks.md', checksPage()),
    page('command-line', 'adapter/cli/subcommands.ts', commandLineReference()),
    page('commands', 'adapter/terminal/commands', terminalCommands()),
    page('launch-attributes', 'adapter/engine/attributes.ts', referencePage()),
    page('supported', 'emulator/isa and adapter/host/runtime/calls', supportReference()),
  ]);
}

if (require.main === module) {
  void generatedFiles().then((files) => files.forEach(({ path, text }) => writeFileSync(path, text)));
}
