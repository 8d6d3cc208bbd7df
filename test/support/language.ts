import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createProtocolConnection, type Diagnostic, type Position, type Range } from 'vscode-languageserver/node';

const SERVER = join(__dirname, '../../dist/ptx-server.js');

/** The built language server with one document open, spoken to as an editor would. */
export class LanguageSession {
  text = '';
  private uri = '';
  private version = 0;
  private readonly server = spawn(process.execPath, [SERVER, '--stdio'], { stdio: ['pipe', 'pipe', 'inherit'] });
  private readonly connection = createProtocolConnection(this.server.stdout, this.server.stdin);
  private diagnosed = (_: Diagnostic[]): void => {};
  /** Those of the latest text. */
  diagnostics = Promise.resolve<Diagnostic[]>([]);

  async start(): Promise<void> {
    this.connection.onNotification('textDocument/publishDiagnostics', ({ version, diagnostics }) => {
      if (version === this.version) this.diagnosed(diagnostics);
    });
    this.connection.listen();
    await this.connection.sendRequest('initialize', { processId: process.pid, rootUri: null, capabilities: {} });
  }

  stop(): void {
    this.connection.dispose();
    this.server.kill();
  }

  open(text: string, path = '/nowhere/test.ptx'): Promise<Diagnostic[]> {
    if (this.uri) this.notify('didClose', {});
    this.uri = pathToFileURL(path).href;
    this.notify('didOpen', { textDocument: { uri: this.uri, languageId: 'ptx', version: this.next(text), text } });
    return this.diagnostics;
  }

  /** Replaces the first `old`. */
  edit(old: string, text: string): void {
    const start = this.offsetOf(old);
    const range = { start: this.positionAt(start), end: this.positionAt(start + old.length) };
    const version = this.next(this.text.slice(0, start) + text + this.text.slice(start + old.length));
    this.notify('didChange', { textDocument: { uri: this.uri, version }, contentChanges: [{ range, text }] });
  }

  /** `marked` is a piece of the text, with `‸` where the cursor is. */
  positionOf(marked: string): Position {
    return this.positionAt(this.offsetOf(marked.replace('‸', '')) + marked.indexOf('‸'));
  }

  ask<Result>(method: string, marked?: string, more: object = {}): Promise<Result> {
    const position = marked && this.positionOf(marked);
    return this.connection.sendRequest(`textDocument/${method}`, {
      textDocument: { uri: this.uri },
      position,
      ...more,
    });
  }

  /** The trimmed line of a range, with the range in «». */
  quote({ start, end }: Range): string {
    const line = this.text.split(/\r\n?|\n/)[start.line];
    const [from, to] = [start.character, end.character];
    return `${line.slice(0, from)}«${line.slice(from, to)}»${line.slice(to)}`.trim();
  }

  private next(text: string): number {
    this.text = text;
    this.diagnostics = new Promise((resolve) => (this.diagnosed = resolve));
    return ++this.version;
  }

  private notify(method: string, parameters: object): void {
    void this.connection.sendNotification(`textDocument/${method}`, { textDocument: { uri: this.uri }, ...parameters });
  }

  private offsetOf(piece: string): number {
    assert.ok(this.text.includes(piece), `The text has no ${piece}`);
    return this.text.indexOf(piece);
  }

  private positionAt(offset: number): Position {
    const lines = this.text.slice(0, offset).split(/\r\n?|\n/);
    return { line: lines.length - 1, character: lines.at(-1)!.length };
  }
}
