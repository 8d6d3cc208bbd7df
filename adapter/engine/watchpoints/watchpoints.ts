import { lowestLane, type Watch, type WatchHit } from '../../../emulator/index';
import { UserError } from '../../errors';
import { displayName } from '../../symbols/index';
import { Roster, type BreakpointStatus } from '../breakpoints/roster';
import type { BreakpointChange } from '../breakpoints/trigger';
import type { Program } from '../inspection/program';
import { overlaps, type Access } from './hits';
import { placeOf, Watchpoint, type ThreadPlace, type WatchpointInfo, type WatchpointRequest } from './watchpoint';

/** The watchpoints that stop the program, the lane to focus, and a line about each thing that happened. */
export interface WatchReport {
  readonly ids: number[];
  readonly lane: number;
  readonly lines: string[];
}

export interface WatchpointsOwner {
  newId(): number;
  /** Throws `UserError` if no device thread has the focus. */
  focusedThread(): ThreadPlace;
  changed(status: BreakpointStatus): void;
  /** The pcs at which a call with a watched local has just returned. */
  awaitReturns(pcs: readonly number[]): void;
  log(lines: string[]): void;
}

export function formatTally({ request, reads, writes }: WatchpointInfo): string {
  const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
  return [request.read && counted(reads, 'read'), request.write && counted(writes, 'write')].filter(Boolean).join(', ');
}

/** The user's data breakpoints. Those on memory outlive a run, since addresses repeat from one run to the next. */
export class Watchpoints {
  private readonly roster = new Roster<WatchpointRequest, Watchpoint>(
    (request) =>
      new Watchpoint(this.owner.newId(), request, this.threadOf(request), () => this.program?.device.clock ?? 0),
    (request) => JSON.stringify({ ...request, target: request.target.key }),
  );
  private program: Program | undefined;
  private installed = new Map<Watch, Watchpoint>();

  constructor(private readonly owner: WatchpointsOwner) {}

  list(): WatchpointInfo[] {
    return this.roster.all.map(({ info }) => info);
  }

  /** Replaces the editor's. A string stands for one that was refused. */
  replace(requests: readonly (WatchpointRequest | string)[]): BreakpointStatus[] {
    const accepted = this.roster.replace(
      'editor',
      requests.filter((request) => typeof request !== 'string'),
    );
    const made = requests.map((request) => (typeof request === 'string' ? request : accepted.shift()!));
    this.endStale();
    return made.map((one) =>
      typeof one === 'string' ? { id: this.owner.newId(), state: 'failed', message: one } : one.status,
    );
  }

  add(request: WatchpointRequest): BreakpointStatus {
    if (!request.read && !request.write) throw new UserError('A watchpoint needs reads, writes or both.');
    const added = this.roster.add(request);
    this.endStale();
    return added.status;
  }

  /** With no change, removes it. Says whether there was one. */
  edit(id: number, change: BreakpointChange | undefined): boolean {
    const found = this.roster.find(id);
    if (change) found?.change(change);
    else this.roster.remove(id);
    this.install();
    return found !== undefined;
  }

  attach(program: Program): void {
    this.program = program;
    this.installed.clear();
    this.roster.all.forEach((watchpoint) => watchpoint.reset());
    this.endStale();
  }

  /** In a program that has changed, a name may no longer mean the bytes that it did. */
  retireNamed(): void {
    this.end(
      ({ request }) => request.target.name !== undefined,
      ({ info }) => `The program has changed, so ${info.name} may have moved. Remove this and set it again.`,
    );
  }

  over(range: { address: number; size: number }): Watchpoint[] {
    return [...this.installed.values()].filter(({ watch }) => !watch.frame && overlaps(watch, range));
  }

  active(): Watchpoint[] {
    return [...this.installed.values()];
  }

  /** Looks at an access in the past. The result passes it, at any later time, and says whether it stops there. */
  sight(access: Access): () => boolean {
    const sightings = this.split(access).map(([watchpoint, own]) => watchpoint.sight(this.program!, own));
    return () => sightings.map(({ pass }) => pass()).includes(true);
  }

