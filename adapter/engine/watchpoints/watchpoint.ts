import { lanesOf, type Frame, type Warp, type Watch } from '../../../emulator/index';
import { messageOf } from '../../errors';
import type { BreakpointStatus } from '../breakpoints/roster';
import { Trigger, type BreakpointChange } from '../breakpoints/trigger';
import { whenOf, type When } from '../history/ledger';
import type { Program } from '../inspection/program';
import { formatAddress, formatThread, hasLane, maskOf } from '../lanes';
import { describeCopy, describeHits, type Access, type Copy } from './hits';
import type { WatchTarget } from './targets';

/** A thread by its place in the grid, which is the same in every launch and run. */
export interface ThreadPlace {
  readonly block: number;
  readonly warp: number;
  readonly lane: number;
  readonly name: string;
}

export function placeOf(warp: Warp, lane: number): ThreadPlace {
  return { block: warp.block.linearIndex, warp: warp.index, lane, name: formatThread(warp, lane) };
}

export interface WatchpointRequest extends BreakpointChange {
  readonly target: WatchTarget;
  readonly read: boolean;
  readonly write: boolean;
  /** By default: `one` for a register, a local or a parameter, and `all` for the rest. */
  readonly threads?: 'one' | 'all';
  readonly countOnly?: boolean;
}

export interface WatchpointInfo {
  readonly status: BreakpointStatus;
  readonly request: WatchpointRequest;
  readonly name: string;
  /** The one thread that it watches, if it has one. */
  readonly thread: string | undefined;
  /** Accesses of the watched kinds that passed the condition: one for each thread, and one for each host call. */
  readonly reads: number;
  readonly writes: number;
  readonly lastHit: string | undefined;
}

export function nameOf({ name, size, address }: WatchTarget): string {
  return name ?? `${size} bytes at ${formatAddress(address)}`;
}

const depthOf = (frame: Frame | undefined): number => (frame ? 1 + depthOf(frame.caller) : 0);

/** One data breakpoint, and its tally for the present run. */
export class Watchpoint {
  readonly watch: Watch;
  status: BreakpointStatus;
  /** Undefined unless it is verified. */
  private trigger: Trigger | undefined;
  /** Before this time, its call may be yet to begin. */
  private readonly setAt: number;
  private tally = { reads: 0, writes: 0, lastHit: undefined as string | undefined };

  constructor(
    id: number,
    public request: WatchpointRequest,
    private readonly thread: ThreadPlace | undefined,
    private readonly clock: () => number,
  ) {
    this.setAt = clock();
    const { target, read, write } = request;
    this.watch = { ...target, read, write, allThreads: !thread };
    this.status = { id, state: 'verified' };
    try {
      this.trigger = new Trigger(request);
    } catch (error) {
      this.end(messageOf(error));
    }
  }

  get active(): boolean {
    return this.trigger !== undefined && !this.request.disabled;
  }

  /** The call whose return ends it. */
  get call(): Frame | undefined {
    return this.trigger && this.thread ? this.request.target.frame : undefined;
  }

  get hasReturned(): boolean {
    const { call } = this;
    return call !== undefined && this.clock() >= this.setAt && (call.warp.now?.depth(call.lane) ?? 0) < depthOf(call);
  }

  get info(): WatchpointInfo {
    const { status, request } = this;
    return { status, request, name: nameOf(request.target), thread: this.thread?.name, ...this.tally };
  }

  change(change: BreakpointChange): void {
    const request = { ...this.request, ...change };
    this.trigger &&= this.trigger.changed(request);
    this.request = request;
  }

  reset(): void {
    this.tally = { reads: 0, writes: 0, lastHit: undefined };
    this.trigger &&= new Trigger(this.request);
  }

  end(message: string, expired?: boolean): void {
    this.trigger = undefined;
    this.status = { id: this.status.id, state: 'failed', message, ...(expired && { expired }) };
  }

  /** Counts an access. If it stops the program, gives the lanes that do and what there is to say. */
  see(program: Program, access: Access): { lanes: number; lines: string[] } | undefined {
    const { lanes, excuse, pass } = this.sight(program, access);
    if (lanes === 0) return undefined;
    const stops = pass();
    const lines = describeHits(program, access, lanes, this.request.target, !stops);
    this.tally.lastHit = lines.at(-1);
    return stops ? { lanes, lines: [...lines, ...excuse] } : undefined;
  }

  /** Tests an access. `pass` counts it, at any later time, and says whether it stops the program. */
  sight(program: Program, { warp, pc, hits }: Access): { lanes: number; excuse: string[]; pass(): boolean } {
    const { thread } = this;
    const inWarp = thread?.block === warp.block.linearIndex && thread.warp === warp.index;
    const candidates = maskOf(hits) & (!thread ? -1 : inWarp ? 1 << thread.lane : 0);
    const { lanes, excuse } = this.test(candidates, (trigger) => {
      return candidates && matchingLanes(program, trigger, warp, candidates, pc);
    });
    const counted = hits.filter(({ lane }) => hasLane(lanes, lane));
    const when = whenOf(program.device);
    return { lanes, excuse, pass: () => lanes !== 0 && this.count(counted, excuse, when) };
  }

  /** Whether a write by the host, at the device's time in the past, stops the program. It counts nothing. */
  stopsAtPastCopy(program: Program): boolean {
    const { trigger, thread, request } = this;
    if (thread || !trigger || trigger.needsThread || request.countOnly) return false;
    if (trigger.countsHits) return trigger.ledger.stops.has(program.device.clock);
    return this.test(1, () => Number(trigger.holdsIn([program.viewpoint()]))).lanes !== 0;
  }

  /** The same for a call of the host's, which is no thread. */
  seeCopy(program: Program, copy: Copy): string[] | undefined {
    if (this.thread || this.trigger?.needsThread) return undefined;
    const { lanes, excuse } = this.test(1, (trigger) => Number(trigger.holdsIn([program.viewpoint()])));
    if (lanes === 0) return undefined;
    const stops = this.count([{ read: !copy.write, write: copy.write }], excuse, whenOf(program.device));
    const line = (this.tally.lastHit = describeCopy(program, copy, this.request.target));
    return stops ? [line, ...excuse] : undefined;
  }

  /** A condition that cannot be tested lets all the lanes through, with the reason. */
  private test(lanes: number, matching: (trigger: Trigger) => number): { lanes: number; excuse: string[] } {
    try {
      return { lanes: matching(this.trigger!), excuse: [] };
    } catch (error) {
      return { lanes, excuse: [this.trigger!.excuse(error)] };
    }
  }

  /** Says whether to stop. */
  private count(accesses: readonly { read: boolean; write: boolean }[], excuse: string[], when: When): boolean {
    const { request, tally } = this;
    const trigger = this.trigger!;
    for (const { read, write } of trigger.ledger.has(when) ? [] : accesses) {
      tally.reads += Number(read && request.read);
      tally.writes += Number(write && request.write);
    }
    const passes = trigger.hit(when);
    if (passes) trigger.stoppedAt(when.time);
    return (passes && !request.countOnly) || excuse.length > 0;
  }
}

/** The access may be made in a helper such as `atomicAdd`, while the condition names variables of its caller. */
function matchingLanes({ symbols }: Program, trigger: Trigger, warp: Warp, lanes: number, pc: number): number {
  if (!(trigger.compile(symbols, pc) instanceof Error)) return trigger.matching(symbols, warp, lanes, pc);
  const passing = lanesOf(lanes).filter((lane) => trigger.holdsIn(symbols.stack(warp, lane, pc)));
  return maskOf(passing.map((lane) => ({ lane })));
}
