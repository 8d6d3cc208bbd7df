import type { Violation } from '../../checks/violations';
import { REGION_SLOTS } from '../../jit/analysis/register-use';
import type { AccessForm } from '../../jit/routines/access-routine';
import { EXIT, STATE } from '../../jit/state';
import type { Fault, Faults } from '../faults';
import type { Grid } from '../grid';
import type { Machine } from '../machine';
import { AccessResolver } from '../memory/access-resolver';
import { Observer } from '../stops/observer';
import type { WatchHit } from '../stops/watches';
import type { RunningGroup } from './groups';
import { Handover } from './handover';
import type { Scheduler } from './scheduler';
import { Transitions } from './transitions';
import type { Warp } from './warp';

/** Follows one lane. Others run as the one timeline has it. */
export interface Step {
  readonly warp: Warp;
  readonly lane: number;
  /** Calls deeper than this run at full speed. The kernel itself has depth 1. */
  readonly depth: number;
  /** Makes it ask `arrived` before the lane has moved, too. */
  readonly atOnce?: boolean;
  /** Asked before each instruction of the lane, once it has moved. */
  arrived(pc: number, depth: number): boolean;
}

export type Outcome =
  | { readonly kind: 'finished' }
  | { readonly kind: 'fuel' }
  /** Only in the past: the time that was asked for. */
  | { readonly kind: 'reached' }
  /** Before the instruction. The next run goes on past the trap. */
  | { readonly kind: 'trap'; readonly warp: Warp; readonly lanes: number; readonly pc: number }
  /** The lane has arrived or exited. */
  | { readonly kind: 'step'; readonly warp: Warp }
  /** After the access at `pc`. */
  | { readonly kind: 'watch'; readonly warp: Warp; readonly pc: number; readonly hits: readonly WatchHit[] }
  /** Comes once. On an inspectable device the thread is still on its instruction. Running on only counts repeats. */
  | { readonly kind: 'fault'; readonly fault: Fault }
  /** Comes once for each. On an inspectable device the thread is still on its instruction. The run can go on. */
  | { readonly kind: 'violation'; readonly violation: Violation<Warp> }
  /** The launch cannot go on. */
  | { readonly kind: 'unsupported'; readonly message: string; readonly warp: Warp; readonly pc: number };

export interface RunnerState {
  readonly transitions: Pick<Transitions, 'halted' | 'doomed' | 'lastPolled'>;
  readonly faultReported: boolean;
}

const FINISHED = { kind: 'finished' } as const;
const REACHED = { kind: 'reached' } as const;
/** Generated code looks at its budget at least once in a region, so it spends at most this much more. */
const OVERSHOOT = 2 * REGION_SLOTS + 2;
const FUEL = { kind: 'fuel' } as const;
/** A return to the scheduler takes fuel too, so that fuel bounds the time of code that does little else. */
const TURN_FUEL = 50;
/** Keeps a budget inside 32 bits, and lets V8 switch to optimised code, which it does only between calls. */
const MAX_BUDGET = 200_000;

/** Runs the groups that the scheduler picks. Where it stops never changes what runs next. */
export class Runner {
  private readonly transitions: Transitions;
  private readonly accesses: AccessResolver;
  private readonly observer: Observer;
  private readonly handover: Handover;
  /** The time at which the budget of generated code runs out. */
  private deadline = 0;
  private warp!: Warp;
  private group!: RunningGroup;
  /** The next instruction is in the middle of a basic block, where only stepping code can start. */
  private between = false;
  /** The trap on the next instruction has had its say. */
  private passed = false;
  private trapped = 0;
  private faultReported: boolean;
  private readonly scheduler: Scheduler;
  private readonly faults: Faults;

