import type { DebugProtocol } from '@vscode/debugprotocol';
import { CALL_FILTERS, FINDING_KINDS } from '../engine/index';

type Filter = DebugProtocol.ExceptionBreakpointsFilter;

const ONE_FOR_EACH_KIND: readonly Filter[] = [
  ...Object.entries(FINDING_KINDS).flatMap(([filter, { title, description, stops }]) =>
    stops === undefined ? [] : { filter, label: title, description, default: stops },
  ),
  ...Object.entries(CALL_FILTERS).map(([filter, { title, description }]) => ({
    filter,
    label: title,
    description,
    default: false,
  })),
];

/** The errors that a program may be meant to have, so that its author wants them off by themselves. */
const OFTEN_MEANT = ['data-race', 'uninitialized-value'];

const ERRORS = ONE_FOR_EACH_KIND.filter((filter) => filter.default);
const GROUPED = ERRORS.filter(({ filter }) => !OFTEN_MEANT.includes(filter));
const OTHER_ERRORS: Filter = {
  filter: 'other-errors',
  label: 'Any other error',
  description: GROUPED.map(({ label }) => label).join(', '),
  default: true,
};

/** VS Code's Breakpoints pane has nine rows, and lists the user's own breakpoints below the filters. */
const FEW: readonly Filter[] = [
  ...ERRORS.filter((filter) => !GROUPED.includes(filter)),
  OTHER_ERRORS,
  ...ONE_FOR_EACH_KIND.filter((filter) => !filter.default && filter.filter !== 'leak'),
];

export function filtersFor(clientId: string | undefined): Filter[] {
  return [...(clientId === 'vscode' ? FEW : ONE_FOR_EACH_KIND)];
}

/** The kinds of stop that a filter turns on, whichever client names it. None if it is unknown. */
export function kindsOf(name: string): string[] {
  const filters = name === OTHER_ERRORS.filter ? GROUPED : ONE_FOR_EACH_KIND.filter(({ filter }) => filter === name);
  return filters.map(({ filter }) => filter);
}
