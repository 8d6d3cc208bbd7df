import * as vscode from 'vscode';
import type { LineCounts, Profile } from '../../adapter/engine/profile/counts';
import { realPath } from '../../adapter/symbols/lines/paths';
import { DEBUG_TYPE } from '../launch/configuration';
import { detailsOf, remarkOn } from './wording';

/** The counts of one line, in each kernel that ran it. */
type Line = { readonly kernel: string; readonly counts: LineCounts }[];

/** Shows the latest profile at the ends of lines and in their hovers. A file loses its counts when it is edited. */
export class ProfileAnnotations implements vscode.Disposable {
  /** By real path and line. */
  private readonly files = new Map<string, Map<number, Line>>();
  private readonly style = vscode.window.createTextEditorDecorationType({ after: { margin: '0 0 0 2em' } });
  private readonly parts = vscode.Disposable.from(
    this.style,
    vscode.commands.registerCommand('warpstep.clearProfile', () => this.show({ kernels: [] })),
    vscode.debug.onDidReceiveDebugSessionCustomEvent(({ session, event, body }) => {
      if (session.type === DEBUG_TYPE && event === 'warpstepProfile') this.show(body as Profile);
    }),
    vscode.window.onDidChangeVisibleTextEditors(() => this.paint()),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (this.files.size > 0 && contentChanges.length > 0 && this.files.delete(keyOf(document))) this.paint();
    }),
  );

  dispose(): void {
    this.parts.dispose();
  }

  private show({ kernels }: Profile): void {
    this.files.clear();
    for (const { name: kernel, lines } of kernels) {
      for (const counts of lines.filter(({ file }) => file)) {
        const path = realPath(counts.file!);
        const file = this.files.get(path) ?? new Map<number, Line>();
        this.files.set(path, file.set(counts.line!, [...(file.get(counts.line!) ?? []), { kernel, counts }]));
      }
    }
    // These were edited while the program ran.
    for (const document of vscode.workspace.textDocuments) if (document.isDirty) this.files.delete(keyOf(document));
    this.paint();
  }

  private paint(): void {
    void vscode.commands.executeCommand('setContext', 'warpstep.hasProfile', this.files.size > 0);
    for (const editor of vscode.window.visibleTextEditors) {
      const { document } = editor;
      const lines = [...(this.files.get(keyOf(document)) ?? [])].filter(([line]) => line <= document.lineCount);
      editor.setDecorations(
        this.style,
        lines.map(([number, line]) => decorationOf(document.lineAt(number - 1).range, line)),
      );
    }
  }
}

function keyOf({ uri }: vscode.TextDocument): string {
  return uri.scheme === 'file' ? realPath(uri.fsPath) : '';
}

function decorationOf(range: vscode.Range, line: Line): vscode.DecorationOptions {
  const hoverMessage = new vscode.MarkdownString();
  for (const { kernel, counts } of line)
    hoverMessage
      .appendMarkdown('**')
      .appendText(kernel)
      .appendMarkdown(`**: ${detailsOf(counts)}`);
  const { text, wasteful } = remarkOn(line.map(({ counts }) => counts));
  const color = new vscode.ThemeColor(wasteful ? 'editorWarning.foreground' : 'editorCodeLens.foreground');
  return { range, hoverMessage, renderOptions: { after: { contentText: text, color, fontStyle: 'italic' } } };
}
