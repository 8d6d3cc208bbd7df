interface Slab {
  readonly buffer: ArrayBuffer;
  used: number;
  /** The pieces that have not been given back. A slab with one that never is goes to the garbage collector. */
  pieces: number;
}

export interface Piece {
  readonly slab: Slab;
  readonly data: Uint8Array;
}

/** Buffers are dear to make and slow to be collected, so pieces share them, and they are used again. */
export class Slabs {
  private open: Slab | undefined;
  private readonly spare: Slab[] = [];

  constructor(private readonly slabBytes: number) {}

  /** Its bytes are unspecified. */
  take(size: number): Piece {
    if (!this.open || this.open.used + size > this.slabBytes) {
      this.open = this.spare.pop() ?? { buffer: new ArrayBuffer(this.slabBytes), used: 0, pieces: 0 };
    }
    const slab = this.open;
    slab.pieces++;
    return { slab, data: new Uint8Array(slab.buffer, (slab.used += size) - size, size) };
  }

  giveBack({ slab }: Piece): void {
    if (--slab.pieces > 0) return;
    slab.used = 0;
    if (slab !== this.open) this.spare.push(slab);
  }
}
