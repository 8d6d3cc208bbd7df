import { Grid } from '../grid';
import type { Launch } from '../launch';
import type { Machine } from '../machine';
import type { Outcome, Step } from '../threads/runner';
import type { HostWrite } from './checkpoints';
import type { Recorder } from './recorder';

export type ReplayOutcome =
  | Exclude<Outcome, { kind: 'finished' }>
  /** Another launch has begun. */
  | { readonly kind: 'launch' }
  /** The device is as it was left, and the launch or the host can go on. */
  | { readonly kind: 'present' };

/** The device as it was when it went into the past. */
interface Present {
  readonly time: number;
  readonly grid: Grid | undefined;
  readonly state: Uint8Array;
}

/** Call one of its methods when the search is over. */
interface Bookmark {
  readonly inPast: boolean;
  drop(): void;
  /** The device must be back at the time of the bookmark. */
  restore(): void;
}

/** The part of the heap that holds `STATE`. */
const STATE_BYTES = 256;

/**
 * Moves the device in time. A time is a value of its clock, and stands for the moment before that instruction. Going
 * back is restoring a checkpoint and running forward, in a copy of the launch: the real one waits, untouched.
 * While the device is in the past, the host must do nothing to it.
 */
export class History {
  private left: Present | undefined;
  private replica: Grid | undefined;
  /** A replica that a bookmark keeps as it is. */
  private aside: Grid | undefined;
  /** How many of the launch's violations lie behind. */
  private told = 0;

  constructor(
    private readonly machine: Machine,
    private readonly recorder: Recorder,
  ) {}

  get inPast(): boolean {
    return this.left !== undefined;
  }

  get present(): number {
    return this.left?.time ?? this.machine.clock;
  }

  /** The earliest time that can be reached. It is 0 until something has been dropped. */
  get oldest(): number {
    return this.recorder.checkpoints.all.find(({ launch }) => launch)?.time ?? this.present;
  }

  /** The memory that history takes. */
  get bytes(): number {
    return this.recorder.checkpoints.used;
  }

  /** The launch that is under way at this time, if any. */
  get launch(): Launch | undefined {
    return this.machine.grid?.launch;
  }

  /** Those that can be reached, at least in part, oldest first. */
  launches(): Launch[] {
    return [...new Set(this.recorder.checkpoints.all.flatMap(({ launch }) => launch ?? []))];
  }

  /** The latest time before this one that can be reached without running, and its launch. A search goes back by these. */
  checkpointBefore(time: number): { time: number; launch: Launch } | undefined {
    const { checkpoints } = this.recorder;
    const found = checkpoints.all[checkpoints.indexAt(time - 1)] as (typeof checkpoints.all)[number] | undefined;
    return found && { time: found.time, launch: found.launch! };
  }

  /** False only if no thread wrote to some global memory in the stretch of `checkpointBefore(time)`. */
  mayHaveWritten(time: number, address: number, size: number): boolean {
    const { checkpoints, keeper } = this.recorder;
    const index = checkpoints.indexAt(time - 1);
    const object = this.machine.global.near(address);
    if (!object || index < 0) return true;
    const pages = index === checkpoints.all.length - 1 ? keeper.open : checkpoints.all[index].pages;
    return pages.touches(object.physical + address - object.address, size);
  }

  /** What the host wrote to a range, oldest first. A write at the time of a launch's start came before it. */
  hostWrites(address: number, size: number): HostWrite[] {
    const overlaps = (write: HostWrite): boolean =>
      write.address < address + size && address < write.address + write.size;
    return this.recorder.checkpoints.all.flatMap(({ hostWrites }) => hostWrites.filter(overlaps));
  }

  /** Takes a checkpoint now, from which a later `seek` is quick. */
  checkpoint(): void {
    if (this.launch) this.recorder.take(this.launch);
  }

  /**
   * Goes towards a time, with no traps or watches, and says whether it is there. If not, call it again. The next run
   * goes on past any trap or violation of that time, unless `before`. Only a time after the present brings back the
   * launch itself.
   */
  seek(wanted: number, fuel = Infinity, before = false): boolean {
    const time = Math.max(wanted, this.oldest);
    if (time > this.present || (time === this.present && !(this.left ?? this.machine).grid))
      return (this.comeBack(), true);
    this.leave();
    const { machine } = this;
    const index = this.recorder.checkpoints.indexAt(time);
    if (
      this.replica === this.aside ||
      !this.replica ||
      index !== this.recorder.checkpoints.base ||
      machine.clock > time
    )
      this.restore(index);
    machine.quiet = true;
    try {
      const end = machine.clock + fuel;
      for (
        let kind;
        kind !== 'reached' && kind !== 'finished';
        { kind } = this.advance(end - machine.clock, undefined, time)
      ) {
        if (machine.clock >= end) return false;
      }
    } finally {
      machine.quiet = false;
    }
    this.replica!.runner.setPassed(!before);
    this.told = this.replica!.launch.violations.filter((violation) => violation.time < time + Number(!before)).length;
    return true;
  }

