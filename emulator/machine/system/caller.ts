import { ROW, WARP } from '../../jit/state';
import type { Cause, Faults } from '../faults';
import { LIMITS } from '../limits';
import { explainAccess } from '../memory/access-faults';
import { copy, objectSeenBy, physicalAddress } from '../memory/thread-memory';
import type { Warp } from '../threads/warp';

const piece = Buffer.alloc(256);

/** One thread in a function that the machine provides. Text has one character for each byte. */
export class Caller {
  /** @internal What the call has done to the thread, so that a replay can do the same. */
  readonly effects: ((caller: Caller) => void)[] = [];

  constructor(
    readonly warp: Warp,
    readonly lane: number,
    readonly faults: Faults,
  ) {}

  word(index: number): number {
    return this.warp.field(WARP.exchange + ROW * index + 4 * this.lane);
  }

  pointer(index: number): bigint {
    return (BigInt(this.word(index + 1)) << 32n) | BigInt(this.word(index));
  }

  /** Sets what the function returns, in 64 bits. */
  give(result: number): void {
    this.effects.push((caller) => caller.give(result));
    const { warp, lane } = this;
    const cell = warp.address + WARP.results + 4 * lane;
    warp.machine.heap.setWord(cell, result);
    warp.machine.heap.setWord(cell + ROW, Math.floor(result / 2 ** 32));
  }

  fault(explain: () => Cause): void {
    this.effects.push((caller) => caller.fault(explain));
    this.faults.record(this.warp, 1 << this.lane, explain);
  }

  /** Like any other faulty read, one outside an object gives zeros. */
  read(address: bigint, bytes: number): Uint8Array {
    const { warp, lane } = this;
    const data = warp.read(lane, Number(address), bytes);
    if (!data) this.fault(() => explainAccess(warp, lane, address, { space: 'generic', bytes, kind: 'load' }));
    return data ?? new Uint8Array(bytes);
  }

  write(address: bigint, data: Uint8Array): void {
    const { warp, lane } = this;
    const kept = data.slice();
    if (copy(warp, lane, Number(address), data, data.length, true))
      this.effects.push((caller) => caller.write(address, kept));
    else this.fault(() => explainAccess(warp, lane, address, { space: 'generic', bytes: data.length, kind: 'store' }));
  }

  /** Like `read`, for an argument of `printf`, which must have been written. */
  readPrinted(buffer: bigint, offset: number, bytes: number, target: Uint8Array): void {
    const { warp, lane } = this;
    const address = Number(buffer) + offset;
    if (!warp.readInto(lane, address, bytes, target)) return target.set(this.read(buffer + BigInt(offset), bytes));
    const object = warp.field(WARP.tainted) ? objectSeenBy(warp, lane, address) : undefined;
    if (object?.space === 'local')
      warp.block.grid.checks?.definedness.print(warp, lane, physicalAddress(warp, lane, object, address));
  }

  /** Of a string that is too long to print, only enough is read to show that it is. */
  text(address: bigint, limit = Infinity): string {
    const { warp, lane } = this;
    const end = Math.min(limit, LIMITS.printedBytes + 1);
    let text = '';
    while (text.length < end) {
      const at = Number(address) + text.length;
      const object = warp.objectAt(lane, at);
      const length = Math.min(object ? object.address + object.size - at : 1, end - text.length, piece.length);
      if (!warp.readInto(lane, at, length, piece)) piece.set(this.read(address + BigInt(text.length), length));
      let characters = 0;
      while (characters < length && piece[characters] !== 0) characters++;
      text += piece.toString('latin1', 0, characters);
      if (characters < length) break;
    }
    return text;
  }
}
