import assert from 'node:assert/strict';
import { join } from 'node:path';
import { spawnSync } from 'node:child_process';
import { TEST_ENV, WARPSTEP } from '../../test/support/cli';
import { Editor, NO_GDB } from '../../test/support/dap';
import type { Job } from './jobs';

/** Runs a job in a new process, with more in its environment, and gives what the program printed. */
export type Face = (job: Job, env: NodeJS.ProcessEnv) => Promise<string> | string;

function node(args: readonly string[], env: NodeJS.ProcessEnv): string {
  const options = { env: { ...TEST_ENV, ...NO_GDB, ...env }, encoding: 'utf8', maxBuffer: Infinity } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
  assert.equal(status, 0, stderr);
  return stdout;
}

function commandLine({ program, kernel, args = [] }: Job): string[] {
  return [program, ...(kernel ? ['--kernel', kernel, '--grid', '1', '--block', '1'] : ['--', ...args])];
}

function attributesOf({ program, kernel, args }: Job): object {
  return kernel ? { program, kernel, grid: 1, block: 1 } : { program, args };
}

async function throughDap(job: Job, env: NodeJS.ProcessEnv): Promise<string> {
  const editor = new Editor({ env });
  try {
    await editor.load(job.program, attributesOf(job));
    const breakpoints = job.breakpoints?.map((line) => ({ line }));
    if (breakpoints) await editor.ask('setBreakpoints', { source: { path: job.program }, breakpoints });
    assert.equal(await editor.go('configurationDone'), 'exited 0');
    return editor.output('stdout');
  } finally {
    await editor.close();
  }
}

export const FACES: Record<string, Face> = {
  run: (job, env) => node([WARPSTEP, 'run', ...commandLine(job)], env),
  dap: throughDap,
  terminal(job, env) {
    const commands = [...(job.breakpoints ?? []).map((line) => `break ${line}`), 'run'];
    return node([WARPSTEP, 'debug', '--batch', ...commands.flatMap((text) => ['-ex', text]), ...commandLine(job)], env);
  },
  library(job, env) {
    const request = JSON.stringify({ attributes: attributesOf(job), lines: job.breakpoints ?? [] });
    return node([join(__dirname, 'library-client.mjs'), request], env);
  },
};
