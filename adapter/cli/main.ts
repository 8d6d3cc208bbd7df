#!/usr/bin/env node
import { Command, CommanderError, Option } from 'commander';
import { version } from '../../package.json';
import { FAILURE_STATUS, messageOf, UserError } from '../errors';
import type { DebugOptions } from './debug';
import {
  addBuildOptions,
  addCompilerOptions,
  addDebugOptions,
  addProgramOptions,
  addRunOptions,
  attributesOf,
  parseSeconds,
  withLongFlags,
} from './options';
import { REPORT_FORMATS } from './report';
import type { RunOptions } from './run';
import { print } from './terminal';

/** Gives the status to exit with. */
async function main(argv: readonly string[]): Promise<number> {
  const separator = argv.includes('--') ? argv.indexOf('--') : argv.length;
  let status = 0;
  const warpstep = new Command('warpstep')
    .description('Run and debug CUDA programs with no GPU.')
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error: /, 'warpstep: ')) });

  addRunOptions(addProgramOptions(warpstep.command('run')))
    .description('Run a program, and report what is wrong with it.')
    .addOption(new Option('--format <format>', 'The format of the findings; text by default.').choices(REPORT_FORMATS))
    .option('--report <file>', 'Write the findings to a file. Standard error still gets them as text.')
    .option('--timeout <seconds>', 'End the run after this long, and say where each warp was.', parseSeconds)
    .action(async (program: string[], { format, report, timeout, ...options }: RunOptions) => {
      const { run } = await import('./run');
      status = await run(attributesOf(program, argv.slice(separator + 1), options), { format, report, timeout });
    });

  addDebugOptions(addProgramOptions(warpstep.command('debug')))
    .description("Debug a program in the terminal, with gdb's commands.")
    .action(async (program: string[], { scripts, batch, ...options }: DebugOptions) => {
      const { debug } = await import('./debug');
      status = await debug(attributesOf(program, argv.slice(separator + 1), options), { scripts, batch });
    });

  addBuildOptions(warpstep.command('build'))
    .description("Run your own build, such as make or cmake, with warpstep's compiler flags.")
    .usage('[options] -- <command>')
    .showHelpAfterError('Put "--" before the build command, as in: warpstep build -- make -B')
    .argument('[command...]', 'The build command, with its arguments.')
    .action(async (words: string[], options: object) => {
      const [command, ...args] = [...words, ...argv.slice(separator + 1)];
      if (!command) throw new UserError('Name the build command, as in: warpstep build -- make');
      status = await (await import('./build')).build(attributesOf([command], args, options));
    });

  addCompilerOptions(addBuildOptions(warpstep.command('ptx')))
    .description('Print the PTX that warpstep runs for a .cu file.')
    .argument('<source>', 'A .cu file.')
    .action(async (source: string, options: object) =>
      (await import('./ptx')).printPtx(attributesOf([source], [], options)),
    );

  // What each nvcc in such a build turns into.
  warpstep.command('nvcc', { hidden: true }).action(async () => {
    const result = (await import('../host/index')).wrapNvcc(argv.slice(separator + 1));
    print('stderr', result.diagnostics);
    status = result.status;
  });

  warpstep
    .command('dap')
    .description('Serve the Debug Adapter Protocol on standard input and output.')
    .action(async () => (await import('../dap/index')).serveDap());

  warpstep
    .command('doctor')
    .description('Show what is installed, what is missing, and how to get it.')
    .action(async () => void (status = await (await import('./doctor')).doctor()));

  await warpstep.parseAsync(withLongFlags(argv.slice(0, separator)), { from: 'user' });
  return status;
}

function statusOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : FAILURE_STATUS;
  const detail = process.env.WARPSTEP_STACK && error instanceof Error ? error.stack : messageOf(error);
  const ours = `internal error: ${detail}\nThis is a bug in warpstep. WARPSTEP_STACK=1 shows where it is.`;
  print('stderr', `warpstep: ${error instanceof UserError ? error.message : ours}\n`);
  return FAILURE_STATUS;
}

void main(process.argv.slice(2))
  .catch(statusOf)
  .then((status) => (process.exitCode ??= status));
