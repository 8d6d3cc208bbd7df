import type { DebugProtocol } from '@vscode/debugprotocol';
import { nameOf, targetOfKey, type Debugger, type WatchpointRequest, type WatchTarget } from '../engine/index';
import { UserError } from '../errors';
import { toBreakpoint } from './breakpoints';
import type { Client, Handlers } from './client';
import type { Inspector } from './inspector';

export const BREAKPOINT_MODES: DebugProtocol.BreakpointMode[] = [
  { mode: 'default', label: 'Default', description: 'A local or register in its thread, and memory in all threads.' },
  { mode: 'one', label: 'This thread', description: 'Only accesses by the thread that has the focus.' },
  { mode: 'all', label: 'All threads', description: "Every thread's accesses, each to its own local or register." },
].map((mode) => ({ ...mode, appliesTo: ['data'] }));

/** The hit count that makes a data breakpoint count without stopping. */
const COUNT_ONLY = 'count';

export function findTarget(
  engine: Debugger,
  inspector: Inspector,
  args: DebugProtocol.DataBreakpointInfoArguments,
): WatchTarget {
  const { variablesReference, name, frameId, bytes, asAddress } = args;
  if (asAddress) return engine.targetOfAddress(name, bytes);
  if (variablesReference) {
    const { value, frame } = inspector.child(variablesReference, name);
    return engine.targetOfValue(value, frame, bytes);
  }
  const frame = inspector.frame(frameId);
  return engine.targetOfValue(engine.evaluate(name, frame), frame, bytes);
}

export function dataBreakpointHandlers(engine: Debugger, client: Client, inspector: Inspector): Handlers {
  const offered = new Map<string, Pick<WatchpointRequest, 'target' | 'threads'>>();

  function toRequest(breakpoint: DebugProtocol.DataBreakpoint): WatchpointRequest | string {
    const { dataId, accessType = 'write', condition, hitCondition } = breakpoint;
    const { target, threads } = offered.get(dataId) ?? { target: targetOfKey(dataId) };
    if (!target) return `"${dataId}" did not come from dataBreakpointInfo. Remove this breakpoint and set it again.`;
    const countOnly = hitCondition?.trim() === COUNT_ONLY;
    return {
      ...{ target, threads, condition, countOnly },
      hitCondition: countOnly ? undefined : hitCondition,
      read: accessType !== 'write',
      write: accessType !== 'read',
    };
  }

  return {
    dataBreakpointInfo(
      args: DebugProtocol.DataBreakpointInfoArguments,
    ): DebugProtocol.DataBreakpointInfoResponse['body'] {
      try {
        const target = findTarget(engine, inspector, args);
        const threads = args.mode === 'one' || args.mode === 'all' ? args.mode : undefined;
        const dataId = threads ? `${threads} ${offered.size}/${target.key}` : target.key;
        offered.set(dataId, { target, threads });
        return {
          dataId,
          description: nameOf(target),
          accessTypes: ['read', 'write', 'readWrite'],
          canPersist: targetOfKey(dataId) !== undefined,
        };
      } catch (error) {
        if (error instanceof UserError) return { dataId: null, description: error.message };
        throw error;
      }
    },

    setDataBreakpoints({ breakpoints = [] }: DebugProtocol.SetDataBreakpointsArguments): unknown {
      const statuses = engine.setWatchpoints(breakpoints.map(toRequest));
      return { breakpoints: statuses.map((status) => toBreakpoint(client, status)) };
    },
  };
}
