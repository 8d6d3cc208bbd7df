import { spawnSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { FAILURE_STATUS, reasonOf, UserError } from '../../errors';
import { VARIABLES } from '../shim/protocol';
import { type BuildKind, withOurFlags, withoutNoise, withoutRivalFlags } from './flags';

/** What `warpstep build` tells each wrapper, as JSON in the environment. */
export interface WrapperSettings extends BuildKind {
  /** The file that gets one character for each compilation. */
  readonly tally: string;
}

export const TALLY = { source: 's', probe: 'p' } as const;

/** CMake keeps what it learns from these in the tree, which must go on working without us. */
const CMAKE_PROBE = /\/CMakeFiles\/(CMakeScratch|CMakeTmp|[\d.]+\/CompilerIdCUDA)(\/|$)/;
const MAKES_NO_CODE = /^--?(E|preprocess|MM?|generate-(nonsystem-)?dependencies|dryrun)$/;

function compilesCuda(args: readonly string[]): boolean {
  const hasCuda = args.some((arg) => /^[^-].*\.cu$|^(-x=?|--x=)?cu$/.test(arg));
  return hasCuda && !args.some((arg) => MAKES_NO_CODE.test(arg));
}

/** Runs one nvcc command of the user's own build, with our flags. */
export function wrapNvcc([nvcc, ...args]: readonly string[]): { status: number; diagnostics: string } {
  const json = process.env[VARIABLES.build];
  if (!json) throw new UserError('To run a build with the right flags, use: warpstep build -- <command>');
  const settings = JSON.parse(json) as WrapperSettings;
  const isProbe = CMAKE_PROBE.test(resolve());
  const { status, stderr, error } = spawnSync(nvcc, isProbe ? args : withOurFlags(withoutRivalFlags(args), settings), {
    env: { ...process.env, [VARIABLES.node]: undefined },
    stdio: ['inherit', 'inherit', 'pipe'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (error) throw new UserError(`Cannot start ${nvcc}: ${reasonOf(error)}`);
  if (status === 0 && compilesCuda(args)) appendFileSync(settings.tally, isProbe ? TALLY.probe : TALLY.source);
  return { status: status ?? FAILURE_STATUS, diagnostics: withoutNoise(stderr) };
}
