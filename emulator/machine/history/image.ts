import { clearSparse, isZero, ZERO_CHUNK as CHUNK } from '../memory/zeros';

/** A copy of some memory, less the parts that are zero. Most of the stacks of a recursive kernel are. */
export class Image {
  readonly bytes: number = 0;
  private readonly length: number;
  private readonly chunks = new Map<number, Uint8Array>();

  constructor(memory: Uint8Array) {
    this.length = memory.length;
    for (let at = 0; at < memory.length; at += CHUNK) {
      const chunk = memory.subarray(at, at + CHUNK);
      if (isZero(chunk)) continue;
      this.chunks.set(at, chunk.slice());
      this.bytes += chunk.length;
    }
  }

  paste(memory: Uint8Array, start: number): void {
    for (let at = 0; at < this.length; at += CHUNK) {
      const target = memory.subarray(start + at, start + Math.min(at + CHUNK, this.length));
      const chunk = this.chunks.get(at);
      if (chunk) target.set(chunk);
      else clearSparse(target);
    }
  }
}
