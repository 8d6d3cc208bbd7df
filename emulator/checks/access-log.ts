import { QUADS } from '../isa/meeting';
import { eachLane } from '../jit/lane-loops';
import { ENTRY, ROW, ROWS, STATE } from '../jit/state';
import { block, br, brIf, load, loop, memory, op, shuffle, store, when, type Code } from '../jit/wasm/code';
import { WasmFunction, type Callable } from '../jit/wasm/function';
import { CellCode, type PageCalls } from './cell-code';
import { CELL, META } from './records';
import type { CheckedHeap } from './subjects';

/** How an object has been used since the accesses before became ordered. It is the low two bits of `ENTRY.use`. */
export const USE = { none: 0, reads: 1, atomics: 2, mixed: 3 } as const;

/** One warp's access. Its addresses follow: all of them, or where they are regular the first of each quad. */
const ITEM = {
  entry: 0,
  epoch: 4,
  meta: 8,
  lanes: 12,
  displacement: 16,
  bytes: 20,
  record: 24,
  /** As in `STATE`. */
  quadBytes: 28,
  addresses: 32,
} as const;
const ITEM_BYTES = { regular: ITEM.addresses + ROW / 4, whole: ITEM.addresses + ROW } as const;
const sizeOf = (quadBytes: Code): Code => op('select', ITEM_BYTES.regular, ITEM_BYTES.whole, quadBytes);

/**
 * Reads cannot race with reads, nor atomics with atomics. While an object has had only one of the two, its accesses are
 * noted here at a fraction of the cost, and reach the shadow only if another kind follows. For most none ever does.
 */
class AccessLog {
  /** The address of the pointer to the next item. The items follow it. */
  private readonly cursor: number;
  private readonly start: number;
  private readonly end: number;
  private replayer: Callable | undefined;

  constructor(
    private readonly heap: CheckedHeap,
    private readonly pages: PageCalls,
    bytes: number,
  ) {
    this.cursor = heap.allocate(32 + bytes, false)!;
    this.start = this.cursor + 32;
    this.end = this.start + bytes - ITEM_BYTES.whole;
    this.clear();
  }

  clear(): void {
    this.heap.setWord(this.cursor, this.start);
  }

  get clearing(): Code {
    return store(this.cursor, this.start);
  }

  /** Moves one object's items to the shadow, or with entry 0 all. Records from before `floor` may be replaced. */
  replay(entry: number, floor: number, oneBlock: boolean): void {
    if (this.heap.word(this.cursor) !== this.start)
      (this.replayer ??= this.compileReplay())(entry, floor, Number(oneBlock));
  }

  /** Code for an access check. `makeRoom` must leave the log clear. */
  append(wasm: WasmFunction, fields: Readonly<Record<'meta' | 'bytes' | 'record', Code>>, makeRoom: Callable): Code {
    const [lanes, , displacement, entry] = wasm.parameters;
    const item = wasm.local();
    const quadBytes = load(STATE.quadBytes);
    const values = { ...fields, lanes, displacement, entry, quadBytes, epoch: load(STATE.epoch) };
    const quad = (index: number): Code => memory('v128.load', ROWS.address + 16 * index, 0);
    const pair = (index: number): Code => shuffle(quad(index), quad(index + 1), [0, 4, 1, 5]);
    const put = (vectors: Code[]): Code =>
      vectors.map((vector, i) => memory('v128.store', ITEM.addresses + 16 * i, item, vector));
    return [
      when(op('i32.gt_u', load(this.cursor), this.end), op('drop', wasm.call(makeRoom, []))),
      store(this.cursor, op('i32.add', item.tee(load(this.cursor)), sizeOf(quadBytes))),
      Object.entries(values).map(([name, value]) => store(ITEM[name as keyof typeof values], value, item)),
      when(
        quadBytes,
        put([0, 4].map((index) => shuffle(pair(index), pair(index + 2), [0, 1, 4, 5]))),
        put(QUADS.map(quad)),
      ),
    ];
  }

