import * as vscode from 'vscode';
import type { Debuggee } from './debuggee';
import { STATE_MARKS } from './messages';
import { pickOrType } from './pick';
import { describeGroup, describePlace, inBrackets, parsePlace, placeOf } from './wording';
import { complain } from '../notices';

/** Shows the focus in the status bar, and moves it to any thread. */
export class Focus implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('warpstep.focus', vscode.StatusBarAlignment.Left);
  private readonly parts: vscode.Disposable;

  constructor(private readonly debuggee: Debuggee) {
    Object.assign(this.item, { name: 'warpstep Focus', command: 'warpstep.pickThread' });
    this.parts = vscode.Disposable.from(
      this.item,
      debuggee.onDidChange(() => this.show()),
      vscode.commands.registerCommand('warpstep.pickThread', () => this.pick()),
    );
  }

  dispose(): void {
    this.parts.dispose();
  }

  private show(): void {
    const { map } = this.debuggee;
    if (!map) return this.item.hide();
    this.item.text = `$(target) ${describePlace(placeOf(map, map.focus))}`;
    this.item.tooltip = `Warp ${map.focus >> 5}, lane ${map.focus & 31} of ${map.kernel}. Click to go to another thread.`;
    this.item.show();
  }

  private async pick(): Promise<void> {
    const { map } = this.debuggee;
    if (!map) return complain('There is no thread to go to. Stop in a kernel first.');
    const items = map.warps.flatMap((groups, warp) =>
      groups
        .filter(({ state }) => state !== 'exited')
        .map((group) => ({
          label: `${STATE_MARKS[group.state]} warp ${warp}, ${group.label}`,
          description: describeGroup(group),
          value: placeOf(map, 32 * warp + 31 - Math.clz32(group.lanes & -group.lanes)),
        })),
    );
    const place = await pickOrType({
      title: `Go to a thread: ${inBrackets(map.gridDim)} blocks of ${inBrackets(map.blockDim)} threads`,
      placeholder: 'Type a place such as: block 3 thread 17, or thread 4,2',
      items,
      typed(text) {
        const value = parsePlace(text, placeOf(map, map.focus));
        return value && { label: `Go to ${describePlace(value)}`, value };
      },
    });
    if (place) await this.debuggee.tell('focus', place);
  }
}
