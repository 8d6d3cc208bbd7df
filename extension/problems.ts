import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';

/** What follows the file in `a.cu(3): warning #177-D: …` and `a.cu:3:7: fatal error: …`. */
const MESSAGE = /(?:\(\d+\)|:\d+(?::(\d+))?): (?:fatal |catastrophic )?(error|warning)(?: #[\w-]+)?: (.*)/;

/** Underlines the compiler's messages and the findings of the latest launch, and lists them in the Problems panel. */
export class Problems implements vscode.DebugAdapterTracker {
  private readonly collection = vscode.languages.createDiagnosticCollection('warpstep');

  onWillReceiveMessage({ command }: DebugProtocol.Request): void {
    if (command === 'launch' || command === 'restart') this.collection.clear();
  }

  onDidSendMessage({ event, body }: DebugProtocol.OutputEvent): void {
    if (event !== 'output' || !body.source?.path || !body.line) return;
    const [, column = '1', severity, text] = MESSAGE.exec(body.output) ?? [];
    if (!severity) return;

    // The editor cuts a range short at the end of its line.
    const range = new vscode.Range(body.line - 1, Math.max(Number(column) - 1, 0), body.line - 1, 1_000_000);
    const problem = new vscode.Diagnostic(
      range,
      text,
      vscode.DiagnosticSeverity[severity === 'error' ? 'Error' : 'Warning'],
    );
    problem.source = 'warpstep';
    const file = vscode.Uri.file(body.source.path);
    this.collection.set(file, [...(this.collection.get(file) ?? []), problem]);
  }

  dispose(): void {
    this.collection.dispose();
  }
}
