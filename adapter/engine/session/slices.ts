import { setImmediate } from 'node:timers/promises';

/** How long the device may run before requests and signals get their turn. */
const SLICE_MS = 8;
/** In warp instructions. The most hides the cost of a call into the fastest code; the least suits a `printf` loop. */
const FUEL = { most: 200_000, first: 25_000, least: 400 };

/** Shares the one thread between the device and everything else. It never changes what the device does. */
export class Slices {
  private fuel = FUEL.first;
  private end = 0;

  get over(): boolean {
    return performance.now() >= this.end;
  }

  async next(): Promise<void> {
    await setImmediate();
    this.end = performance.now() + SLICE_MS;
  }

  /** Makes one call into the device, with fuel that aims at a quarter of a slice. */
  run<Result>(device: { readonly clock: number }, call: (fuel: number) => Result): Result {
    const [start, clock] = [performance.now(), device.clock];
    const result = call(this.fuel);
    const took = performance.now() - start;
    if (took > SLICE_MS / 2) this.fuel = Math.max(FUEL.least, this.fuel >> 1);
    else if (took < SLICE_MS / 4 && device.clock - clock > this.fuel / 8)
      this.fuel = Math.min(FUEL.most, this.fuel * 2);
    return result;
  }
}
