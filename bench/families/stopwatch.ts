import { inspect } from 'node:util';
import { Device, parsePtx } from '../../emulator/index';
import type { Case } from './cases';
import { COPIES, kernelFor, THREADS } from './kernel';
import { DATA_BYTES, OBJECTS } from './objects';

/** A launch takes at least this many milliseconds, so that starting it hardly counts. */
const SHORTEST = 2;
const LAUNCHES = 5;
/** Neither huge nor subnormal in any floating-point type. */
const ORDINARY = new Uint8Array(
  Int32Array.from({ length: DATA_BYTES / 4 }, (_, i) => (i % 2 ? 0x3ff13c45 : 0x3c123c00)).buffer,
);

/** Times statements on one device. */
export class Stopwatch {
  private readonly device: Device;
  private readonly data: number;
  private readonly handles: number[];

  constructor(checks: boolean) {
    const device = (this.device = new Device({ inspectable: false, checks, print: () => {} }));
    const address = (this.data = device.memory.allocate(DATA_BYTES, {})!.address);
    this.handles = Object.values(OBJECTS).map((shape) => device.textures.create({ ...shape, address }));
  }

  /** Nanoseconds of processor time for each scalar operation, in the fastest of several launches. */
  time({ name, code, operations }: Case): number {
    const { device, data, handles } = this;
    const kernel = device.load(parsePtx(kernelFor(code), name)).functions.get('timed')!;
    const milliseconds = (rounds: number): number => {
      device.memory.bytes(data, DATA_BYTES)!.set(ORDINARY);
      const parameters = new Uint8Array(BigUint64Array.from([rounds, data, ...handles], BigInt).buffer);
      const start = process.cpuUsage();
      const launch = device.launch(kernel, { grid: [1, 1, 1], block: [THREADS, 1, 1], sharedBytes: 0 }, parameters);
      const outcome = launch.run(Infinity);
      if (outcome.kind !== 'finished') throw new Error(`${name} ended with ${inspect(outcome, { depth: 1 })}`);
      const { user, system } = process.cpuUsage(start);
      return (user + system) / 1000;
    };
    for (let rounds = 1; ;) {
      const fastest = Math.min(...Array.from({ length: LAUNCHES }, () => milliseconds(rounds)));
      if (fastest >= SHORTEST) return (1e6 * fastest) / (rounds * COPIES * THREADS * operations);
      rounds = Math.ceil((1.2 * rounds * SHORTEST) / fastest);
    }
  }
}
