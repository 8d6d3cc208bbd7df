import type { Launch } from '../launch';
import type { Machine } from '../machine';
import type { PlacedObject } from '../memory/objects';
import { Checkpoints } from './checkpoints';
import { Journal } from './journal';
import { PageKeeper } from './pages';

/** Running from one checkpoint to the next should take about this long, so that a step back feels instant. */
const STRETCH_MILLISECONDS = 16;
/** But taking them may cost only this share of the time. */
const SHARE = 1 / 25;

/** Takes checkpoints as the device runs, and keeps what lies between them. */
export class Recorder {
  readonly journal = new Journal();
  readonly keeper: PageKeeper;
  readonly checkpoints: Checkpoints;
  /** A debugger has changed something since the last checkpoint. */
  edited = false;
  private elapsed = 0;
  /** Of the last few checkpoints. The least counts, since any one may have been interrupted. */
  private costs = [0];

  constructor(
    private readonly machine: Machine,
    private readonly budget: number,
  ) {
    this.keeper = new PageKeeper(machine.heap, () => machine.checks?.written);
    this.checkpoints = new Checkpoints(this.keeper, this.journal, budget);
    this.mark(undefined);
  }

  /** To call before bytes of a global object change. */
  beforeWrite(object: PlacedObject, physical: number, size: number): void {
    const { checkpoints, keeper } = this;
    // A stretch that outgrows the budget by itself takes all history with it. What is replayed has fitted before.
    if (keeper.open.bytes + size > this.budget && checkpoints.base === checkpoints.all.length - 1) checkpoints.clear();
    if (checkpoints.all.length > 0) keeper.keep(object, physical, size);
  }

  noteHostWrite(address: number, size: number, origin: unknown): void {
    this.checkpoints.noteHostWrite({ time: this.machine.clock, address, size, origin });
    this.enforceBudget();
  }

  /** For what grows with no launch: then no checkpoint comes to make room. */
  enforceBudget(): void {
    const { checkpoints } = this;
    checkpoints.trim();
    if (checkpoints.used > this.budget && !this.machine.grid) checkpoints.clear();
  }

  /** At the start of a launch, or with none at the end of one. */
  mark(launch: Launch | undefined): void {
    this.checkpoints.add({ time: this.machine.clock, launch, state: undefined, edited: false });
    this.elapsed = 0;
    this.edited = false;
  }

  /** Takes a checkpoint of a launch that is under way. */
  take(launch: Launch): void {
    const start = performance.now();
    this.checkpoints.add({ time: this.machine.clock, launch, state: launch.grid!.save(), edited: this.edited });
    this.costs = [performance.now() - start, ...this.costs.slice(0, 2)];
    this.elapsed = 0;
    this.edited = false;
  }

  /** Runs part of a launch, with a checkpoint first if one is due. */
  during<T>(launch: Launch, run: () => T): T {
    const stretch = Math.max(STRETCH_MILLISECONDS, Math.min(...this.costs) / SHARE);
    const due = this.elapsed >= stretch;
    if (due || this.edited || this.checkpoints.all.length === 0) this.take(launch);
    const start = performance.now();
    const result = run();
    this.elapsed += performance.now() - start;
    return result;
  }
}
