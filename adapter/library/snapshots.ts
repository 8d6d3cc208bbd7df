import type { Debugger, Finding, StackFrame, Stop, Value } from '../engine/index';
import type * as api from './api';

// The engine's objects change and hold the whole machine, so callers get plain copies of the documented fields.

export function toFinding(finding: Finding): api.Finding {
  const { kind, severity, message, count, kernel, file, line, block, thread, related } = finding;
  return { kind, severity, message, count, kernel, file, line, block, thread, related };
}

export function toStopped({
  cause: { reason, thread, breakpointIds = [], message, finding },
  lane = 0,
}: Stop): api.Stopped {
  const { warp } = thread;
  return {
    kind: 'stopped',
    reason: reason === 'data breakpoint' ? 'watchpoint' : reason.endsWith('breakpoint') ? 'breakpoint' : reason,
    ids: [...breakpointIds],
    focus: warp && { block: [...warp.block.index], thread: warp.threadIndex(lane) },
    message,
    finding: finding && toFinding(finding),
  };
}

/** `requireFresh` throws once the program has run on. */
export function toValue(value: Value, requireFresh: () => void): api.Value {
  return {
    name: value.name,
    type: value.typeName,
    text: value.text(),
    address: value.memory?.address,
    childCount: value.childCount,
    children(start = 0, count): api.Value[] {
      requireFresh();
      return value.children(Math.max(0, start), count).map((child) => toValue(child, requireFresh));
    },
  };
}

export function toFrame(engine: Debugger, frame: StackFrame, requireFresh: () => void): api.Frame {
  return {
    name: frame.name,
    file: frame.source?.path,
    line: frame.source?.line,
    locals(): api.Value[] {
      requireFresh();
      return frame.code?.locals().map((value) => toValue(value, requireFresh)) ?? [];
    },
    evaluate(expression): api.Value {
      requireFresh();
      return toValue(engine.evaluate(expression, frame, { assign: true }), requireFresh);
    },
  };
}
