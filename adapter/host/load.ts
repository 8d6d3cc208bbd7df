import { constants } from 'node:buffer';
import { getHeapStatistics } from 'node:v8';
import { type Module, parsePtx, PtxError } from '../../emulator/index';
import { UserError } from '../errors';
import type { Executor } from './target';

/** Parsed PTX that is all instructions takes up to this many times its length. */
const HEAP_PER_BYTE = 16;

/** Refuses at once what would otherwise end, much later, in Node's own crash for want of memory. */
export function checkPtxSize(bytes: number, name: string): void {
  const fitting = Math.floor(getHeapStatistics().heap_size_limit / HEAP_PER_BYTE);
  const most = Math.min(fitting, constants.MAX_STRING_LENGTH);
  if (bytes <= most) return;
  const remedy = most === fitting ? ', or give Node more memory with NODE_OPTIONS=--max-old-space-size=<MiB>' : '';
  throw new UserError(`${name} has ${bytes} bytes of PTX, and at most ${most} can be loaded. Split it${remedy}.`);
}

/** Runs a step that reads PTX, and words its error as a compiler would. */
export function readingPtx<Result>(step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof PtxError)) throw error;
    throw new UserError(`${error.file}:${error.line}:${error.column}: ${error.message}`);
  }
}

/** Loads texts that were compiled separately, and links them. */
export function linkModules(executor: Executor, sources: readonly { text: string; name: string }[]): Module[] {
  for (const { text, name } of sources) checkPtxSize(text.length, name);
  // A carriage return alone ends a line too, as editors show it.
  const parsed = readingPtx(() => sources.map(({ text, name }) => parsePtx(text.replace(/\r(?!\n)/g, '\n'), name)));
  const modules = readingPtx(() => executor.device.link(parsed));
  for (const module of modules) executor.moduleLoaded(module);
  return modules;
}

export function loadModule(executor: Executor, text: string, name: string): Module {
  return linkModules(executor, [{ text, name }])[0];
}

/** Embedded PTX has no file, so it is called after the first `.cu` file that a `.file` directive names. */
export function embeddedName(text: string, fallback: string): string {
  const source = /\.file\s+\d+\s+"(?:[^"\n]*\/)?([^"/\n]+)\.cu"/.exec(text);
  return `${source?.[1] ?? fallback}.ptx`;
}
