import type { AccessForm } from '../jit/access-routine';
import { PLACE, ROWS, STATE, WARP } from '../jit/state';
import { eachLane } from '../jit/transfer';
import {
  block,
  br,
  brIf,
  load,
  loop,
  memory,
  op,
  store,
  when,
  type Code,
  type Label,
  type Local,
} from '../jit/wasm/code';
import type { Callable, WasmFunction } from '../jit/wasm/function';
import { CELL, META, PAGE_SHIFT, SAME_VALUE, SITE_FLAGS } from './records';

export interface RaceCalls {
  readonly table: number;
  /** `(physical, shift)` */
  readonly page: Callable;
  /** The check's own four arguments, and then `(info, lane, cell, record)`. */
  readonly conflict: Callable;
}

const all = (...tests: Code[]): Code => tests.reduce((a, b) => op('i32.and', a, b));
const any = (...tests: Code[]): Code => tests.reduce((a, b) => op('i32.or', a, b));
const NAMES = [
  'floor',
  'turn',
  'barrier',
  'now',
  'warp',
  'common',
  'tolerance',
  'rest',
  'column',
  'physical',
  'page',
  'cell',
  'end',
  'meta',
  'epoch',
  'other',
  'status',
] as const;

/** Compares each lane's access with the records of its cells, and leaves its own. Only real doubts leave WebAssembly. */
export class RaceCode {
  private readonly at: Record<(typeof NAMES)[number], Local>;
  private readonly writes: boolean;

  constructor(
    private readonly wasm: WasmFunction,
    private readonly form: AccessForm,
    /** Holds the site's `info`. */
    private readonly info: Local,
    private readonly calls: RaceCalls,
  ) {
    this.at = Object.fromEntries(NAMES.map((name) => [name, wasm.local()])) as typeof this.at;
    this.writes = form.kind === 'store' || form.kind === 'atomic';
  }

  check(): Code {
    const { floor, turn, barrier, now, warp, common, tolerance, rest, column } = this.at;
    const [lanes, , , place] = this.wasm.parameters;
    const shared = op('i32.eq', place, PLACE.shared);
    return [
      [now.set(load(STATE.epoch)), barrier.set(load(STATE.barrierEpoch)), warp.set(load(STATE.warp))],
      // Only one block at a time can reach a piece of shared memory.
      floor.set(op('select', barrier, load(STATE.launchEpoch), shared)),
      turn.set(op('select', 0, load(STATE.turnEpoch), shared)),
      common.set(op('i32.or', op('i32.and', this.info, ~META.thread), op('i32.shl', load(WARP.warpid, warp), 5))),
      tolerance.set(op('i32.and', this.info, META.blockAtomic | META.deviceAtomic)),
      eachLane(
        lanes,
        rest,
        column,
        block((next) => this.lane(next)),
      ),
    ];
  }

  private lane(next: Label): Code {
    const { wasm, calls, form } = this;
    const { column, physical, page, cell, end, meta, common } = this.at;
    const finest = this.writes ? Math.min(Math.log2(form.bytes), 2) : 2;
    const shift = op('i32.and', page, 3);
    const lacking = finest < 2 ? any(op('i32.eqz', page), op('i32.gt_u', shift, finest)) : op('i32.eqz', page);
    const bytes =
      form.bytes < 4
        ? op('i32.shl', (2 ** form.bytes - 1) << META.bytesShift, op('i32.and', physical, 3))
        : 15 << META.bytesShift;
    const cellAt = (offset: Code): Code =>
      op('i32.add', op('i32.and', page, ~3), op('i32.mul', op('i32.shr_u', offset, shift), CELL.bytes));
    const offset = op('i32.and', physical, 2 ** PAGE_SHIFT - 1);
    return [
      physical.set(op('i32.add', load(ROWS.address, column), wasm.parameters[2])),
      page.set(load(calls.table, op('i32.shl', op('i32.shr_u', physical, PAGE_SHIFT), 2))),
      when(lacking, brIf(next, op('i32.eqz', page.tee(wasm.call(calls.page, [physical, finest]))))),
      [cell.set(cellAt(offset)), end.set(cellAt(op('i32.add', offset, form.bytes - 1)))],
      meta.set(any(common, op('i32.shr_u', column, 2), bytes)),
      loop((again) => [
        block((done) => (this.writes ? this.write(done) : this.read(done))),
        brIf(again, op('i32.le_u', cell.tee(op('i32.add', cell, CELL.bytes)), end)),
      ]),
    ];
  }

