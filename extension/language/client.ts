import * as vscode from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';

/** Starts the PTX language server when the first PTX document opens. Until then, not even its client is loaded. */
export class PtxLanguage implements vscode.Disposable {
  private client: Promise<LanguageClient> | undefined;
  private readonly opening = vscode.workspace.onDidOpenTextDocument((document) => this.notice(document));

  constructor(private readonly serverPath: string) {
    vscode.workspace.textDocuments.forEach((document) => this.notice(document));
  }

  dispose(): void {
    this.opening.dispose();
    void this.client?.then((client) => client.dispose());
  }

  private notice({ languageId }: vscode.TextDocument): void {
    if (languageId === 'ptx') this.client ??= this.start();
  }

  private async start(): Promise<LanguageClient> {
    const { LanguageClient, TransportKind } = await import('vscode-languageclient/node');
    const server = { module: this.serverPath, transport: TransportKind.ipc };
    const client = new LanguageClient('ptx', 'PTX (warpstep)', server, { documentSelector: [{ language: 'ptx' }] });
    await client.start();
    return client;
  }
}
