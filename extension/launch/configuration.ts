import { basename, dirname, extname, resolve } from 'node:path';
import * as vscode from 'vscode';
import { complain } from '../notices';
import { askForLaunch } from './kernel-prompt';
import { reportMissingCompiler } from './missing-compiler';

export const DEBUG_TYPE = 'warpstep';

const KERNEL_ATTRIBUTES = ['kernel', 'grid', 'block', 'sharedBytes', 'params'];

function isProgram(file: vscode.Uri | undefined): file is vscode.Uri {
  return file?.scheme === 'file' && ['.cu', '.ptx'].includes(extname(file.fsPath));
}

/** While one of our views has the keyboard no file is active, and then it is the only program in sight. */
export function currentFile(): vscode.Uri | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const programs = visibleTextEditors.map(({ document }) => document.uri).filter(isProgram);
  return activeTextEditor?.document.uri ?? (new Set(programs.map(String)).size === 1 ? programs[0] : undefined);
}

/** What F5 and the editor's buttons launch. It has no `program` unless `file` is one that can run by itself. */
export function fileConfiguration(file: vscode.Uri | undefined): vscode.DebugConfiguration {
  const configuration = { type: DEBUG_TYPE, request: 'launch', name: DEBUG_TYPE };
  if (!isProgram(file)) return configuration;
  return { ...configuration, name: basename(file.fsPath), program: file.fsPath, cwd: dirname(file.fsPath) };
}

/** Says why, and gives the value that makes the editor drop the launch. */
function refuse(reason: string): undefined {
  complain(reason);
  return undefined;
}

/** Completes a configuration. Checking its attributes is left to the adapter, which every editor shares. */
export class ConfigurationProvider implements vscode.DebugConfigurationProvider {
  constructor(private readonly memory: vscode.Memento) {}

  resolveDebugConfiguration(
    _folder: vscode.WorkspaceFolder | undefined,
    given: vscode.DebugConfiguration,
  ): vscode.DebugConfiguration | undefined {
    if (!vscode.workspace.isTrusted) {
      return refuse('warpstep builds and runs code from this workspace. Trust the workspace first.');
    }
    // With no launch.json, F5 sends a configuration that has no type.
    const configuration = given.type ? given : { ...given, ...fileConfiguration(currentFile()) };
    if ('program' in configuration) return configuration;
    return refuse('warpstep has no program to launch. Open a saved .cu or .ptx file, or set "program" in launch.json.');
  }

  async resolveDebugConfigurationWithSubstitutedVariables(
    folder: vscode.WorkspaceFolder | undefined,
    given: vscode.DebugConfiguration,
  ): Promise<vscode.DebugConfiguration | undefined> {
    const { program, cwd = '' } = given;
    if (typeof cwd !== 'string') return given;
    const configuration = { ...given, cwd: resolve(folder?.uri.fsPath ?? '', cwd) };

    const needsNvcc = [program].flat().some((path) => typeof path === 'string' && extname(path) === '.cu');
    const isOneKernel = KERNEL_ATTRIBUTES.some((name) => name in given);
    if (needsNvcc && !isOneKernel && reportMissingCompiler(given.env)) return undefined;

    const isPtx = typeof program === 'string' && extname(program) === '.ptx';
    if (!isPtx || isOneKernel) return configuration;
    const launch = await askForLaunch(resolve(configuration.cwd, program), this.memory);
    return launch && { ...configuration, ...launch };
  }
}
