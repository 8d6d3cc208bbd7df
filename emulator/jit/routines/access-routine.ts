import { GLOBAL_WINDOW, WINDOWS } from '../../isa/address-map';
import { ALL_LANES } from '../../isa/lanes';
import { QUADS } from '../../isa/meeting';
import { eachQuad, lanesIn } from '../lane-loops';
import {
  ACTIVITY,
  ENTRY,
  ENTRY_BYTES,
  GLOBAL_TABLE,
  LOCAL_ENTRY,
  LOCAL_PLACE,
  LOCAL_TABLE,
  PAGE_STAMPS,
  ROW,
  ROWS,
  SHARED_TABLE,
  STATE,
  WARP,
  WATCH_BITS,
} from '../state';
import {
  block,
  br,
  brIf,
  load,
  loop,
  memory,
  op,
  shuffle,
  splat,
  store,
  when,
  type Code,
  type Label,
} from '../wasm/code';
import { WasmFunction, type Callable } from '../wasm/function';
import { Transfer } from './transfer';

/** One kind of access. A shared or local one leaves out the upper word of its addresses. */
export interface AccessForm {
  readonly space: 'generic' | 'global' | 'shared' | 'local';
  readonly bytes: number;
  readonly kind: 'load' | 'poll' | 'store' | 'atomic';
  /** Whether the code that makes it keeps the shadows of the data rows. */
  readonly shadowed?: boolean;
}

/**
 * Decides an access that is not plainly inside one object, lane by lane. It leaves physical addresses and strides in
 * their rows and returns 0, or returns the exit to take.
 */
export type Resolver = (form: AccessForm, lanes: number, pc: number) => number;

/** How history gets to keep a page of global memory before it is written. */
export interface Keeping {
  /** The address of a stamp for each page. One that equals the first needs no keeping. */
  readonly stamps: number;
  /** `(physical, entry)` */
  readonly keep: Callable;
}

const COLUMNS = QUADS.map((quad) => 16 * quad);
const vectorAt = (offset: number, column: Code = 0): Code => memory('v128.load', offset, column);
const warpField = (offset: number): Code => load(offset, load(STATE.warp));

/**
 * The function of `(lanes, pc)` that checks and makes one kind of access, between the address and data rows. For an
 * atomic it only finds the physical addresses.
 */
export class AccessRoutine {
  private readonly wasm = new WasmFunction(2);
  private readonly lanes = this.wasm.parameters[0];
  /** The address in the first lane, which selects the object. */
  private readonly low = this.wasm.local();
  private readonly high = this.wasm.local();
  private readonly entry = this.wasm.local();
  private readonly column = this.wasm.local();
  private readonly transfer: Transfer;

  constructor(
    private readonly form: AccessForm,
    /** See `CheckHooks`. The resolver calls it too. */
    private readonly check: Callable | undefined,
    private readonly keeping: Keeping | undefined,
    /** Whether a debugger may watch memory. */
    private readonly watched: boolean,
  ) {
    this.transfer = new Transfer(this.wasm, form);
  }

  /** If `observed`, every access goes to the resolver. */
  instantiate(heap: WebAssembly.Memory, resolve: Resolver, observed: boolean): Callable {
    const { wasm, lanes, form, transfer } = this;
    const status = wasm.local();
    const resolved = wasm.call((mask, pc) => resolve(form, mask, pc), wasm.parameters);
    const quick = (done: Label): Code =>
      block((slow) => [
        this.findObject(slow),
        this.scan(slow),
        this.watched ? this.checkWatches(slow) : [],
        this.move(),
        br(done),
      ]);
    return wasm.instantiate(`${form.kind}.${form.space}.${form.bytes}`, heap, [
      when(op('i32.eqz', lanes), op('return', 0)),
      this.firstAddress(),
      block((done) => [
        observed ? [] : quick(done),
        when(status.tee(resolved), op('return', status)),
        transfer.resolved(),
      ]),
      this.noteActivity(),
      0,
    ]);
  }

  private get wide(): boolean {
    return this.form.space === 'generic' || this.form.space === 'global';
  }

  /** Lanes that take no part borrow the first one's address, so that nothing after this needs the mask. */
  private firstAddress(): Code {
    const { wasm, lanes, low, high, column } = this;
    const taking = wasm.local('v128');
    const rows = [
      { offset: ROWS.address, first: low },
      ...(this.wide ? [{ offset: ROWS.addressHigh, first: high }] : []),
    ];
    const borrow = [
      taking.set(lanesIn(lanes, column)),
      rows.map(({ offset, first }) =>
        memory('v128.store', offset, column, op('v128.bitselect', vectorAt(offset, column), splat(first), taking)),
      ),
    ];
    return [
      column.set(op('i32.shl', op('i32.ctz', lanes), 2)),
      rows.map(({ offset, first }) => first.set(load(offset, column))),
      when(op('i32.ne', lanes, ALL_LANES), eachQuad(column, borrow)),
    ];
  }

