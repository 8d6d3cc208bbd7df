import type { Device } from '../../../emulator/index';

/** When a hit happens. At the present, the time may be a little early. */
export interface When {
  readonly time: number;
  readonly replayed: boolean;
}

export const whenOf = ({ clock, history }: Device): When => ({ time: clock, replayed: history?.inPast ?? false });

/** Makes each hit count once: when the run first passes it, in either direction. */
export class Ledger {
  /** The times at which a hit count let a hit stop the program. */
  readonly stops = new Set<number>();
  /** The first run has counted every hit from this time on. */
  private since = Infinity;
  private readonly replayed = new Set<number>();

  has({ time, replayed }: When): boolean {
    return (replayed && time >= this.since) || (this.replayed.size > 0 && this.replayed.has(time));
  }

  /** Says whether the hit is new. */
  enter(when: When): boolean {
    const isNew = !this.has(when);
    if (when.replayed) {
      if (isNew) this.replayed.add(when.time);
      return isNew;
    }
    if (!isNew) this.replayed.delete(when.time);
    this.since = Math.min(this.since, when.time);
    return isNew;
  }
}
