import type { DebugProtocol } from '@vscode/debugprotocol';
import { FINDING_KINDS, formatAddress, type Debugger, type FocusRequest, type Stop } from '../engine/index';
import { UserError } from '../errors';
import type { Client, Handlers } from './client';
import { describeFinding } from './console';

interface RunToArguments {
  readonly next?: string;
  readonly source?: DebugProtocol.Source;
  readonly line?: number;
}

export function toStopped({ cause, lane }: Stop): DebugProtocol.StoppedEvent['body'] {
  const { reason, thread, message, breakpointIds, finding, signal } = cause;
  const [headline] = message?.split('\n') ?? [];
  // It shares a narrow row with the thread's name, so an ordinary stop adds only what that name lacks.
  const brief = lane === undefined ? undefined : `lane ${lane}`;
  const title = reason === 'exception' && finding ? FINDING_KINDS[finding.kind].title : (signal ?? brief);
  return {
    reason,
    threadId: thread.id,
    allThreadsStopped: true,
    description: reason === 'data breakpoint' ? headline : title,
    text: headline,
    hitBreakpointIds: breakpointIds && [...breakpointIds],
  };
}

/** `moved` is called once the program has left its stop. */
export function controlHandlers(engine: Debugger, client: Client, moved: () => void): Handlers {
  const step =
    (kind: 'over' | 'in' | 'out') =>
    ({ threadId, granularity }: DebugProtocol.NextArguments): void => {
      engine.step(threadId, kind, granularity === 'instruction' ? granularity : 'line');
      moved();
    };
  return {
    continue(): DebugProtocol.ContinueResponse['body'] {
      engine.continue();
      moved();
      return { allThreadsContinued: true };
    },
    next: step('over'),
    stepIn: step('in'),
    stepOut: step('out'),
    pause: () => engine.pause(),
    'warpstep/focus': (request: FocusRequest) => engine.focus(request),

    'warpstep/runTo'({ next, source, line }: RunToArguments): void {
      const threadId = engine.stop.cause.thread.id;
      if (next === 'block' || next === 'launch') engine.runToNext(next);
      else if (source?.path && line !== undefined)
        engine.runTo({ path: source.path, line: client.lineFromClient(line) });
      else throw new UserError('warpstep/runTo needs a source and a line, or "next" set to "block" or "launch".');
      moved();
      client.send('continued', { threadId, allThreadsContinued: true });
    },

    gotoTargets({ source, line }: DebugProtocol.GotoTargetsArguments): DebugProtocol.GotoTargetsResponse['body'] {
      const site = { path: source?.path ?? '', line: client.lineFromClient(line) };
      const { address, functionName, source: found } = engine.jumpTarget(engine.stop.cause.thread.id, site);
      const target = { id: address, label: functionName, instructionPointerReference: formatAddress(address) };
      return { targets: [{ ...target, line: found?.path === site.path ? client.lineToClient(found.line) : line }] };
    },
    goto: ({ threadId, targetId }: DebugProtocol.GotoArguments) => engine.jump(threadId, { address: targetId }),

    exceptionInfo(): DebugProtocol.ExceptionInfoResponse['body'] {
      const { finding, reason, message, signal } = engine.stop.cause;
      if (finding) {
        const details = { typeName: finding.kind, message: describeFinding(finding) };
        return { exceptionId: finding.kind, description: finding.message, breakMode: 'always', details };
      }
      if (reason === 'exception')
        return { exceptionId: signal ?? 'unsupported', description: message, breakMode: 'unhandled' };
      throw new UserError('The program did not stop at an exception.');
    },
  };
}
