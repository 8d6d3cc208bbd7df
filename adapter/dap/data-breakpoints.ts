import type { DebugProtocol } from '@vscode/debugprotocol';
import { formatAddress, type Debugger, type WatchpointRequest, type WatchTarget } from '../engine/index';
import { UserError } from '../errors';
import { toBreakpoint } from './breakpoints';
import type { Client, Handlers } from './client';
import type { Inspector } from './inspector';

/** An id holds the whole target, so that one which the editor has saved still works in a later session. */
function toDataId({ address, size, name }: WatchTarget): string {
  return [formatAddress(address), size, ...(name === undefined ? [] : [name])].join('/');
}

function toRequest(breakpoint: DebugProtocol.DataBreakpoint): WatchpointRequest | string {
  const { dataId, accessType = 'write', condition, hitCondition } = breakpoint;
  const [, address, size, name] = /^(0x[\da-f]{1,13})\/([1-9]\d{0,14})(?:\/(.*))?$/s.exec(dataId) ?? [];
  if (!address) return `"${dataId}" did not come from dataBreakpointInfo. Remove this breakpoint and set it again.`;
  return {
    ...{ address: Number(address), size: Number(size), name, condition, hitCondition },
    read: accessType !== 'write',
    write: accessType !== 'read',
  };
}

export function dataBreakpointHandlers(engine: Debugger, client: Client, inspector: Inspector): Handlers {
  function findTarget(args: DebugProtocol.DataBreakpointInfoArguments): WatchTarget {
    const { variablesReference, name, frameId, bytes, asAddress } = args;
    if (asAddress) return engine.targetOfAddress(name, bytes);
    if (variablesReference) {
      const { value, frame } = inspector.child(variablesReference, name);
      return engine.targetOfValue(value, frame, bytes);
    }
    const frame = inspector.frame(frameId);
    return engine.targetOfValue(engine.evaluate(name, frame), frame, bytes);
  }

  return {
    dataBreakpointInfo(
      args: DebugProtocol.DataBreakpointInfoArguments,
    ): DebugProtocol.DataBreakpointInfoResponse['body'] {
      try {
        const target = findTarget(args);
        return {
          dataId: toDataId(target),
          description: target.name ?? `${target.size} bytes at ${formatAddress(target.address)}`,
          accessTypes: ['read', 'write', 'readWrite'],
          canPersist: target.name === undefined,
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
