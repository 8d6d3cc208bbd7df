import type { Collective } from '../isa/emitter';
import { lowestLane } from '../isa/lanes';
import type { FunctionCode } from '../jit/analysis/function-code';
import type { LocalUse } from '../jit/analysis/local-use';
import { WARP } from '../jit/state';
import type { Callable } from '../jit/wasm/function';
import type { AccessLogs } from './access-log';
import { AsyncCopies } from './async-copies';
import { Definedness } from './definedness';
import { HappensBefore } from './happens-before';
import { Races } from './races';
import type { ShadowPool } from './shadow-pool';
import { Signals } from './signals';
import type { Site, Sites } from './sites';
import type { CheckedBlock, CheckedMachine, CheckedWarp } from './subjects';
import { witness, type Violations } from './violations';
import type { WrittenBytes } from './written-bytes';

export interface DeviceChecks {
  readonly machine: CheckedMachine;
  readonly pool: ShadowPool;
  readonly sites: Sites;
  readonly written: WrittenBytes;
  readonly shuffle: Callable;
  readonly localUse: (code: FunctionCode) => LocalUse;
}

/** Lanes that wait at a barrier, and a hash of where. */
export interface Arrival {
  readonly warp: CheckedWarp;
  readonly lanes: number;
  readonly path: number;
}

/** The state of the checks for one launch, and the events that the scheduler tells them of. */
export class LaunchChecks {
  readonly order: HappensBefore;
  readonly signals: Signals;
  readonly copies: AsyncCopies;
  readonly races: Races;
  readonly definedness: Definedness;
  private running: CheckedBlock | undefined;

  constructor(
    private readonly device: DeviceChecks,
    private readonly violations: Violations,
    /** A replay has none: it looks for no races. */
    private readonly logs: AccessLogs | undefined,
  ) {
    const { machine, pool, sites, written, localUse } = device;
    this.order = new HappensBefore(machine.heap);
    this.signals = new Signals(machine.heap, this.order);
    this.copies = new AsyncCopies(machine.heap, pool);
    this.races = new Races(machine, pool, sites, this.order, this.signals, violations);
    this.definedness = new Definedness(machine, written, sites, violations, localUse);
  }

  /** Whether its barriers and its end would change nothing but the epoch, so that generated code may see to them. */
  isRegular(block: CheckedBlock): boolean {
    return !this.signals.knows(block) && !this.copies.knows(block);
  }

  /** Generated code has started blocks, at these epochs. The last is running. */
  skipped(block: CheckedBlock, epochs: Int32Array): void {
    this.order.endBlock(this.running!);
    this.order.skipped((this.running = block), epochs);
  }

  /** Generated code has let the block through one barrier or more. */
  passedBarrier(block: CheckedBlock): void {
    this.order.passedBarrier(block);
  }

  /** Before any warp runs. */
  turn(block: CheckedBlock): void {
    if (block === this.running) return;
    this.logs?.replayShared();
    const resumes = this.order.beginTurn((this.running = block));
    if (resumes) this.logs?.distrust(this.device.machine.sharedEntries());
  }

  /** All threads of the running block have met. */
  barrier(block: CheckedBlock): void {
    this.order.barrier(block);
    this.signals.barrier(block);
    this.logs?.shared.clear();
    // A copy that is under way is a write that the barrier does not put behind us.
    if (this.copies.anyIn(block)) this.logs?.distrust(this.device.machine.sharedEntries());
  }

  endBlock(block: CheckedBlock): void {
    if (block === this.running) this.logs?.shared.clear();
    this.order.endBlock(block);
    this.signals.endBlock(block);
    this.copies.endBlock(block);
  }

  /** For lanes that come to a `__syncthreads()` at which others already wait. */
  meet(first: Arrival, next: Arrival): void {
    if (first.path === next.path) return;
    const other = witness(first.warp, lowestLane(first.lanes));
    this.violations.record(`barriers ${[first.path, next.path].sort().join()}`, next.warp, next.lanes, () => ({
      kind: 'barrier-divergence',
      severity: 'error',
      message: `this thread waits at one __syncthreads() and thread (${other.thread.join()}) at another. All threads of a block must reach the same one`,
      related: [{ message: `thread (${other.thread.join()}) waits here`, ...other }],
    }));
  }

  syncWarp(warp: CheckedWarp, lanes: number): void {
    this.order.syncWarp(warp, lanes);
    this.signals.syncWarp(warp);
  }

  /** For lanes that have met at a shuffle, a vote or their kin. */
  collective(
    warp: CheckedWarp,
    lanes: number,
    members: number,
    { name, orders, shuffles }: Collective,
    pathOf: (lane: number) => number,
  ): void {
    const strangers = lanes & ~members;
    if (strangers) {
      const mask = (members >>> 0).toString(16).padStart(8, '0');
      this.violations.record(`mask ${pathOf(lowestLane(strangers))}`, warp, strangers, () => ({
        kind: 'warp-sync',
        severity: 'error',
        message: `lane ${lowestLane(strangers)} runs ${name} but is not in its own mask, 0x${mask}. The mask must name every lane that takes part`,
        related: [],
      }));
    }
    if (orders) this.syncWarp(warp, lanes);
    else this.order.exchange(warp, lanes);
    const siteOf = (lane: number): Site => this.device.sites.find(pathOf(lane), () => warp.frames(lane), false, false);
    if (!shuffles) return;
    if (warp.field(WARP.tainted)) this.device.shuffle(warp.address, lanes);
    this.definedness.readAbsentLanes(warp, lanes, siteOf);
  }
}
