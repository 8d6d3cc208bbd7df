import { CommanderError } from 'commander';
import { FAILURE_STATUS, messageOf, UserError } from '../errors';
import { withLongFlags } from './options';
import { commandLine } from './subcommands';
import { print } from './terminal';
import { tuneV8 } from './v8-flags';

/** Gives the status to exit with. */
async function main(argv: readonly string[]): Promise<number> {
  const separator = argv.includes('--') ? argv.indexOf('--') : argv.length;
  let status = 0;
  const warpstep = commandLine(argv.slice(separator + 1), (given) => (status = given));
  await warpstep.parseAsync(withLongFlags(argv.slice(0, separator)), { from: 'user' });
  return status;
}

function statusOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : FAILURE_STATUS;
  const detail = process.env.WARPSTEP_STACK && error instanceof Error ? error.stack : messageOf(error);
  const ours = `internal error: ${detail}\nThis is a bug in warpstep. WARPSTEP_STACK=1 shows where it is.`;
  // The system's own errors, such as a full disk, name their cause.
  const isPlain = error instanceof UserError || (error instanceof Error && 'syscall' in error);
  print('stderr', `warpstep: ${isPlain ? error.message : ours}\n`);
  return FAILURE_STATUS;
}

process.on('uncaughtException', (error) => process.exit(statusOf(error)));
tuneV8(process.argv[2]);

void main(process.argv.slice(2))
  .catch(statusOf)
  .then((status) => (process.exitCode ??= status));