  private inSpace(code: Readonly<Record<'global' | 'shared' | 'local', Code>>): Code {
    const { space } = this.form;
    if (space !== 'generic') return code[space];
    const is = (window: number): Code => op('i32.eq', this.high, window);
    return when(is(WINDOWS.shared), code.shared, when(is(WINDOWS.local), code.local, code.global));
  }

  private findObject(slow: Label): Code {
    const { low, high, entry } = this;
    const { displacement } = this.transfer;
    const select = (table: number, index: Code): Code =>
      entry.set(op('i32.add', op('i32.mul', index, ENTRY_BYTES), table));
    const slab = op('i32.sub', high, GLOBAL_WINDOW.start / 2 ** 32);
    return this.inSpace({
      global: [
        brIf(slow, op('i32.ge_u', slab, GLOBAL_WINDOW.size / 2 ** 32)),
        select(
          GLOBAL_TABLE.start,
          op('i32.or', op('i32.shl', slab, 32 - GLOBAL_TABLE.shift), op('i32.shr_u', low, GLOBAL_TABLE.shift)),
        ),
        displacement.set(load(ENTRY.displacement, entry)),
      ],
      shared: [
        select(SHARED_TABLE.start, op('i32.shr_u', low, SHARED_TABLE.shift)),
        displacement.set(op('i32.add', load(ENTRY.displacement, entry), warpField(WARP.shared))),
      ],
      local: [
        this.form.kind === 'atomic' ? br(slow) : [],
        when(
          op('i32.ge_u', op('i32.shr_u', low, LOCAL_TABLE.shift), LOCAL_TABLE.first),
          select(LOCAL_TABLE.start, op('i32.shr_u', low, LOCAL_TABLE.shift)),
          [
            entry.set(LOCAL_ENTRY),
            store(LOCAL_ENTRY + ENTRY.start, load(STATE.stack)),
            store(LOCAL_ENTRY + this.sizeField, op('i32.sub', warpField(WARP.localBytes), load(STATE.stack))),
          ],
        ),
        this.watched ? when(warpField(WARP.probed), brIf(slow, this.touchesWatchedLocals())) : [],
        displacement.set(warpField(WARP.local)),
      ],
    });
  }

  private touchesWatchedLocals(): Code {
    const start = op('i32.sub', load(STATE.watchedStart), load(ENTRY.displacement, this.entry));
    return this.touches(start, load(STATE.watchedSize));
  }

  private get sizeField(): number {
    return this.form.kind === 'store' || this.form.kind === 'atomic' ? ENTRY.writable : ENTRY.readable;
  }

  /** Leaves unless every lane is aligned and inside the object. Notes how the addresses in each quad differ. */
  private scan(slow: Label): Code {
    const { wasm, entry, high, transfer } = this;
    const { bytes } = this.form;
    const size = wasm.local();
    const [start, address, step, steps, ramp, offRamp, furthest, bits, strays] = Array.from({ length: 9 }, () =>
      wasm.local('v128'),
    );
    const quad = (offset: number): Code => [
      address.set(vectorAt(ROWS.address + offset)),
      step.set(op('i32x4.sub', address, shuffle(address, address, [0, 0, 0, 0]))),
      steps.update('v128.or', step),
      offRamp.update('v128.or', op('v128.xor', step, ramp)),
      furthest.update('i32x4.max_u', op('i32x4.sub', address, start)),
      bits.update('v128.or', address),
      this.wide ? strays.update('v128.or', op('v128.xor', vectorAt(ROWS.addressHigh + offset), splat(high))) : [],
    ];
    const last = splat(op('i32.sub', size, bytes));
    return [
      brIf(slow, op('i32.lt_u', size.tee(load(this.sizeField, entry)), bytes)),
      start.set(memory('v128.load32_splat', ENTRY.start, entry)),
      ramp.set(op('i32x4.shl', vectorAt(ROWS.laneid), Math.log2(bytes))),
      COLUMNS.map(quad),
      strays.update('v128.or', op('v128.xor', op('i32x4.max_u', furthest, last), last)),
      strays.update('v128.or', op('v128.and', bits, splat(bytes - 1))),
      brIf(slow, op('v128.any_true', strays)),
      transfer.equal.set(op('i32.eqz', op('v128.any_true', steps))),
      transfer.consecutive.set(op('i32.eqz', op('v128.any_true', offRamp))),
    ];
  }

