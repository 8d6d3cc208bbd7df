import { WINDOWS } from '../../isa/address-map';
import { lowestLane } from '../../isa/lanes';
import type { AccessForm } from '../../jit/routines/access-routine';
import { EXIT, GLOBAL_TABLE, LOCAL_PLACE, ROWS, SINK, STATE } from '../../jit/state';
import type { Cause, Faults } from '../faults';
import type { Machine } from '../machine';
import type { Observer } from '../stops/observer';
import type { Warp } from '../threads/warp';
import { explainAccess, objectFor, writes } from './access-faults';
import type { PlacedObject } from './objects';
import { inStack, physicalAddress, strideOf } from './thread-memory';

function placeOf({ space, entries, address: start }: PlacedObject, address: number): number {
  const granuleOf = (at: number): number => Math.floor(at / 2 ** GLOBAL_TABLE.shift);
  return space === 'local' ? LOCAL_PLACE : entries[granuleOf(address) - granuleOf(start)];
}

/** Decides lane by lane the accesses that generated code cannot: mixed objects, watched bytes and faults. */
export class AccessResolver {
  private readonly physical = new Array<number>(32).fill(0);

  constructor(
    private readonly machine: Machine,
    private readonly faults: Faults,
    private readonly observer: Observer,
  ) {}

  /** A faulty read gives zeros, and a faulty write is dropped. Under a debugger the first fault stops before that. */
  resolve(warp: Warp, form: AccessForm, lanes: number, pc: number): number {
    const { heap } = this.machine;
    const [read, write] = [form.kind !== 'store', writes(form)];
    const places = new Map<number, number>();
    let faulty = 0;
    this.observer.warpAccesses.next();
    for (let rest = lanes; rest; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const address = this.upperWord(form, lane) * 2 ** 32 + (heap.word(ROWS.address + 4 * lane) >>> 0);
      const object = objectFor(warp, lane, address, form);
      this.physical[lane] = object ? physicalAddress(warp, lane, object, address) : SINK;
      heap.setWord(ROWS.stride + 4 * lane, object ? strideOf(object) : 4);
      if (write && object?.space === 'global')
        this.machine.recorder?.beforeWrite(object, this.physical[lane], form.bytes);
      if (!object) faulty |= 1 << lane;
      else if (
        this.observer.sees(warp, { lane, address: inStack(object, address), size: form.bytes, read, write }, object)
      )
        return EXIT.watch;
      else places.set(placeOf(object, address), (places.get(placeOf(object, address)) ?? 0) | (1 << lane));
    }
    if (faulty) {
      if (this.record(warp, faulty, form)) return EXIT.fault;
      heap.bytes.fill(0, SINK, SINK + form.bytes);
    }
    for (let rest = lanes; rest; rest &= rest - 1)
      heap.setWord(ROWS.address + 4 * lowestLane(rest), this.physical[lowestLane(rest)]);
    heap.setWord(STATE.quadBytes, 0);
    for (const [place, some] of places) {
      const status = this.machine.checks?.accessCheck(form)(some, pc, 0, place);
      if (status) return status;
    }
    return 0;
  }

  /** Records a fault, and returns the exit to take, or zero to go on. */
  fault(warp: Warp, lanes: number, explain: () => Cause): number {
    const stops = !this.faults.first && this.machine.options.inspectable;
    this.faults.record(warp, lanes, explain);
    if (!stops) return 0;
    // The access is made again, and counted then.
    this.faults.first!.count = 0;
    return EXIT.fault;
  }

  private upperWord({ space }: AccessForm, lane: number): number {
    return space === 'shared' || space === 'local'
      ? WINDOWS[space]
      : this.machine.heap.word(ROWS.addressHigh + 4 * lane) >>> 0;
  }

  private record(warp: Warp, faulty: number, form: AccessForm): number {
    const lane = lowestLane(faulty);
    const low = this.machine.heap.word(ROWS.address + 4 * lane) >>> 0;
    return this.fault(warp, faulty, () =>
      explainAccess(warp, lane, (BigInt(this.upperWord(form, lane)) << 32n) | BigInt(low), form),
    );
  }
}
