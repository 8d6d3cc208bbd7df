import type { DebugProtocol } from '@vscode/debugprotocol';
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { compilerMessages, type CompilerMessage } from './compiler-messages';

function diagnostic({ line, column = 1, severity, text }: CompilerMessage): vscode.Diagnostic {
  const row = Math.max(line - 1, 0);
  // The editor cuts a range short at the end of its line.
  const range = new vscode.Range(row, Math.max(column - 1, 0), row, Number.MAX_SAFE_INTEGER);
  const { Error, Warning } = vscode.DiagnosticSeverity;
  return Object.assign(new vscode.Diagnostic(range, text, severity === 'error' ? Error : Warning), {
    source: 'warpstep',
  });
}

/** Underlines the errors and warnings of the latest launch, and lists them in the Problems panel. */
export class CompilerProblems implements vscode.DebugAdapterTrackerFactory {
  private readonly problems = vscode.languages.createDiagnosticCollection('warpstep');

  createDebugAdapterTracker(session: vscode.DebugSession): vscode.DebugAdapterTracker {
    return {
      onWillReceiveMessage: ({ command }: DebugProtocol.Request): void => {
        if (command === 'launch' || command === 'restart') this.problems.clear();
      },
      onDidSendMessage: ({ event, body }: DebugProtocol.OutputEvent): void => {
        // What the program itself prints has other categories.
        if (event === 'output' && body.category === 'console') this.add(body.output, session.configuration.cwd);
      },
    };
  }

  dispose(): void {
    this.problems.dispose();
  }

  private add(output: string, cwd: string): void {
    for (const message of compilerMessages(output)) {
      const file = vscode.Uri.file(resolve(cwd, message.path));
      this.problems.set(file, [...(this.problems.get(file) ?? []), diagnostic(message)]);
    }
  }
}
