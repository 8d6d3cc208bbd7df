import { isAbsolute } from 'node:path';
import type { Module } from '../../../emulator/index';
import { messageOf } from '../../errors';
import { callsNamed } from '../host/call-arguments';
import type { Program } from '../inspection/program';
import { nearestOf, place, whyNotPlaced, type BreakpointSite, type Placement } from './placement';
import type { BreakpointStatus } from './roster';
import { Trigger, type BreakpointChange, type TriggerOptions } from './trigger';

export interface BreakpointRequest extends TriggerOptions {
  readonly site: BreakpointSite;
  /** It is removed once it has stopped the program. */
  readonly temporary?: boolean;
}

export interface BreakpointInfo {
  readonly status: BreakpointStatus;
  readonly request: BreakpointRequest;
  /** In the present run. */
  readonly hits: number;
}

/** A breakpoint at one pc. */
export interface Armed {
  readonly id: number;
  readonly trigger: Trigger;
  readonly site: BreakpointSite;
  readonly inPtx: boolean;
}

export type HostStatus = Omit<BreakpointStatus, 'id'>;

/** One of the user's breakpoints, and where it lies in the present run's device and host code. */
export class Breakpoint {
  onDevice: BreakpointStatus;
  onHost: HostStatus | undefined;
  /** The API calls that it names. */
  readonly calls: ReadonlySet<string>;
  armed: [pc: number, Armed][] = [];
  /** Undefined if an option is malformed. */
  trigger: Trigger | undefined;
  private placements: Placement[] = [];

  constructor(
    private readonly id: number,
    public request: BreakpointRequest,
  ) {
    this.calls = 'functionName' in request.site ? callsNamed(request.site.functionName) : new Set();
    this.onDevice = this.reset();
  }

  /** Code on either side verifies it. */
  get status(): BreakpointStatus {
    const { id, onDevice, onHost } = this;
    if (this.trigger && this.calls.size > 0) return { id, state: 'verified' };
    if (!onHost || onDevice.state === 'verified') return onDevice;
    const { site } = this.request;
    const isGiven = 'path' in site && isAbsolute(site.path);
    return {
      id,
      ...onHost,
      source: isGiven ? { path: site.path, line: onHost.source?.line ?? site.line } : onHost.source,
    };
  }

  get info(): BreakpointInfo {
    return { status: this.status, request: this.request, hits: this.trigger?.hits ?? 0 };
  }

  /** Throws, and changes nothing, if the new condition is malformed or means nothing here. */
  change(change: BreakpointChange, program: Program | undefined): void {
    const request = { ...this.request, ...change };
    const trigger = this.trigger?.changed(request) ?? new Trigger(request);
    if (program && 'condition' in change)
      requireMeaning(
        program,
        trigger,
        this.placements.flatMap(({ pcs }) => pcs),
      );
    [this.request, this.trigger] = [request, trigger];
    this.placeIn(program);
  }

  placeIn(program: Program | undefined): void {
    this.placements = [];
    for (const module of program?.modules ?? []) this.onDevice = this.extend(program!, module);
  }

  /** Forgets the last run: its code and its hits. */
  reset(): BreakpointStatus {
    this.armed = [];
    this.placements = [];
    this.onHost = undefined;
    try {
      this.trigger = new Trigger(this.request);
      return this.unverified('pending', 'The program has not loaded its code yet.');
    } catch (error) {
      return this.unverified('failed', messageOf(error));
    }
  }

  extend(program: Program, module: Module): BreakpointStatus {
    const { id, trigger } = this;
    const { site } = this.request;
    if (!trigger) return this.onDevice;
    this.armed = [];
    try {
      const placement = place(program, module, site);
      if (placement) this.placements = nearestOf([...this.placements, placement]);
      if (this.placements.length === 0) return this.unverified('failed', whyNotPlaced(program, site));
      const pcs = this.placements.flatMap((found) => found.pcs);
      requireMeaning(program, trigger, pcs);
      const [{ line, inPtx = false }] = this.placements;
      this.armed = pcs.map((pc) => [pc, { id, trigger, site, inPtx }]);
      const first = program.ptxLineAt(pcs[0], inPtx || undefined) ?? program.symbols.lineAt(pcs[0]);
      const source =
        'path' in site && isAbsolute(site.path)
          ? { path: site.path, line: line ?? site.line }
          : first && program.sources.spell(first);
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
  const fails = (pc: number): boolean => trigger.compile(symbols, pc) instanceof Error;
  if (pcs.length > 0 && pcs.every(fails)) throw trigger.compile(symbols, pcs[0]) as Error;
}
