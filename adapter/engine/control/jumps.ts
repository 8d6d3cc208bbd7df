import type { Warp } from '../../../emulator/index';
import { UserError } from '../../errors';
import { displayName } from '../../symbols/index';
import { placeEverywhere, type BreakpointSite } from '../breakpoints/placement';
import type { Program } from '../inspection/program';
import { groupOf } from '../lanes';

/** Where a lane would go. Of several inlined copies of a line, it is the one that the lane is in. */
export function jumpTarget(program: Program, warp: Warp, lane: number, site: BreakpointSite): number {
  const { device, symbols } = program;
  const [frame] = warp.frames(lane);
  const reachable = placeEverywhere(program, site).filter((pc) => device.locate(pc).function === frame.function);
  const around = new Set(symbols.framesAt(frame.pc).map(({ instance }) => instance));
  const near = reachable.filter((pc) => around.has(symbols.framesAt(pc)[0].instance));
  const pc = near.at(0) ?? (reachable.length === 1 ? reachable[0] : undefined);
  if (pc !== undefined) return pc;
  if (reachable.length > 1)
    throw new UserError('That code is inlined in several places. Jump to a call of it instead.');
  const name = displayName(frame.function.name);
  throw new UserError(`The thread is in ${name}, and cannot jump out of it. Choose a line there, or step out first.`);
}

/** Moves a lane, and those that are at the same place with it. */
export function jump(warp: Warp, lane: number, pc: number): void {
  if (warp.block.launch.failure) throw new UserError('The launch has failed, so its threads cannot jump.');
  const { lanes, waitsFor } = groupOf(warp, lane)!;
  if (!warp.jump(lanes, pc)) throw new UserError(`The thread is waiting for ${waitsFor}. Step past that first.`);
}
