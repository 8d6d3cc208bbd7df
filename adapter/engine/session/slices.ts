import { setImmediate } from 'node:timers/promises';

/** How long the device may run before requests and signals get their turn. */
const SLICE_MS = 8;
/** In warp instructions. The most hides the cost of a call into the fastest code; the least suits a `printf` loop. */
const FUEL = { most: 100_000, least: 100 };

/** Shares the one thread between the device and everything else. It never changes what the device does. */
export class Slices {
  fuel = FUEL.most;
  private end = 0;

  get over(): boolean {
    return performance.now() >= this.end;
  }

  /** `ran` says that the device used the time, and not the host program or a stop. */
  async next(ran: boolean): Promise<void> {
    const late = ran && performance.now() - this.end > SLICE_MS / 2;
    this.fuel = late ? Math.max(FUEL.least, this.fuel >> 2) : Math.min(FUEL.most, this.fuel * 2);
    await setImmediate();
    this.end = performance.now() + SLICE_MS;
  }
}
