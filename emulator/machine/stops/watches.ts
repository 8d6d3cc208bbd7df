import { ENTRY, WATCH_BITS } from '../../jit/state';
import type { Register } from '../../ptx/syntax';
import type { Launch } from '../launch';
import type { Machine } from '../machine';
import type { PlacedObject } from '../memory/objects';
import { objectNear } from '../memory/thread-memory';
import type { Frame } from '../threads/frame';
import { FrameWatches } from './frame-watches';
import type { LaneAccess } from './tracer';

export interface Watch {
  /** Generic. Shared memory is watched in every block. A register's bytes count from address 0. */
  readonly address: number;
  readonly size: number;
  readonly read: boolean;
  readonly write: boolean;
  /** For a register, local memory or a kernel's parameter: the call that it belongs to. */
  readonly frame?: Frame;
  readonly register?: Register;
  /** With `frame`: in every call of that function by any thread, and not only in that call by that thread. */
  readonly allThreads?: boolean;
}

/** The access may cover more or less than the watch. In another call, its address is given as in the watch's own. */
export interface WatchHit extends LaneAccess {
  readonly watch: Watch;
  readonly before: Uint8Array;
  readonly after: Uint8Array;
  /** Nonzero for each byte of `before` that nothing had written. Undefined if there is none. */
  readonly unwritten?: Uint8Array;
}

export function matches(watch: Watch, { address, size, read, write }: Omit<LaneAccess, 'lane'>): boolean {
  const wanted = (read && watch.read) || (write && watch.write);
  return wanted && address < watch.address + watch.size && watch.address < address + size;
}

/** Generated code tests each access to a watched object against a bitmap. Only a likely hit comes here. */
export class Watches {
  /** @internal */
  readonly ofFrames: FrameWatches;
  private readonly all = new Set<Watch>();
  private readonly byObject = new Map<PlacedObject, Watch[]>();
  private stale = false;

  constructor(private readonly machine: Machine) {
    this.ofFrames = new FrameWatches(machine);
  }

  add(watch: Watch): void {
    this.all.add(watch);
    this.stale = true;
  }

  delete(watch: Watch): void {
    this.stale = this.all.delete(watch) || this.stale;
  }

  /** @internal */
  on(object: PlacedObject): readonly Watch[] | undefined {
    return this.byObject.get(object);
  }

  /** @internal To call before code runs. At the start of a launch, objects may have come or gone. */
  refresh(launch: Launch, starting: boolean): void {
    if (!this.stale && !(starting && (this.all.size > 0 || this.machine.history?.inPast))) return;
    if (this.stale) this.drawBitmaps();
    this.stale = false;
    this.ofFrames.update(
      [...this.all].filter(({ frame }) => frame),
      launch,
    );
    for (const object of this.byObject.keys()) this.mark(object, 0, 0);
    this.byObject.clear();
    for (const watch of this.all) {
      const object = objectNear(this.machine, watch.address);
      if (object && !this.byObject.get(object)?.push(watch)) this.byObject.set(object, [watch]);
    }
    for (const [object, watches] of this.byObject) {
      const start = watches.reduce((least, { address }) => Math.min(least, address), Infinity);
      const end = watches.reduce((most, { address, size }) => Math.max(most, address + size), 0);
      this.mark(object, start, Math.min(end, object.address + object.size));
    }
  }

  private drawBitmaps(): void {
    const { start, bytes: length } = WATCH_BITS;
    const bitmaps = this.machine.heap.bytes.subarray(start, start + 2 * length).fill(0);
    for (const { address, size, read, write } of this.all) {
      const first = address % (8 * length);
      for (let bit = first; bit < first + Math.min(size, 8 * length); bit++) {
        if (read) bitmaps[(bit >> 3) % length] |= 1 << (bit & 7);
        if (write) bitmaps[length + ((bit >> 3) % length)] |= 1 << (bit & 7);
      }
    }
  }

  private mark({ entries }: PlacedObject, start: number, end: number): void {
    for (const entry of entries) {
      this.machine.heap.setWord(entry + ENTRY.watchStart, start % 2 ** 32);
      this.machine.heap.setWord(entry + ENTRY.watchSize, Math.max(end - start, 0));
    }
  }
}
