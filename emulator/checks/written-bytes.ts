import { ENTRY } from '../jit/state';
import type { CheckedHeap, CheckedObject } from './subjects';

/** Generated code reads a whole word at the last byte. */
const sizeFor = ({ size }: CheckedObject): number => Math.ceil(size / 8) + 5;

/** Which bytes of global memory have been written. An object has no bitmap while all of it has. */
export class WrittenBytes {
  private readonly bitmaps = new Map<CheckedObject, number>();

  constructor(private readonly heap: CheckedHeap) {}

  isWritten(object: CheckedObject, offset: number): boolean {
    const bitmap = this.bitmaps.get(object);
    return bitmap === undefined || ((this.heap.bytes[bitmap + Math.floor(offset / 8)] >> (offset % 8)) & 1) === 1;
  }

  set(object: CheckedObject, offset: number, size: number, written: boolean): void {
    const whole = size === object.size;
    if (written && whole) return this.release(object);
    const bitmap = this.bitmaps.get(object) ?? (written ? undefined : this.create(object, !whole));
    if (bitmap === undefined) return;
    const { bytes } = this.heap;
    for (let at = offset, end = offset + size; at < end; at++) {
      const [index, run] = [bitmap + Math.floor(at / 8), at % 8 === 0 ? Math.floor((end - at) / 8) : 0];
      if (run === 0) bytes[index] = written ? bytes[index] | (1 << (at % 8)) : bytes[index] & ~(1 << (at % 8));
      else {
        bytes.fill(written ? 255 : 0, index, index + run);
        at += 8 * run - 1;
      }
    }
  }

  /** For a new object. It leaves the bitmap's pages untouched. */
  track(object: CheckedObject): void {
    this.create(object, false);
  }

  release(object: CheckedObject): void {
    const bitmap = this.bitmaps.get(object);
    if (bitmap === undefined) return;
    this.bitmaps.delete(object);
    this.heap.free(bitmap - 1, sizeFor(object));
    if (!object.freed) this.publish(object);
  }

  /** Tells generated code where a live object's bits are. */
  publish(object: CheckedObject): void {
    const bitmap = this.bitmaps.get(object);
    for (const entry of object.entries)
      this.heap.setWord(entry + ENTRY.bitmap, bitmap === undefined ? 0 : bitmap - object.physical / 8);
  }

  /** Copies out the bits of the bytes from an offset, which is a multiple of 8. */
  saveBits(object: CheckedObject, offset: number, bits: Uint8Array): void {
    const bitmap = this.bitmaps.get(object);
    bits.fill(255);
    if (bitmap !== undefined) bits.set(this.slice(object, bitmap, offset, bits.length));
  }

  restoreBits(object: CheckedObject, offset: number, bits: Uint8Array): void {
    const bitmap =
      this.bitmaps.get(object) ?? (bits.every((byte) => byte === 255) ? undefined : this.create(object, true));
    const target = bitmap === undefined ? undefined : this.slice(object, bitmap, offset, bits.length);
    target?.set(bits.subarray(0, target.length));
  }

  /** The stretches that have not been written, as offsets and sizes. */
  unwritten(object: CheckedObject, offset: number, size: number): [number, number][] {
    const bitmap = this.bitmaps.get(object);
    const stretches: [number, number][] = [];
    const { bytes } = this.heap;
    for (let at = offset, end = offset + size; bitmap !== undefined && at < end;) {
      const first = bitmap + Math.floor(at / 8);
      const byte = bytes[first];
      const limit = at % 8 === 0 && (byte === 0 || byte === 255) ? bitmap + Math.floor(end / 8) : first;
      let next = first;
      while (next < limit && bytes[next] === byte) next++;
      const length = 8 * (next - first) || 1;
      if (!((byte >> (at % 8)) & 1)) {
        const last = stretches.at(-1);
        if (last && last[0] + last[1] === at) last[1] += length;
        else stretches.push([at, length]);
      }
      at += length;
    }
    return stretches;
  }

  private slice({ size }: CheckedObject, bitmap: number, offset: number, length: number): Uint8Array {
    return this.heap.bytes.subarray(bitmap + offset / 8, bitmap + Math.min(offset / 8 + length, Math.ceil(size / 8)));
  }

  /** If the heap is full the object counts as written, which can hide a fault but not invent one. */
  private create(object: CheckedObject, written: boolean): number | undefined {
    const { heap } = this;
    const start = heap.allocate(sizeFor(object), !written);
    if (start === undefined) return undefined;
    if (written) heap.bytes.fill(255, start, start + sizeFor(object));
    // An odd address keeps the entries' field from being zero.
    const bitmap = start + 1;
    this.bitmaps.set(object, bitmap);
    if (!object.freed) this.publish(object);
    return bitmap;
  }
}
