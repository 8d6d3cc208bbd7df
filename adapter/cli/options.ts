import { type Command, InvalidArgumentError, Option } from 'commander';
import * as z from 'zod/mini';
import { launchAttributes, type LaunchAttributes, parseAttributes } from '../engine/index';
import { UserError } from '../errors';
import type { Script } from './debug';

type Name = keyof LaunchAttributes;

/** A shell already has a way to say these, or they mean something only under a debugger, or only without. */
const NOT_OPTIONS: readonly Name[] = [
  'program',
  'args',
  'cwd',
  'env',
  'stopOnEntry',
  'stopAtExit',
  'historyBudget',
  'profile',
];
const PLACEHOLDERS: Partial<Record<Name, string>> = {
  grid: 'x[,y,z]',
  block: 'x[,y,z]',
  sharedBytes: 'n',
  historyBudget: 'MiB',
  seed: 'n',
  stdin: 'file',
};

function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** An option that may be repeated, and adds to a list attribute. */
function addListOption(command: Command, name: Name, flags: string, description: string, prefix = ''): void {
  const option = new Option(flags, description);
  option.attributeName = (): string => name;
  command.addOption(option.argParser((text, list: string[] = []) => [...list, prefix + text]));
}

function optionFor(name: Name): Option {
  const type = launchAttributes.shape[name];
  const description = z.globalRegistry
    .get(type)
    ?.description?.replaceAll('`', '')
    .replace('n or [x, y, z]', 'n or x,y,z')
    .replace('kernelFilter', flagOf('kernelFilter'));
  const initial: unknown = type.safeParse(undefined).data;
  if (typeof initial === 'boolean') {
    return initial
      ? new Option(flagOf(`no-${name}`), `Do not ${description?.replace(/^Whether to /, '')}`)
      : new Option(flagOf(name), description);
  }
  // Text has no type, so it is given the first reading that the attribute accepts.
  return new Option(`${flagOf(name)} <${PLACEHOLDERS[name] ?? 'name'}>`, description).argParser((text: string) => {
    const numbers = /^\d+(\s*[,x]\s*\d+)*$/.test(text) ? text.split(/[,x]/).map(Number) : [];
    return [numbers.length === 1 ? numbers[0] : numbers, text].find((value) => type.safeParse(value).success) ?? text;
  });
}

export function addCompilerOptions(command: Command): Command {
  addListOption(command, 'compilerArgs', '-I <folder>', 'Look for headers in a folder.', '-I');
  addListOption(command, 'compilerArgs', '-D <name[=value]>', 'Define a macro.', '-D');
  addListOption(command, 'compilerArgs', '--compiler-arg <argument>', 'Pass one argument to nvcc. It can be repeated.');
  return command;
}

/** Gives a command a program to name, and an option for each launch attribute. */
export function addProgramOptions(command: Command): Command {
  command
    .usage('<program>... [options] [-- arguments]')
    .argument('<program...>', 'Source files, an executable, or a .ptx file.');
  for (const name of Object.keys(launchAttributes.shape) as Name[]) {
    if (name === 'compilerArgs') addCompilerOptions(command);
    else if (name === 'params') {
      const forms = "42, 1.5, 'f32[1024]', 'f32[1024]=iota', 'i32[]=1,2,3', @in.npy or 'f32[1024],save=out.npy'";
      addListOption(
        command,
        name,
        '--param <value>',
        `With no host program: the kernel's next parameter, such as ${forms}.`,
      );
    } else if (name === 'ignore') {
      addListOption(
        command,
        name,
        '--ignore <rule>',
        'Leave out findings: kind, kind:file=pattern or kind:kernel=pattern.',
      );
    } else if (name === 'sourceFileMap') command.addOption(sourceMapOption());
    else if (!NOT_OPTIONS.includes(name)) command.addOption(optionFor(name));
  }
  return command;
}

export function addRunOptions(command: Command): Command {
  return command.addOption(optionFor('profile'));
}

export function addDebugOptions(command: Command): Command {
  const script = (flags: string, description: string, make: (text: string) => Script): Option => {
    const option = new Option(flags, description).argParser((text, list: Script[] = []) => [...list, make(text)]);
    option.attributeName = (): string => 'scripts';
    return option;
  };
  return command
    .addOption(optionFor('stopOnEntry'))
    .addOption(optionFor('historyBudget'))
    .addOption(
      script('--ex <command>', 'Run a command first; also -ex. It can be repeated.', (command) => ({ command })),
    )
    .addOption(
      script('-x, --command <file>', 'Run the commands of a file first, up to the first that fails.', (file) => ({
        file,
      })),
    )
    .addOption(
      script('--play <file>', 'Like -x, but show each command. Then end, unless this is a terminal.', (file) => ({
        file,
        played: true,
      })),
    )
    .option('--batch', 'End after those commands.');
}

/** gdb's users write some long options with one dash. */
export function withLongFlags(argv: readonly string[]): readonly string[] {
  return argv[0] === 'debug' ? argv.map((word) => (/^-(ex|batch)$/.test(word) ? `-${word}` : word)) : argv;
}

function sourceMapOption(): Option {
  const option = new Option(
    '--source-map <from=to>',
    'Where a folder or file of code built elsewhere is on this machine.',
  );
  option.attributeName = (): string => 'sourceFileMap';
  return option.argParser((text, map: Record<string, string> = {}) => {
    const [, from, to] = /^(.+?)=(.+)$/s.exec(text) ?? [];
    if (!from) throw new InvalidArgumentError('Write it as from=to.');
    return { ...map, [from]: to };
  });
}

/** A timer holds its milliseconds in 31 bits. */
const MOST_SECONDS = 2_000_000;

export function parseSeconds(text: string): number {
  const seconds = /^\d*\.?\d+$/.test(text) ? Number(text) : 0;
  if (seconds > 0 && seconds <= MOST_SECONDS) return seconds;
  throw new InvalidArgumentError(`Give a number of seconds above 0 and up to ${MOST_SECONDS}.`);
}

/** Those that choose our compiler flags. */
export function addBuildOptions(command: Command): Command {
  return command.addOption(optionFor('arch')).addOption(optionFor('optimize'));
}

export function attributesOf(program: readonly string[], args: readonly string[], options: object): LaunchAttributes {
  try {
    return parseAttributes({ ...options, program, args });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const worded = error.message.replace(/launch attribute "(\w+)"/g, (_, name: string) => `option ${flagOf(name)}`);
    throw new UserError(worded.replaceAll('[16, 16]', '16,16'));
  }
}
