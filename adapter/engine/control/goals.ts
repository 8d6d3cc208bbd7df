import type { Launch, Warp } from '../../../emulator/index';
import type { Symbols } from '../../symbols/index';
import { hasLane } from '../lanes';

/** Somewhere to run to at full speed, in this launch or a later one. Any stop gives it up. */
export interface Goal {
  pcsIn(launch: Launch): readonly number[];
  /** Whether an arrival counts. Where it does not, neither does a plain breakpoint. */
  accepts(warp: Warp, lanes: number): boolean;
}

/** Waits for the lane that the user is following. Once that has exited, any thread will do. */
export function placeGoal(pcs: readonly number[], followed: Warp | undefined, lane: number): Goal {
  return {
    pcsIn: () => pcs,
    accepts: (warp, lanes) =>
      !hasLane(followed?.now?.live ?? 0, lane) || (warp.isSame(followed) && hasLane(lanes, lane)),
  };
}

/** The first line of a block that has not started yet, or of a later launch. */
export function nextGoal(symbols: Symbols, unit: 'block' | 'launch', present: Launch | undefined): Goal {
  const started = new Set(present?.blocks.map(({ linearIndex }) => linearIndex));
  return {
    pcsIn: (launch) => (unit === 'launch' && launch === present ? [] : [symbols.bodyStart(launch.kernel)]),
    accepts: ({ block }) => block.launch !== present || (unit === 'block' && !started.has(block.linearIndex)),
  };
}
