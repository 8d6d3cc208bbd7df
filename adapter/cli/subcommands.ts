import { Command, Option } from 'commander';
import { version } from '../../package.json';
import { UserError } from '../errors';
import type { DebugOptions } from './debug';
import { keepHeapTight } from './heap';
import {
  addBuildOptions,
  addCompilerOptions,
  addDebugOptions,
  addProgramOptions,
  addRunOptions,
  attributesOf,
  parseSeconds,
} from './options';
import { REPORT_FORMATS } from './report';
import type { RunOptions } from './run';
import { print } from './terminal';

/** `rest` is the words after `--`, and `finish` takes the status to exit with. The manual's reference comes from here. */
export function commandLine(rest: readonly string[], finish: (status: number) => void): Command {
  const warpstep = new Command('warpstep')
    .description('Run and debug CUDA programs with no GPU.')
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error: /, 'warpstep: ')) });

  addRunOptions(addProgramOptions(warpstep.command('run')))
    .description('Run a program, and report what is wrong with it.')
    .addOption(
      new Option(
        '--format <format>',
        "The format of the findings. By default it is text, or what the report's extension names.",
      ).choices(REPORT_FORMATS),
    )
    .option('--report <file>', 'Write the findings to a file. Standard error still gets them as text.')
    .option('--timeout <seconds>', 'End the run after this long, and say where each warp was.', parseSeconds)
    .action(async (program: string[], { format, report, timeout, ...options }: RunOptions) => {
      const { run } = await import('./run');
      finish(await run(attributesOf(program, rest, options), { format, report, timeout }));
    });

  addDebugOptions(addProgramOptions(warpstep.command('debug')))
    .description("Debug a program in the terminal, with gdb's commands.")
    .hook('preAction', keepHeapTight)
    .action(async (program: string[], { scripts, batch, ...options }: DebugOptions) => {
      const { debug } = await import('./debug');
      finish(await debug(attributesOf(program, rest, options), { scripts, batch }));
    });

  addBuildOptions(warpstep.command('build'))
    .description("Run your own build, such as make or cmake, with warpstep's compiler flags.")
    .usage('[options] -- <command>')
    .showHelpAfterError('Put "--" before the build command, as in: warpstep build -- make -B')
    .argument('[command...]', 'The build command, with its arguments.')
    .action(async (words: string[], options: object) => {
      const [command, ...args] = [...words, ...rest];
      if (!command) throw new UserError('Name the build command, as in: warpstep build -- make');
      finish(await (await import('./build')).build(attributesOf([command], args, options)));
    });

  addCompilerOptions(addBuildOptions(warpstep.command('ptx')))
    .description('Print the PTX that warpstep runs for a .cu file.')
    .argument('<source>', 'A .cu file.')
    .action(async (source: string, options: object) =>
      (await import('./ptx')).printPtx(attributesOf([source], [], options)),
    );

  // What each nvcc in such a build turns into.
  warpstep.command('nvcc', { hidden: true }).action(async () => {
    const result = (await import('../host/index')).wrapNvcc(rest);
    print('stderr', result.diagnostics);
    finish(result.status);
  });

  warpstep
    .command('dap')
    .description('Serve the Debug Adapter Protocol on standard input and output.')
    .hook('preAction', keepHeapTight)
    .action(async () => (await import('../dap/index')).serveDap());

  warpstep
    .command('doctor')
    .description('Show what is installed, what is missing, and how to get it.')
    .action(async () => finish(await (await import('./doctor')).doctor()));

  return warpstep;
}
