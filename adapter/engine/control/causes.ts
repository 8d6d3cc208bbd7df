import type { Launch, Outcome, Warp } from '../../../emulator/index';
import type { Finding } from '../findings';
import { maskOf } from '../lanes';
import type { Happening } from '../session/session';
import type { WatchReport } from '../watchpoints/watchpoints';
import type { Run, RunOwner } from './run';
import type { Stepper } from './stepper';
import type { StopCause } from './stop';
import { HOST, threadOf, type Thread } from './threads';

/** Decides whether what has happened on the device stops the program, and gives the focus to the thread concerned. */
export class Causes {
  constructor(
    private readonly run: Pick<Run, 'session' | 'program' | 'threads' | 'traps'>,
    private readonly stepper: Stepper,
    private readonly owner: Pick<RunOwner, 'watchpoints' | 'stopsAt'>,
  ) {}

  /** Undefined says to run on. */
  of(launch: Launch, outcome: Exclude<Happening, { kind: 'finished' }>): StopCause | undefined {
    switch (outcome.kind) {
      case 'fuel': {
        const warp = this.run.threads.runningWarp();
        return { reason: 'pause', thread: warp ? this.focusOn(warp, warp.active || warp.live) : HOST };
      }
      case 'trap':
        return this.trapCause(outcome.warp);
      case 'step':
        return this.stepper.review(launch, outcome.warp);
      case 'watch':
        return this.run.traps.enabled ? this.accessCause(outcome) : undefined;
      case 'violation':
        return this.findingCause(outcome.violation, outcome.finding);
      case 'fault':
        // The rest of the grid runs only to count the threads that fail alike.
        this.run.traps.enabled = false;
        return this.findingCause(outcome.fault, outcome.finding);
      case 'unsupported': {
        const thread = this.focusOn(outcome.warp, outcome.warp.active || outcome.warp.live);
        return { reason: 'exception', thread, message: this.run.session.refusal(outcome).message };
      }
    }
  }

  private findingCause({ warp, lane }: { warp: Warp; lane: number }, finding?: Finding): StopCause | undefined {
    if (!finding || !this.owner.stopsAt(finding.kind)) return undefined;
    return { reason: 'exception', thread: this.focusOn(warp, 1 << lane), finding, message: finding.message };
  }

  private trapCause(warp: Warp): StopCause | undefined {
    const { traps, threads, program } = this.run;
    if (!traps.arrival) return undefined;
    const { breakpoints, lanes, entry, goal, returned, excuse } = traps.arrival;
    for (const { trigger } of breakpoints) trigger.stoppedAt(program.device.clock);
    if (returned) return this.watchCause(warp, returned);
    const thread = this.focusOn(warp, lanes);
    if (entry) traps.awaitEntry(undefined);
    if (breakpoints.length === 0) {
      if (goal) return { reason: 'step', thread };
      return this.stepper.seeksEntry ? this.stepper.land(warp, threads.laneOf(warp)) : { reason: 'entry', thread };
    }
    const has = (key: string): boolean => breakpoints.some(({ site }) => key in site);
    const reason = has('path') ? 'breakpoint' : has('address') ? 'instruction breakpoint' : 'function breakpoint';
    if (reason !== 'instruction breakpoint') program.prefersPtx = breakpoints.some(({ inPtx }) => inPtx);
    return { reason, thread, breakpointIds: breakpoints.map(({ id }) => id), message: excuse };
  }

  private accessCause(outcome: Extract<Outcome, { kind: 'watch' }>): StopCause | undefined {
    const report = this.owner.watchpoints.review(outcome);
    const { warp, pc, hits } = outcome;
    return report && { ...this.watchCause(warp, report), shownAt: { warp, lanes: maskOf(hits), pc } };
  }

  private watchCause(warp: Warp, { lane, ids, lines }: WatchReport): StopCause {
    return {
      reason: 'data breakpoint',
      thread: this.focusOn(warp, 1 << lane),
      breakpointIds: ids,
      message: lines.join('\n'),
    };
  }

  private focusOn(warp: Warp, lanes: number): Thread {
    this.run.threads.focusAmong(warp, lanes);
    return threadOf(warp);
  }
}
