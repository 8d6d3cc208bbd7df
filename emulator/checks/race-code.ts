import { eachLane } from '../jit/lane-loops';
import type { AccessForm } from '../jit/routines/access-routine';
import { ENTRY, GLOBAL_TABLE, ROWS, STATE, WARP } from '../jit/state';
import { block, br, brIf, load, memory, op, store, when, type Code, type Label, type Local } from '../jit/wasm/code';
import type { Callable, WasmFunction } from '../jit/wasm/function';
import { USE, type AccessLogs } from './access-log';
import { alignedBytesField, CellCode, type PageCalls } from './cell-code';
import { checkFourWords } from './race-vector';
import { CELL, META, SAME_VALUE, SITE_FLAGS } from './records';

export interface RaceCalls extends PageCalls {
  readonly logs: AccessLogs;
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
  'meta',
  'epoch',
  'other',
  'status',
] as const;

/** Compares each lane's access with the records of its cells, and leaves its own. Only real doubts leave WebAssembly. */
export class RaceCode {
  private readonly at: Record<(typeof NAMES)[number] | 'cell' | 'physical', Local>;
  private readonly cells: CellCode;
  private readonly writes: boolean;

  constructor(
    private readonly wasm: WasmFunction,
    private readonly form: AccessForm,
    /** Holds the site's `info`. */
    private readonly info: Local,
    private readonly calls: RaceCalls,
  ) {
    const { cell, physical } = (this.cells = new CellCode(wasm, calls));
    this.at = { cell, physical, ...Object.fromEntries(NAMES.map((name) => [name, wasm.local()])) } as typeof this.at;
    this.writes = form.kind === 'store' || form.kind === 'atomic';
  }

  check(): Code {
    const { floor, turn, barrier, now, warp, common, tolerance, rest, column } = this.at;
    const [lanes, , , place] = this.wasm.parameters;
    const shared = op('i32.lt_u', place, GLOBAL_TABLE.start);
    return [
      [now.set(load(STATE.epoch)), barrier.set(load(STATE.barrierEpoch)), warp.set(load(STATE.warp))],
      // Only one block at a time can reach a piece of shared memory.
      floor.set(op('select', barrier, load(STATE.launchEpoch), shared)),
      turn.set(op('select', 0, load(STATE.turnEpoch), shared)),
      common.set(op('i32.or', op('i32.and', this.info, ~META.thread), op('i32.shl', load(WARP.warpid, warp), 5))),
      tolerance.set(op('i32.and', this.info, META.blockAtomic | META.deviceAtomic)),
      block((done) => [
        this.defer(shared, done),
        eachLane(
          lanes,
          rest,
          column,
          block((next) => [checkFourWords(this.wasm, this.form, this.info, this.cells, this.at, next), this.lane()]),
        ),
      ]),
    ];
  }

  /** Leaves the access to a log if its object has had no other kind. */
  private defer(shared: Code, done: Label): Code {
    const { wasm, form, info } = this;
    const { floor, common, status: use } = this.at;
    const { logs } = this.calls;
    const entry = wasm.parameters[3];
    const own = form.kind === 'atomic' ? USE.atomics : USE.reads;
    const possible = {
      load: op('i32.eqz', op('i32.and', info, META.blockAtomic | SITE_FLAGS.strong)),
      atomic: form.bytes < 4 ? 0 : any(shared, op('i32.ne', op('i32.and', info, META.deviceAtomic), 0)),
    }[form.kind as string];
    const fields = {
      meta: any(common, alignedBytesField(form.bytes)),
      bytes: form.bytes,
      record: this.writes ? CELL.write : CELL.read,
    };
    const setUse = (value: number): Code => store(ENTRY.use, any(op('i32.shl', load(STATE.epoch), 2), value), entry);
    const replay = (which: Callable): Code => op('drop', wasm.call(which, [entry]));
    const log = [
      when(
        shared,
        logs.shared.append(wasm, fields, () => logs.replayShared()),
        logs.global.append(wasm, fields, logs.dropGlobal),
      ),
      when(op('i32.eqz', use), setUse(own)),
      br(done),
    ];
    return [
      use.set(load(ENTRY.use, entry)),
      use.set(op('select', op('i32.and', use, 3), USE.none, op('i32.ge_u', op('i32.shr_u', use, 2), floor))),
      possible ? when(all(possible, any(op('i32.eqz', use), op('i32.eq', use, own))), log) : [],
      when(op('i32.ne', use, USE.mixed), [
        when(use, when(shared, replay(logs.replayShared), replay(logs.replayGlobal))),
        setUse(USE.mixed),
      ]),
    ];
  }

  private lane(): Code {
    const { cells, form, writes } = this;
    const { column, physical, meta, common } = this.at;
    return [
      physical.set(op('i32.add', load(ROWS.address, column), this.wasm.parameters[2])),
      meta.set(any(common, op('i32.shr_u', column, 2), cells.bytesField(alignedBytesField(form.bytes)))),
      cells.each(form.bytes, writes ? Math.min(Math.log2(form.bytes), 2) : 2, (done) =>
        writes ? this.write(done) : this.read(done),
      ),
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
    const overlaps = op('i32.and', op('i32.and', other, meta), META.bytes);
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