  constructor(
    private readonly machine: Machine,
    private readonly grid: Grid,
    state: RunnerState | undefined,
  ) {
    ({ scheduler: this.scheduler, faults: this.faults } = grid);
    this.transitions = Object.assign(new Transitions(machine, this.scheduler, this.faults), state?.transitions);
    this.faultReported = state?.faultReported ?? false;
    this.handover = new Handover(machine, grid);
    this.observer = new Observer(machine);
    this.accesses = new AccessResolver(machine, this.faults, this.observer);
  }

  save(): RunnerState {
    const { halted, doomed, lastPolled } = this.transitions;
    return { transitions: { halted, doomed, lastPolled }, faultReported: this.faultReported };
  }

  /** It stops exactly when the clock is at `until`. */
  run(fuel: number, step: Step | undefined, until = Infinity): Outcome {
    const { machine, scheduler, transitions, faults } = this;
    for (let end = machine.clock + Math.ceil(fuel); ; end -= TURN_FUEL) {
      const violation = this.grid.found.take(machine.clock) as Violation<Warp> | undefined;
      if (violation) return { kind: 'violation', violation };
      if (faults.first && !this.faultReported) {
        this.faultReported = true;
        return { kind: 'fault', fault: faults.first };
      }
      if (machine.clock >= until && (transitions.halted || transitions.doomed)) return REACHED;
      if (transitions.halted) return FINISHED;
      transitions.endDoomed();
      const subject = step?.warp.block.grid === this.grid ? step.warp : step?.warp.isSame(this.warp) && this.warp;
      if (subject && !((subject.live >>> step!.lane) & 1)) return { kind: 'step', warp: subject };
      const warp = scheduler.next();
      if (warp) {
        if (machine.clock >= end && machine.clock < until) return FUEL;
        const outcome = this.turn(warp, Math.min(end, until - OVERSHOOT), step, until);
        if (outcome) return outcome;
      } else if (scheduler.stuck) transitions.deadlock(scheduler.stuck);
      else return FINISHED;
    }
  }

  /** Says whether the trap on the next instruction has had its say, after a debugger has moved lanes or time. */
  setPassed(passed: boolean): void {
    this.passed = passed;
  }

  /** To call first when generated code calls out: the running group is brought up to date. */
  enter(pc: number): Warp {
    const warp = this.handover.takeBack(this.warp, this.deadline);
    if (warp !== this.warp) [this.warp, this.group] = [warp, warp.order.all[0]];
    warp.order.readBack(this.group, pc);
    return this.warp;
  }

  /** For generated code. */
  specialValue(lanes: number, pc: number): number {
    const message = `'${this.machine.code.locate(pc).instruction.opcode}' makes a NaN or an infinity here`;
    return this.grid.found.report(`special ${pc}`, this.enter(pc), lanes, () => ({
      kind: 'special-value',
      severity: 'warning',
      message,
      related: [],
    }));
  }

  /** For generated code. */
  trap(pc: number): number {
    if (this.machine.quiet) return 0;
    this.enter(pc);
    return (this.trapped = this.machine.traps.fire(pc, this.warp, this.group.lanes));
  }

  /** For generated code. */
  resolve(form: AccessForm, lanes: number, pc: number): number {
    this.enter(pc);
    return this.accesses.resolve(this.warp, form, lanes, pc);
  }

  /** For generated code. */
  reject(lanes: number, pc: number, explain: () => string): number {
    this.enter(pc);
    return this.accesses.fault(this.warp, lanes, () => ({ kind: 'invalid-access', message: explain() }));
  }

