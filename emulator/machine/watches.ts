import { ENTRY } from '../jit/state';
import type { Machine } from './machine';
import type { PlacedObject } from './objects';
import { objectNear } from './thread-memory';
import type { Warp } from './warp';

export interface Watch {
  /** Generic, in global, constant or shared memory. Shared memory is watched in every block. */
  readonly address: number;
  readonly size: number;
  readonly read: boolean;
  readonly write: boolean;
}

export interface WatchHit {
  readonly watch: Watch;
  readonly lane: number;
  /** Of the access, which may cover more or less than the watch. */
  readonly address: number;
  readonly size: number;
  readonly read: boolean;
  readonly write: boolean;
  readonly before: Uint8Array;
  readonly after: Uint8Array;
}

/** Generated code compares each access with one range for its object. Only an access inside that comes here. */
export class Watches {
  private readonly all = new Set<Watch>();
  private readonly byObject = new Map<PlacedObject, Watch[]>();
  private stale = false;

  constructor(private readonly machine: Machine) {}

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

  /** @internal */
  hits(
    object: PlacedObject,
    warp: Warp,
    lane: number,
    address: number,
    size: number,
    read: boolean,
    write: boolean,
  ): WatchHit[] {
    return this.on(object)!
      .filter(
        (watch) =>
          ((read && watch.read) || (write && watch.write)) &&
          address < watch.address + watch.size &&
          watch.address < address + size,
      )
      .map((watch) => ({
        watch,
        lane,
        address,
        size,
        read,
        write,
        before: warp.read(lane, address, size)!,
        after: new Uint8Array(size),
      }));
  }

  /** @internal To call before code runs. `moved` says that objects may have come or gone. */
  refresh(moved: boolean): void {
    if (!this.stale && !(moved && this.all.size > 0)) return;
    this.stale = false;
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

  private mark({ entries }: PlacedObject, start: number, end: number): void {
    for (const entry of entries) {
      this.machine.heap.setWord(entry + ENTRY.watchStart, start % 2 ** 32);
      this.machine.heap.setWord(entry + ENTRY.watchSize, Math.max(end - start, 0));
    }
  }
}
