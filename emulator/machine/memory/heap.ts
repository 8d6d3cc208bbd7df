import { HEAP_START, PAGE_STAMPS } from '../../jit/state';
import { alignUp } from '../../ptx/types';
import { clearSparse } from './zeros';

const PAGE = 2 ** 16;
const END = 2 ** 32 - PAGE;
/** History keeps whole pages, so no two allocations may share one. */
const GRAIN = 2 ** PAGE_STAMPS.shift;
/** Growing makes V8 collect garbage, so it grows in long steps. Pages cost nothing until they are touched. */
const GROWTH = 2 ** 28;
/** Memory of this size may well be left untouched for the most part. */
const SPARSE = 2 ** 20;

const sizeClass = (size: number): number => 31 - Math.clz32(size);

/** The one WebAssembly memory, and who has which part of it. */
export class Heap {
  readonly memory = new WebAssembly.Memory({ initial: GROWTH / PAGE });
  /** These views are replaced when `allocate` grows the memory. */
  bytes = new Uint8Array(this.memory.buffer);
  words = new Int32Array(this.memory.buffer);
  private top = HEAP_START;
  /** Everything from here on is still zero. */
  private untouched = HEAP_START;
  /** The gaps below `top`: their ends by their starts, their starts by their ends, and their starts by size class. */
  private readonly ends = new Map<number, number>();
  private readonly starts = new Map<number, number>();
  private readonly classes = Array.from({ length: 32 }, () => new Set<number>());

  word(address: number): number {
    return this.words[address >>> 2];
  }

  setWord(address: number, value: number): void {
    this.words[address >>> 2] = value;
  }

  allocate(wanted: number, zeroed = false): number | undefined {
    const size = alignUp(Math.max(wanted, 1), GRAIN);
    const start = size < END ? (this.fromGap(size) ?? this.fromTop(size)) : undefined;
    if (start === undefined) return undefined;
    const dirtyEnd = zeroed ? Math.min(start + size, this.untouched) : start;
    if (size >= SPARSE) clearSparse(this.bytes.subarray(start, dirtyEnd));
    else if (zeroed) this.bytes.fill(0, start, dirtyEnd);
    this.untouched = Math.max(this.untouched, start + size);
    return start;
  }

  free(address: number, size: number): void {
    let start = address;
    let end = address + alignUp(Math.max(size, 1), GRAIN);
    if (this.ends.has(end)) end = this.removeGap(end);
    const before = this.starts.get(start);
    if (before !== undefined) this.removeGap((start = before));
    if (end === this.top) this.top = start;
    else this.addGap(start, end);
  }

  private fromGap(size: number): number | undefined {
    for (let level = sizeClass(size); level < 32 && this.ends.size > 0; level++) {
      // Only the lowest class has gaps that are too small, and a long search there would cost more than it saves.
      let tries = 16;
      for (const start of this.classes[level]) {
        if (tries-- === 0) break;
        if (this.ends.get(start)! - start < size) continue;
        const end = this.removeGap(start);
        if (start + size < end) this.addGap(start + size, end);
        return start;
      }
    }
    return undefined;
  }

  private fromTop(size: number): number | undefined {
    const end = this.top + size;
    if (end > END) return undefined;
    if (end > this.bytes.length) {
      try {
        this.memory.grow((Math.min(alignUp(end, GROWTH), END) - this.bytes.length) / PAGE);
      } catch (error) {
        if (error instanceof RangeError) return undefined;
        throw error;
      }
      this.bytes = new Uint8Array(this.memory.buffer);
      this.words = new Int32Array(this.memory.buffer);
    }
    this.top = end;
    return end - size;
  }

  private addGap(start: number, end: number): void {
    this.ends.set(start, end);
    this.starts.set(end, start);
    this.classes[sizeClass(end - start)].add(start);
  }

  private removeGap(start: number): number {
    const end = this.ends.get(start)!;
    this.ends.delete(start);
    this.starts.delete(end);
    this.classes[sizeClass(end - start)].delete(start);
    return end;
  }
}
