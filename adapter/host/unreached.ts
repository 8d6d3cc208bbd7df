import { execFile } from 'node:child_process';
import { basename } from 'node:path';
import { UserError } from '../errors';
import { refuseClosedLibraries } from './libraries';
import type { Exit } from './target';

/** What a tool that comes with the compiler prints, whether or not it succeeds. */
function ask(tool: string, args: readonly string[], env: NodeJS.ProcessEnv): Promise<string> {
  return new Promise((resolve) =>
    execFile(tool, args, { env: { ...env, LC_ALL: 'C' } }, (_, stdout) => resolve(stdout)),
  );
}

/** For a run in which no process called us. Throws the likeliest cause, unless a crash of its own explains it. */
export async function explainUnreached(
  path: string,
  exit: Exit,
  signalled: boolean,
  env: NodeJS.ProcessEnv,
): Promise<Exit> {
  const name = basename(path);
  const headers = await ask('readelf', ['--program-headers', path], env);
  if (headers.includes('LOAD') && !headers.includes('INTERP')) {
    throw new UserError(`${name} is linked with -static, so warpstep's CUDA runtime cannot enter it. Link it without.`);
  }
  if (signalled) return exit;
  const missing = (await ask('ldd', [path], env)).match(/(?<=^\s*lib)\S+(?= => not found)/gm) ?? [];
  refuseClosedLibraries(missing, name);
  if (missing.length > 0) {
    throw new UserError(`${name} needs lib${missing[0]}, which was not found. Add its folder to LD_LIBRARY_PATH.`);
  }
  throw new UserError(
    `${name} exited with status ${exit.status} and never called warpstep's CUDA runtime, so nothing was checked. ` +
      'If it does use CUDA, link it with "nvcc -cudart=shared". A script must pass its environment on.',
  );
}
