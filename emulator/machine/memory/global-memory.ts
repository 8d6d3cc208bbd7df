import { CONSTANT_BAND, GLOBAL_WINDOW } from '../../isa/address-map';
import { ENTRY_BYTES, GLOBAL_TABLE, PARAMETERS } from '../../jit/state';
import { LIMITS } from '../limits';
import type { Machine } from '../machine';
import type { Heap } from './heap';
import { holds, publish, spread, withdraw, type MemoryObject, type PlacedObject } from './objects';

export interface Allocation extends MemoryObject {
  readonly space: 'global' | 'const';
}

type Placed = Omit<PlacedObject, 'freed'> & {
  freed: boolean;
  /** The recorder's stamp when the host made it. Until the next checkpoint it has no past to keep. */
  born?: number;
};

// The window is cut into slabs of 4 GiB, and those into granules. A small object gets a granule in the lower half of
// the slabs, and a large one gets a slab in the upper half.
const GRANULE = 2 ** GLOBAL_TABLE.shift;
const GRANULES_PER_SLAB = 2 ** 32 / GRANULE;
const SLAB_BITS = Math.log2(GLOBAL_WINDOW.size / 2 ** 32) - 1;
const MARGIN = GRANULE / 4;

/** The places for small objects, less that of the parameters. */
const MOST_ALLOCATIONS = 2 ** SLAB_BITS * GRANULES_PER_SLAB - 1;

const granuleOf = (address: number): number => Math.floor((address - GLOBAL_WINDOW.start) / GRANULE);

export class GlobalMemory {
  /** Freed objects stay until their addresses are used again, so that a late access can be explained. */
  private readonly granules = new Map<number, Placed>();
  private readonly live = new Set<Placed>();
  private readonly turns = { small: 0, large: 0 };
  private used = 0;
  private readonly heap: Heap;

  constructor(private readonly machine: Machine) {
    this.heap = machine.heap;
    this.setParameterBytes(0);
  }

  /** Nothing if the device is full. The bytes are unspecified, unless `zeroed`. They count as written, unless `unwritten`. */
  allocate(
    size: number,
    origin: { name?: string; space?: Allocation['space']; zeroed?: boolean; unwritten?: boolean },
  ): Allocation | undefined {
    const fits = this.used + size <= LIMITS.globalBytes && this.live.size < MOST_ALLOCATIONS;
    const granule = fits ? this.freeGranule(size) : undefined;
    const physical = granule === undefined ? undefined : this.claim(size, origin.zeroed);
    if (physical === undefined) return undefined;
    const address =
      GLOBAL_WINDOW.start + granule! * GRANULE + (origin.space === 'const' ? CONSTANT_BAND.offset : MARGIN);
    const object = this.place({ address, size, physical, name: origin.name, space: origin.space ?? 'global' });
    const { checks, recorder, grid } = this.machine;
    this.setLive(object, true);
    if (origin.unwritten) checks?.written.track(object);
    if (!grid) object.born = recorder?.keeper.stamp;
    recorder?.journal.record({
      undo: () => this.setLive(object, false),
      redo: () => this.setLive(object, true),
      cancelled: () => this.dispose(object),
    });
    return object as Allocation;
  }

  /** For a size that `allocate` has just refused. */
  whyNoRoom(size: number): string {
    const refusal = `the device has no room for ${size} bytes`;
    if (this.live.size >= MOST_ALLOCATIONS) return `${refusal}: it holds at most ${MOST_ALLOCATIONS} allocations`;
    const free = LIMITS.globalBytes - this.used;
    if (size > free) return `${refusal}: ${free} of its ${LIMITS.globalBytes} are free`;
    return `${refusal} in one piece, beside what the emulator itself keeps there`;
  }

  /** With history, its bytes stay until no reachable time has it. */
  free(allocation: Allocation): void {
    const object = allocation as Placed;
    const { recorder } = this.machine;
    if (!this.live.has(object)) return;
    this.setLive(object, false);
    if (!recorder) return this.dispose(object);
    recorder.journal.record({
      undo: () => this.setLive(object, true),
      redo: () => this.setLive(object, false),
      settled: () => this.dispose(object),
      bytes: object.size + 512,
    });
    recorder.enforceBudget();
  }

  /** The live allocation that holds an address. */
  find(address: number): Allocation | undefined {
    const object = this.near(address);
    return object && this.live.has(object) && holds(object, address, Math.min(object.size, 1))
      ? (object as Allocation)
      : undefined;
  }

  /** A view that is good until the next allocation, launch or run. Nothing unless it is inside one allocation. */
  bytes(address: number, length: number): Uint8Array | undefined {
    const object = this.near(address);
    if (!object || !this.live.has(object) || !holds(object, address, length)) return undefined;
    const start = object.physical + address - object.address;
    return this.heap.bytes.subarray(start, start + length);
  }

  /** Sets bytes inside one allocation, and counts them as written. */
  write(address: number, bytes: Uint8Array): void {
    this.markWritten(address, bytes.length);
    this.bytes(address, bytes.length)!.set(bytes);
  }

