import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { fileConfiguration } from '../launch/configuration';
import type { Views } from '../views/index';
import { TOURS, type Tour } from './tours';

/** The editor reads walkthroughs only when one is first named, and would show its own in place of ours that once. */
export async function showWalkthrough({ id }: vscode.Extension<unknown>): Promise<void> {
  const walkthrough = `${id}#firstBugs`;
  // It is refused, as there is no such step, but it makes the editor read them.
  await Promise.allSettled([vscode.commands.executeCommand('welcome.markStepIncomplete', walkthrough)]);
  await vscode.commands.executeCommand('workbench.action.openWalkthrough', walkthrough);
}

/** A folder with an unedited copy of an example. One that the user has changed is left as it is. */
function copyOf(context: vscode.ExtensionContext, name: string): string {
  const files = [`${name}.cu`, `${name}.ptx`];
  const original = (file: string): string => context.asAbsolutePath(join('examples', file));
  for (let copy = 1; ; copy++) {
    const folder = join(context.globalStorageUri.fsPath, copy === 1 ? 'examples' : `examples-${copy}`);
    const missing = files.filter((file) => !existsSync(join(folder, file)));
    const isIntact = (file: string): boolean =>
      missing.includes(file) || readFileSync(join(folder, file)).equals(readFileSync(original(file)));
    const isOpenAndEdited = vscode.workspace.textDocuments.some(
      ({ uri, isDirty }) => isDirty && files.some((file) => uri.fsPath === join(folder, file)),
    );
    if (isOpenAndEdited || !files.every(isIntact)) continue;
    for (const file of missing) cpSync(original(file), join(folder, file));
    return folder;
  }
}

/** Leaves a file with the tour's own breakpoint and no other, so that the run stops where the walkthrough says. */
function setBreakpoint(document: vscode.TextDocument, text: string | undefined): void {
  const isHere = (breakpoint: vscode.Breakpoint): boolean =>
    breakpoint instanceof vscode.SourceBreakpoint && breakpoint.location.uri.fsPath === document.uri.fsPath;
  vscode.debug.removeBreakpoints(vscode.debug.breakpoints.filter(isHere));
  if (!text) return;
  const { range } = document.lineAt(document.positionAt(document.getText().indexOf(text)));
  vscode.debug.addBreakpoints([new vscode.SourceBreakpoint(new vscode.Location(document.uri, range.start))]);
}

/** Opens an example and debugs its precompiled kernel, which needs no compiler. */
export async function startTour(
  context: vscode.ExtensionContext,
  views: Views,
  key: keyof typeof TOURS,
): Promise<void> {
  const { name, launch, breakAt, buffer }: Tour = TOURS[key];
  const earlier = vscode.debug.activeDebugSession;
  if (earlier?.configuration.__warpstepTour) await vscode.debug.stopDebugging(earlier);
  const folder = copyOf(context, name);
  const document = await vscode.workspace.openTextDocument(join(folder, `${name}.cu`));
  await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.One, preview: false });
  setBreakpoint(document, breakAt);
  if (buffer) views.showBuffer(buffer);
  else views.showLanes();
  const configuration = fileConfiguration(vscode.Uri.file(join(folder, `${name}.ptx`)));
  await vscode.debug.startDebugging(undefined, {
    ...configuration,
    ...launch,
    name,
    internalConsoleOptions: 'neverOpen',
    __warpstepTour: true,
  });
}
