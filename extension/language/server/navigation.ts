import { SymbolKind, type DocumentSymbol, type Location, type Range } from 'vscode-languageserver/node';
import { displayName } from '../../../adapter/symbols/index';
import { cached } from '../../../adapter/symbols/lazy';
import { summaryOf } from './declarations';
import type { PtxDocument } from './document';
import type { Entry, Scope } from './scopes';
import { sourceAt } from './sources';
import { COMMENT_OR_STRING, isOpcode, wordAt } from './words';

/** Labels that compilers add for debug information alone. */
const DEBUG_LABEL = /^\$?L_*(?:tmp|func_begin|func_end)\d+$/;

export interface Use {
  readonly entry: Entry;
  /** For the `%r` of `%r<4>`, it ends with `<`. */
  readonly name: string;
  readonly range: Range;
}

export function useAt(document: PtxDocument, offset: number): Use | undefined {
  const word = wordAt(document, offset);
  if (!word || isOpcode(document, word.start, word.text)) return undefined;
  const [written] = word.text.split('.');
  const end = word.start + written.length;
  const name = /^\s*</.test(document.text.slice(end, end + 20)) ? `${written}<` : written;
  const entry = document.resolve(name, word.start);
  return entry && { entry, name, range: document.range(word.start, end) };
}

export function definition(document: PtxDocument, offset: number): Location | undefined {
  const source = sourceAt(document, offset);
  if (source) return source.location;
  const entry = useAt(document, offset)?.entry;
  const range = entry && document.rangeOf(entry);
  return range && { uri: document.uri, range };
}

/** Searches the present text of the name's scope, so it also finds what was typed since the last good parse. */
export function references(document: PtxDocument, offset: number, withDeclaration: boolean): Range[] {
  const use = useAt(document, offset);
  if (!use) return [];
  const { entry, name } = use;
  const spelling = name.replaceAll('$', '\\$').replace('<', '\\d+');
  const pattern = new RegExp(`${COMMENT_OR_STRING}|(?<![\\w$%.]|::)(${spelling})(?![\\w$])`, 'g');
  const [declared, end] = [document.present(entry.offset), document.present(entry.scope.end)];
  const found = [withDeclaration ? (document.rangeOf(entry) ?? []) : []].flat();
  const start = document.present(entry.scope.start);
  const text = document.text.slice(start, end);
  for (const { 1: written, index } of text.matchAll(pattern)) {
    const at = start + index;
    if (!written || at === declared || document.resolve(written, at) !== entry) continue;
    if (!isOpcode(document, at, written)) found.push(document.range(at, at + written.length));
  }
  return found;
}

/** An editor asks for the outline after every edit, and Thrust's names are slow to demangle. */
const sourceNames = new WeakMap<PtxDocument, Map<string, string>>();

function sourceName(document: PtxDocument, symbol: string): string {
  const names = cached(sourceNames, document, () => new Map<string, string>());
  // A copy, since a piece of a text keeps all of that text alive.
  return names.get(symbol) ?? cached(names, structuredClone(symbol), () => displayName(structuredClone(symbol)));
}

function kindOf({ declaration }: Entry): SymbolKind {
  if (declaration.kind === 'function') return SymbolKind.Function;
  if (declaration.kind !== 'variable') return SymbolKind.Key;
  return declaration.space === 'const' ? SymbolKind.Constant : SymbolKind.Variable;
}

/** Registers and the arguments of calls would bury the rest. */
function symbolsIn(document: PtxDocument, scope: Scope, depth: number): DocumentSymbol[] {
  const listed = [...scope.entries.values()].filter(({ declaration }) =>
    declaration.kind === 'variable'
      ? declaration.space !== 'param' || depth === 1
      : declaration.kind !== 'register' && !DEBUG_LABEL.test(declaration.name),
  );
  const symbols = listed.flatMap((entry): DocumentSymbol[] => {
    const { declaration, own } = entry;
    const selectionRange = document.rangeOf(entry);
    if (!selectionRange) return [];
    const range = own ? document.range(document.present(own.start), document.present(own.end + 1)) : selectionRange;
    const name =
      declaration.kind === 'variable' && depth === 1 ? declaration.name : sourceName(document, declaration.name);
    const children = own && symbolsIn(document, own, 1);
    return [{ name, detail: summaryOf(declaration), kind: kindOf(entry), range, selectionRange, children }];
  });
  return depth === 0 ? symbols : [...symbols, ...scope.inner.flatMap((inner) => symbolsIn(document, inner, depth + 1))];
}

export function outline(document: PtxDocument): DocumentSymbol[] {
  return symbolsIn(document, document.names, 0);
}
