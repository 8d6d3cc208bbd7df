import type { BreakpointRequest, BreakpointStatus } from '../../engine/index';
import type { Context } from '../context';
import { columns } from './layout';

type Note = string | false | undefined;

/** What there is to say of a breakpoint or a watchpoint beyond its row. */
export function commonNotes(entry: {
  status: BreakpointStatus;
  request: Pick<BreakpointRequest, 'condition' | 'hitCondition'>;
}): Note[] {
  const { status, request } = entry;
  return [
    request.condition && `only if ${request.condition}`,
    request.hitCondition && `only when the hits are ${request.hitCondition}`,
    status.state !== 'verified' && `${status.state}: ${status.message}`,
  ];
}

export function entryTable(
  titles: string[],
  rows: (string | number)[][],
  notes: Note[][],
  { style }: Context,
): string[] {
  const [heading, ...lines] = columns([titles, ...rows]);
  return [
    style.bold(heading),
    ...lines.flatMap((line, i) => [line, ...notes[i].filter(Boolean).map((note) => `\t${note}`)]),
  ];
}
