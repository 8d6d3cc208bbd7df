import { join } from 'node:path';
import { folderWith, warpstep, type Result } from '../support/cli';
import { Marked } from '../support/dap';

export const TOUR = new Marked(join(__dirname, 'tour.cu'));

/** As `warpstep debug` names it, from its own folder. */
export const at = (marker: string) => `tour.cu:${TOUR.line(marker)}`;

export function debug(args: string[], input = ''): Result {
  return warpstep(['debug', ...args], { cwd: __dirname, input, env: { XDG_STATE_HOME: folderWith() } });
}

export const ex = (...commands: string[]) => commands.flatMap((command) => ['-ex', command]);

/** Pipes commands to the debugger. Gives what each one printed, and all the errors. */
export function session(...commands: string[]): { said: string[]; errors: string } {
  const { stdout, stderr } = debug(['tour.cu'], commands.map((command) => `echo ---\n${command}\n`).join(''));
  const [, ...said] = stdout.split('---\n').map((text) => text.trimEnd());
  return { said, errors: stderr };
}

/** The cells of a table, without its heading. */
export function rows(text: string): string[] {
  return text
    .split('\n')
    .slice(1)
    .map((row) =>
      row
        .replace(/ +0x[\da-f]{1,6}\b/, '')
        .trim()
        .replace(/\s+/g, ' '),
    );
}
