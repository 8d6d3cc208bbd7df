import { formatAddress, type Debugger } from '../engine/index';
import type { Client, Handlers } from './client';

/** The most that a response lists, counted from the latest. */
const MOST_LISTED = 500;

/** The requests behind the editor's lists of calls and allocations. */
export function callHandlers(engine: Debugger, client: Client): Handlers {
  const placeOf = (site: { file: string; line: number } | undefined): object | undefined =>
    site &&
    client.place(engine.program!.sources.spell({ path: site.file, line: site.line, column: 0 }).path, site.line);
  return {
    'warpstep/calls': () => ({
      calls: engine
        .calls()
        .slice(-MOST_LISTED)
        .map(({ number, name, args, result, launch, site }) => ({
          ...{ number, name, result, launch, ...placeOf(site()) },
          arguments: args().map(({ name, text }) => ({ name, value: text })),
        })),
    }),
    'warpstep/allocations'(): unknown {
      const all = engine.allocations();
      const allocations = all
        .slice(-MOST_LISTED)
        .map(({ address, site, ...rest }) => ({ ...rest, address: formatAddress(address), ...placeOf(site()) }));
      return { allocations, total: all.length };
    },
  };
}
