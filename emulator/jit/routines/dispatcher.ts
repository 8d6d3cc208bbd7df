import { ALL_LANES } from '../../isa/lanes';
import {
  ACTIVITY,
  EXIT,
  GROUP_FIELDS,
  PARKED,
  PARKED_BYTES,
  PARKED_START,
  PC_STEP,
  REGION_SHIFT,
  STATE,
  VARIANT,
  VARIANTS,
} from '../state';
import { block, br, brIf, load, loop, memory, op, store, when, type Code, type Label } from '../wasm/code';
import { WasmFunction, type Callable } from '../wasm/function';
import { callIndirectly } from './indirect-call';
import { Rota, type RotaChecks } from './rota';

const position = { pc: load(STATE.pc), depth: load(STATE.depth) };

/** Among groups of which each is in a caller of the last, or in the same call, a deeper one is earlier. */
function isBefore(a: typeof position, b: typeof position): Code {
  return op('select', op('i32.lt_u', a.pc, b.pc), op('i32.gt_u', a.depth, b.depth), op('i32.eq', a.depth, b.depth));
}

const entryAt = (address: Code): typeof position => ({
  pc: load(PARKED.pc, address),
  depth: load(PARKED.depth, address),
});

/**
 * The function that runs a warp until it needs the scheduler. It follows calls, returns and jumps from region to
 * region. It also handles plain divergence, which is too frequent to leave WebAssembly for: lanes that are ahead wait
 * in the parked list, with the earliest last. Its parameter says whether to run stepping code.
 */
export class Dispatcher {
  private readonly wasm = new WasmFunction(1);
  private readonly status = this.wasm.local();
  private readonly top = this.wasm.local();
  private readonly cursor = this.wasm.local();
  private readonly mover = this.wasm.local();

  instantiate(
    heap: WebAssembly.Memory,
    table: WebAssembly.Table,
    startBlock: Callable,
    checks: RotaChecks | undefined,
  ): Callable {
    const { wasm, status } = this;
    const byLanes = op('select', VARIANT.full, VARIANT.masked, op('i32.eq', load(STATE.lanes), ALL_LANES));
    const variant = op('select', VARIANT.stepping, byLanes, wasm.parameters[0]);
    const index = op('i32.add', op('i32.mul', op('i32.shr_u', position.pc, REGION_SHIFT), VARIANTS), variant);
    const limit = { pc: load(STATE.limitPc), depth: load(STATE.limitDepth) };
    const outer = { pc: load(STATE.outerPc), depth: load(STATE.outerDepth) };
    const hasBudget = op('i32.gt_s', load(STATE.budget), 0);
    const next = entryAt(this.top);
    const rota = new Rota(wasm, startBlock, checks);
    const serve = (again: Label): Code => [
      block((declined) => [
        when(op('i32.eq', status, EXIT.call), callIndirectly(wasm, declined), rota.pass(status, declined)),
        brIf(again, op('i32.and', hasBudget, isBefore(position, limit))),
        op('return', EXIT.switch),
      ]),
      op('return', status),
    ];
    return wasm.instantiate('dispatch', heap, [
      loop((again) => [
        when(
          status.tee([variant, wasm.callIndirect(table, index)]),
          [when(op('i32.eqz', this.isPlainDivergence(hasBudget)), serve(again)), this.diverge()],
          [
            brIf(again, op('i32.and', isBefore(position, limit), hasBudget)),
            when(op('i32.eqz', op('i32.and', hasBudget, load(STATE.mayPark))), op('return', EXIT.switch)),
            this.park(position.pc, load(STATE.lanes)),
          ],
        ),
        this.resumeEarliest(),
        when(
          op('i32.and', op('i32.ge_u', this.top, PARKED_START), isBefore(next, outer)),
          this.setLimit(next),
          this.setLimit(outer),
        ),
        brIf(again, isBefore(position, outer)),
      ]),
      EXIT.switch,
    ]);
  }

  /** Not so if the lanes on a back edge may have to yield. */
  private isPlainDivergence(hasBudget: Code): Code {
    const forwards = op('i32.gt_u', load(STATE.target), position.pc);
    const goesOn = op('i32.and', hasBudget, op('i32.ne', load(STATE.activity), ACTIVITY.polled));
    const tests = [op('i32.eq', this.status, EXIT.branch), load(STATE.mayPark), op('i32.or', forwards, goesOn)];
    return tests.reduce((a, b) => op('i32.and', a, b));
  }

  private diverge(): Code {
    return [
      when(op('i32.le_u', load(STATE.target), position.pc), [store(STATE.activity, 0), store(STATE.polled, 0)]),
      this.park(load(STATE.target), load(STATE.taken)),
      this.park(op('i32.add', position.pc, PC_STEP), op('i32.xor', load(STATE.lanes), load(STATE.taken))),
    ];
  }

  /** Adds lanes of the running call to the list, in order, or to an entry that is at the same place. */
  private park(pc: Code, lanes: Code): Code {
    const { top, cursor, mover } = this;
    const [own, other] = [{ pc, depth: position.depth }, entryAt(cursor)];
    const samePlace = op('i32.and', op('i32.eq', own.pc, other.pc), op('i32.eq', own.depth, other.depth));
    const moveUp = [0, 16].map((half) =>
      memory('v128.store', PARKED_BYTES + half, mover, memory('v128.load', half, mover)),
    );
    return block((done) => [
      cursor.set(top.tee(load(STATE.parked))),
      // The entry before the first has depth 0, and so is later than any.
      loop((again) => when(isBefore(other, own), [cursor.update('i32.sub', PARKED_BYTES), br(again)])),
      when(samePlace, [store(PARKED.lanes, op('i32.or', load(PARKED.lanes, cursor), lanes), cursor), br(done)]),
      mover.set(top),
      loop((again) => when(op('i32.ne', mover, cursor), [moveUp, mover.update('i32.sub', PARKED_BYTES), br(again)])),
      GROUP_FIELDS.map((field) =>
        store(
          PARKED_BYTES + PARKED[field],
          field === 'pc' ? pc : field === 'lanes' ? lanes : load(STATE[field]),
          cursor,
        ),
      ),
      store(STATE.parked, op('i32.add', top, PARKED_BYTES)),
    ]);
  }

  private resumeEarliest(): Code {
    const { top } = this;
    return [
      top.set(load(STATE.parked)),
      GROUP_FIELDS.map((field) => store(STATE[field], load(PARKED[field], top))),
      store(STATE.parked, top.tee(op('i32.sub', top, PARKED_BYTES))),
    ];
  }

  private setLimit({ pc, depth }: typeof position): Code {
    return [store(STATE.limitPc, pc), store(STATE.limitDepth, depth)];
  }
}
