import { ENTRY } from '../../jit/state';
import type { StateSpace } from '../../ptx/syntax';
import type { Heap } from './heap';

/** A variable or an allocation. An access must lie inside one. */
export interface MemoryObject {
  /** Generic. */
  readonly address: number;
  readonly size: number;
  /** A PTX symbol, or the name that it was allocated under. */
  readonly name?: string;
  readonly space: StateSpace;
  readonly freed: boolean;
}

export interface PlacedObject extends MemoryObject {
  /** Where its bytes are in the heap. For shared memory it counts from the block's. */
  readonly physical: number;
  /** The entries by which generated code finds it. */
  readonly entries: readonly number[];
}

export const isWritable = ({ space }: MemoryObject): boolean => space !== 'const' && space !== 'param';

export function holds(object: MemoryObject, address: number, size: number): boolean {
  return !object.freed && address >= object.address && address + size <= object.address + object.size;
}

export function publish(heap: Heap, object: PlacedObject): void {
  const start = object.address % 2 ** 32;
  for (const entry of object.entries) {
    heap.setWord(entry + ENTRY.start, start);
    heap.setWord(entry + ENTRY.readable, object.size);
    heap.setWord(entry + ENTRY.writable, isWritable(object) ? object.size : 0);
    heap.setWord(entry + ENTRY.displacement, object.physical - start);
  }
}

export function withdraw(heap: Heap, object: PlacedObject): void {
  publish(heap, { ...object, size: 0 });
}

/** The n-th of `2 ** bits` places, in an order that keeps those taken so far as far apart as can be. */
export function spread(n: number, bits: number): number {
  let place = 0;
  for (let bit = 0; bit < bits; bit++) place = (place << 1) | ((n >> bit) & 1);
  return place;
}