  /** For a debugger. Like `write`, unless `frozenBecause` says why not. */
  edit(address: number, bytes: Uint8Array): boolean {
    if (this.machine.history?.allowEdit() === false) return false;
    this.write(address, bytes);
    return true;
  }

  /** Why nothing on the device can be changed at this time, if that is so. */
  get frozenBecause(): string | undefined {
    return this.machine.history?.frozenBecause;
  }

  allocations(): Iterable<Allocation> {
    return this.live as Iterable<MemoryObject> as Iterable<Allocation>;
  }

  /**
   * To call just before the host sets some bytes. Those that it copies from a `source` on the device take its state.
   * History gives `origin` back with the write.
   */
  markWritten(address: number, size: number, source?: number, origin?: unknown): void {
    const { checks, recorder, grid } = this.machine;
    const [written, object] = [checks?.written, this.granules.get(granuleOf(address))];
    if (!object || !this.live.has(object) || !holds(object, address, size)) return;
    if (object.born !== recorder?.keeper.stamp)
      recorder?.beforeWrite(object, object.physical + address - object.address, size);
    if (!grid) recorder?.noteHostWrite(address, size, origin);
    if (!written) return;
    const gaps = source === undefined ? [] : this.unwritten(source, size);
    written.set(object, address - object.address, size, true);
    for (const gap of gaps) written.set(object, gap.address - source! + address - object.address, gap.size, false);
  }

  /** The stretches of a range that nothing has written. With checks off there are none. */
  unwritten(address: number, size: number): { address: number; size: number }[] {
    const object = this.near(address);
    const stretches =
      object &&
      holds(object, address, size) &&
      this.machine.checks?.written.unwritten(object, address - object.address, size);
    return (stretches || []).map(([offset, length]) => ({ address: object!.address + offset, size: length }));
  }

  /** @internal */
  ofEntry(entry: number): PlacedObject {
    return this.granules.get((entry - GLOBAL_TABLE.start) / ENTRY_BYTES)!;
  }

  /** @internal The object, live or not, that owns the addresses around this one. */
  near(address: number): PlacedObject | undefined {
    return this.granules.get(granuleOf(address));
  }

  /** @internal The object that a pointer far out of bounds most likely came from. */
  nearest(address: number): MemoryObject | undefined {
    const distance = (object: MemoryObject): number => Math.abs(address - object.address);
    let best = this.near(address);
    if (best) return best;
    for (const object of this.live) if (!best || distance(object) < distance(best)) best = object;
    // No 32-bit index reaches further, with elements of 8 bytes.
    return best && distance(best) <= 2 ** 35 ? best : undefined;
  }

  /** @internal */
  setParameterBytes(size: number): void {
    if (this.near(PARAMETERS.address)?.size !== size) this.place({ ...PARAMETERS, size, space: 'param' });
  }

  private setLive(object: Placed, live: boolean): void {
    object.freed = !live;
    this.used += live ? object.size : -object.size;
    if (!live) {
      this.live.delete(object);
      return withdraw(this.heap, object);
    }
    this.live.add(object);
    for (const entry of object.entries) this.granules.set((entry - GLOBAL_TABLE.start) / ENTRY_BYTES, object);
    publish(this.heap, object);
    this.machine.checks?.written.publish(object);
  }

  private dispose(object: Placed): void {
    this.heap.free(object.physical, object.size);
    this.machine.checks?.written.release(object);
  }

  /** The race shadow forgets what earlier owners of the memory did. */
  private claim(size: number, zeroed: boolean | undefined): number | undefined {
    const pool = this.machine.checks?.pool;
    const physical = this.machine.claim(size, zeroed);
    if (physical !== undefined && this.machine.grid) pool?.clear(physical, size);
    return physical;
  }

  private place({ address, size, physical, name, space }: Omit<Placed, 'entries' | 'freed'>): Placed {
    const entries: number[] = [];
    const object = { address, size, physical, name, space, entries, freed: false };
    for (let granule = granuleOf(address); granule <= granuleOf(address + size); granule++) {
      this.granules.set(granule, object);
      entries.push(GLOBAL_TABLE.start + ENTRY_BYTES * granule);
    }
    publish(this.heap, object);
    return object;
  }

  /** Goes round all places before it takes one again. */
  private freeGranule(size: number): number | undefined {
    const kind = size <= GRANULE - 2 * MARGIN ? 'small' : 'large';
    const places = 2 ** SLAB_BITS * (kind === 'small' ? GRANULES_PER_SLAB : 1);
    for (let tries = 0; tries < places; tries++) {
      const turn = (this.turns[kind] = (this.turns[kind] + 1) % places);
      const slab = spread(turn, SLAB_BITS) + (kind === 'small' ? 0 : 2 ** SLAB_BITS);
      const granule = slab * GRANULES_PER_SLAB + spread(turn >> SLAB_BITS, Math.log2(GRANULES_PER_SLAB));
      if (this.granules.get(granule)?.freed ?? true) return granule;
    }
    return undefined;
  }
}
