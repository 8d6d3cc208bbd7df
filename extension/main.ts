import * as vscode from 'vscode';
import { PtxLanguage } from './language/client';
import { PtxView } from './language/ptx-view';
import { ConfigurationProvider, currentFile, DEBUG_TYPE, fileConfiguration } from './launch/configuration';
import { ProfileAnnotations } from './profile/annotations';
import { callViews } from './session/calls';
import { historyCommands } from './session/history';
import { Problems } from './session/problems';
import { Views } from './views/index';
import { showWalkthrough, startTour } from './walkthrough/walkthrough';

function startAdapter(context: vscode.ExtensionContext): vscode.DebugAdapterExecutable {
  // On the desktop, the editor's own executable stands in for Node.
  const env = { ELECTRON_RUN_AS_NODE: '1' };
  return new vscode.DebugAdapterExecutable(process.execPath, [context.asAbsolutePath('dist/warpstep.js'), 'dap'], {
    env,
  });
}

/** A menu passes the file that it belongs to. The Command Palette passes nothing. */
async function launchFile(noDebug: boolean, given?: vscode.Uri, attributes = {}): Promise<boolean> {
  const file = given ?? currentFile();
  const folder = file && vscode.workspace.getWorkspaceFolder(file);
  return vscode.debug.startDebugging(folder, { ...fileConfiguration(file), ...attributes }, { noDebug });
}

export function activate(context: vscode.ExtensionContext): void {
  const problems = new Problems();
  const views = new Views(context.extensionUri);
  context.subscriptions.push(
    views,
    vscode.commands.registerCommand('warpstep.startTour', (key) => startTour(context, views, key)),
    vscode.commands.registerCommand('warpstep.getStarted', () => showWalkthrough(context.extension)),
    problems,
    historyCommands(),
    callViews(),
    new PtxLanguage(context.asAbsolutePath('dist/ptx-server.js')),
    new PtxView(context.asAbsolutePath('dist/warpstep.js')),
    new ProfileAnnotations(),
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, { createDebugAdapterTracker: () => problems }),
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, new ConfigurationProvider(context.workspaceState)),
    vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, {
      createDebugAdapterDescriptor: () => startAdapter(context),
    }),
    vscode.commands.registerCommand('warpstep.debugFile', (file?: vscode.Uri) => launchFile(false, file)),
    vscode.commands.registerCommand('warpstep.runFile', (file?: vscode.Uri) => launchFile(true, file)),
    vscode.commands.registerCommand('warpstep.profileFile', (file?: vscode.Uri) =>
      launchFile(true, file, { profile: true, optimize: true }),
    ),
  );
}
