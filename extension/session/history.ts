import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import { messageOf } from '../../adapter/errors';
import { DEBUG_TYPE } from '../launch/configuration';
import { complain, inform, plain } from '../notices';

/** What the Variables pane passes to a command of its menu. The Command Palette passes nothing. */
interface VariableMenuItem {
  readonly container: { readonly variablesReference: number };
  readonly variable: { readonly name: string };
}

interface Answer {
  readonly moved: boolean;
  readonly message: string;
}

interface WriteList {
  readonly writes: readonly { readonly text: string; readonly launch?: number }[];
  readonly note?: string;
}

/** The titles of the stops that have something behind them. */
const WITH_ORIGIN = ['Data race', 'Uninitialised value'];

async function subjectOf(item: VariableMenuItem | undefined): Promise<object | undefined> {
  if (item) return { variablesReference: item.container.variablesReference, name: item.variable.name };
  const editor = vscode.window.activeTextEditor;
  const name = await vscode.window.showInputBox({
    prompt: 'A variable or an element, such as tile[3]',
    value: editor?.document.getText(editor.selection),
  });
  const frame = vscode.debug.activeStackItem;
  return name ? { name, frameId: frame instanceof vscode.DebugStackFrame ? frame.frameId : undefined } : undefined;
}

async function search(session: vscode.DebugSession, request: string, args: object): Promise<void> {
  const { moved, message } = (await session.customRequest(request, args)) as Answer;
  if (!moved) inform(message);
}

async function listWrites(session: vscode.DebugSession, subject: object): Promise<void> {
  const { writes, note } = (await session.customRequest('warpstep/listWrites', subject)) as WriteList;
  if (writes.length === 0) return inform(note ?? '');
  const items = writes.map(({ text, launch }, index) => {
    const [, who, values] = /^(.*?)(?:: (\S.* → .*))?$/s.exec(text)!;
    return { index, label: plain(values ?? 'host'), description: launch ? `launch ${launch}` : '', detail: plain(who) };
  });
  const placeHolder = `Choose a write to go to. The latest is first. ${note ?? ''}`;
  const chosen = await vscode.window.showQuickPick(items, { placeHolder, matchOnDetail: true });
  if (chosen) await search(session, 'warpstep/visitWrite', { index: chosen.index });
}

function command<Item = VariableMenuItem>(
  name: string,
  run: (session: vscode.DebugSession, item: Item | undefined) => Promise<void>,
): vscode.Disposable {
  return vscode.commands.registerCommand(name, async (item?: Item) => {
    const session = vscode.debug.activeDebugSession;
    try {
      if (session?.type === DEBUG_TYPE) await run(session, item);
    } catch (error) {
      complain(messageOf(error));
    }
  });
}

function noticeStop({ event, body }: DebugProtocol.StoppedEvent): void {
  if (event !== 'stopped' || body.reason === 'focus') return;
  void vscode.commands.executeCommand('setContext', 'warpstep.hasOrigin', WITH_ORIGIN.includes(body.description ?? ''));
}

/** The questions to history that an editor has no buttons of its own for. */
export function historyCommands(): vscode.Disposable {
  return vscode.Disposable.from(
    command('warpstep.whoWrote', async (session, item) => {
      const subject = await subjectOf(item);
      if (subject) await search(session, 'warpstep/lastWrite', subject);
    }),
    command('warpstep.listWrites', async (session, item) => {
      const subject = await subjectOf(item);
      if (subject) await listWrites(session, subject);
    }),
    command('warpstep.goToOrigin', (session) => search(session, 'warpstep/origin', {})),
    command<number>('warpstep.goToLaunch', (session, launch) => search(session, 'warpstep/goToLaunch', { launch })),
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: () => ({ onDidSendMessage: noticeStop }),
    }),
  );
}
