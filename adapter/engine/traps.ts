import type { Launch, Step, Warp } from '../../emulator/index';
import type { Armed } from './breakpoints';
import type { Goal } from './goals';
import { hasLane } from './lanes';
import type { Program } from './program';
import type { WatchReport } from './watchpoints';

/** The breakpoints that stop an arrival, and the lanes for which the first of them does. */
export interface Arrival {
  readonly breakpoints: readonly Armed[];
  readonly lanes: number;
  /** Whether it is the awaited start of a kernel. */
  readonly entry: boolean;
  /** Whether the goal is reached. */
  readonly goal: boolean;
  /** The watchpoints whose call has just returned. */
  readonly returned: WatchReport | undefined;
  readonly excuse: string | undefined;
}

/** Keeps the device's traps in step with the breakpoints, and decides in each trap whether to stop. */
export class Traps {
  /** False in a kernel that the filter leaves out, and after a fault. */
  enabled = true;
  step: Step | undefined;
  /** Why the last trap that stopped did so. */
  arrival: Arrival | undefined;
  private breakpoints = new Map<number, Armed[]>();
  private entryPc: number | undefined;
  private goal: Goal | undefined;
  private goalPcs = new Set<number>();
  private returnPcs = new Set<number>();
  private installed = new Set<number>();
  private shown: { warp: Warp; pc: number; clock: number } | undefined;

  constructor(
    private readonly program: Program,
    private readonly log: (lines: string[]) => void,
    private readonly returned: () => WatchReport | undefined,
  ) {}

  setBreakpoints(breakpoints: Map<number, Armed[]>): void {
    this.breakpoints = breakpoints;
    this.install();
  }

  /** Stops the next warp to reach a kernel's first line, or none. */
  awaitEntry(pc: number | undefined): void {
    if (pc === this.entryPc) return;
    this.entryPc = pc;
    this.install();
  }

  /** Sets a goal, or gives it up. With no launch, it waits for `begin`. */
  pursue(goal: Goal | undefined, launch?: Launch): void {
    if (!goal && !this.goal) return;
    this.goal = goal;
    this.goalPcs = new Set(launch && goal?.pcsIn(launch));
    this.install();
  }

  begin(launch: Launch): void {
    this.pursue(this.goal, launch);
  }

  awaitReturns(pcs: readonly number[]): void {
    this.returnPcs = new Set(pcs);
    this.install();
  }

  /** The user has seen this warp here, so a breakpoint on the instruction that it is about to run is behind it. */
  showAt(warp: Warp, pc: number): void {
    this.shown = { warp, pc, clock: this.program.device.clock };
  }

  private install(): void {
    const { traps } = this.program.device;
    const wanted = new Set([...this.breakpoints.keys(), ...this.goalPcs, ...this.returnPcs]);
    if (this.entryPc !== undefined) wanted.add(this.entryPc);
    for (const pc of this.installed) if (!wanted.has(pc)) traps.delete(pc);
    for (const pc of wanted) if (!this.installed.has(pc)) traps.set(pc, (warp, lanes) => this.arrive(pc, warp, lanes));
    this.installed = wanted;
  }

  private arrive(pc: number, warp: Warp, lanes: number): number {
    if (!this.enabled) return 0;
    const { symbols, device } = this.program;
    const seen = this.shown?.warp === warp && this.shown.pc === pc && this.shown.clock === device.clock;
    // The clock stands still while generated code runs, so it cannot tell this arrival from the next.
    this.shown = undefined;
    let breakpoints: Armed[] | undefined;
    let stopping = 0;
    let excuse: string | undefined;
    for (const armed of this.breakpoints.get(pc) ?? []) {
      const { trigger } = armed;
      let hit = lanes;
      try {
        hit = trigger.matching(symbols, warp, lanes, pc);
        if (hit === 0 || !trigger.hit()) continue;
        if (trigger.logs) {
          this.log(trigger.logLines(symbols, warp, hit));
          continue;
        }
      } catch (error) {
        excuse = trigger.excuse(error);
      }
      if (trigger.unconditional && !this.isFollowed(warp, lanes)) continue;
      (breakpoints ??= []).push(armed);
      stopping ||= hit;
    }
    const entry = pc === this.entryPc;
    const goal = this.goal !== undefined && this.goalPcs.has(pc) && this.goal.accepts(warp, lanes);
    const returned = this.returnPcs.size > 0 && this.returnPcs.has(pc) ? this.returned() : undefined;
    if (!returned && (seen || (!breakpoints && !entry && !goal))) return 0;
    this.arrival = { breakpoints: breakpoints ?? [], lanes: stopping || lanes, entry, goal, returned, excuse };
    return this.arrival.lanes;
  }

  /** Other lanes' plain breakpoints do not steal a step, or a run to a goal. */
  private isFollowed(warp: Warp, lanes: number): boolean {
    if (this.goal) return this.goal.accepts(warp, lanes);
    return !this.step || (this.step.warp === warp && hasLane(lanes, this.step.lane));
  }
}
