import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../errors';
import { cached } from '../build/cache';
import { type BuildContext, runTool } from '../build/tool';
import { INSTALL_GCC, requireCCompiler } from '../build/toolchain';
import { shimSource } from './generate';
import { SHIM_LIBRARY } from './protocol';

const RUNTIME_NAMES = ['libcudart.so.12', 'libcudart.so.13'];
/** The loader wants the versions to exist, and then lets a symbol with none stand for either. */
const VERSIONS = RUNTIME_NAMES.map((name) => `${name} {};`).join('\n');

/** Gives a folder that holds our runtime, under the names that the linker and the loader look for. */
export function buildShim(context: BuildContext): Promise<string> {
  const files = { 'shim.c': shimSource(), versions: VERSIONS };
  const shim = [
    'shim.c',
    '-o',
    SHIM_LIBRARY,
    `-Wl,-soname,${SHIM_LIBRARY},--version-script,versions`,
    '-pthread',
    '-ldl',
  ];
  return compileC(context, files, [shim], ['libcuda.so', 'libcuda.so.1', 'libcudart.so', ...RUNTIME_NAMES]);
}

/** Gives a folder with a shared library for each list of arguments. `aliases` are further names for the shim. */
export async function compileC(
  context: BuildContext,
  files: Readonly<Record<string, string>>,
  libraries: readonly string[][],
  aliases: readonly string[] = [],
): Promise<string> {
  const compiler = requireCCompiler(context.env);
  const commands = libraries.map((args) => ['-shared', '-fPIC', '-O1', ...args]);
  const product = await cached(context.env, [compiler, files, commands, aliases], async (folder) => {
    context.listener.progress('Building the CUDA runtime');
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    for (const args of commands) {
      const { ok, stderr } = await runTool(compiler, args, {
        ...context,
        cwd: folder,
        env: { ...context.env, TMPDIR: folder },
      });
      if (ok) continue;
      context.listener.diagnostics(stderr);
      throw new UserError(
        `${compiler} could not build warpstep's CUDA runtime. Install a full compiler with: ${INSTALL_GCC}`,
      );
    }
    for (const name of aliases) symlinkSync(SHIM_LIBRARY, join(folder, name));
    return { facts: null, reads: { files: [], binaries: [compiler], folders: [] } };
  });
  return product.folder;
}
