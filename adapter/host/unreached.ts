import { execFile } from 'node:child_process';
import { basename } from 'node:path';
import { promisify } from 'node:util';
import { UserError } from '../errors';
import { refuseClosedLibraries } from './libraries';

/** Ends a run in which no process called us, with the likeliest cause. */
export async function explainUnreached(path: string, status: number, env: NodeJS.ProcessEnv): Promise<never> {
  const name = basename(path);
  const { stdout } = await promisify(execFile)('ldd', [path], { env: { ...env, LC_ALL: 'C' } }).catch(() => ({
    stdout: '',
  }));
  const missing = [...stdout.matchAll(/^\s*lib(\S+) => not found/gm)].map((match) => match[1]);
  refuseClosedLibraries(missing, name);
  if (missing.length > 0) {
    throw new UserError(`${name} needs lib${missing[0]}, which was not found. Add its folder to LD_LIBRARY_PATH.`);
  }
  throw new UserError(
    `${name} exited with status ${status} and never called warpstep's CUDA runtime, so nothing was checked. ` +
      'If it was meant to, link it with "nvcc -cudart=shared" and without -static, ' +
      'and let a script pass its environment on.',
  );
}
