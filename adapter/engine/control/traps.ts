import type { Launch, Step, Warp } from '../../../emulator/index';
import type { Armed } from '../breakpoints/breakpoint';
import type { Trigger } from '../breakpoints/trigger';
import { whenOf } from '../history/ledger';
import type { Program } from '../inspection/program';
import { hasLane } from '../lanes';
import type { WatchReport } from '../watchpoints/watchpoints';
import type { Goal } from './goals';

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
  /** Answers for every trap while history is searched. */
  interceptor: ((pc: number, warp: Warp, lanes: number) => number) | undefined;
  private searchPcs: readonly number[] = [];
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

  /** Before a move in time: no place counts as seen any more. */
  forgetShown(): void {
    this.shown = undefined;
  }

  search(pcs: readonly number[]): void {
    this.searchPcs = pcs;
    this.install();
  }

  get hasBreakpoints(): boolean {
    return this.breakpoints.size > 0;
  }

  /** Whether the condition of a breakpoint holds, or cannot be tested. It counts nothing. */
  matches(pc: number, warp: Warp, lanes: number): boolean {
    return this.breakpoints.get(pc)?.some(({ trigger }) => this.test(trigger, pc, warp, lanes) !== 0) ?? false;
  }

  /** Looks at an arrival in the past. The result passes it, at any later time, and says whether it stops there. */
  sight(pc: number, warp: Warp, lanes: number): () => boolean {
    const when = whenOf(this.program.device);
    const isFollowed = this.isFollowed(warp, lanes);
    const verdicts = (this.breakpoints.get(pc) ?? []).map(({ trigger }): (() => boolean) => {
      const hit = this.test(trigger, pc, warp, lanes);
      if (!hit) return () => hit === undefined;
      if (!trigger.logs) return () => trigger.hit(when) && (isFollowed || !trigger.unconditional);
      if (trigger.ledger.has(when)) return () => false;
      const lines = trigger.logLines(this.program.symbols, warp, hit);
      return () => (trigger.hit(when) && this.log(lines), false);
    });
    return () => verdicts.map((stops) => stops()).includes(true);
  }

  /** Undefined if the condition cannot be tested. */
  private test(trigger: Trigger, pc: number, warp: Warp, lanes: number): number | undefined {
    try {
      return trigger.matching(this.program.symbols, warp, lanes, pc);
    } catch {
      return undefined;
    }
  }

  private install(): void {
    const { traps } = this.program.device;
    const wanted = new Set([...this.breakpoints.keys(), ...this.goalPcs, ...this.returnPcs, ...this.searchPcs]);
    if (this.entryPc !== undefined) wanted.add(this.entryPc);
    for (const pc of this.installed) if (!wanted.has(pc)) traps.delete(pc);
    for (const pc of wanted) if (!this.installed.has(pc)) traps.set(pc, (warp, lanes) => this.arrive(pc, warp, lanes));
    this.installed = wanted;
  }

  private arrive(pc: number, warp: Warp, lanes: number): number {
    if (this.interceptor) return this.interceptor(pc, warp, lanes);
    if (!this.enabled) return 0;
    if (!this.program.device.history?.inPast) return this.judge(pc, warp, lanes);
    // A replay judges an arrival only once it has stopped there, because that takes the exact time.
    const isAwaited =
      pc === this.entryPc || this.returnPcs.has(pc) || (this.goalPcs.has(pc) && this.goal?.accepts(warp, lanes));
    return isAwaited || this.matches(pc, warp, lanes) ? lanes : 0;
  }

  /** Counts and logs an arrival, and gives the lanes that it stops. */
  judge(pc: number, warp: Warp, lanes: number): number {
    const { symbols, device } = this.program;
    const seen = this.shown?.warp.isSame(warp) && this.shown.pc === pc && this.shown.clock === device.clock;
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
        if (hit === 0) continue;
        const when = whenOf(device);
        const isLogged = trigger.logs && trigger.ledger.has(when);
        if (!trigger.hit(when) || isLogged) continue;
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
    return !this.step || (this.step.warp.isSame(warp) && hasLane(lanes, this.step.lane));
  }
}