  /** Runs forward in the past. It stops as the first run did, and gives `reached` at `until`, after any trap there. */
  run(fuel: number, step?: Step, until = Infinity): ReplayOutcome {
    const { machine } = this;
    const { checkpoints } = this.recorder;
    const end = machine.clock + fuel;
    while (this.replica) {
      const violation = this.replica.launch.violations.at(this.told);
      const next = checkpoints.all[checkpoints.base + 1] as (typeof checkpoints.all)[number] | undefined;
      const boundary = next?.time ?? this.present;
      const outcome = this.advance(end - machine.clock, step, Math.min(until, boundary, violation?.time ?? Infinity));
      if (outcome.kind !== 'reached' && outcome.kind !== 'finished') return outcome;
      if (violation?.time === machine.clock && (machine.clock < boundary || outcome.kind === 'reached')) {
        this.told++;
        return {
          kind: 'violation',
          violation: { ...violation, warp: this.replica.warpLike(violation.warp) ?? violation.warp },
        };
      }
      if (machine.clock >= until) return { kind: 'reached' };
      if (this.cross()) return { kind: 'launch' };
    }
    return { kind: 'present' };
  }

  /** Sets the warps of this visit to the past aside, so that they outlast a search. */
  bookmark(): Bookmark {
    const { machine, replica, told } = this;
    const state = machine.heap.bytes.slice(0, STATE_BYTES);
    this.aside = replica;
    return {
      inPast: replica !== undefined,
      drop: (): void => {
        this.aside = undefined;
        if (replica !== this.replica) replica?.release();
      },
      restore: (): void => {
        this.aside = undefined;
        if (!replica || replica === this.replica) return;
        this.replica?.release();
        [this.replica, this.told] = [replica, told];
        machine.heap.bytes.set(state);
        replica.activate();
      },
    };
  }

  /** Why the device cannot be changed at this time, if it cannot. */
  get frozenBecause(): string | undefined {
    if (!this.left) return undefined;
    const { launch, calls } = this.replica!;
    if (launch !== this.left.grid?.launch) return 'the host program has already seen the results of this launch';
    return launch.calls.slice(calls).some(({ external }) => external)
      ? 'the kernel has since called the device runtime'
      : undefined;
  }

  /** @internal To call before a debugger changes anything. In the past it starts a new future, or refuses. */
  allowEdit(): boolean {
    if (this.frozenBecause) return false;
    if (this.left) {
      const { grid } = this.left;
      this.recorder.checkpoints.dropFuture();
      grid!.release();
      this.replica!.takeOver();
      this.left = this.replica = undefined;
    }
    this.recorder.edited = this.launch !== undefined;
    return true;
  }

  private advance(fuel: number, step: Step | undefined, until: number): Outcome {
    const { launch, runner } = this.replica!;
    this.machine.watches.refresh(launch, false);
    return this.recorder.during(launch, () => runner.run(fuel, step, until));
  }

  /** Goes past the checkpoint that running has reached. Returns whether another launch begins there. */
  private cross(): boolean {
    const { checkpoints } = this.recorder;
    const { all, base } = checkpoints;
    const { launch } = this.replica!;
    let index = base + 1;
    while (index < all.length && !all[index].launch) index++;
    if (index >= all.length - 1) return (this.comeBack(), false);
    const isSame = all[index].launch === launch;
    if (isSame && !all[index].edited) checkpoints.pass();
    else {
      this.restore(index);
      this.replica!.runner.setPassed(isSame);
    }
    if (!isSame) this.told = 0;
    return !isSame;
  }

  private leave(): void {
    const { machine, recorder } = this;
    if (this.left) return;
    if (machine.grid) recorder.take(machine.grid.launch);
    else recorder.mark(undefined);
    this.left = { time: machine.clock, grid: machine.grid, state: machine.heap.bytes.slice(0, STATE_BYTES) };
  }

  private restore(index: number): void {
    const { checkpoints } = this.recorder;
    const { launch, state, time } = checkpoints.all[index];
    this.dismiss();
    checkpoints.moveTo(index);
    this.machine.clock = time;
    this.replica = new Grid(this.machine, launch!, { state });
  }

  private dismiss(): void {
    if (this.replica !== this.aside) this.replica?.release();
    this.machine.grid = undefined;
  }

  private comeBack(): void {
    const { machine, left } = this;
    const { checkpoints } = this.recorder;
    if (!left) return;
    this.dismiss();
    checkpoints.moveTo(checkpoints.all.length - 1);
    machine.clock = left.time;
    machine.heap.bytes.set(left.state);
    left.grid?.activate();
    this.left = this.replica = undefined;
  }
}
