import type { DebugProtocol } from '@vscode/debugprotocol';
import type { Answer, Debugger, FocusRequest, WatchTarget } from '../engine/index';
import type { Client, Handlers } from './client';
import { findTarget } from './data-breakpoints';
import type { Inspector } from './inspector';

/** What `dataBreakpointInfo` takes. */
type Subject = DebugProtocol.DataBreakpointInfoArguments;

/** Going back in time. A search that moves sends `stopped` before its response, and one that does not changes nothing. */
export function historyHandlers(engine: Debugger, client: Client, inspector: Inspector): Handlers {
  const targetOf = (subject: Subject): WatchTarget => findTarget(engine, inspector, subject);
  return {
    stepBack({ threadId, granularity }: DebugProtocol.StepBackArguments): void {
      engine.history.stepBack(threadId, 'over', granularity === 'instruction' ? granularity : 'line');
      inspector.forget();
    },
    reverseContinue(): void {
      engine.history.reverseContinue();
      inspector.forget();
    },
    'warpstep/lastWrite': (subject: Subject): Promise<Answer> => engine.history.lastWrite(targetOf(subject)),
    async 'warpstep/listWrites'({ limit, ...subject }: Subject & { limit?: number }): Promise<unknown> {
      const { writes, note } = await engine.history.listWrites(targetOf(subject), limit);
      return {
        note,
        writes: writes.map(({ file, line, ...write }) => ({ ...write, ...(file && line && client.place(file, line)) })),
      };
    },
    'warpstep/visitWrite': ({ index }: { index: number }): Promise<Answer> => engine.history.visitWrite(index),
    'warpstep/origin': (): Promise<Answer> => engine.history.goToOrigin(),
    'warpstep/goToLaunch': ({ launch }: { launch: number }): Promise<Answer> => engine.history.goToLaunch(launch),
    'warpstep/goToThread': (request: FocusRequest): Promise<Answer> => engine.history.goToThread(request),
    // An editor also cancels requests whose answers it no longer needs, and those have been answered.
    cancel({ progressId }: DebugProtocol.CancelArguments): void {
      if (progressId !== undefined && engine.state === 'running') engine.pause();
    },
  };
}
