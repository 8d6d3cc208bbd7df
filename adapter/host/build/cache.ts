import {
  chmodSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { reasonOf, UserError } from '../../errors';
import { hash, isCurrent, type Reads, type Snapshot, takeSnapshot } from './inputs';

/** Raise it when a manifest changes its meaning. */
const FORMAT = 2;
const DEFAULT_MEGABYTES = 1024;
/** A result used this recently may belong to a run that is still starting. */
const IN_USE_MS = 60 * 60 * 1000;
const SEPARATOR = /[,:;]/;

/** The outcome of a build step. Its folder is never written again, so runs can share it with no lock. */
export interface Product<Facts> {
  readonly folder: string;
  readonly facts: Facts;
}

type Step<Facts> = (folder: string) => Promise<{ reads: Reads; facts: Facts }>;
type Manifest<Facts> = Product<Facts> & Snapshot;

function cacheFolder(env: NodeJS.ProcessEnv): string {
  return resolve(env.WARPSTEP_CACHE_DIR || join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'warpstep'));
}

/** The cache holds programs that we run, so nobody else may write to it. It is ours alone to prune, too. */
export function openCache(env: NodeJS.ProcessEnv): string {
  const root = join(cacheFolder(env), 'builds');
  try {
    const separator = SEPARATOR.exec(root)?.[0];
    if (separator) throw new Error(`nvcc or the loader would split its path at the "${separator}"`);
    mkdirSync(root, { recursive: true, mode: 0o700 });
    const { uid, mode } = statSync(root);
    if (uid !== process.getuid?.()) throw new Error('it belongs to another user');
    if ((mode & 0o777) !== 0o700) chmodSync(root, 0o700);
    return root;
  } catch (error) {
    throw new UserError(
      `Cannot use the build cache ${root}: ${reasonOf(error)}. Set WARPSTEP_CACHE_DIR to another folder of yours.`,
    );
  }
}

function lookUp<Facts>(path: string): Product<Facts> | undefined {
  try {
    const manifest = JSON.parse(readFileSync(path, 'utf8')) as Manifest<Facts>;
    if (!isCurrent(manifest)) return undefined;
    const now = new Date();
    for (const used of [path, manifest.folder]) utimesSync(used, now, now);
    return manifest;
  } catch {
    // Never built, pruned, or cut short by a full disk.
    return undefined;
  }
}

function sizeOf(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  try {
    return readdirSync(path).reduce((total, name) => total + sizeOf(join(path, name)), 0);
  } catch {
    // Another run pruned it first.
    return 0;
  }
}

function lastUse(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** It first gets a name that no manifest has, so that a run which is killed midway leaves no half of a product. */
function discard(path: string): void {
  const doomed = path.replace(/(\.old)?$/, '.old');
  try {
    renameSync(path, doomed);
    rmSync(doomed, { recursive: true, force: true });
  } catch {
    // Another run pruned it first.
  }
}

/** Removes what was used longest ago, until the rest fits. */
function prune(root: string, env: NodeJS.ProcessEnv): void {
  const entries = readdirSync(root).map((name) => {
    const path = join(root, name);
    return { path, size: sizeOf(path), used: lastUse(path) };
  });
  let room = (Number(env.WARPSTEP_CACHE_MB) || DEFAULT_MEGABYTES) * 2 ** 20;
  for (const { path, size } of entries.sort((a, b) => b.used - a.used)) {
    room -= size;
    // Another run may have begun to use it since it was listed.
    if (room < 0 && lastUse(path) < Date.now() - IN_USE_MS) discard(path);
  }
}

/** Runs a build step in a new folder, unless it has run with the same `recipe` and nothing that it read has changed. */
export async function cached<Facts>(
  env: NodeJS.ProcessEnv,
  recipe: unknown,
  step: Step<Facts>,
): Promise<Product<Facts>> {
  const root = openCache(env);
  const key = join(root, hash(JSON.stringify([FORMAT, root, recipe])));
  const known = lookUp<Facts>(`${key}.json`);
  if (known) return known;

  const folder = mkdtempSync(`${key}-`);
  const start = Date.now();
  const { reads, facts } = await step(folder).catch((error: unknown) => {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  });
  const snapshot = takeSnapshot(reads, start);
  if (snapshot) {
    const draft = join(folder, 'manifest.json');
    writeFileSync(draft, JSON.stringify({ folder, facts, ...snapshot } satisfies Manifest<Facts>));
    renameSync(draft, `${key}.json`);
  }
  prune(root, env);
  return { folder, facts };
}