  private compileReplay(): Callable {
    const wasm = new WasmFunction(3);
    const [wanted, floor, oneBlock] = wasm.parameters;
    const [item, rest, column, meta, target] = [0, 1, 2, 3, 4].map(() => wasm.local());
    const cells = new CellCode(wasm, this.pages);
    const field = (name: keyof typeof ITEM): Code => load(ITEM[name], item);
    const first = load(0, target);
    const sameThread = op('i32.eqz', op('i32.and', op('i32.xor', load(4, target), meta), META.thread));
    const replaceable = op(
      'i32.or',
      op('i32.lt_u', first, floor),
      op('i32.and', sameThread, op('i32.or', oneBlock, op('i32.eq', first, field('epoch')))),
    );
    const listed = (offset: Code): Code => load(ITEM.addresses, op('i32.add', item, offset));
    const step = op('select', field('bytes'), 0, op('i32.eq', field('quadBytes'), 16));
    const inQuad = op('i32.mul', op('i32.and', op('i32.shr_u', column, 2), 3), step);
    const regular = op('i32.add', listed(op('i32.and', op('i32.shr_u', column, 2), 28)), inQuad);
    const lane = [
      cells.physical.set(
        op('i32.add', op('select', regular, listed(column), field('quadBytes')), field('displacement')),
      ),
      meta.set(op('i32.or', op('i32.and', field('meta'), ~META.bytes), op('i32.shr_u', column, 2))),
      meta.update('i32.or', cells.bytesField(op('i32.and', field('meta'), META.bytes))),
      cells.each(field('bytes'), 2, () => [
        target.set(op('i32.add', cells.cell, field('record'))),
        when(
          op('i32.and', op('i32.eq', field('record'), CELL.read), op('i32.eqz', replaceable)),
          target.update('i32.add', CELL.otherRead - CELL.read),
        ),
        [store(0, field('epoch'), target), store(4, meta, target)],
      ]),
    ];
    const isWanted = op(
      'i32.and',
      op('i32.ne', field('entry'), 0),
      op('i32.or', op('i32.eqz', wanted), op('i32.eq', field('entry'), wanted)),
    );
    return wasm.instantiate('replay', this.heap.memory, [
      item.set(this.start),
      block((done) =>
        loop((again) => [
          brIf(done, op('i32.eq', item, load(this.cursor))),
          when(isWanted, [eachLane(field('lanes'), rest, column, lane), store(ITEM.entry, 0, item)]),
          item.update('i32.add', sizeOf(field('quadBytes'))),
          br(again),
        ]),
      ),
      0,
    ]);
  }
}

/** Small enough to stay in the processor's caches. */
const LOG_BYTES = { shared: 2 ** 20, global: 2 ** 23 } as const;

/** The log of the running block's shared memory since its last barrier, and that of the launch's global memory. */
export class AccessLogs {
  readonly shared: AccessLog;
  readonly global: AccessLog;
  /** Whether an object whose items were dropped has been used in another way since. */
  missed = false;
  /** The first epoch after the last drop. */
  private dropped = 0;

  constructor(
    private readonly heap: CheckedHeap,
    pages: PageCalls,
  ) {
    this.shared = new AccessLog(heap, pages, LOG_BYTES.shared);
    this.global = new AccessLog(heap, pages, LOG_BYTES.global);
  }

  beginLaunch(): void {
    this.shared.clear();
    this.global.clear();
    this.dropped = 0;
    this.missed = false;
  }

  readonly replayShared = (entry = 0): number => {
    this.shared.replay(entry, this.heap.word(STATE.barrierEpoch), true);
    if (entry === 0) this.shared.clear();
    return 0;
  };

  readonly replayGlobal = (entry: number): number => {
    this.missed ||= this.heap.word(entry + ENTRY.use) >>> 2 < this.dropped;
    this.global.replay(entry, this.heap.word(STATE.launchEpoch), false);
    return 0;
  };

  /** An object that has only been read for this long is most unlikely to be written by the same launch. */
  readonly dropGlobal = (): number => {
    this.heap.setWord(STATE.epoch, (this.dropped = this.heap.word(STATE.epoch) + 1));
    this.global.clear();
    return 0;
  };

  /** For a block that comes back to its turn: the entries tell of another block's use. */
  distrust(entries: readonly number[]): void {
    for (const entry of entries) this.heap.setWord(entry + ENTRY.use, 4 * this.heap.word(STATE.epoch) + USE.mixed);
  }
}
