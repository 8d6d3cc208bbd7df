import { spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { join } from 'node:path';

export const WARPSTEP = join(__dirname, '../dist/warpstep.js');

export type Command = readonly [program: string, ...args: string[]];

/** Runs a command that must succeed. */
export function execute([program, ...args]: Command, env: NodeJS.ProcessEnv = {}): SpawnSyncReturns<string> {
  const result = spawnSync(program, args, { encoding: 'utf8', env: { ...process.env, ...env } });
  if (result.error)
    throw new Error(`Cannot run ${program} (${result.error.message}). docs/performance.md lists what to install.`);
  if (result.status !== 0)
    throw new Error(`${program} ended with ${result.status ?? result.signal}:\n${result.stderr}`);
  return result;
}