  /** Whether any lane's bytes overlap a range of addresses. */
  private touches(start: Code, size: Code): Code {
    const { bytes } = this.form;
    const first = splat(op('i32.sub', start, bytes - 1));
    const offsets = COLUMNS.map((quad) => op('i32x4.sub', vectorAt(ROWS.address + quad), first));
    const nearest = offsets.reduce((a, b) => op('i32x4.min_u', a, b));
    return op('v128.any_true', op('i32x4.lt_u', nearest, splat(op('i32.add', size, bytes - 1))));
  }

  /** First the object's range of watched bytes is tested, and only then the bits of each lane's own bytes. */
  private checkWatches(slow: Label): Code {
    const { entry, wasm } = this;
    const { bytes, kind } = this.form;
    const size = load(ENTRY.watchSize, entry);
    const near = this.touches(load(ENTRY.watchStart, entry), size);
    const [address, column, bits] = [wasm.local(), wasm.local(), wasm.local()];
    const maps = kind === 'atomic' ? [0, 1] : kind === 'store' ? [1] : [0];
    const index = op('i32.and', op('i32.shr_u', address, 3), WATCH_BITS.bytes - 1);
    const gather = (map: number): Code =>
      bits.update(
        'i32.or',
        op('i32.shr_u', load(WATCH_BITS.start + map * WATCH_BITS.bytes, index), op('i32.and', address, 7)),
      );
    const lanes = loop((again) => [
      address.set(load(ROWS.address, column)),
      maps.map(gather),
      brIf(again, op('i32.ne', column.tee(op('i32.add', column, 4)), ROW)),
    ]);
    return when(size, when(near, [lanes, brIf(slow, op('i32.and', bits, 2 ** bytes - 1))]));
  }

  private move(): Code {
    const { space, kind } = this.form;
    const quadBytes = op('select', 16, op('select', 4, 0, this.transfer.equal), this.transfer.consecutive);
    const linear = [this.keepPages(), this.checked(this.entry, quadBytes), this.transfer.linear()];
    if (space === 'local') return this.interleaved();
    if (space !== 'generic' || kind === 'atomic') return linear;
    return when(op('i32.eq', this.high, WINDOWS.local), this.interleaved(), linear);
  }

  private keepPages(): Code {
    const { wasm, keeping, entry, form } = this;
    if (!keeping || form.space === 'shared' || (form.kind !== 'store' && form.kind !== 'atomic')) return [];
    const [column, physical] = [wasm.local(), wasm.local()];
    const stamp = load(keeping.stamps, op('i32.shl', op('i32.shr_u', physical, PAGE_STAMPS.shift), 2));
    const lanes = loop((again) => [
      physical.set(op('i32.add', load(ROWS.address, column), this.transfer.displacement)),
      when(op('i32.ne', stamp, load(keeping.stamps)), op('drop', wasm.call(keeping.keep, [physical, entry]))),
      brIf(again, op('i32.ne', column.tee(op('i32.add', column, 4)), ROW)),
    ]);
    return when(op('i32.ge_u', entry, GLOBAL_TABLE.start), lanes);
  }

  private checked(place: Code, quadBytes: Code): Code {
    if (!this.check) return [];
    const status = this.wasm.local();
    const call = this.wasm.call(this.check, [...this.wasm.parameters, this.transfer.displacement, place]);
    return [store(STATE.quadBytes, quadBytes), when(status.tee(call), op('return', status))];
  }

  /** Each word of local memory is a row, in which a lane has its own column. */
  private interleaved(): Code {
    const { column, wasm } = this;
    const address = wasm.local('v128');
    const rowOffset = op('i32x4.shl', op('i32x4.shr_u', address, 2), Math.log2(ROW));
    const inRow = op('v128.or', op('i32x4.shl', vectorAt(ROWS.laneid, column), 2), op('v128.and', address, splat(3)));
    return [
      eachQuad(column, [
        address.set(
          op('i32x4.add', vectorAt(ROWS.address, column), memory('v128.load32_splat', ENTRY.displacement, this.entry)),
        ),
        memory('v128.store', ROWS.address, column, op('v128.or', rowOffset, inRow)),
      ]),
      this.checked(LOCAL_PLACE, op('select', 16, 0, this.transfer.equal)),
      this.transfer.interleaved(),
    ];
  }

  private noteActivity(): Code {
    const { kind, space } = this.form;
    if (kind === 'load' || space === 'local') return [];
    const mark = (bit: number): Code => store(STATE.activity, op('i32.or', load(STATE.activity), bit));
    const hash = op('i32.add', op('i32.mul', load(STATE.polled), 31), op('i32.xor', this.low, this.high));
    const note = kind === 'store' ? mark(ACTIVITY.changed) : [mark(ACTIVITY.polled), store(STATE.polled, hash)];
    return when(op('i32.ne', this.high, WINDOWS.local), note);
  }
}
