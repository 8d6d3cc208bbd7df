import { basename, extname } from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../../adapter/errors';
import { compileToPtx } from './compile';
import { indented, ptxLinesOf } from './listing';
import { complain, inform } from '../notices';

const SCHEME = 'warpstep-ptx';

interface Listing {
  readonly source: vscode.TextDocument;
  /** Of the source, when it was compiled. */
  readonly version: number;
  readonly text: string;
  readonly lines: ReadonlyMap<number, readonly number[]>;
}

/** Shows a source's PTX beside it, with the instructions of the cursor's line marked. */
export class PtxView implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly listings = new Map<string, Listing>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly mark = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.rangeHighlightBackground'),
    borderColor: new vscode.ThemeColor('focusBorder'),
    borderStyle: 'solid',
    borderWidth: '0 0 0 3px',
    overviewRulerColor: new vscode.ThemeColor('focusBorder'),
  });
  private readonly parts = vscode.Disposable.from(
    this.changed,
    this.mark,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.commands.registerCommand('warpstep.showPtx', () => this.show(false)),
    vscode.commands.registerCommand('warpstep.showOptimizedPtx', () => this.show(true)),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      // A listing that is compiled again gets its new text after the command has ended.
      const source = this.listings.get(document.uri.toString())?.source;
      const editor = source && vscode.window.visibleTextEditors.find((visible) => visible.document === source);
      if (editor) this.follow(editor);
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.listings.delete(uri.toString())),
  );

  /** `command` is the path of the `warpstep` script. */
  constructor(private readonly command: string) {}

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.listings.get(uri.toString())?.text ?? '// Run "Show PTX for This Line" in the source to compile it.\n';
  }

  dispose(): void {
    this.parts.dispose();
  }

  private async show(optimize: boolean): Promise<void> {
    try {
      await this.open(vscode.window.activeTextEditor, optimize);
    } catch (error) {
      complain(messageOf(error));
    }
  }

  private async open(editor: vscode.TextEditor | undefined, optimize: boolean): Promise<void> {
    if (editor?.document.uri.scheme !== 'file' || extname(editor.document.fileName) !== '.cu')
      throw new Error('Put the cursor in a saved .cu file to see its PTX.');
    if (!vscode.workspace.isTrusted) throw new Error('warpstep runs the compiler for this. Trust the workspace first.');
    const source = editor.document;
    if (source.isDirty && !(await source.save())) return;
    const { version } = source;
    const text = await compileToPtx(this.command, source.uri, optimize);
    if (text === undefined) return;

    const uri = source.uri.with({ scheme: SCHEME, path: `${source.uri.path}${optimize ? '.optimised' : ''}.ptx` });
    const lines = ptxLinesOf(text, source.fileName);
    this.listings.set(uri.toString(), { source, version, text: indented(text), lines });
    this.changed.fire(uri);
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
    this.follow(editor);
    const line = editor.selection.active.line + 1;
    if (!lines.has(line)) inform(`No instruction comes from ${basename(source.fileName)}:${line}.`);
  }

  private follow({ document, selection }: vscode.TextEditor): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const listing = this.listings.get(editor.document.uri.toString());
      if (listing?.source !== document) continue;
      // After an edit the line numbers no longer hold.
      const lines = listing.version === document.version ? listing.lines.get(selection.active.line + 1) : undefined;
      const ranges = (lines ?? []).map((line) => new vscode.Range(line - 1, 0, line - 1, 0));
      editor.setDecorations(this.mark, ranges);
      if (ranges.length > 0) editor.revealRange(ranges[0], vscode.TextEditorRevealType.InCenter);
    }
  }
}
