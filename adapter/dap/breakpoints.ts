import type { DebugProtocol } from '@vscode/debugprotocol';
import { CALL_FILTERS, FINDING_KINDS, type BreakpointStatus, type Debugger } from '../engine/index';
import { UserError } from '../errors';
import type { Client, Handlers } from './client';
import { parseReference } from './memory';

const FINDING_FILTERS: DebugProtocol.ExceptionBreakpointsFilter[] = Object.entries(FINDING_KINDS).flatMap(
  ([filter, { title, description, stops }]) =>
    stops === undefined ? [] : { filter, label: title, description, default: stops },
);

export const EXCEPTION_FILTERS = [
  ...FINDING_FILTERS,
  ...Object.entries(CALL_FILTERS).map(([filter, { title, description }]) => ({
    filter,
    label: title,
    description,
    default: false,
  })),
];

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
      const kinds = [...filters, ...filterOptions.map(({ filterId }) => filterId)];
      engine.stopAtFindings(kinds);
      return {
        breakpoints: kinds.map((kind) =>
          EXCEPTION_FILTERS.some(({ filter }) => filter === kind)
            ? { verified: true }
            : { verified: false, message: `There is no kind of finding called ${kind}.` },
        ),
      };
    },
  };
}
