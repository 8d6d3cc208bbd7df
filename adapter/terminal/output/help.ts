import type { Command } from '../command';
import type { Context } from '../context';
import { lastWord, type CommandTable } from '../input/lookup';
import { columns } from './layout';

const plain = (markdown: string): string => markdown.replaceAll('`', '');

function synopsis({ name, usage }: Command): string {
  return usage ? `${name} ${usage}` : name;
}

function spellings(command: Command): string[] {
  return (command.aliases ?? []).map((alias) => command.name.slice(0, -lastWord(command).length) + alias);
}

export function listCommands(commands: readonly Command[]): string[] {
  return columns(commands.map(({ name, help }) => [`  ${name}`, plain(help.split(/(?<=\.) (?=[A-Z`])/)[0])]));
}

export function overview({ table, style }: Context): string[] {
  return [
    ...table.topics.flatMap(({ title, commands }) => [style.bold(title), ...listCommands(commands), '']),
    '"help" and a command says more. A name can be cut short, and Enter repeats a step.',
  ];
}

export function describeCommand(command: Command, { table, style }: Context): string[] {
  const [others, children] = [spellings(command), table.under(command)];
  return [
    style.bold(synopsis(command)) + (others.length > 0 ? `  (also ${others.join(', ')})` : ''),
    plain(command.help),
    ...(children.length > 0 ? listCommands(children) : []),
  ];
}

/** The reference, in Markdown. */
export function referenceOf({ topics }: CommandTable): string {
  const row = (command: Command): string => {
    const others = spellings(command).map((spelling) => `\`${spelling}\``);
    return `| \`${synopsis(command)}\` | ${others.join(', ')} | ${command.help} |\n`;
  };
  const section = ({ title, commands }: CommandTable['topics'][number]): string =>
    `### ${title}\n\n| Command | Also | What it does |\n| - | - | - |\n${commands.map(row).join('')}`;
  return topics.map(section).join('\n');
}
