import type { Device } from '../../emulator/index';
import type { Symbols } from './api';

export type { CodeFrame, Format, SourceFrame, SourceLine, Symbols, Value } from './api';

/** `mapPath` turns a path in the debug information into one on this machine. */
export declare function createSymbols(device: Device, mapPath?: (path: string) => string): Symbols;
/** A function or variable as the source names it, without parameters. */
export declare function displayName(symbol: string): string;
/** Whether a user's name means this function. Namespaces, template arguments and parameters may be left out. */
export declare function matchesFunction(symbol: string, name: string): boolean;
/** Whether a file belongs to the CUDA toolkit or the system, and not to the user. */
export declare function isSystemPath(path: string): boolean;
/** A `UserError`. `message` is one line with the column; `pointer` is the expression with a caret under the place. */
export declare class ExpressionError extends Error {
  readonly pointer: string;
}
/** Throws `ExpressionError` if the text cannot be an expression in any frame. */
export declare function checkSyntax(text: string): void;
