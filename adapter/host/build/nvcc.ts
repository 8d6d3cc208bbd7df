import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UserError } from '../../errors';
import { cached } from './cache';
import { type BuildContext, runTool, type ToolResult } from './tool';
import { findOnPath, INSTALL_GCC, INSTALL_NVCC, requireNvcc } from './toolchain';

const OLDEST_RELEASE = 12;
/** What nvcc, gcc and ld read from the environment. `PATH` counts through the programs that it finds. */
const ENVIRONMENT =
  /^(NVCC_\w+|\w*(INCLUDE|LIBRARY|COMPILER|_RUN)_PATH|CPATH|GCC_\w+|(CUDAFE|PTXAS)_FLAGS|INCLUDES|LIBRARIES|SOURCE_DATE_EPOCH)$/;
/** nvcc hands its arguments to a shell inside double quotes, where these keep their power. */
const SHELL_ACTIVE = /[$`"\\\n]/;

interface Survey {
  readonly release: string;
  /** The programs that nvcc runs. */
  readonly binaries: readonly string[];
  readonly includeFolders: readonly string[];
}

/** nvcc with the user's arguments. */
export interface Nvcc extends Survey {
  readonly path: string;
  /** Changes whenever the compilers, their arguments or their environment do. */
  readonly identity: string;
  /** Its temporary files go to `folder`. */
  run(args: readonly string[], folder: string): Promise<ToolResult>;
}

export function requirePlainPath(path: string): void {
  const character = SHELL_ACTIVE.exec(path)?.[0];
  if (!character) return;
  throw new UserError(`nvcc would pass the ${JSON.stringify(character)} in ${path} to a shell. Use a path without it.`);
}

function requirePlainArgument(arg: string): void {
  if (arg.startsWith('-I')) return requirePlainPath(arg.slice(2));
  const character = /[$`]/.exec(arg)?.[0];
  if (character)
    throw new UserError(`nvcc would pass the "${character}" in ${arg} to a shell. Put that text in a header instead.`);
}

function readSurvey(log: string, { cwd, env }: BuildContext): Omit<Survey, 'release'> {
  const all = (pattern: RegExp): string[] => [...log.matchAll(pattern)].map((match) => match[1]);
  const toolkit = all(/^#\$ _HERE_=(.*)/gm).flatMap((bin) =>
    ['nvcc', 'nvcc.profile', 'cudafe++', 'ptxas', 'fatbinary'].map((name) => join(bin, name)),
  );
  const drivers = all(/^COLLECT_GCC=(.*)/gm).map((name) => findOnPath(name, env) ?? name);
  const frontEnds = all(/^ "?(\/.*?)"? (?:-E|-cc1) /gm);
  const searched = all(/search starts here:\n((?: .*\n)*)/g).flatMap((lines) => lines.match(/(?<=^ ).*/gm) ?? []);
  const missing = all(/^ignoring nonexistent directory "(.*)"/gm);
  return {
    binaries: [...toolkit, ...all(/^#\$ CICC_PATH=(.*)/gm).map((bin) => join(bin, 'cicc')), ...drivers, ...frontEnds],
    includeFolders: [...searched, ...missing].map((folder) => resolve(cwd, folder)),
  };
}

/** Asks the compilers themselves what they are and where they look, which no reading of the arguments could tell. */
async function survey(path: string, userArgs: readonly string[], context: BuildContext): Promise<Survey> {
  const version = await runTool(path, ['--version'], context);
  const release = /release (\d+\.\d+)/.exec(version.stdout)?.[1];
  if (!release || parseInt(release) < OLDEST_RELEASE) {
    const problem = release ? `is release ${release}` : 'does not tell its release';
    throw new UserError(
      `${path} ${problem}, and ${OLDEST_RELEASE} or later is needed. Install it with: ${INSTALL_NVCC}`,
    );
  }
  const english = { ...context, env: { ...context.env, LC_ALL: 'C' } };
  const { ok, stderr } = await runTool(
    path,
    [...userArgs, '-v', '-E', '-Xcompiler=-v', '-x', 'c++', '/dev/null'],
    english,
  );
  if (ok) return { release, ...readSurvey(stderr, context) };
  const plain = await runTool(path, [...userArgs, '-E', '-x', 'c++', '/dev/null'], context);
  context.listener.diagnostics(plain.stderr);
  const advice = userArgs.length ? 'Check the compiler arguments.' : `It needs a host compiler: ${INSTALL_GCC}`;
  throw new UserError(`${path} cannot compile an empty file. ${advice}`);
}

/** Such as a file of further options, which no list of dependencies mentions. */
function filesNamedIn(args: readonly string[], cwd: string): string[] {
  const paths = args.flatMap((arg) => arg.split(/[=,@]/)).map((part) => resolve(cwd, part));
  return paths.filter((path) => existsSync(path) && statSync(path).isFile());
}

export async function openNvcc(userArgs: readonly string[], context: BuildContext): Promise<Nvcc> {
  const { env, cwd } = context;
  const path = requireNvcc(env);
  userArgs.forEach(requirePlainArgument);
  const programs = [path, ...['gcc', 'g++', 'as', 'ld'].flatMap((name) => findOnPath(name, env) ?? [])];
  const settings = Object.entries(env).filter(([name]) => ENVIRONMENT.test(name));
  // The folder matters only to relative paths, and with no arguments or settings there are none.
  const base = userArgs.length || settings.length ? cwd : '';
  const inScratch = (folder: string): BuildContext => ({ ...context, env: { ...env, TMPDIR: folder } });
  const { folder, facts } = await cached(
    env,
    ['survey', programs, userArgs, settings.sort(), base],
    async (scratch) => {
      requirePlainPath(scratch);
      const found = await survey(path, userArgs, inScratch(scratch));
      return {
        facts: found,
        reads: { files: [], binaries: [...programs, ...found.binaries, ...filesNamedIn(userArgs, cwd)], folders: [] },
      };
    },
  );
  return { ...facts, path, identity: folder, run: (args, scratch) => runTool(path, args, inScratch(scratch)) };
}
