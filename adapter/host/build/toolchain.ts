import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { UserError } from '../../errors';

export const INSTALL_NVCC = 'conda install -c conda-forge cuda-nvcc-impl';
export const INSTALL_GCC = 'sudo apt install g++';

const CONDA_FOLDERS = ['miniforge3', 'miniconda3', 'anaconda3', 'micromamba'];

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findOnPath(command: string, env: NodeJS.ProcessEnv): string | undefined {
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, command)).find(isExecutable);
}

/** A toolkit that the user named comes first, then `PATH`, then the places where installers put one. */
export function findNvcc(env: NodeJS.ProcessEnv): string | undefined {
  const within = (roots: (string | undefined)[]): string | undefined =>
    roots.flatMap((root) => (root ? [resolve(root, 'bin/nvcc')] : [])).find(isExecutable);
  const conda = CONDA_FOLDERS.map((folder) => join(homedir(), folder));
  return (
    within([env.CUDA_HOME, env.CUDA_PATH]) ??
    findOnPath('nvcc', env) ??
    within([env.CONDA_PREFIX, '/usr/local/cuda', '/opt/cuda', ...conda])
  );
}

function findCCompiler(env: NodeJS.ProcessEnv): string | undefined {
  return ['gcc', 'cc', 'clang', env.CC].map((command) => command && findOnPath(command, env)).find(Boolean);
}

/** Why host programs cannot be built or run on a platform, and the way around it. */
export function platformProblem(platform: NodeJS.Platform): string | undefined {
  if (platform === 'linux') return undefined;
  const route =
    platform === 'win32'
      ? 'Install WSL (wsl --install) and open this folder there'
      : 'Open this folder in a Linux container, in a virtual machine or over SSH';
  return `Building and running CUDA programs needs Linux. ${route}. A .ptx file runs here as it is.`;
}

export function requireNvcc(env: NodeJS.ProcessEnv): string {
  const nvcc = findNvcc(env);
  if (nvcc) return nvcc;
  throw new UserError(
    'Cannot find nvcc, the CUDA compiler, in CUDA_HOME, CUDA_PATH, PATH, /usr/local/cuda or conda. ' +
      `It needs no GPU or driver. Install it with: ${INSTALL_NVCC}`,
  );
}

export function requireCCompiler(env: NodeJS.ProcessEnv): string {
  const compiler = findCCompiler(env);
  if (compiler) return compiler;
  throw new UserError(`Cannot find a host compiler (gcc or clang) on PATH. Install one with: ${INSTALL_GCC}`);
}
