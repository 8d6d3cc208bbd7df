import type { CheckedMachine } from '../checks/subjects';
import { isGlobalPlace, WARP } from '../jit/state';
import { coordinates } from './limits';
import type { Machine } from './machine';

/** The machine as the checks see it. */
export function checkedView(machine: Machine): CheckedMachine {
  return {
    heap: machine.heap,
    enter: (pc) => machine.grid!.runner.enter(pc),
    sharedEntries: () => machine.shared.objects.flatMap(({ entries }) => entries),
    functionAt: (pc) => machine.code.functionAt(pc)!,
    objectAt(warp, place, physical) {
      const offset = isGlobalPlace(place) ? physical : physical - warp.field(WARP.shared);
      const object = (isGlobalPlace(place) ? machine.global : machine.shared).ofEntry(place);
      return [object, object.address + offset - object.physical];
    },
    threadAt(block, thread) {
      const { shape } = machine.grid!.launch;
      return { block: coordinates(block, shape.grid), thread: coordinates(thread, shape.block) };
    },
  };
}
