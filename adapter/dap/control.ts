import type { DebugProtocol } from '@vscode/debugprotocol';
import { FINDING_KINDS, type Debugger, type FocusRequest, type Stop } from '../engine/index';
import { UserError } from '../errors';
import type { Handlers } from './client';
import { describeFinding } from './console';

export function toStopped({ cause, lane }: Stop): DebugProtocol.StoppedEvent['body'] {
  const { reason, thread, message, breakpointIds, finding } = cause;
  const [headline] = message?.split('\n') ?? [];
  // It shares a narrow row with the thread's name, so an ordinary stop adds only what that name lacks.
  const brief = lane === undefined ? undefined : `lane ${lane}`;
  const title = reason === 'exception' && finding ? FINDING_KINDS[finding.kind][0] : brief;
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
export function controlHandlers(engine: Debugger, moved: () => void): Handlers {
  const step =
    (kind: 'over' | 'in' | 'out') =>
    ({ threadId }: DebugProtocol.NextArguments): void => {
      engine.step(threadId, kind);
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

    exceptionInfo(): DebugProtocol.ExceptionInfoResponse['body'] {
      const { finding, reason, message } = engine.stop.cause;
      if (finding) {
        const details = { typeName: finding.kind, message: describeFinding(finding) };
        return { exceptionId: finding.kind, description: finding.message, breakMode: 'always', details };
      }
      if (reason === 'exception') return { exceptionId: 'unsupported', description: message, breakMode: 'unhandled' };
      throw new UserError('The program did not stop at an exception.');
    },
  };
}
