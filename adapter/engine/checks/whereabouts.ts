import { countLanes, lowestLane, type Block, type Warp } from '../../../emulator/index';
import type { Symbols } from '../../symbols/index';
import { counted, placeOf, userFrames, type Site } from '../findings';
import { formatDim3, formatLanes, maskOf } from '../lanes';

/** A grid whose blocks all wait for each other has thousands. */
const MOST_PLACES = 32;

interface Party {
  readonly site: Omit<Site, 'message'>;
  readonly waitsFor: string | undefined;
  readonly lanes: Map<Warp, number>;
}

function partiesOf(symbols: Symbols, block: Block): Party[] {
  const parties = new Map<string, Party>();
  for (const warp of block.warps) {
    for (const { lanes, waitsFor } of warp.groups) {
      const lane = lowestLane(lanes);
      const stack = warp.frames(lane).map(({ pc }) => pc);
      const place = placeOf(userFrames(symbols, stack)[0]);
      const key = JSON.stringify([place, waitsFor]);
      const site = { ...place, block: block.index, thread: warp.threadIndex(lane) };
      const party = parties.get(key) ?? { site, waitsFor, lanes: new Map<Warp, number>() };
      party.lanes.set(warp, (party.lanes.get(warp) ?? 0) | lanes);
      parties.set(key, party);
    }
  }
  return [...parties.values()];
}

/** As in `warps 1-3 and lanes 0-15 of warp 0`. */
function members(lanes: ReadonlyMap<Warp, number>): string {
  const list = (noun: string, mask: number): string => `${noun}${countLanes(mask) > 1 ? 's' : ''} ${formatLanes(mask)}`;
  const whole = [...lanes].filter(([warp, mask]) => mask === warp.live).map(([{ index }]) => ({ lane: index }));
  const partial = [...lanes].filter(([warp, mask]) => mask !== warp.live);
  return [
    ...(whole.length > 0 ? [list('warp', maskOf(whole))] : []),
    ...partial.map(([{ index }, mask]) => `${list('lane', mask)} of warp ${index}`),
  ].join(' and ');
}

/** Where the threads of some blocks are now, and what they wait for. */
export function whereabouts(symbols: Symbols, blocks: readonly Block[]): Site[] {
  const sites: Site[] = [];
  for (const [index, block] of blocks.entries()) {
    if (sites.length >= MOST_PLACES) {
      return [...sites, { message: `${counted(blocks.length - index, 'more block')} had started` }];
    }
    for (const { site, waitsFor, lanes } of partiesOf(symbols, block)) {
      const threads = [...lanes.values()].reduce((sum, mask) => sum + countLanes(mask), 0);
      const who = `${counted(threads, 'thread')} of block ${formatDim3(block.index)} (${members(lanes)})`;
      const one = threads === 1;
      const state = waitsFor ? `${one ? 'waits' : 'wait'} here, at ${waitsFor}` : `${one ? 'is' : 'are'} here`;
      sites.push({ message: `${who} ${state}`, ...site });
    }
  }
  return sites;
}
