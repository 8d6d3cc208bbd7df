import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { UserError } from '../../errors';
import { findOnPath, isExecutable } from '../build/toolchain';

export const INSTALL_GDB = 'sudo apt install gdb';
const OLDEST_RELEASE = 12;

export function findGdb(env: NodeJS.ProcessEnv): string | undefined {
  return env.WARPSTEP_GDB ? [resolve(env.WARPSTEP_GDB)].find(isExecutable) : findOnPath('gdb', env);
}

export function requireGdbPath(env: NodeJS.ProcessEnv): string {
  const path = findGdb(env);
  if (path) return path;
  const place = env.WARPSTEP_GDB ? `at ${env.WARPSTEP_GDB}, where WARPSTEP_GDB points` : 'on PATH';
  throw new UserError(`Debugging host code needs gdb, and there is none ${place}. Install it with: ${INSTALL_GDB}`);
}

/** Gives the release that gdb's banner names. */
export function requireRelease(path: string, banner: string): string {
  const release = /^GNU gdb (?:\(.*\) )?\D*(\d+\.\d+)/m.exec(banner)?.[1];
  if (release && parseInt(release) >= OLDEST_RELEASE) return release;
  throw new UserError(
    `Debugging host code needs gdb ${OLDEST_RELEASE} or later, and ${path} is ${release ?? 'something else'}. ` +
      'Put a newer one on PATH, or name it in WARPSTEP_GDB.',
  );
}

export function describeGdb(env: NodeJS.ProcessEnv): string {
  const path = requireGdbPath(env);
  const { stdout } = spawnSync(path, ['-nx', '--version'], { encoding: 'utf8' });
  return `release ${requireRelease(path, stdout ?? '')} at ${path}`;
}
