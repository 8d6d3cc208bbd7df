// A profile is plain data: it goes to editors and into JSON reports as it is.

/** A request is one warp's access, with at least one lane in it. */
export interface GlobalCounts {
  requests: number;
  /** The 32-byte sectors that the requests touched. */
  sectors: number;
  /** How many would hold the same bytes, if each request's lay together. */
  fewest: number;
}

export interface SharedCounts {
  requests: number;
  /** The passes that lanes needed beyond their first, because they wanted different words of one bank. */
  conflicts: number;
  /** The most words that were wanted from one bank at once. */
  worst: number;
}

type AccessKind = 'load' | 'store' | 'atomic';

export interface LineCounts {
  /** Both are absent for code that belongs to no line of the user's. */
  readonly file?: string;
  readonly line?: number;
  /** PTX instructions, once for each warp that ran them. */
  instructions: number;
  /** The sum of the active lanes of those instructions. */
  lanes: number;
  readonly global: Partial<Record<AccessKind, GlobalCounts>>;
  readonly shared: Partial<Record<AccessKind, SharedCounts>>;
}

export interface KernelProfile {
  readonly name: string;
  readonly launches: number;
  readonly debugBuild: boolean;
  /** By file and line. */
  readonly lines: readonly LineCounts[];
}

export interface Profile {
  /** In the order of their first launches. */
  readonly kernels: readonly KernelProfile[];
}

export const grouped = (count: number): string => count.toLocaleString('en');

/** In percent, rounded down, so that 100 means every lane. */
export function utilisation({ lanes, instructions }: Pick<LineCounts, 'lanes' | 'instructions'>): number {
  return Math.floor((100 * lanes) / (32 * instructions));
}

/** As in `8×`, rounded up to a tenth so that no waste reads as none. Empty if there is none. */
export function excess({ sectors, fewest }: Pick<GlobalCounts, 'sectors' | 'fewest'>): string {
  return sectors > fewest ? `${Math.ceil((10 * sectors) / fewest) / 10}×` : '';
}
