import type { WrittenBytes } from '../../checks/written-bytes';
import { PAGE_STAMPS } from '../../jit/state';
import type { Heap } from '../memory/heap';
import type { PlacedObject } from '../memory/objects';
import { Slabs, type Piece } from './slabs';

const PAGE = 2 ** PAGE_STAMPS.shift;
/** A page, and a bit for each byte that says whether it has been written. */
const RECORD = PAGE + PAGE / 8;
/** Roughly what a run takes besides its records. */
const RUN_BYTES = 400;
/** In pages. Threads that sweep through memory have it kept ahead of them, which saves most of the calls. */
const LONGEST_RUN = 64;
const SLAB_BYTES = 4 * LONGEST_RUN * RECORD;

/** Consecutive pages of one object. Its data is all the pages, and then all their bits. */
interface PageRun extends Piece {
  readonly object: PlacedObject;
  readonly first: number;
  readonly count: number;
}

function newRun(slabs: Slabs, object: PlacedObject, first: number, count: number): PageRun {
  const { slab, data } = slabs.take(count * RECORD);
  return { object, first, count, slab, data };
}

function partOf(slabs: Slabs, { object, first, count, data }: PageRun, from: number, to: number): PageRun {
  const part = newRun(slabs, object, first + from, to - from);
  part.data.set(data.subarray(from * PAGE, to * PAGE));
  part.data.set(data.subarray(count * PAGE).subarray((from * PAGE) / 8, (to * PAGE) / 8), part.count * PAGE);
  return part;
}

/** Pages of global memory as they are at the other end of a stretch of time. */
export class PageSet {
  readonly runs: PageRun[] = [];
  bytes = 0;

  add(run: PageRun): void {
    this.runs.push(run);
    this.bytes += run.data.length + RUN_BYTES;
  }

  /** Takes in the next stretch towards the position of memory. It copies, so that the slabs of that one can go. */
  absorb(nearer: PageSet, slabs: Slabs): PageSet {
    if (this === NO_PAGES) return nearer;
    const own = new Set<number>();
    for (const { first, count } of this.runs) for (let i = 0; i < count; i++) own.add(first + i);
    for (const run of nearer.runs) {
      for (let from = 0, to = 0; from < run.count; from = ++to) {
        while (to < run.count && !own.has(run.first + to)) to++;
        if (to > from) this.add(partOf(slabs, run, from, to));
      }
    }
    nearer.release(slabs);
    return this;
  }

  /** The set must not be used after this. */
  release(slabs: Slabs): void {
    for (const run of this.runs) slabs.giveBack(run);
  }

  touches(physical: number, size: number): boolean {
    return this.runs.some(({ first, count }) => first * PAGE < physical + size && physical < (first + count) * PAGE);
  }
}

/** Shared by the stretches in which nothing was written, so nothing may be added to it. */
export const NO_PAGES = new PageSet();

/** Keeps what each page of global memory held before its first write since the last checkpoint. */
export class PageKeeper {
  open = new PageSet();
  /** The address of the stamps. The first is the current stamp, and a page that has it needs no keeping. */
  readonly stamps: number;
  readonly slabs = new Slabs(SLAB_BYTES);
  private readonly spare = new Uint8Array(LONGEST_RUN * RECORD);

  constructor(
    private readonly heap: Heap,
    private readonly written: () => WrittenBytes | undefined,
  ) {
    this.stamps = heap.allocate(4 * 2 ** (32 - PAGE_STAMPS.shift), true)!;
    this.close();
  }

  get stamp(): number {
    return this.heap.word(this.stamps);
  }

  keep(object: PlacedObject, physical: number, size: number): void {
    const end = Math.ceil((physical + size) / PAGE);
    const objectEnd = Math.ceil((object.physical + object.size) / PAGE);
    for (let page = Math.floor(physical / PAGE); page < end; page++) {
      if (this.isKept(page)) continue;
      const limit = Math.min(Math.max(end, Math.min(page + this.lookAhead(page), objectEnd)), page + LONGEST_RUN);
      let count = 0;
      for (; page + count < limit && !this.isKept(page + count); count++)
        this.heap.setWord(this.stamps + 4 * (page + count), this.stamp);
      const run = newRun(this.slabs, object, page, count);
      this.read(run, run.data);
      this.open.add(run);
    }
  }

  /** Starts a new stretch, and returns the pages of the one that has ended. */
  close(): PageSet {
    const closed = this.open;
    this.heap.setWord(this.stamps, this.stamp + 1);
    if (closed.runs.length === 0) return NO_PAGES;
    this.open = new PageSet();
    return closed;
  }

  /** Takes memory to the other end of a stretch. The set then holds what it needs to come back. */
  swap(set: PageSet): void {
    for (const run of set.runs) {
      const { object, first, count, data } = run;
      const spare = this.spare.subarray(0, data.length);
      this.read(run, spare);
      this.heap.bytes.set(data.subarray(0, count * PAGE), first * PAGE);
      this.written()?.restoreBits(object, first * PAGE - object.physical, data.subarray(count * PAGE));
      data.set(spare);
    }
  }

  private isKept(page: number): boolean {
    return this.heap.word(this.stamps + 4 * page) === this.stamp;
  }

  /** About half as many pages as a sweep has behind it. */
  private lookAhead(page: number): number {
    let behind = 1;
    while (behind <= 2 * LONGEST_RUN && this.isKept(page - behind)) behind *= 2;
    return Math.max(behind >> 2, 1);
  }

  private read({ object, first, count }: PageRun, data: Uint8Array): void {
    data.set(this.heap.bytes.subarray(first * PAGE, (first + count) * PAGE));
    this.written()?.saveBits(object, first * PAGE - object.physical, data.subarray(count * PAGE));
  }
}
