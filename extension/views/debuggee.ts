import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import type { BlockMap } from '../../adapter/engine/views/protocol';
import { messageOf } from '../../adapter/errors';
import { DEBUG_TYPE } from '../launch/configuration';
import { complain, inform } from '../notices';

/** Most steps end sooner, and then the views do not flicker. */
const RUNNING_DELAY_MS = 250;
const RESUMING = new Set(['continue', 'next', 'stepIn', 'stepOut', 'stepBack', 'reverseContinue', 'restart']);

export type Activity = 'none' | 'running' | 'stopped';

/** The session that the views follow, and the frame that the user has selected in it. */
export class Debuggee implements vscode.Disposable {
  activity: Activity = 'none';
  /** Undefined unless it is stopped in a kernel. */
  map: BlockMap | undefined;
  private session: vscode.DebugSession | undefined;
  private frameId: number | undefined;
  /** Counts what has happened to the session, so that a late answer can tell that it is late. */
  private turn = 0;
  private timer: NodeJS.Timeout | undefined;
  private readonly emitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.emitter.event;
  private readonly parts = vscode.Disposable.from(
    this.emitter,
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: (session) => ({ onDidSendMessage: (message) => this.heard(session, message) }),
    }),
    vscode.debug.onDidChangeActiveStackItem((item) => {
      if (item?.session.type === DEBUG_TYPE && 'frameId' in item) void this.look(item.session, item.frameId);
    }),
    vscode.debug.onDidTerminateDebugSession((session) => session === this.session && this.leave('none')),
  );

  /** In the selected frame. Rejects with the debugger's message. */
  async ask<Answer>(command: string, args: object = {}): Promise<Answer> {
    if (!this.session) throw new Error('No warpstep session is stopped. Start one with F5.');
    return this.session.customRequest(`warpstep/${command}`, { frameId: this.frameId, ...args });
  }

  /** For what the user has asked for. They are shown a refusal, or why a search has led nowhere, and it gives false. */
  async tell(command: string, args: object): Promise<boolean> {
    try {
      const { moved, message } =
        (await this.ask<{ moved?: boolean; message?: string } | undefined>(command, args)) ?? {};
      if (message && !moved) inform(message);
      return moved !== false;
    } catch (error) {
      complain(messageOf(error));
      return false;
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.parts.dispose();
  }

  private heard(
    session: vscode.DebugSession,
    message: Partial<DebugProtocol.Event> & Partial<DebugProtocol.Response>,
  ): void {
    const { event, command = '', success } = message;
    if (event === 'stopped') {
      // However long the answer takes, the program is no longer running.
      clearTimeout(this.timer);
      void this.look(session, undefined);
    } else if (session !== this.session) return;
    else if (event === 'invalidated') void this.look(session, this.frameId);
    else if (event === 'continued' || (success && RESUMING.has(command))) {
      this.turn++;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.leave('running'), RUNNING_DELAY_MS);
    }
  }

  private async look(session: vscode.DebugSession, frameId: number | undefined): Promise<void> {
    const turn = ++this.turn;
    // The frame may be of a stop that has passed. Then another event is on its way.
    const answer = await session.customRequest('warpstep/blockMap', { frameId }).then(undefined, () => undefined);
    if (!answer && frameId !== undefined && turn === this.turn) return this.look(session, undefined);
    if (!answer || turn !== this.turn) return;
    [this.session, this.frameId, this.map, this.activity] = [session, frameId, answer.map, 'stopped'];
    this.emitter.fire();
  }

  private leave(activity: Activity): void {
    this.turn++;
    clearTimeout(this.timer);
    [this.frameId, this.map, this.activity] = [undefined, undefined, activity];
    if (activity === 'none') this.session = undefined;
    this.emitter.fire();
  }
}
