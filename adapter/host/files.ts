import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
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
