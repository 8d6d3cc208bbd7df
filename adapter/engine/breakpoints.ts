import type { Module } from '../../emulator/index';
import { messageOf } from '../errors';
import type { SourceLine } from '../symbols/index';
import { nearestOf, place, whyNotPlaced, type BreakpointSite, type Placement } from './placement';
import type { Program } from './program';
import type { Sources } from './sources';
import { Trigger, type TriggerOptions } from './trigger';

export interface BreakpointRequest extends TriggerOptions {
  readonly site: BreakpointSite;
}

/** What a client shows for a breakpoint of any kind. */
export interface BreakpointStatus {
  readonly id: number;
  readonly state: 'pending' | 'verified' | 'failed';
  /** Why it is not verified. */
  readonly message?: string;
  readonly source?: Omit<SourceLine, 'column'>;
}

/** A breakpoint at one pc. */
export interface Armed {
  readonly id: number;
  readonly trigger: Trigger;
  readonly site: BreakpointSite;
  readonly inPtx: boolean;
}

class Breakpoint {
  status: BreakpointStatus;
  armed: [pc: number, Armed][] = [];
  private trigger: Trigger | undefined;
  private placements: Placement[] = [];

  constructor(
    private readonly id: number,
    readonly request: BreakpointRequest,
  ) {
    this.status = this.reset();
  }

  /** Forgets the last run: its code and its hits. */
  reset(): BreakpointStatus {
    this.armed = [];
    this.placements = [];
    try {
      this.trigger = new Trigger(this.request);
      return this.unverified('pending', 'The device code has not been loaded yet.');
    } catch (error) {
      return this.unverified('failed', messageOf(error));
    }
  }

  extend(program: Program, module: Module): BreakpointStatus {
    const { id, trigger } = this;
    const { site } = this.request;
    if (!trigger) return this.status;
    this.armed = [];
    try {
      const placement = place(program, module, site);
      if (placement) this.placements = nearestOf([...this.placements, placement]);
      if (this.placements.length === 0) return this.unverified('failed', whyNotPlaced(program, site));
      const pcs = this.placements.flatMap((found) => found.pcs);
      requireMeaning(program, trigger, pcs);
      const [{ line, inPtx = false }] = this.placements;
      this.armed = pcs.map((pc) => [pc, { id, trigger, site, inPtx }]);
      const first = program.ptxLineAt(pcs[0]) ?? program.symbols.lineAt(pcs[0]);
      const source =
        'path' in site ? { path: site.path, line: line ?? site.line } : first && program.sources.spell(first);
      return { id, state: 'verified', source };
    } catch (error) {
      return this.unverified('failed', messageOf(error));
    }
  }

  private unverified(state: 'pending' | 'failed', message: string): BreakpointStatus {
    const { site } = this.request;
    return { id: this.id, state, message, source: 'path' in site ? site : undefined };
  }
}

/** Throws if the condition compiles nowhere. It may well suit only some instances of a template. */
function requireMeaning({ symbols }: Program, trigger: Trigger, pcs: readonly number[]): void {
  for (const [i, pc] of pcs.entries()) {
    try {
      trigger.compile(symbols, pc);
      return;
    } catch (error) {
      if (i === pcs.length - 1) throw error;
    }
  }
}

const FUNCTIONS = Symbol('function breakpoints');

/** The user's line and function breakpoints. They outlive a run, and are placed again in each module that loads. */
export class Breakpoints {
  private readonly groups = new Map<string | symbol, Breakpoint[]>();
  private program: Program | undefined;

  constructor(
    private readonly sources: Sources,
    private readonly newId: () => number,
    private readonly changed: (status: BreakpointStatus) => void,
  ) {}

  /** Replaces those of a file or, with no path, the function breakpoints. One that stays keeps its id and its hits. */
  replace(path: string | undefined, requests: readonly BreakpointRequest[]): BreakpointStatus[] {
    const key = path === undefined ? FUNCTIONS : this.sources.identify(path);
    const old = new Map(this.groups.get(key)?.map((kept) => [JSON.stringify(kept.request), kept]));
    const group = requests.map((request) => {
      const kept = old.get(JSON.stringify(request));
      old.delete(JSON.stringify(request));
      return kept ?? this.create(request);
    });
    this.groups.set(key, group);
    if (path !== undefined) {
      this.sources.learn(path);
      this.sources.adopt(path, group.length > 0);
    }
    return group.map(({ status }) => status);
  }

  attach(program: Program | undefined): void {
    this.program = program;
    this.update((breakpoint) => breakpoint.reset());
  }

  moduleLoaded(program: Program, module: Module): void {
    this.update((breakpoint) => breakpoint.extend(program, module));
  }

  byPc(): Map<number, Armed[]> {
    const table = new Map<number, Armed[]>();
    for (const [pc, armed] of this.all().flatMap((breakpoint) => breakpoint.armed)) {
      table.set(pc, [...(table.get(pc) ?? []), armed]);
    }
    return table;
  }

  private all(): Breakpoint[] {
    return [...this.groups.values()].flat();
  }

  private create(request: BreakpointRequest): Breakpoint {
    const breakpoint = new Breakpoint(this.newId(), request);
    const { program } = this;
    program?.modules.forEach((module) => (breakpoint.status = breakpoint.extend(program, module)));
    return breakpoint;
  }

  private update(statusOf: (breakpoint: Breakpoint) => BreakpointStatus): void {
    for (const breakpoint of this.all()) {
      const before = JSON.stringify(breakpoint.status);
      breakpoint.status = statusOf(breakpoint);
      if (JSON.stringify(breakpoint.status) !== before) this.changed(breakpoint.status);
    }
  }
}
