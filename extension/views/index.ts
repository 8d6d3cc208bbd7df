import * as vscode from 'vscode';
import { Buffers } from './buffers';
import { Debuggee } from './debuggee';
import { Focus } from './focus';
import { openPanel } from './panel';
import { SourceMarks } from './source-marks';

/** Everything that pictures a stop: the Lanes view, buffer views, the status bar and the marks in the source. */
export class Views implements vscode.Disposable {
  private readonly debuggee = new Debuggee();
  private readonly buffers: Buffers;
  private lanes: vscode.WebviewPanel | undefined;
  private readonly parts: vscode.Disposable;

  constructor(private readonly root: vscode.Uri) {
    this.buffers = new Buffers(root, this.debuggee);
    this.parts = vscode.Disposable.from(
      this.debuggee,
      this.buffers,
      new Focus(this.debuggee),
      new SourceMarks(this.debuggee),
      vscode.commands.registerCommand('warpstep.showLanes', () => this.showLanes()),
    );
  }

  showLanes(): void {
    if (this.lanes) return this.lanes.reveal(undefined, true);
    this.lanes = openPanel(this.root, this.debuggee, {
      page: 'lanes',
      title: 'Lanes',
      answer: (args) => this.debuggee.ask('lanes', args),
      actions: {
        focus: (place: object) => this.focus(place),
        pick: () => vscode.commands.executeCommand('warpstep.pickThread'),
      },
    });
    this.lanes.onDidDispose(() => (this.lanes = undefined));
  }

  showBuffer(expression: string): void {
    this.buffers.show(expression);
  }

  dispose(): void {
    this.parts.dispose();
  }

  /** The editor gives the keyboard to the source at each stop. Taking it back keeps the next Enter out of the file. */
  private async focus(place: object): Promise<void> {
    const selected = vscode.debug.onDidChangeActiveStackItem((item) => {
      if (!item || !('frameId' in item)) return;
      selected.dispose();
      this.lanes?.reveal(undefined, false);
    });
    if (!(await this.debuggee.tell('focus', place))) selected.dispose();
  }
}
