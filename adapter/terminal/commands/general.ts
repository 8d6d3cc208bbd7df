import type { Command, Topic } from '../command';
import type { Context } from '../context';
import type { Arguments } from '../input/arguments';
import { lastWord } from '../input/lookup';
import { takeWords } from '../input/quoting';
import { describeCommand, listCommands, overview } from '../output/help';
import { assign } from './data';

/** A word that only leads to other commands. */
export function subcommands(name: string, help: string, aliases?: string[]): Command {
  const command: Command = {
    ...{ name, help, aliases, usage: 'subject' },
    run(args, context): void {
      const subjects = context.table.under(command);
      if (!args.done) args.fail(`Expected one of: ${subjects.map(lastWord).join(', ')}.`);
      context.printAll(listCommands(subjects));
    },
  };
  return command;
}

function setting(
  name: string,
  usage: string,
  help: string,
  change: (value: string, context: Context) => void,
): Command {
  const choices = usage.split(' or ').map((choice) => (choice === 'count' ? '\\d{1,9}' : choice));
  return {
    ...{ name: `set ${name}`, usage, help },
    run: (args, context) => change(args.expect(new RegExp(`^(${choices.join('|')})$`), usage)[0], context),
  };
}

function help(args: Arguments, context: Context): void {
  if (args.done) return context.printAll(overview(context));
  const command = context.table.find(args);
  args.end();
  context.printAll(describeCommand(command, context));
}

const NO_EFFECT = 'Has no effect, and is accepted for the sake of gdb scripts.';

export const GENERAL: Topic = {
  title: 'Help and settings',
  commands: [
    {
      name: 'help',
      aliases: ['h'],
      usage: '[command]',
      help: 'List the commands, or explain one.',
      takes: 'command',
      run: help,
    },
    subcommands('info', 'List the things that `info` can show.', ['i']),
    {
      name: 'set',
      usage: 'assignment',
      help: 'Change a setting, or a variable whose name is not that of one.',
      takes: 'expression',
      run: assign,
    },
    {
      name: 'set args',
      usage: '[arguments]',
      help: "Set the program's arguments for the next `run`.",
      run: (args, { settings }) => void (settings.run.args = takeWords(args)),
    },
    subcommands('set print', 'Change how values are shown.'),
    setting(
      'print elements',
      'count or unlimited',
      'Limit the numbers that one value shows; 200 at first.',
      (value, { settings }) => {
        settings.elements = Number(value) || Infinity;
      },
    ),
    subcommands('set breakpoint', 'Change how breakpoints are set.'),
    setting(
      'breakpoint pending',
      'on or off',
      'Keep a breakpoint that fits no loaded code, for a module that loads later.',
      (value, { settings }) => {
        settings.pending = value === 'on';
      },
    ),
    subcommands('set cuda', 'Change when kernels stop.'),
    setting(
      'cuda break_on_launch',
      'application or all or none',
      'Stop at the first line of each kernel, from the next `run`.',
      (value, { settings }) => {
        settings.run.stopOnEntry = value !== 'none';
      },
    ),
    setting('pagination', 'off', NO_EFFECT, () => {}),
    setting('confirm', 'off', NO_EFFECT, () => {}),
    {
      name: 'echo',
      usage: 'text',
      help: 'Print a line of text. `\\n` starts another.',
      run: (args, context) => context.printAll(args.remaining.replace(/\\n$/, '').split('\\n')),
    },
    {
      name: 'quit',
      aliases: ['q', 'exit'],
      usage: '[status]',
      help: 'End the program and the debugger.',
      moves: true,
      run(args: Arguments, { frontend }: Context): void {
        const status = args.lastNumber('an exit status');
        if (status !== undefined && status > 255) args.reject('An exit status is from 0 to 255.');
        frontend.quit(status);
      },
    },
  ],
};
