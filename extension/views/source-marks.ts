import * as vscode from 'vscode';
import type { InlineValues, LaneGroup } from '../../adapter/engine/views/protocol';
import { realPath } from '../../adapter/symbols/lines/paths';
import { DEBUG_TYPE } from '../launch/configuration';
import type { Debuggee } from './debuggee';
import { lastMentions } from './mentions';
import { STATE_MARKS } from './messages';

/** Each variable of the focus lane goes beside the last line, up to the present one, that names it. */
const INLINE_VALUES: vscode.InlineValuesProvider = {
  async provideInlineValues(document, _viewport, { frameId, stoppedLocation }) {
    const session = vscode.debug.activeDebugSession;
    const answer: InlineValues = await session?.customRequest('warpstep/inlineValues', { frameId });
    const first = answer.firstLine - 1;
    const mentions = lastMentions(document.getText(new vscode.Range(first, 0, stoppedLocation.end.line + 1, 0)));
    return answer.values
      .filter(({ name }) => mentions.has(name))
      .map(
        ({ name, text }) =>
          new vscode.InlineValueText(
            document.lineAt(first + mentions.get(name)!).range,
            `${name} = ${text.replaceAll('<uninitialized>', '?')}`,
          ),
      );
  },
};

function decorationOf(document: vscode.TextDocument, { line, state, label }: LaneGroup): vscode.DecorationOptions {
  const color = new vscode.ThemeColor(`warpstep.${state}`);
  const contentText = `${STATE_MARKS[state]} ${label}${state === 'waiting' ? ' wait' : ''}`;
  return { range: document.lineAt(line! - 1).range, renderOptions: { after: { contentText, color } } };
}

/** Inline values, and beside each line the lanes that are on it while the focus warp is divided. */
export class SourceMarks implements vscode.Disposable {
  private readonly style = vscode.window.createTextEditorDecorationType({
    after: { margin: '0 0 0 1.5em', fontWeight: 'bold' },
  });
  /** There only during our sessions: a provider for C++ would turn off the inline values of other debuggers. */
  private provider: vscode.Disposable | undefined;
  private readonly parts: vscode.Disposable;

  constructor(private readonly debuggee: Debuggee) {
    this.parts = vscode.Disposable.from(
      this.style,
      debuggee.onDidChange(() => this.paint()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.paint()),
      vscode.debug.onDidChangeActiveDebugSession((session) => this.provide(session?.type === DEBUG_TYPE)),
    );
  }

  dispose(): void {
    this.provide(false);
    this.parts.dispose();
  }

  private provide(wanted: boolean): void {
    this.provider?.dispose();
    this.provider = wanted
      ? vscode.languages.registerInlineValuesProvider(['cuda-cpp', 'cpp', 'c'], INLINE_VALUES)
      : undefined;
  }

  private paint(): void {
    const { map } = this.debuggee;
    const all = map?.warps[map.focus >> 5] ?? [];
    const groups = all.length > 1 ? all.filter(({ path }) => path) : [];
    for (const editor of vscode.window.visibleTextEditors) {
      const { document } = editor;
      const here = groups.filter(
        ({ path, line }) => realPath(path!) === realPath(document.uri.fsPath) && line! <= document.lineCount,
      );
      editor.setDecorations(
        this.style,
        here.map((group) => decorationOf(document, group)),
      );
    }
  }
}
