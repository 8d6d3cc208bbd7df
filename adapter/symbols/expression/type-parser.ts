import type { StateSpace } from '../../../emulator/index';
import { Problem } from './error';
import type { Scanner } from './scanner';
import type { TypeSyntax } from './syntax';

const QUALIFIER = /(?:const|volatile|__restrict__|__restrict|struct|class|union|enum)\b/y;
const BUILT_IN_WORD = /(?:unsigned|signed|short|long|int|char|float|double|bool|void|__int128)\b/y;
const SPACES = new Map<string, StateSpace | undefined>([
  ...(['global', 'shared', 'local', 'const', 'param'] as const).map((space) => [`@${space}`, space] as const),
  ['@constant', 'const'],
  ['@parameter', 'param'],
  ['@generic', undefined],
]);

function skipQualifiers(scanner: Scanner): void {
  while (scanner.take(QUALIFIER));
}

function parseSpace(scanner: Scanner): StateSpace | undefined {
  const { at } = scanner;
  const word = scanner.take(/@\w+/y);
  if (word && !SPACES.has(word))
    throw new Problem(`'${word}' is not a memory space. Use @global, @shared, @local, @constant or @parameter`, at);
  return word ? SPACES.get(word) : undefined;
}

/** The text from a `<` to the `>` that closes it, if it can be template arguments. */
function templateArguments(scanner: Scanner): string {
  const text = scanner.peek(/<[-\w\s:,*&<>[\]]*/y) ?? '';
  for (let i = 0, depth = 0; i < text.length; i++) {
    if (text[i] === '<') depth++;
    if (text[i] === '>' && --depth === 0) {
      scanner.skip(i + 1);
      return text.slice(0, i + 1);
    }
  }
  return '';
}

function parseName(scanner: Scanner): string | undefined {
  const words: string[] = [];
  for (let word; (word = scanner.take(BUILT_IN_WORD)); skipQualifiers(scanner)) words.push(word);
  if (words.length > 0) return words.join(' ');
  const name = scanner.qualifiedName();
  return name && name + templateArguments(scanner);
}

function parsePointers(scanner: Scanner): ('*' | '&')[] {
  const signs: ('*' | '&')[] = [];
  for (skipQualifiers(scanner); scanner.accept('*'); skipQualifiers(scanner)) signs.push('*');
  return scanner.accept('&') ? [...signs, '&'] : signs;
}

function parseDerivations(scanner: Scanner): TypeSyntax['derivations'] {
  const inner = parsePointers(scanner);
  const outer = [...(scanner.take(/\([\s*]*[*&]\s*\)/y)?.match(/[*&]/g) ?? [])] as ('*' | '&')[];
  const lengths: number[] = [];
  for (let bound; (bound = scanner.take(/\[\s*\d+\s*\]/y));) lengths.unshift(Number(bound.slice(1, -1)));
  return [...inner, ...lengths, ...outer];
}

/** Reads what could be a type. The caller decides whether it is one. */
export function parseType(scanner: Scanner): TypeSyntax | undefined {
  skipQualifiers(scanner);
  const space = parseSpace(scanner);
  skipQualifiers(scanner);
  const { at } = scanner;
  const name = parseName(scanner);
  return name === undefined ? undefined : { at, name, space, derivations: parseDerivations(scanner) };
}
