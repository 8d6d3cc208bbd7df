import type { Launch, Warp } from '../../../emulator/index';
import type { Incident } from '../checks/device-findings';
import type { StopCause } from '../control/stop';
import type { Traps } from '../control/traps';
import type { Finding, FindingKind } from '../findings';
import type { Program } from '../inspection/program';
import type { Happening } from '../session/session';
import type { Watchpoints } from '../watchpoints/watchpoints';
import type { Timeline } from './timeline';

/** A finding, and when it was made. The checks do not run again in the past. */
export interface Mark {
  readonly time: number;
  readonly finding: Finding;
  /** Undefined for a call of the host's. */
  readonly incident?: Incident;
}

/** What a search works with. */
export interface Stage {
  readonly program: Program;
  readonly timeline: Timeline;
  readonly traps: Traps;
  readonly watchpoints: Watchpoints;
  readonly marks: readonly Mark[];
  stopsAt(kind: FindingKind): boolean;
  /** Whether breakpoints hold in a launch, as it is at the device's time. */
  stopsIn(launch: Launch): boolean;
  /** Judges an outcome as the first run does. The device must be at its time. */
  review(outcome: Exclude<Happening, { kind: 'finished' | 'reached' }>): StopCause | undefined;
  /** Runs the launch on from the present, until a warp is about to run one of the pcs, or cannot any more. */
  runAhead(pcs: readonly number[], wanted: Wanted): Promise<Warp | undefined>;
  log(lines: string[]): void;
}

/** One thread of a launch. */
export interface Wanted {
  readonly launch: Launch;
  readonly block: number;
  readonly warp: number;
  readonly lane: number;
}

export const isWanted = ({ index, block }: Warp, wanted: Wanted): boolean =>
  index === wanted.warp && block.linearIndex === wanted.block && block.launch === wanted.launch;

/** Where a search has taken the device, with the lane to focus. */
export interface Landing {
  readonly cause: StopCause;
  readonly lane?: number;
}

/** A search ends somewhere, or gives the reason why the program stays where it is. */
export type Verdict = Landing | string;
