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

export function loadModule(executor: Executor, text: string, name: string): Module {
  const module = readingPtx(() => executor.device.load(parsePtx(text, name)));
  executor.moduleLoaded(module);
  return module;
}

/** Embedded PTX has no file, so it is called after the first `.cu` file that a `.file` directive names. */
export function embeddedName(text: string, fallback: string): string {
  const source = /\.file\s+\d+\s+"(?:[^"\n]*\/)?([^"/\n]+)\.cu"/.exec(text);
  return `${source?.[1] ?? fallback}.ptx`;
}
