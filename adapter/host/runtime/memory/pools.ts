import { Handles } from '../handles';
import type { MemoryKind } from './host-memory';

/** Bytes in use, and the most that there have been. */
export class Usage {
  current = 0;
  high = 0;

  add(bytes: number): void {
    this.high = Math.max(this.high, (this.current += bytes));
  }
}

/** A pool only keeps count. Freed memory goes straight back to the device, so that a late access is still caught. */
export class Pool {
  readonly usage = new Usage();
  /** The attributes that tune reuse, as they were set. */
  readonly settings = new Map<number, Buffer>();

  constructor(
    readonly kind: MemoryKind,
    readonly maxBytes = Infinity,
  ) {}
}

export class Pools {
  readonly handles = new Handles<Pool>('memory pool', 0x5_0000_0000, 'cudaErrorInvalidValue');
  readonly default = new Pool('device');
  current = this.default;
}