  private read(done: Label): Code {
    const { cell, now, other } = this.at;
    return [
      this.unlessOrdered(CELL.write, (fine) => [
        brIf(fine, op('i32.and', other, META.agreed)),
        this.unlessTolerated(fine, CELL.write, done),
      ]),
      // Two threads have read it since the last synchronisation, and a third would add nothing.
      brIf(done, op('i32.eq', load(CELL.otherRead, cell), now)),
      this.unlessOrdered(CELL.read, () => [this.record(CELL.otherRead, now), br(done)]),
      this.record(CELL.read, now),
    ];
  }

  private write(done: Label): Code {
    const { kind, bytes } = this.form;
    const { cell, now, other, physical, column, meta } = this.at;
    const read = { 1: 'i32.load8_u', 2: 'i32.load16_u', 4: 'i32.load' }[bytes];
    const unchanged =
      kind === 'store' && read ? op('i32.eq', memory(read, 0, physical), memory(read, ROWS.data, column)) : 0;
    const overlaps = op('i32.and', op('i32.and', other, meta), 15 << META.bytesShift);
    const inFlight = op('i32.sub', 0, op('i32.ne', op('i32.and', this.info, SITE_FLAGS.asynchronous), 0));
    return [
      this.unlessOrdered(CELL.write, (fine) => [
        when(op('i32.and', other, META.agreed), brIf(done, unchanged)),
        this.unlessTolerated(fine, CELL.write, done),
      ]),
      [CELL.read, CELL.otherRead].map((record) =>
        this.unlessOrdered(record, (fine) => [
          brIf(fine, op('i32.eqz', overlaps)),
          this.unlessTolerated(fine, record, done),
        ]),
      ),
      this.record(CELL.write, op('i32.or', now, inFlight)),
      // What comes after this write comes after those reads too.
      when(op('i32.eqz', op('i32.and', this.info, SITE_FLAGS.strong)), [
        store(CELL.read, 0, cell),
        store(CELL.otherRead, 0, cell),
      ]),
    ];
  }

  private record(record: number, epoch: Code): Code {
    return [store(record, epoch, this.at.cell), store(record + 4, this.at.meta, this.at.cell)];
  }

  /** Runs code, with the record in `epoch` and `other`, unless it is plainly ordered before this lane's access. */
  private unlessOrdered(record: number, code: (fine: Label) => Code): Code {
    const { cell, epoch, other, floor, turn, barrier, now, meta, warp, column } = this.at;
    const differs = op('i32.xor', other, meta);
    const lane = op('i32.add', warp, column);
    const synced = all(
      op('i32.eqz', op('i32.and', differs, META.thread & ~31)),
      op('i32.lt_u', epoch, load(WARP.syncEpoch, lane)),
      op('i32.shr_u', load(WARP.syncLanes, lane), other),
    );
    return block((fine) => [
      brIf(fine, op('i32.lt_u', epoch.tee(load(record, cell)), floor)),
      other.set(load(record + 4, cell)),
      when(op('i32.le_u', op('i32.sub', epoch, turn), op('i32.sub', now, turn)), [
        brIf(fine, op('i32.eqz', op('i32.and', differs, META.thread))),
        brIf(fine, any(op('i32.lt_u', epoch, barrier), synced)),
      ]),
      brIf(fine, op('i32.lt_u', op('i32.sub', epoch, load(STATE.knownStart)), load(STATE.knownSize))),
      code(fine),
    ]);
  }

  /** Atomics do not race with each other. Anything else is for TypeScript to decide. */
  private unlessTolerated(fine: Label, record: number, done: Label): Code {
    const { wasm, info } = this;
    const { epoch, other, turn, tolerance, status, column, cell } = this.at;
    const enough = op('select', META.blockAtomic, META.deviceAtomic, op('i32.ge_u', epoch, turn));
    return [
      brIf(fine, all(other, tolerance, enough)),
      status.set(wasm.call(this.calls.conflict, [...wasm.parameters, info, op('i32.shr_u', column, 2), cell, record])),
      when(op('i32.eq', status, SAME_VALUE), [store(record + 4, op('i32.or', other, META.agreed), cell), br(done)]),
      when(status, op('return', status)),
    ];
  }
}
