import * as vscode from 'vscode';
import { messageOf } from '../../adapter/errors';
import {
  INSTALL_GCC,
  INSTALL_NVCC,
  platformProblem,
  requireCCompiler,
  requireNvcc,
} from '../../adapter/host/build/toolchain';
import { plain } from '../notices';

const COPY = 'Copy Install Command';
const EXAMPLES = 'Try the Examples';
const TOOLS = [
  { find: requireNvcc, install: INSTALL_NVCC },
  { find: requireCCompiler, install: INSTALL_GCC },
];

function problemWith(env: NodeJS.ProcessEnv): { message: string; install?: string } | undefined {
  const platform = platformProblem(process.platform);
  if (platform) return { message: platform };
  for (const { find, install } of TOOLS) {
    try {
      find(env);
    } catch (error) {
      return { message: messageOf(error), install };
    }
  }
  return undefined;
}

/** Says so, with the ways forward, if a `.cu` program cannot be built here. `env` is the launch's own. */
export function reportMissingCompiler(env: object | undefined): boolean {
  const { message, install } = problemWith({ ...process.env, ...env }) ?? {};
  if (!message) return false;
  void vscode.window.showErrorMessage(plain(message), ...(install ? [COPY] : []), EXAMPLES).then((choice) => {
    if (choice === COPY) void vscode.env.clipboard.writeText(install!);
    if (choice === EXAMPLES) void vscode.commands.executeCommand('warpstep.getStarted');
  });
  return true;
}
