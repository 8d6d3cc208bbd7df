import { mkdtempSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { reasonOf, UserError } from '../errors';

export function readInput(path: string): Buffer {
  try {
    if (statSync(path).isCharacterDevice()) throw new Error('it is a device, which may have no end');
    return readFileSync(path);
  } catch (error) {
    throw new UserError(`Cannot open ${path}: ${reasonOf(error)}.`);
  }
}

/** Debug information can name any path, such as `/dev/stdin`, and only a plain file is sure to end. */
export function readSourceLines(path: string): string[] {
  if (!statSync(path).isFile()) throw new Error('it is not a file');
  return new TextDecoder()
    .decode(readFileSync(path))
    .replace(/(\r\n?|\n)$/, '')
    .split(/\r\n?|\n/);
}

/** None for a file that cannot be read, as when PTX was built on another machine. */
export function sourceLines(path: string): string[] {
  try {
    return readSourceLines(path);
  } catch {
    return [];
  }
}

/** Finds a mistyped folder before a long run rather than after it. */
export function checkOutput(path: string): void {
  if (statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory()) return;
  throw new UserError(`Cannot write ${path}: its folder does not exist.`);
}

export function writeOutput(path: string, content: Uint8Array | string): void {
  try {
    writeFileSync(path, content);
  } catch (error) {
    throw new UserError(`Cannot write ${path}: ${reasonOf(error)}.`);
  }
}

/** A socket's whole path has 107 bytes, and one in our folder adds 23 to its parent. */
const MAX_PARENT_BYTES = 80;

export function makePrivateFolder(): string {
  const preferred = resolve(tmpdir());
  const parent = Buffer.byteLength(preferred) <= MAX_PARENT_BYTES ? preferred : '/tmp';
  try {
    return mkdtempSync(join(parent, 'warpstep-'));
  } catch (error) {
    throw new UserError(
      `Cannot make a folder in ${parent}: ${reasonOf(error)}. Set TMPDIR to one that you can write to.`,
    );
  }
}
