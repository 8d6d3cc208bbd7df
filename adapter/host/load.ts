import { type Module, parsePtx, PtxError } from '../../emulator/index';
import { UserError } from '../errors';
import type { Executor } from './target';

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
