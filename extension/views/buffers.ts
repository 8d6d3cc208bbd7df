import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { BufferChoice } from '../../adapter/engine/views/protocol';
import type { Debuggee } from './debuggee';
import { openPanel } from './panel';
import { pickOrType } from './pick';

/** What the Variables pane passes to a command of its menu. */
interface PaneEntry {
  readonly variable: { readonly name: string; readonly evaluateName?: string };
}

/** What a cell's menu and buttons pass. */
type Element = Omit<BufferChoice, 'id' | 'expression'> & { readonly view: number; readonly index: number };

/** The open buffer views, and the commands that act on them. */
export class Buffers implements vscode.Disposable {
  private lastId = 0;
  private readonly open = new Map<number, { expression: string; panel: vscode.WebviewPanel }>();
  private readonly commands = vscode.Disposable.from(
    vscode.commands.registerCommand('warpstep.viewBuffer', (given?: unknown) => this.choose(given)),
    vscode.commands.registerCommand('warpstep.breakOnWrite', (cell: Element) => this.act('watchElement', cell)),
    vscode.commands.registerCommand('warpstep.whoWroteCell', (cell: Element) => this.act('whoWroteElement', cell)),
  );

  constructor(
    private readonly root: vscode.Uri,
    private readonly debuggee: Debuggee,
  ) {}

  show(expression: string): void {
    const existing = [...this.open.values()].find((view) => view.expression === expression);
    if (existing) return existing.panel.reveal(undefined, true);
    const id = ++this.lastId;
    const panel = openPanel(this.root, this.debuggee, {
      page: 'buffer',
      title: expression,
      answer: async (args) => ({
        // Its `shape` tells the page which choice this answers.
        ...args,
        ...(await this.debuggee.ask<object>('buffer', { ...args, id, expression })),
        view: id,
      }),
      actions: {
        watch: (cell: Element) => this.act('watchElement', cell),
        whoWrote: (cell: Element) => this.act('whoWroteElement', cell),
        save: (choice: object) => this.save({ ...choice, id, expression }),
      },
    });
    this.open.set(id, { expression, panel });
    panel.onDidDispose(() => {
      this.open.delete(id);
      if (this.debuggee.activity !== 'none') void this.debuggee.tell('closeBuffer', { id });
    });
  }

  dispose(): void {
    this.commands.dispose();
  }

  private async choose(given: unknown): Promise<void> {
    const { variable } = (given ?? {}) as Partial<PaneEntry>;
    if (variable) {
      // An allocation's expression is a cast address, so its name makes the better title.
      const isAllocation =
        /^\*\(.*\)0x[\da-f]+@\d+$/.test(variable.evaluateName ?? '') && /^[a-z_]\w*$/i.test(variable.name);
      return this.show(isAllocation ? variable.name : (variable.evaluateName ?? variable.name));
    }
    const { buffers } = await this.debuggee.ask<{ buffers: { name: string; typeName: string }[] }>('buffers');
    const chosen = await pickOrType({
      title: 'View Buffer',
      placeholder: 'Choose one, or type an expression such as out + 64 or *(float *)p@256',
      items: buffers.map(({ name, typeName }) => ({ label: name, description: typeName, value: name })),
      typed: (text) => ({ label: text, description: 'expression', value: text }),
    });
    if (chosen) this.show(chosen);
  }

  private async act(command: string, { view: id, type, shape, index }: Element): Promise<void> {
    await this.debuggee.tell(command, { id, expression: this.open.get(id)?.expression, type, shape, index });
  }

  private async save(choice: BufferChoice): Promise<void> {
    const folder = vscode.workspace.workspaceFolders?.[0].uri ?? vscode.Uri.file(homedir());
    const name = /[\p{L}_][\p{L}\d_]*/u.exec(choice.expression.replace(/^\*?\(.*?\*\)/, ''))?.[0] ?? 'buffer';
    const file = await vscode.window.showSaveDialog({
      defaultUri: vscode.Uri.joinPath(folder, `${name}.npy`),
      filters: { 'NumPy array': ['npy'] },
    });
    if (file) await this.debuggee.tell('saveBuffer', { ...choice, path: file.fsPath });
  }
}