  /** Undefined if the access does not stop the program. */
  review(access: Access): WatchReport | undefined {
    const stopping = this.split(access).flatMap(([watchpoint, own]) => {
      const verdict = watchpoint.see(this.program!, own);
      return verdict ? { ...verdict, id: watchpoint.status.id } : [];
    });
    if (stopping.length === 0) return undefined;
    const lines = stopping.flatMap((one) => one.lines);
    return { ids: stopping.map(({ id }) => id), lane: lowestLane(stopping[0].lanes), lines };
  }

  /**
   * Ends those whose call has returned, or all that belong to a call once the launch is over. At the return
   * itself, one that stops the program is reported. The rest are logged.
   */
  endReturned(when: 'at a return' | 'at a stop' | 'after the launch'): WatchReport | undefined {
    const isOver = (one: Watchpoint): boolean =>
      when === 'after the launch' ? one.call !== undefined : one.hasReturned;
    if (!this.roster.all.some(isOver)) return undefined;
    const stopping = this.roster.all.filter((one) => {
      const { call, active, request } = one;
      return (
        when === 'at a return' &&
        isOver(one) &&
        active &&
        !request.countOnly &&
        Boolean(call!.warp.now?.depth(call!.lane))
      );
    });
    const lane = stopping.at(0)?.call!.lane;
    const ended = this.end(isOver, (one) => describeEnd(one, when === 'after the launch'), true);
    this.owner.log(ended.filter((one) => !stopping.includes(one)).map(({ status }) => status.message!));
    if (lane === undefined) return undefined;
    return { ids: stopping.map(({ status }) => status.id), lane, lines: stopping.map(({ status }) => status.message!) };
  }

  /** For the end of a run: what those that never stop have counted. */
  summary(): string[] {
    const counting = this.list().filter(({ request, status }) => request.countOnly && status.state === 'verified');
    return counting.map((info) => `${info.name}: ${formatTally(info)}.${info.lastHit ? ` Last: ${info.lastHit}` : ''}`);
  }

  private split({ warp, pc, hits }: Access): [Watchpoint, Access][] {
    const byWatch = new Map<Watch, WatchHit[]>();
    for (const hit of hits) if (!byWatch.get(hit.watch)?.push(hit)) byWatch.set(hit.watch, [hit]);
    return [...byWatch].flatMap(([watch, own]) => {
      const watchpoint = this.installed.get(watch);
      return watchpoint ? [[watchpoint, { warp, pc, hits: own }]] : [];
    });
  }

  private threadOf({ target: { frame }, threads }: WatchpointRequest): ThreadPlace | undefined {
    if (frame) return threads === 'all' ? undefined : placeOf(frame.warp, frame.lane);
    return threads === 'one' ? this.owner.focusedThread() : undefined;
  }

  /** An editor may send a target long after it was made. */
  private endStale(): void {
    const modules = this.program?.modules ?? [];
    this.end(
      ({ request: { target } }) => target.frame !== undefined && !modules.includes(target.frame.function.module),
      ({ info }) => `${info.name} belonged to a call in an earlier run. Remove this and set it again.`,
    );
    this.end((one) => one.hasReturned, describeEnd);
  }

  private end(
    isOver: (one: Watchpoint) => boolean,
    explain: (one: Watchpoint) => string,
    expired = false,
  ): Watchpoint[] {
    const ended = this.roster.all.filter((one) => one.status.state === 'verified' && isOver(one));
    for (const watchpoint of ended) {
      watchpoint.end(explain(watchpoint), expired);
      this.owner.changed(watchpoint.status);
    }
    this.install();
    return ended;
  }

  private install(): void {
    const watches = this.program?.device.watches;
    const wanted = new Map(this.roster.all.filter(({ active }) => active).map((one) => [one.watch, one]));
    for (const watch of this.installed.keys()) if (!wanted.has(watch)) watches?.delete(watch);
    for (const watch of wanted.keys()) if (!this.installed.has(watch)) watches?.add(watch);
    this.installed = wanted;
    // A caller's pc is odd, inside its call instruction.
    this.owner.awaitReturns(this.roster.all.flatMap(({ call }) => (call?.caller ? call.caller.pc + 1 : [])));
  }
}

/** A call that lasts until its launch is over has not returned: its thread was killed, or has faulted. */
function describeEnd({ info, call }: Watchpoint, launchOver = false): string {
  const event = call!.caller && !launchOver ? `returned from ${displayName(call!.function.name)}` : 'exited';
  return `The watchpoint on ${info.name} has ended after ${formatTally(info)}: ${info.thread} has ${event}.`;
}
