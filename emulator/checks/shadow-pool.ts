import { CELL, META, PAGE_SHIFT } from './records';
import type { CheckedHeap } from './subjects';

const PAGE = 2 ** PAGE_SHIFT;
const POOL_BYTES = 2 ** 31;

const sizeOf = (entry: number): number => (PAGE >> (entry & 3)) * CELL.bytes;
const addressOf = (entry: number): number => (entry & ~3) >>> 0;

/** The race shadow of the pages that kernels have touched. Records from earlier launches are harmless, and stay. */
export class ShadowPool {
  /** The address of the entries, by page. */
  readonly table: number;
  /** The first epoch that still matters, and whether a record from after it has been given up. */
  since = 0;
  forgot = false;
  /** Oldest first. */
  private readonly pages = new Set<number>();
  private used = 0;

  constructor(private readonly heap: CheckedHeap) {
    this.table = heap.allocate(4 * 2 ** (32 - PAGE_SHIFT), true)!;
  }

  /** The entry of a page, made or split so that its cells have at most `2 ** shift` bytes. Zero if there is no room. */
  entryFor(physical: number, shift: number): number {
    const page = physical >>> PAGE_SHIFT;
    const address = this.allocate(sizeOf(shift));
    const old = this.heap.word(this.table + 4 * page);
    if (address !== undefined && old) this.split(old, address | shift);
    this.release(page, address === undefined);
    if (address === undefined) return 0;
    this.heap.setWord(this.table + 4 * page, address | shift);
    this.pages.add(page);
    this.used += sizeOf(shift);
    return address | shift;
  }

  /** The cells of an aligned access, if its page has any. */
  cellsOf(physical: number, bytes: number): number[] {
    const entry = this.heap.word(this.table + 4 * (physical >>> PAGE_SHIFT));
    const first = addressOf(entry) + ((physical % PAGE) >> (entry & 3)) * CELL.bytes;
    const cells = [];
    for (let i = 0; entry && i < Math.max(bytes >> (entry & 3), 1); i++) cells.push(first + i * CELL.bytes);
    return cells;
  }

  /** For memory that gets a new owner during a launch. */
  clear(physical: number, size: number): void {
    for (let at = physical; at < physical + size;) {
      const end = Math.min(physical + size, at - (at % PAGE) + PAGE);
      const cells = this.cellsOf(at, (end - at + 3) & ~3);
      if (cells.length > 0) this.heap.bytes.fill(0, cells[0], cells[0] + cells.length * CELL.bytes);
      at = end;
    }
  }

  /** Says whether there was anything to release. */
  releaseAll(): boolean {
    const any = this.pages.size > 0;
    for (const page of this.pages) this.release(page, true);
    return any;
  }

  private allocate(size: number): number | undefined {
    let address = this.used + size <= POOL_BYTES ? this.heap.allocate(size, true) : undefined;
    if (address !== undefined) return address;
    // Many go at once, because finding the oldest of a set that has lost its first members is not cheap.
    const goal = this.used * (7 / 8) - size;
    for (const page of this.pages) {
      if (this.used <= goal) break;
      this.release(page, true);
    }
    address = this.heap.allocate(size, true);
    return address;
  }

  private release(page: number, loses: boolean): void {
    if (!this.pages.delete(page)) return;
    const { heap } = this;
    const entry = heap.word(this.table + 4 * page);
    for (let at = addressOf(entry); loses && !this.forgot && at < addressOf(entry) + sizeOf(entry); at += 8) {
      this.forgot = heap.word(at) >>> 0 >= this.since;
    }
    heap.setWord(this.table + 4 * page, 0);
    heap.free(addressOf(entry), sizeOf(entry));
    this.used -= sizeOf(entry);
  }

  private split(from: number, to: number): void {
    const { words } = this.heap;
    const size = 1 << (to & 3);
    for (let offset = 0; offset < PAGE; offset += size) {
      const source = (addressOf(from) + (offset >> (from & 3)) * CELL.bytes) / 4;
      const target = (addressOf(to) + (offset / size) * CELL.bytes) / 4;
      const bytes = ((1 << size) - 1) << (META.bytesShift + (offset & 3));
      for (let record = 0; record < CELL.bytes / 4; record += 2) {
        if (!(words[source + record + 1] & bytes)) continue;
        words[target + record] = words[source + record];
        words[target + record + 1] = words[source + record + 1];
      }
    }
  }
}
