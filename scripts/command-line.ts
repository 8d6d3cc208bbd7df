import { Help, type Command, type Option } from 'commander';
import { commandLine } from '../adapter/cli/subcommands';

/** Help is plain text, in which `*`, `[` and `<` mean nothing. */
const asMarkdown = (text: string): string => text.replace(/[*[<|]/g, '\\$&');

function table(options: readonly Option[]): string {
  const rows = options.map(({ flags, argChoices, description }) => {
    const spelling = argChoices ? flags.replace(/<.*>/, argChoices.join('\\|')) : flags;
    return `| \`${spelling}\` | ${asMarkdown(description)} |\n`;
  });
  return rows.length > 0 ? `| Option | Meaning |\n|-|-|\n${rows.join('')}` : '';
}

/** `shared` has a table of its own, which serves each command that takes all of it. */
function section(command: Command, shared: readonly Option[]): string {
  const isShared = ({ flags }: Option): boolean => shared.some((option) => option.flags === flags);
  const takesShared = command.options.filter(isShared).length === shared.length;
  const usage = command.options.length > 0 ? ` ${command.usage()}` : '';
  return [
    `## warpstep ${command.name()}`,
    `\`\`\`text\nwarpstep ${command.name()}${usage}\n\`\`\``,
    asMarkdown(command.description()) +
      (takesShared ? ' It also takes [the options of a program](#options-of-a-program).' : ''),
    command.registeredArguments
      .map((argument) => `\`<${argument.name()}>\`: ${asMarkdown(argument.description)}`)
      .join(' '),
    table(command.options.filter((option) => !takesShared || !isShared(option))),
  ].join('\n\n');
}

/** The body of docs/command-line.md. */
export function commandLineReference(): string {
  const warpstep = commandLine([], () => {});
  const commands = new Help().visibleCommands(warpstep).filter((command) => command.name() !== 'help');
  const [run, debug] = ['run', 'debug'].map((name) => commands.find((command) => command.name() === name)!);
  const shared = run.options.filter(({ flags }) => debug.options.some((option) => option.flags === flags));
  return [
    '# The command line',
    '`warpstep <command> --help` prints the same facts, and `warpstep --version` the version. ' +
      'The exit statuses are with [`run`](running.md#exit-status) and [`debug`](terminal.md#run-commands-from-a-script).',
    ...commands.map((command) => section(command, shared)),
    '## Options of a program',
    table(shared),
  ].join('\n\n');
}
