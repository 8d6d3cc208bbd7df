import type { DebugProtocol } from '@vscode/debugprotocol';
import type { BreakpointStatus, Debugger } from '../engine/index';
import { UserError } from '../errors';
import type { Client, Handlers } from './client';
import { kindsOf } from './filters';
import { parseReference } from './memory';

export function toBreakpoint(
  client: Client,
  { id, state, message, source }: BreakpointStatus,
): DebugProtocol.Breakpoint {
  const place = source && client.place(source.path, source.line);
  return state === 'verified'
    ? { id, verified: true, ...place }
    : { id, verified: false, reason: state, message, ...place };
}

export function breakpointHandlers(engine: Debugger, client: Client): Handlers {
  const answer = (statuses: BreakpointStatus[]): DebugProtocol.SetBreakpointsResponse['body'] => ({
    breakpoints: statuses.map((status) => toBreakpoint(client, status)),
  });
  return {
    setBreakpoints({ source, breakpoints, lines = [] }: DebugProtocol.SetBreakpointsArguments): unknown {
      const path = source?.path;
      if (!path) throw new UserError('A breakpoint needs a source that has a path.');
      const given: DebugProtocol.SourceBreakpoint[] = breakpoints ?? lines.map((line) => ({ line }));
      const requests = given.map(({ line, condition, hitCondition, logMessage }) => ({
        site: { path, line: client.lineFromClient(line) },
        ...{ condition, hitCondition, logMessage },
      }));
      return answer(engine.setBreakpoints({ path }, requests));
    },

    setFunctionBreakpoints({ breakpoints = [] }: DebugProtocol.SetFunctionBreakpointsArguments): unknown {
      const requests = breakpoints.map(({ name, condition, hitCondition }) => ({
        site: { functionName: name },
        ...{ condition, hitCondition },
      }));
      return answer(engine.setBreakpoints('functions', requests));
    },

    setInstructionBreakpoints({ breakpoints = [] }: DebugProtocol.SetInstructionBreakpointsArguments): unknown {
      const requests = breakpoints.map(({ instructionReference, offset, condition, hitCondition }) => ({
        site: { address: parseReference(instructionReference, offset).address },
        ...{ condition, hitCondition },
      }));
      return answer(engine.setBreakpoints('instructions', requests));
    },

    setExceptionBreakpoints({
      filters = [],
      filterOptions = [],
    }: DebugProtocol.SetExceptionBreakpointsArguments): unknown {
      const names = [...filters, ...filterOptions.map(({ filterId }) => filterId)];
      engine.stopAtFindings(names.flatMap(kindsOf));
      return {
        breakpoints: names.map((name) =>
          kindsOf(name).length > 0
            ? { verified: true }
            : { verified: false, message: `There is no kind of finding called ${name}.` },
        ),
      };
    },
  };
}
