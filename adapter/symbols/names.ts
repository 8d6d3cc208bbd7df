import { demangle, withoutFilePrefix } from '../host/index';

/** An operator's name, whose brackets open nothing, or else one character. */
const PIECES = /\boperator\b ?(?:\(\)|\[\]|<=>|<<=?|>>=?|->\*?|[<>]=?|[\w :*&]+)? ?|[^]/g;
/** Namespaces that the compiler makes for what is private to a file. */
const PRIVATE_NAMESPACES = /(?:\(anonymous namespace\)|\b_INTERNAL_\w+|\b_GLOBAL__N_\w+|\b_NV_ANON_NAMESPACE)::/g;

interface ParsedName {
  /** What `::` separates, each with its template arguments. */
  readonly parts: string[];
  /** In their parentheses, or empty. */
  readonly parameters: string;
}

/** Takes a C++ declaration apart, dropping its return type and qualifiers. */
function parse(text: string): ParsedName {
  let [parts, parameters, depth, afterName] = [[''], '', 0, false];
  for (const piece of text.replace(PRIVATE_NAMESPACES, '').match(PIECES) ?? []) {
    if (depth === 0 && piece === '(' && !/\bdecltype ?$/.test(parts.at(-1)!)) [parameters, afterName] = ['', true];
    if (depth === 0 && piece === ':') {
      if (parts.at(-1) !== '') parts.push('');
      [parameters, afterName] = ['', false];
    } else if (afterName) parameters += depth > 0 || piece === '(' ? piece : '';
    else if (depth === 0 && piece === ' ' && parts.at(-1) !== 'decltype') parts = [''];
    else parts[parts.length - 1] += piece;
    if ('<({['.includes(piece)) depth++;
    else if ('>)}]'.includes(piece)) depth = Math.max(0, depth - 1);
  }
  return { parts, parameters };
}

const parseSymbol = (symbol: string): ParsedName => parse(demangle(symbol));

export const withoutSpaces = (text: string): string => text.replace(/\s+/g, '');

/** A function or variable as the source names it, without parameters. */
export function displayName(symbol: string): string {
  const name = withoutFilePrefix(symbol);
  return name.startsWith('_Z') ? parseSymbol(name).parts.join('::') || name : name;
}

/** The namespaces, classes and functions around a name, and then the name. */
export function partsOf(symbol: string): string[] {
  return parseSymbol(symbol).parts;
}

export function lastName(symbol: string): string {
  const name = withoutFilePrefix(symbol);
  return name.startsWith('_Z') || name.includes('::') ? partsOf(name).at(-1)! : name;
}

/** Whether the parts that a user typed are the last of these. Template arguments may be left out. */
export function endsWithParts(parts: readonly string[], typed: readonly string[]): boolean {
  const skipped = parts.length - typed.length;
  const matches = (part: string, wanted: string): boolean => part === wanted || part.startsWith(`${wanted}<`);
  return skipped >= 0 && typed.every((wanted, i) => matches(withoutSpaces(parts[skipped + i]), withoutSpaces(wanted)));
}

/** Whether a user's name means this function. Namespaces, template arguments and parameters may be left out. */
export function matchesFunction(symbol: string, name: string): boolean {
  if (symbol === name) return true;
  const typed = parse(name.trim());
  // A mangled name spells out each identifier, which spares us demangling most of a large module.
  const identifier = /^(?!operator\b)\w+/.exec(typed.parts.at(-1)!)?.[0] ?? '';
  if (!symbol.includes(identifier)) return false;
  const { parts, parameters } = parseSymbol(symbol);
  if (typed.parameters && parameters && parameterKey(typed.parameters) !== parameterKey(parameters)) return false;
  return endsWithParts(parts, typed.parts);
}

/** The demangler writes `float const*` where people write `const float *`. */
function parameterKey(parameters: string): string {
  return withoutSpaces(parameters.replace(/\bconst\b|^\(void\)$|^\(\)$/g, ''));
}