  private turn(warp: Warp, end: number, step: Step | undefined, until: number): Outcome | undefined {
    const { machine } = this;
    const group = warp.order.next()!;
    const ofStep = step !== undefined && step.warp.isSame(warp);
    const followed = ofStep && (group.lanes >>> step.lane) & 1 ? step : undefined;
    const observed =
      this.passed ||
      this.between ||
      (machine.tracer !== undefined && !this.grid.replay) ||
      machine.clock >= until - OVERSHOOT;
    const stepping = observed || (followed !== undefined && group.depth <= followed.depth);
    if (stepping) {
      const stop = this.beforeInstruction(warp, group, followed);
      if (stop || machine.clock >= until) return stop ?? REACHED;
    }
    if (followed) this.machine.moved = followed;
    this.passed = this.between = false;
    this.grid.checks?.turn(warp.block);
    this.warp = warp;
    this.group = group;
    const { pc } = group;
    if (stepping) this.observer.begin(warp, group);
    // Under a limit that no depth reaches, generated code comes back at once.
    warp.order.publishLimit(group, stepping ? 2 ** 30 : (followed?.depth ?? 0));
    this.machine.heap.setWord(STATE.mayPark, stepping || ofStep ? 0 : 1);
    this.handover.offer(warp, !stepping && step === undefined);
    const outcome = this.conclude(this.execute(end, stepping));
    this.warp.block.update(this.warp);
    const hits = stepping ? this.observer.end(warp, !this.passed) : undefined;
    return hits ? { kind: 'watch', warp, pc, hits } : outcome;
  }

  private beforeInstruction(
    warp: Warp,
    { pc, lanes, depth }: RunningGroup,
    step: Step | undefined,
  ): Outcome | undefined {
    if (pc & 1) return undefined;
    const trapped = this.passed || this.machine.quiet ? 0 : this.machine.traps.fire(pc, warp, lanes);
    this.passed = true;
    if (trapped) return { kind: 'trap', warp, lanes: trapped, pc };
    if (!step || (step !== this.machine.moved && !step.atOnce) || depth > step.depth) return undefined;
    if (this.machine.code.locate(pc).synthetic || !step.arrived(pc, depth)) return undefined;
    this.machine.moved = undefined;
    return { kind: 'step', warp };
  }

  private execute(end: number, stepping: boolean): number {
    const { machine, warp, group } = this;
    const { heap, compiler } = machine;
    const budget = Math.min(Math.min(end, this.scheduler.turnEnd) - machine.clock, MAX_BUDGET);
    const deadline = (this.deadline = machine.clock + budget);
    heap.setWord(STATE.deadline, deadline);
    heap.setWord(STATE.deadlineHigh, deadline / 2 ** 32);
    heap.setWord(STATE.budget, budget);
    heap.setWord(STATE.warp, warp.address);
    heap.setWord(STATE.pc, group.pc);
    heap.setWord(STATE.lanes, group.lanes);
    heap.setWord(STATE.frame, group.frame);
    heap.setWord(STATE.stack, group.stack);
    heap.setWord(STATE.depth, group.depth);
    const status = compiler.run(stepping);
    machine.clock = deadline - heap.word(STATE.budget);
    this.enter(heap.word(STATE.pc));
    return status;
  }

  private conclude(status: number): Outcome | undefined {
    const { warp, group, transitions } = this;
    if (status === EXIT.switch) warp.order.settle(group);
    else if (status === EXIT.branch) transitions.branch(warp, group);
    else if (status === EXIT.request || status === EXIT.barrier) transitions.request(warp, group);
    else if (status === EXIT.exit) warp.block.exit(warp, group);
    else if (status === EXIT.between) this.between = true;
    else if (status === EXIT.jump) transitions.jump(warp, group);
    else if (status === EXIT.call) transitions.callIndirectly(warp, group);
    else if (status === EXIT.overflow) transitions.overflow(warp, group);
    else if (status === EXIT.refused) return this.refusal();
    else {
      // The instruction has not run, and its trap has been passed. It runs next, as a step of its own.
      this.passed = true;
    }
    return status === EXIT.trap ? { kind: 'trap', warp, lanes: this.trapped, pc: group.pc } : undefined;
  }

  private refusal(): Outcome | undefined {
    const { pc } = this.group;
    this.transitions.halted = true;
    // A thread may have come here only because of the fault.
    if (this.faults.first) return undefined;
    return { kind: 'unsupported', message: this.machine.code.functionAt(pc)!.refusals.get(pc)!, warp: this.warp, pc };
  }
}
