import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** The built command, which `npm test` makes first. */
export const WARPSTEP = join(__dirname, '../../dist/warpstep.js');

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'warpstep-test-')));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** Writes files into a new folder, which is removed when the tests end. */
export function folderWith(files: Record<string, string | Uint8Array> = {}): string {
  const folder = mkdtempSync(join(scratch, 'case-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Keeps the tests' builds out of the user's own cache. */
export const TEST_ENV: NodeJS.ProcessEnv = { ...process.env, WARPSTEP_CACHE_DIR: join(scratch, 'cache') };

export interface Result {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Runs the real command to its end. */
export function warpstep(
  args: readonly string[],
  options: { cwd?: string; env?: NodeJS.ProcessEnv; input?: string } = {},
): Result {
  const { status, stdout, stderr } = spawnSync(process.execPath, [WARPSTEP, ...args], {
    ...options,
    env: { ...TEST_ENV, ...options.env },
    encoding: 'utf8',
    maxBuffer: Infinity,
    timeout: 120_000,
  });
  return { status, stdout, stderr };
}
