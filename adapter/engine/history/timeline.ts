import type { Device, History, Launch, ReplayOutcome, Step, Warp, Watch } from '../../../emulator/index';
import { displayName } from '../../symbols/index';
import type { Traps } from '../control/traps';
import type { Progress } from '../session/progress';
import { Slices } from '../session/slices';

/** What can happen at one time of the device's clock, in order: an access ends, the host acts, an instruction is due. */
const RANKS = ['access', 'host', 'instruction'] as const;

/** Moments order everything at which a run can stop. */
export const momentAt = (time: number, rank: (typeof RANKS)[number]): number =>
  RANKS.length * time + RANKS.indexOf(rank);
export const timeOf = (moment: number): number => Math.floor(moment / RANKS.length);

/** In warp instructions. Most searches end close by, and a probe may be slow, so its windows start short. */
const WINDOW = { first: 2 ** 9, growth: 16, longest: 2 ** 21 };
/** A window that took this many instructions to reach gets a checkpoint, because the next one starts near it. */
const FAR = 2 ** 14;

/** What a search looks for. It adds what it sees to `found`, in order of time. */
export interface Probe<T extends { readonly moment: number }> {
  readonly found: T[];
  /** What is known without running, in any order. */
  readonly known?: readonly T[];
  /** Confines the search to a launch, or to the life of one of its blocks. */
  readonly within?: { readonly launch: Launch; readonly block?: number };
  /** Where `trap` is asked, besides the user's breakpoints. */
  readonly pcs?: readonly number[];
  readonly watch?: Watch;
  readonly step?: Step;
  /** False says that there is nothing to see in the stretch that ends at a time. */
  concerns?(time: number): boolean;
  /** Gives lanes to make it an outcome. Only there is the clock exact. */
  trap?(pc: number, warp: Warp, lanes: number): number;
  see(outcome: ReplayOutcome, time: number): void;
}

export class Cancelled extends Error {}

/** All seeking. It lets requests in as it works, and throws `Cancelled` once `cancelled` is set. */
export class Timeline {
  readonly history: History;
  cancelled = false;
  private readonly slices = new Slices();

  constructor(
    private readonly device: Device,
    private readonly traps: Traps,
    private readonly progress: Progress,
  ) {
    this.history = device.history!;
  }

  /** Brackets one piece of work, for its progress. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    this.cancelled = false;
    this.progress.begin();
    try {
      return await work();
    } finally {
      this.progress.end();
    }
  }

  /** Traps and findings of that very time lie ahead, unless `passed`. */
  async seek(time: number, passed = false): Promise<void> {
    do await this.breathe('Going through');
    while (!this.slices.run(this.device, (fuel) => this.history.seek(time, fuel, !passed)));
  }

  /** Says whether it got there before it was cancelled anew. */
  async tryToSeek(time: number): Promise<boolean> {
    this.cancelled = false;
    try {
      await this.seek(time);
      return true;
    } catch (error) {
      if (error instanceof Cancelled) return false;
      throw error;
    }
  }

  /** Goes to where a launch's fault has just happened. */
  async seekFault(time: number): Promise<void> {
    await this.seek(time, true);
    if (!this.history.launch?.failure) this.history.run(1, undefined, time + 1);
  }

  /** Runs forward in the past, until something happens or it is interrupted. */
  async replay(step: Step | undefined, interrupted: () => boolean, until = Infinity): Promise<ReplayOutcome> {
    for (;;) {
      await this.breathe('Replaying');
      if (interrupted()) return { kind: 'fuel' };
      const outcome = this.slices.run(this.device, (fuel) => this.history.run(fuel, step, until));
      if (outcome.kind !== 'fuel') return outcome;
    }
  }

  /** Runs in the past with no breakpoints, until a step ends or a time comes. */
  async runSilently(step: Step, until: number): Promise<void> {
    let time = until;
    const arrived = (pc: number, depth: number): boolean => {
      if (step.arrived(pc, depth)) time = Math.min(time, this.device.clock);
      return false;
    };
    await this.scan(until, { found: [], step: { ...step, arrived }, see: () => {} });
    await this.seek(time);
  }

  /** What a probe finds before a moment, latest first. Between two results the device may be moved anywhere. */
  async *backwards<T extends { readonly moment: number }>(before: number, probe: Probe<T>): AsyncGenerator<T> {
    const known = (probe.known ?? []).filter(({ moment }) => moment < before).sort(byMoment);
    this.traps.search(probe.pcs ?? []);
    if (probe.watch) this.device.watches.add(probe.watch);
    try {
      let limit = before;
      for await (const from of this.windows(timeOf(before), probe)) {
        const start = momentAt(from, 'access') + 0.5;
        const found = probe.found.splice(0).filter(({ moment }) => moment < limit);
        while (known.length > 0 && known.at(-1)!.moment >= start) found.push(known.pop()!);
        yield* found.sort(byMoment).reverse();
        limit = start;
      }
      if (!probe.within) yield* known.reverse();
    } finally {
      this.traps.search([]);
      if (probe.watch) this.device.watches.delete(probe.watch);
    }
  }

  /** Shows a probe one window of time after another, going back, and gives the start of each. */
  private async *windows(end: number, probe: Probe<{ moment: number }>): AsyncGenerator<number> {
    const { history } = this;
    const { within } = probe;
    let length = WINDOW.first;
    for (let to = Math.min(end, within?.launch.end ?? end), stretch; (stretch = history.checkpointBefore(to));) {
      const { time, launch } = stretch;
      if (within && launch !== within.launch) return;
      await this.breathe('Searching back through', launch);
      if (probe.concerns?.(to) === false || (await this.hasEndedBy(time, within))) {
        yield (to = time);
        continue;
      }
      const from = Math.max(time, to - length);
      await this.seek(from);
      if (from - time > FAR) history.checkpoint();
      const isFirst = within?.block !== undefined && launch.stateOf(within.block) === 'not started';
      await this.scan(to, probe);
      yield (to = from);
      if (isFirst) return;
      length = Math.min(length * WINDOW.growth, WINDOW.longest);
    }
  }

  private async hasEndedBy(checkpoint: number, within: Probe<never>['within']): Promise<boolean> {
    if (within?.block === undefined || within.launch.stateOf(within.block) === 'resident') return false;
    await this.seek(checkpoint);
    return within.launch.stateOf(within.block) === 'ended';
  }

  private async scan(until: number, probe: Probe<{ moment: number }>): Promise<void> {
    let { step } = probe;
    this.traps.interceptor = probe.trap ?? ((): number => 0);
    try {
      for (;;) {
        await this.breathe('Searching back through');
        const outcome = this.slices.run(this.device, (fuel) => this.history.run(fuel, step, until));
        if (outcome.kind === 'reached' || outcome.kind === 'launch' || outcome.kind === 'present') return;
        if (outcome.kind === 'step') step = undefined;
        else probe.see(outcome, this.device.clock);
      }
    } finally {
      this.traps.interceptor = undefined;
    }
  }

  private async breathe(activity: string, launch = this.history.launch): Promise<void> {
    if (this.slices.over) {
      const share = Math.floor((100 * this.device.clock) / this.history.present);
      if (launch) {
        const where = (): string => `launch ${launch.id} (${displayName(launch.kernel.name)}), at ${share}% of the run`;
        this.progress.update(() => `${activity} ${where()}. Pause to stop.`);
      }
      await this.slices.next();
    }
    if (this.cancelled) throw new Cancelled();
  }
}

const byMoment = (a: { moment: number }, b: { moment: number }): number => a.moment - b.moment;
