import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, extname, resolve } from 'node:path';
import { reasonOf, UserError } from '../errors';
import { Compiler } from './build/compile';
import { languageOf, SOURCE_EXTENSIONS } from './build/languages';
import type { BuildContext } from './build/tool';
import { findOnPath, isExecutable, platformProblem } from './build/toolchain';
import { ptxOf } from './fatbinary';
import { KernelTarget } from './kernel/target';
import { readInput } from './files';
import { checkPtxSize } from './load';
import { NativeTarget } from './native';
import { buildShim } from './shim/build';
import type { BuildListener, ProgramRequest, Target } from './target';

const KERNEL_SETTINGS = ['kernel', 'grid', 'block', 'sharedBytes'] as const;

function contextOf(request: ProgramRequest, listener: BuildListener): BuildContext {
  const cwd = resolve(request.cwd ?? '');
  requireKind(cwd, 'folder');
  return { cwd, env: environmentOf(request), listener };
}

export function environmentOf({ env }: ProgramRequest): NodeJS.ProcessEnv {
  const entries = Object.entries({ ...process.env, ...env }).filter(([, value]) => value !== null);
  return Object.fromEntries(entries) as NodeJS.ProcessEnv;
}

function requireKind(path: string, kind: 'file' | 'folder'): void {
  try {
    if (statSync(path).isDirectory() !== (kind === 'folder')) throw new Error(`it is not a ${kind}`);
  } catch (error) {
    throw new UserError(`Cannot open ${path}: ${reasonOf(error)}.`);
  }
}

function findExecutable(name: string, { cwd, env }: BuildContext): string {
  const local = resolve(cwd, name);
  const path = isExecutable(local) ? local : basename(name) === name ? findOnPath(name, env) : undefined;
  if (path) return path;
  if (basename(name) === name && !existsSync(local))
    throw new UserError(`Cannot find ${name}: it is neither a file in ${cwd} nor a command on PATH.`);
  requireKind(local, 'file');
  throw new UserError(
    `Cannot run ${local}: it is not executable, a source file (${SOURCE_EXTENSIONS}) or a .ptx file.`,
  );
}

function isPtx(path: string): boolean {
  return extname(path).toLowerCase() === '.ptx';
}

async function compileToPtx(path: string, request: ProgramRequest, context: BuildContext): Promise<string> {
  requireKind(path, 'file');
  const compiler = await Compiler.open(request, context);
  const text = ptxOf(readFileSync(await compiler.deviceCode(path)));
  if (!text) throw new UserError(`The compiler arguments leave no PTX for ${path}. Choose the target with --arch.`);
  return text;
}

async function prepareKernel(
  paths: readonly string[],
  request: ProgramRequest,
  context: BuildContext,
): Promise<Target> {
  const [path] = paths;
  if (paths.length > 1 || !(isPtx(path) || languageOf(path) === 'cu')) {
    throw new UserError('A kernel with no host program comes from one .ptx file or one .cu file.');
  }
  if (request.args?.length)
    throw new UserError('A kernel with no host program takes parameters (--param), not arguments.');
  if (isPtx(path)) {
    const bytes = readInput(path);
    checkPtxSize(bytes.length, path);
    return new KernelTarget(bytes.toString(), path, request, context.cwd);
  }
  const text = await compileToPtx(path, request, context);
  return new KernelTarget(text, `${basename(path, extname(path))}.ptx`, request, context.cwd);
}

async function prepareProgram(
  paths: readonly string[],
  request: ProgramRequest,
  context: BuildContext,
): Promise<Target> {
  const stdin = request.stdin && resolve(context.cwd, request.stdin);
  if (stdin) requireKind(stdin, 'file');
  const common = { args: request.args ?? [], cwd: context.cwd, env: context.env, stdin };
  if (request.ownBuild) {
    const path = findExecutable(request.program[0], context);
    const env = { ...context.env, ...(await request.ownBuild.environment(request, context)) };
    const shimFolder = await buildShim(context);
    return new NativeTarget({ ...common, env, path, shimFolder, mustReachUs: false, tidiesUp: true });
  }
  const other = paths.find((path) => !languageOf(path));
  if (other && paths.length > 1) {
    throw new UserError(
      `${other} is not a source file (${SOURCE_EXTENSIONS}). The program's own arguments go after "--".`,
    );
  }
  if (other) {
    const path = findExecutable(request.program[0], context);
    return new NativeTarget({ ...common, path, shimFolder: await buildShim(context), mustReachUs: true });
  }
  for (const path of paths) requireKind(path, 'file');
  const compiler = await Compiler.open(request, context);
  const shimFolder = await buildShim(context);
  return new NativeTarget({
    ...common,
    path: await compiler.program(paths, shimFolder),
    shimFolder,
    mustReachUs: false,
  });
}

/** Builds or loads what a request names. Rejects with `UserError`, or with the reason of the listener's signal. */
export async function prepare(request: ProgramRequest, listener: BuildListener): Promise<Target> {
  const context = contextOf(request, listener);
  const paths = request.program.map((path) => resolve(context.cwd, path));
  const problem = paths.some(isPtx) ? undefined : platformProblem(process.platform);
  if (problem) throw new UserError(problem);
  const alone =
    paths.some(isPtx) || request.params?.length || KERNEL_SETTINGS.some((name) => request[name] !== undefined);
  return (alone ? prepareKernel : prepareProgram)(paths, request, context);
}

/** The device code of the request's one source, as a run would compile it. Rejects as `prepare` does. */
export async function ptxOfSource(request: ProgramRequest, listener: BuildListener): Promise<string> {
  const context = contextOf(request, listener);
  const path = resolve(context.cwd, request.program[0]);
  const problem = languageOf(path) === 'cu' ? platformProblem(process.platform) : `${path} is not a .cu file.`;
  if (problem) throw new UserError(problem);
  return compileToPtx(path, request, context);
}
