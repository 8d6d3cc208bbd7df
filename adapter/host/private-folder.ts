import { existsSync, lstatSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { reasonOf, UserError } from '../errors';
import { hash } from './build/inputs';

/** A socket's whole path has 107 bytes, and one in our folder adds up to 38 to its parent. */
const MAX_PARENT_BYTES = 64;

/** Machines and containers can share a temporary folder, and each has process ids of its own. */
function prefix(): string {
  const namespace = statSync('/proc/self/ns/pid', { throwIfNoEntry: false })?.ino;
  return `warpstep-${hash(`${hostname()} ${namespace}`).slice(0, 6)}-`;
}

/** A run that is killed together with its program has nobody to tidy up after it. */
function removeAbandoned(parent: string, start: string): void {
  try {
    for (const name of readdirSync(parent).filter((name) => name.startsWith(start))) {
      const [path, owner] = [join(parent, name), parseInt(name.slice(start.length))];
      if (lstatSync(path).uid === process.getuid?.() && !existsSync(`/proc/${owner}`))
        rmSync(path, { recursive: true });
    }
  } catch {
    // Another run is at the same work, or the folder cannot be listed.
  }
}

/** The caller removes it. Failing that, the next run does. */
export function makePrivateFolder(): string {
  const preferred = resolve(tmpdir());
  const parent = Buffer.byteLength(preferred) <= MAX_PARENT_BYTES ? preferred : '/tmp';
  const start = prefix();
  removeAbandoned(parent, start);
  try {
    return mkdtempSync(join(parent, `${start}${process.pid}-`));
  } catch (error) {
    throw new UserError(
      `Cannot make a folder in ${parent}: ${reasonOf(error)}. Set TMPDIR to one that you can write to.`,
    );
  }
}
