import type { CheckedMachine } from '../checks/subjects';
import { PLACE, WARP } from '../jit/state';
import { coordinates } from './limits';
import type { Machine } from './machine';

/** The machine as the checks see it. */
export function checkedView(machine: Machine): CheckedMachine {
  return {
    heap: machine.heap,
    enter: (pc) => machine.runner!.enter(pc),
    functionAt: (pc) => machine.code.functionAt(pc)!,
    objectAt(warp, place, physical) {
      const offset = place === PLACE.shared ? physical - warp.field(WARP.shared) : physical;
      const object = place === PLACE.shared ? machine.shared.atOffset(offset) : machine.global.ofEntry(place);
      return [object, object.address + offset - object.physical];
    },
    threadAt(block, thread) {
      const { shape } = machine.runner!.launch;
      return { block: coordinates(block, shape.grid), thread: coordinates(thread, shape.block) };
    },
  };
}
