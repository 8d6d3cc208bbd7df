import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { reasonOf, UserError } from '../errors';

export function readInput(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new UserError(`Cannot open ${path}: ${reasonOf(error)}.`);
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
