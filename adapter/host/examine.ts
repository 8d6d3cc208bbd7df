import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../errors';
import { cached, openCache } from './build/cache';
import { Compiler } from './build/compile';
import { openNvcc } from './build/nvcc';
import type { BuildContext } from './build/tool';
import { platformProblem, requireCCompiler } from './build/toolchain';
import { ptxOf } from './fatbinary';
import { describeGdb } from './gdb/find';
import { buildShim } from './shim/build';
import type { BuildListener } from './target';

const TRIAL = '__global__ void trial(int *out) { int value = *out; *out = value + 1; }\nint main() {}\n';

export interface Examination {
  readonly subject: string;
  readonly ok: boolean;
  /** Programs build and run without it. */
  readonly optional?: boolean;
  /** What was found, or what is wrong and how to mend it. */
  readonly detail: string;
}

async function check(subject: string, probe: () => string | Promise<string>): Promise<Examination> {
  try {
    return { subject, ok: true, detail: await probe() };
  } catch (error) {
    return { subject, ok: false, detail: messageOf(error) };
  }
}

/** Only a real build shows that nvcc, its headers and the host compiler agree with each other. */
async function trialBuild(context: BuildContext): Promise<string> {
  const { folder } = await cached(context.env, TRIAL, async (scratch) => {
    writeFileSync(join(scratch, 'trial.cu'), TRIAL);
    return { facts: null, reads: { files: [], binaries: [], folders: [] } };
  });
  const source = join(folder, 'trial.cu');
  const compiler = await Compiler.open({ program: [source] }, context);
  await compiler.program([source], await buildShim(context));
  if (ptxOf(readFileSync(await compiler.deviceCode(source)))?.includes('__local_depot'))
    return 'a small program compiles and links';
  throw new UserError(
    'This nvcc does not keep variables in stack slots, so a debugger cannot show them. Use release 12.0 to 13.2.',
  );
}

/** Looks at each thing that building a program needs. */
export async function* examine(listener: BuildListener): AsyncGenerator<Examination> {
  const { env, platform, arch, version } = process;
  const problem = platformProblem(platform);
  yield { subject: 'System', ok: !problem, detail: problem ?? `${platform} ${arch}, Node.js ${version}` };
  if (problem) return;
  const context = { cwd: process.cwd(), env, listener };
  const parts = [
    await check('Build cache', () => openCache(env)),
    await check('Host compiler', () => requireCCompiler(env)),
    await check('nvcc', async () => {
      const { release, path } = await openNvcc([], context);
      return `release ${release} at ${path}`;
    }),
  ];
  yield* parts;
  if (parts.every(({ ok }) => ok)) yield await check('Debug build', () => trialBuild(context));
  yield { ...(await check('gdb', () => describeGdb(env))), optional: true };
}
