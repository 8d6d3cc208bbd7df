import type { Module } from '../../../emulator/index';
import type { Program } from '../inspection/program';
import type { Sources } from '../inspection/sources';
import { Breakpoint, type Armed, type BreakpointInfo, type BreakpointRequest, type HostStatus } from './breakpoint';
import { Roster, type BreakpointStatus } from './roster';
import type { BreakpointChange } from './trigger';

/** Puts breakpoints into host code, and gives the way to ask what became of each. */
type HostPlacer = (all: readonly Breakpoint[]) => (breakpoint: Breakpoint) => HostStatus | undefined;

/** What an editor replaces at once: the breakpoints of a file, or all those on functions or on instructions. */
export type BreakpointGroup = { readonly path: string } | 'functions' | 'instructions';

/** The user's breakpoints in code. They outlive a run, and are placed again in each module that loads. */
export class Breakpoints {
  private readonly roster = new Roster<BreakpointRequest, Breakpoint>(
    (request) => this.create(request),
    JSON.stringify,
  );
  private program: Program | undefined;
  private placer: HostPlacer | undefined;

  constructor(
    private readonly sources: Sources,
    private readonly newId: () => number,
    private readonly changed: (status: BreakpointStatus) => void,
  ) {}

  get all(): readonly Breakpoint[] {
    return this.roster.all;
  }

  list(): BreakpointInfo[] {
    return this.roster.all.map(({ info }) => info);
  }

  replace(group: BreakpointGroup, requests: readonly BreakpointRequest[]): BreakpointStatus[] {
    if (typeof group !== 'string') this.sources.learn(group.path);
    const key = typeof group === 'string' ? group : this.sources.identify(group.path);
    const given = this.roster.replace(key, requests);
    this.placeOnHost(given);
    return given.map(({ status }) => status);
  }

  add(request: BreakpointRequest): BreakpointStatus {
    const added = this.roster.add(request);
    this.placeOnHost([added]);
    return added.status;
  }

  /** With no change, removes it. Says whether there was one. */
  edit(id: number, change: BreakpointChange | undefined): boolean {
    const found = this.roster.find(id);
    if (change) found?.change(change, this.program);
    else this.roster.remove(id);
    this.placeOnHost();
    return found !== undefined;
  }

  attach(program: Program | undefined, placer: HostPlacer | undefined): void {
    [this.program, this.placer] = [program, placer];
    this.update((breakpoint) => (breakpoint.onDevice = breakpoint.reset()));
  }

  /** The caller tells the client of those that are `answered`. */
  placeOnHost(answered: readonly Breakpoint[] = []): void {
    const statusOf = this.placer?.(this.roster.all);
    const concerned = this.roster.all.filter((breakpoint) => breakpoint.onHost !== statusOf?.(breakpoint));
    this.update((breakpoint) => (breakpoint.onHost = statusOf?.(breakpoint)), concerned, answered);
  }

  moduleLoaded(program: Program, module: Module): void {
    this.update((breakpoint) => (breakpoint.onDevice = breakpoint.extend(program, module)));
    this.placeOnHost();
  }

  /** The files that hold a line breakpoint. */
  files(): string[] {
    return this.roster.all.flatMap(({ request, status }) => ('path' in request.site && status.source?.path) || []);
  }

  byPc(): Map<number, Armed[]> {
    const table = new Map<number, Armed[]>();
    for (const [pc, armed] of this.roster.all.flatMap((one) => (one.request.disabled ? [] : one.armed))) {
      table.set(pc, [...(table.get(pc) ?? []), armed]);
    }
    return table;
  }

  private create(request: BreakpointRequest): Breakpoint {
    const breakpoint = new Breakpoint(this.newId(), request);
    breakpoint.placeIn(this.program);
    return breakpoint;
  }

  private update(
    change: (breakpoint: Breakpoint) => void,
    concerned = this.roster.all,
    answered: readonly Breakpoint[] = [],
  ): void {
    for (const breakpoint of concerned) {
      const before = JSON.stringify(breakpoint.status);
      change(breakpoint);
      if (JSON.stringify(breakpoint.status) !== before && !answered.includes(breakpoint))
        this.changed(breakpoint.status);
    }
  }
}
