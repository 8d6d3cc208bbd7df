import { lowestLane, type Outcome, type Warp, type Watch, type WatchHit } from '../../emulator/index';
import { messageOf } from '../errors';
import type { BreakpointStatus } from './breakpoints';
import { describeHits } from './hits';
import { maskOf } from './lanes';
import type { Program } from './program';
import { Trigger, type TriggerOptions } from './trigger';

/** Bytes of global, constant or shared memory. Shared ones are watched in every block. */
export interface WatchTarget {
  readonly address: number;
  readonly size: number;
  /** The variable or expression that gave the address, if one did. */
  readonly name?: string;
}

export interface WatchpointRequest extends WatchTarget, Omit<TriggerOptions, 'logMessage'> {
  readonly read: boolean;
  readonly write: boolean;
}

/** The watchpoints that stop an access, the lane to focus, and a line about each thing that the lanes did. */
export interface WatchReport {
  readonly ids: number[];
  readonly lane: number;
  readonly lines: string[];
}

interface Watchpoint extends Watch {
  readonly request: WatchpointRequest;
  status: BreakpointStatus;
  /** Undefined unless it is verified. */
  trigger: Trigger | undefined;
}

/** The user's data breakpoints. They outlive a run, since addresses repeat from one run to the next. */
export class Watchpoints {
  private all: Watchpoint[] = [];
  private program: Program | undefined;

  constructor(
    private readonly newId: () => number,
    private readonly changed: (status: BreakpointStatus) => void,
  ) {}

  /** Replaces them all. One that stays keeps its id and its hits. A string stands for one that was refused. */
  replace(requests: readonly (WatchpointRequest | string)[]): BreakpointStatus[] {
    const old = new Map(this.all.map((kept) => [JSON.stringify(kept.request), kept]));
    this.active().forEach((watch) => this.program?.device.watches.delete(watch));
    this.all = [];
    const statuses = requests.map((request): BreakpointStatus => {
      if (typeof request === 'string') return { id: this.newId(), state: 'failed', message: request };
      const watchpoint = old.get(JSON.stringify(request)) ?? this.create(request);
      old.delete(JSON.stringify(request));
      this.all.push(watchpoint);
      return watchpoint.status;
    });
    this.active().forEach((watch) => this.program?.device.watches.add(watch));
    return statuses;
  }

  attach(program: Program): void {
    this.program = program;
    for (const watchpoint of this.active()) {
      watchpoint.trigger = new Trigger(watchpoint.request);
      program.device.watches.add(watchpoint);
    }
  }

  /** In a program that has changed, a name may no longer mean the bytes that it did. */
  retireNamed(): void {
    for (const watchpoint of this.active().filter(({ request }) => request.name !== undefined)) {
      this.program?.device.watches.delete(watchpoint);
      const message = `The program has changed, so ${watchpoint.request.name} may have moved. Remove this and set it again.`;
      watchpoint.trigger = undefined;
      watchpoint.status = { id: watchpoint.status.id, state: 'failed', message };
      this.changed(watchpoint.status);
    }
  }

  /** Undefined if no condition and hit count lets the access stop the program. */
  review(program: Program, { warp, pc, hits }: Extract<Outcome, { kind: 'watch' }>): WatchReport | undefined {
    const ids: number[] = [];
    const lines: string[] = [];
    let lane: number | undefined;
    for (const watchpoint of this.all) {
      const own = hits.filter((hit) => hit.watch === watchpoint);
      if (own.length === 0 || !watchpoint.trigger) continue;
      const { lanes, excuse } = fire(program, watchpoint.trigger, warp, pc, own);
      if (lanes === 0) continue;
      ids.push(watchpoint.status.id);
      lane ??= lowestLane(lanes);
      lines.push(...describeHits(program, { warp, pc, hits: own }, lanes, watchpoint.request));
      if (excuse) lines.push(excuse);
    }
    return lane === undefined ? undefined : { ids, lane, lines };
  }

  private active(): Watchpoint[] {
    return this.all.filter(({ trigger }) => trigger);
  }

  private create(request: WatchpointRequest): Watchpoint {
    const id = this.newId();
    try {
      return { ...request, request, trigger: new Trigger(request), status: { id, state: 'verified' } };
    } catch (error) {
      return { ...request, request, trigger: undefined, status: { id, state: 'failed', message: messageOf(error) } };
    }
  }
}

function fire(
  program: Program,
  trigger: Trigger,
  warp: Warp,
  pc: number,
  hits: WatchHit[],
): { lanes: number; excuse?: string } {
  const lanes = maskOf(hits);
  try {
    return { lanes: trigger.fire(program.symbols, warp, lanes, pc) };
  } catch (error) {
    return { lanes, excuse: trigger.excuse(error) };
  }
}
