import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';

/** What follows the file in `a.cu(3): warning #177-D: …` and `a.cu:3:7: fatal error: …`. */
const MESSAGE = /(?:\(\d+\)|:\d+(?::(\d+))?): (?:fatal |catastrophic )?(error|warning|note)(?: #[\w-]+)?: (.*)/;

/** Underlines the compiler's messages and the findings of the latest launch, and lists them in the Problems panel. */
export class Problems implements vscode.DebugAdapterTracker {
  private readonly collection = vscode.languages.createDiagnosticCollection('warpstep');

  /** The problem that notes belong to. */
  private latest: { file: vscode.Uri; problem: vscode.Diagnostic } | undefined;

  onWillReceiveMessage({ command }: DebugProtocol.Request): void {
    if (command === 'launch' || command === 'restart') this.collection.clear();
  }

  onDidSendMessage({ event, body }: DebugProtocol.OutputEvent): void {
    if (event !== 'output') return;
    if (!body.source?.path || !body.line) {
      if (/^(error|warning): /m.test(body.output)) this.latest = undefined;
      return;
    }
    const [, column = '1', severity, text] = MESSAGE.exec(body.output) ?? [];
    if (!severity) return;

    // The editor cuts a range short at the end of its line.
    const range = new vscode.Range(body.line - 1, Math.max(Number(column) - 1, 0), body.line - 1, 1_000_000);
    const file = vscode.Uri.file(body.source.path);
    if (severity === 'note') return this.link(new vscode.Location(file, range), text);
    const problem = new vscode.Diagnostic(
      range,
      text,
      vscode.DiagnosticSeverity[severity === 'error' ? 'Error' : 'Warning'],
    );
    problem.source = 'warpstep';
    this.latest = { file, problem };
    this.collection.set(file, [...(this.collection.get(file) ?? []), problem]);
  }

  dispose(): void {
    this.collection.dispose();
  }

  private link(location: vscode.Location, text: string): void {
    if (!this.latest) return;
    const { file, problem } = this.latest;
    (problem.relatedInformation ??= []).push(new vscode.DiagnosticRelatedInformation(location, text));
    this.collection.set(file, [...(this.collection.get(file) ?? [])]);
  }
}
