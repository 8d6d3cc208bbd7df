import * as vscode from 'vscode';
import { messageOf } from '../adapter/errors';
import { INSTALL_NVCC, platformProblem, requireNvcc } from '../adapter/host/build/toolchain';

const COPY = 'Copy Install Command';
const EXAMPLES = 'Try the Examples';

function problemWith(env: NodeJS.ProcessEnv): { message: string; offers: string[] } | undefined {
  const platform = platformProblem(process.platform);
  if (platform) return { message: platform, offers: [EXAMPLES] };
  try {
    requireNvcc(env);
    return undefined;
  } catch (error) {
    return { message: messageOf(error), offers: [COPY, EXAMPLES] };
  }
}

/** Says so, with the ways forward, if a `.cu` file cannot be built here. `env` is the launch's own. */
export function reportMissingCompiler(env: object | undefined): boolean {
  const problem = problemWith({ ...process.env, ...env });
  if (!problem) return false;
  void vscode.window.showErrorMessage(problem.message, ...problem.offers).then((choice) => {
    if (choice === COPY) void vscode.env.clipboard.writeText(INSTALL_NVCC);
    if (choice === EXAMPLES) void vscode.commands.executeCommand('warpstep.getStarted');
  });
  return true;
}
