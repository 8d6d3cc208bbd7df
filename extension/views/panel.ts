import * as vscode from 'vscode';
import type { Debuggee } from './debuggee';
import type { FromPage, ToPage } from './messages';

interface PanelOptions {
  /** Names the panel's type and its script. */
  readonly page: 'lanes' | 'buffer';
  readonly title: string;
  answer(args: object): Promise<unknown>;
  readonly actions: Readonly<Record<string, (args: never) => unknown>>;
}

/** It holds nothing of the user's. The script builds the page, and sets every string as text. */
function documentOf(webview: vscode.Webview, dist: vscode.Uri, page: string): string {
  const link = (file: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(dist, file)).toString().replaceAll('&', '&amp;');
  const policy = `default-src 'none'; script-src ${webview.cspSource}; style-src ${webview.cspSource}`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}; base-uri 'none'; form-action 'none'">
<link rel="stylesheet" href="${link('views.css')}">
<script type="module" src="${link(`${page}-page.js`)}"></script>
</head>
<body data-vscode-context='{"preventDefaultContextMenuItems": true}'></body>
</html>`;
}

/** The views share a group of their own, so that the source stays in sight. */
function viewColumn(): vscode.ViewColumn {
  const isView = ({ input }: vscode.Tab): boolean =>
    input instanceof vscode.TabInputWebview && /warpstep\.(lanes|buffer)$/.test(input.viewType);
  return vscode.window.tabGroups.all.find(({ tabs }) => tabs.some(isView))?.viewColumn ?? vscode.ViewColumn.Beside;
}

/** Opens a page that follows the debuggee until the user closes it. */
export function openPanel(root: vscode.Uri, debuggee: Debuggee, options: PanelOptions): vscode.WebviewPanel {
  const { page, title, actions } = options;
  const dist = vscode.Uri.joinPath(root, 'dist');
  const panel = vscode.window.createWebviewPanel(
    `warpstep.${page}`,
    title,
    { viewColumn: viewColumn(), preserveFocus: true },
    // A hidden view goes on following, or it could not tell what the last step changed.
    { enableScripts: true, enableForms: false, retainContextWhenHidden: true, localResourceRoots: [dist] },
  );
  const { webview } = panel;
  const post = (message: ToPage): void => void webview.postMessage(message);
  const postState = (): void => post({ kind: 'state', activity: debuggee.activity, map: debuggee.map });
  const listeners = vscode.Disposable.from(
    debuggee.onDidChange(postState),
    webview.onDidReceiveMessage((message: FromPage) => {
      if (message.kind === 'ready') postState();
      else if (message.kind === 'act') actions[message.action](message.args as never);
      else
        options.answer(message.args).then(
          (body) => post({ kind: 'answer', body }),
          (error: Error) => post({ kind: 'answer', error: error.message }),
        );
    }),
  );
  panel.onDidDispose(() => listeners.dispose());
  panel.iconPath = vscode.Uri.joinPath(root, 'media/icon.png');
  webview.html = documentOf(webview, dist, page);
  return panel;
}
