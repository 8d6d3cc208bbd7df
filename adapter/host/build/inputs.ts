import { createHash } from 'node:crypto';
import { type BigIntStats, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** What a build step read. */
export interface Reads {
  /** Compared by content. */
  readonly files: readonly string[];
  /** Compilers and libraries: too large to hash, so any change to their metadata counts. */
  readonly binaries: readonly string[];
  /** The search path. A file that appears in it may hide one that was read. */
  readonly folders: readonly string[];
}

interface Input {
  readonly path: string;
  readonly kind: keyof Reads;
  /** Metadata that vouches for the digest. Absent if the file was so new that another edit might not change it. */
  readonly stamp?: string;
  readonly digest: string;
}

export interface Snapshot {
  readonly inputs: readonly Input[];
  /** The names that matter in a folder: any part of the path of a file that was read or asked about. */
  readonly names: readonly string[];
}

/** The coarsest clock of a file system in common use (FAT), in milliseconds. */
const COARSE_TICK = 2000;
/** File systems with fine times still take them from a clock that lags by one kernel tick. */
const FINE_TICK = 20;
const ABSENT = 'absent';
const HAS_INCLUDE = /__has_include(?:_next)?\s*\(\s*[<"]([^>"\n]+)/g;

export function hash(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 32);
}

function statOf(path: string): BigIntStats | undefined {
  try {
    return statSync(path, { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The change time cannot be set back, as `cp -p` and `tar` do to the modification time. */
function stampOf(stats: BigIntStats | undefined): string {
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}` : ABSENT;
}

function mayHaveChangedSince(stats: BigIntStats | undefined, time: number): boolean {
  if (!stats) return false;
  const tick = stats.ctimeNs % 10_000_000n === 0n ? COARSE_TICK : FINE_TICK;
  return Number(stats.ctimeMs) + tick >= time;
}

function listing(folder: string, names: ReadonlySet<string>): string[] {
  try {
    return readdirSync(folder).filter((name) => names.has(name));
  } catch {
    return [];
  }
}

function digestOf(path: string, kind: keyof Reads, names: ReadonlySet<string>): string {
  if (kind === 'binaries') return stampOf(statOf(path));
  if (kind === 'folders') return listing(path, names).sort().join('/');
  try {
    return hash(readFileSync(path));
  } catch {
    return ABSENT;
  }
}

function observe(path: string, kind: keyof Reads, names: ReadonlySet<string>): Input {
  const now = Date.now();
  const stats = statOf(path);
  const stamp = mayHaveChangedSince(stats, now) ? undefined : stampOf(stats);
  return { path, kind, stamp, digest: digestOf(path, kind, names) };
}

/** Each root, and the folders under it through which an `#include` of one of the names could lead. */
function searchedFolders(roots: readonly string[], names: ReadonlySet<string>): string[] {
  const found = new Set(roots);
  const entered = new Set<string>();
  for (const folder of found) {
    const stats = statOf(folder);
    const identity = `${stats?.dev}:${stats?.ino}`;
    if (entered.has(identity)) continue;
    entered.add(identity);
    for (const name of listing(folder, names)) {
      if (statOf(`${folder}/${name}`)?.isDirectory()) found.add(`${folder}/${name}`);
    }
  }
  return [...found];
}

function namesIn(reads: Reads): Set<string> {
  const asked = reads.files.flatMap((file) => [...readFileSync(file, 'latin1').matchAll(HAS_INCLUDE)]);
  // The linker takes whichever of libx.so and libx.a it meets first.
  const libraries = reads.binaries.flatMap((path) => ['.so', '.a'].map((end) => basename(path).replace(/\..*/, end)));
  const paths = [...reads.files, ...asked.map((match) => match[1])];
  return new Set([...paths.flatMap((path) => path.split('/')), ...libraries]);
}

/** Records what a step that began at `start` read. Gives nothing if that may have changed while the step ran. */
export function takeSnapshot(reads: Reads, start: number): Snapshot | undefined {
  if (!reads.files.every(statOf)) return undefined;
  const names = namesIn(reads);
  const folders = searchedFolders([...reads.folders, ...reads.files.map((file) => dirname(file))], names);
  const inputs = [
    ...[...new Set(reads.files)].map((path) => observe(path, 'files', names)),
    ...[...new Set(reads.binaries)].map((path) => observe(path, 'binaries', names)),
    ...folders.map((path) => observe(path, 'folders', names)),
  ];
  const unsettled = ({ path, kind }: Input): boolean => {
    if (!mayHaveChangedSince(statOf(path), start)) return false;
    if (kind !== 'folders') return true;
    // Folders such as /tmp change all the time. Only a new file with a name that matters counts.
    const entries = listing(path, names).map((name) => statOf(join(path, name)));
    return entries.some((stats) => stats?.isFile() && mayHaveChangedSince(stats, start));
  };
  return inputs.some(unsettled) ? undefined : { inputs, names: [...names] };
}

/** Costs one `stat` for each input that nobody has touched. */
export function isCurrent(snapshot: Snapshot): boolean {
  const names = new Set(snapshot.names);
  return snapshot.inputs.every(
    ({ path, kind, stamp, digest }) => stamp === stampOf(statOf(path)) || digest === digestOf(path, kind, names),
  );
}
