export type { CodeFrame, Format, Holder, Part, SourceFrame, SourceLine, Symbols, Value, Viewpoint } from './api';
export { ExpressionError } from './expression/error';
export { checkSyntax } from './expression/parser';
export { isSystemPath } from './lines/paths';
export { displayName, matchesFunction } from './names';
export { createSymbols } from './symbols';
export type { Type } from './types';
export { laneList } from './values/lanes';
