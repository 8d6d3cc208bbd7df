import type { Collective } from '../../isa/emitter';
import { lowestLane } from '../../isa/lanes';
import { WARP } from '../../jit/state';
import type { RunningGroup } from './groups';
import type { Warp } from './warp';

/** Completes each set of waiting lanes that has one mask and all its live members. Returns their lanes. */
function complete(warp: Warp, collective: Collective, waiting: number): number {
  const membersOf = (lanes: number): number => warp.field(WARP.exchange + 4 * lowestLane(lanes)) | 0;
  let done = 0;
  for (let rest = waiting; rest;) {
    const members = membersOf(rest);
    let lanes = 0;
    for (let others = rest; others; others &= others - 1) {
      if (membersOf(others) === members) lanes |= others & -others;
    }
    rest &= ~lanes;
    if (members & warp.live & ~lanes) continue;
    warp.machine.compiler.exchanges.routine(collective)(warp.address, lanes);
    warp.block.grid.checks?.collective(warp, lanes, members, collective, (lane) =>
      warp.order.pathOf(warp.groupOf(lane)!),
    );
    done |= lanes;
  }
  return done;
}

function review(warp: Warp, collective: Collective): void {
  const done = complete(warp, collective, warp.order.waitingFor(collective.name));
  warp.meeting &= ~done;
  if (done) warp.order.wake(collective.name, done);
}

/** Lanes meet by the kind of instruction and their mask, wherever in the code they are. */
export function joinCollective(warp: Warp, group: RunningGroup, collective: Collective): void {
  group.waitsFor = collective.name;
  warp.meeting |= group.lanes;
  warp.order.settle(group);
  review(warp, collective);
}

/** Nobody waits for a lane that has exited. */
export function reviewCollectives(warp: Warp): void {
  for (const { lanes, pc } of warp.order.all.filter((group) => group.lanes & warp.meeting)) {
    if (lanes & warp.meeting) review(warp, warp.machine.code.functionAt(pc)!.requests.get(pc - 1) as Collective);
  }
}
