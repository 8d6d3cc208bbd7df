import type { WrittenBytes } from '../../checks/written-bytes';
import { PAGE_STAMPS } from '../../jit/state';
import type { Heap } from '../heap';
import type { PlacedObject } from '../objects';

const PAGE = 2 ** PAGE_STAMPS.shift;
/** A page, and then a bit for each byte that says whether it has been written. */
const RECORD = PAGE + PAGE / 8;
/** Roughly what the two lists take for each page. */
const LIST_BYTES = 16;

/** Pages of global memory as they are at the other end of a stretch of time. */
export class PageSet {
  readonly objects: PlacedObject[] = [];
  readonly pages: number[] = [];
  /** It grows a chunk at a time, so that nothing is copied twice. */
  private readonly chunks: Uint8Array[] = [];
  private readonly starts: number[] = [];
  private capacity = 0;

  get bytes(): number {
    return this.capacity * RECORD + this.pages.length * LIST_BYTES;
  }

  /** Returns the room for the new page's record. */
  add(object: PlacedObject, page: number): Uint8Array {
    if (this.pages.length === this.capacity) {
      const records = Math.min(Math.max(this.capacity >> 1, 2), 2048);
      this.starts.push(this.capacity);
      this.chunks.push(new Uint8Array(records * RECORD));
      this.capacity += records;
    }
    this.objects.push(object);
    const at = (this.pages.push(page) - 1 - this.starts[this.starts.length - 1]) * RECORD;
    return this.chunks[this.chunks.length - 1].subarray(at, at + RECORD);
  }

  forEach(visit: (object: PlacedObject, page: number, record: Uint8Array) => void): void {
    this.chunks.forEach((chunk, which) => {
      const start = this.starts[which];
      for (let i = start; i < Math.min(start + chunk.length / RECORD, this.pages.length); i++) {
        visit(this.objects[i], this.pages[i], chunk.subarray((i - start) * RECORD, (i - start + 1) * RECORD));
      }
    });
  }

  /** Takes in the next stretch towards the position of memory. */
  absorb(nearer: PageSet): void {
    const own = new Set(this.pages);
    nearer.forEach((object, page, record) => own.has(page) || this.add(object, page).set(record));
  }

  touches(physical: number, size: number): boolean {
    return this.pages.some((page) => page * PAGE < physical + size && physical < (page + 1) * PAGE);
  }
}

/** Keeps what each page of global memory held before its first write since the last checkpoint. */
export class PageKeeper {
  open = new PageSet();
  /** The address of the stamps. The first is the current stamp, and a page that has it needs no keeping. */
  readonly stamps: number;
  private readonly spare = new Uint8Array(RECORD);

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
    const { heap, stamps, stamp } = this;
    for (let page = Math.floor(physical / PAGE); page * PAGE < physical + size; page++) {
      if (heap.word(stamps + 4 * page) === stamp) continue;
      heap.setWord(stamps + 4 * page, stamp);
      this.read(object, page, this.open.add(object, page));
    }
  }

  /** Starts a new stretch, and returns the pages of the one that has ended. */
  close(): PageSet {
    const closed = this.open;
    this.open = new PageSet();
    this.heap.setWord(this.stamps, this.stamp + 1);
    return closed;
  }

  /** Takes memory to the other end of a stretch. The set then holds what it needs to come back. */
  swap(set: PageSet): void {
    set.forEach((object, page, record) => {
      this.read(object, page, this.spare);
      this.heap.bytes.set(record.subarray(0, PAGE), page * PAGE);
      this.written()?.restoreBits(object, page * PAGE - object.physical, record.subarray(PAGE));
      record.set(this.spare);
    });
  }

  private read(object: PlacedObject, page: number, record: Uint8Array): void {
    record.set(this.heap.bytes.subarray(page * PAGE, (page + 1) * PAGE));
    this.written()?.saveBits(object, page * PAGE - object.physical, record.subarray(PAGE));
  }
}
