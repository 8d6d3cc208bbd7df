import { execFile } from 'node:child_process';
import { dirname, resolve } from 'node:path';
import * as vscode from 'vscode';
import { DEBUG_TYPE } from '../launch/configuration';

interface Build {
  readonly cwd: string;
  readonly options: readonly string[];
}

/** The folder and compiler arguments of the first launch configuration that builds the file. */
function buildOf(source: vscode.Uri): Build {
  const folder = vscode.workspace.getWorkspaceFolder(source)?.uri.fsPath ?? dirname(source.fsPath);
  const variables = new Map([
    ['workspaceFolder', folder],
    ['file', source.fsPath],
    ['fileDirname', dirname(source.fsPath)],
  ]);
  const expand = (value: unknown): string =>
    String(value).replace(/\$\{(\w+)\}/g, (written, name: string) => variables.get(name) ?? written);
  const launches = vscode.workspace
    .getConfiguration('launch', source)
    .get<vscode.DebugConfiguration[]>('configurations');
  for (const { type, program, cwd: given = '', compilerArgs = [], arch } of launches ?? []) {
    const cwd = resolve(folder, expand(given));
    if (type !== DEBUG_TYPE || ![program].flat().some((path) => resolve(cwd, expand(path)) === source.fsPath)) continue;
    const options = [compilerArgs].flat().map((arg) => `--compiler-arg=${expand(arg)}`);
    return { cwd, options: arch ? [...options, `--arch=${expand(arch)}`] : options };
  }
  return { cwd: dirname(source.fsPath), options: [] };
}

/** Rejects with what the command said. Gives undefined if the user cancels. */
export function compileToPtx(command: string, source: vscode.Uri, optimize: boolean): Thenable<string | undefined> {
  const { cwd, options } = buildOf(source);
  const args = [command, 'ptx', source.fsPath, ...options, ...(optimize ? ['--optimize'] : [])];
  // On the desktop, the editor's own executable stands in for Node.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
  const progress = { location: vscode.ProgressLocation.Notification, title: 'Compiling to PTX', cancellable: true };
  return vscode.window.withProgress(
    progress,
    (_, cancellation) =>
      new Promise<string | undefined>((done, fail) => {
        const child = execFile(process.execPath, args, { cwd, env, maxBuffer: Infinity }, (error, ptx, said) => {
          if (cancellation.isCancellationRequested) done(undefined);
          else if (error) fail(new Error(said.trim() || error.message));
          else done(ptx);
        });
        cancellation.onCancellationRequested(() => child.kill('SIGINT'));
      }),
  );
}
