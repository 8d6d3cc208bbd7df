import { statSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { DocumentLink, Location } from 'vscode-languageserver/node';
import { sourcePath } from '../../../adapter/symbols/lines/paths';
import type { PtxDocument } from './document';
import { COMMENT_OR_STRING } from './words';

/** An editor asks for every link after each change. Past this many, Go to Definition still follows a `.loc`. */
const MOST_LINKS = 10_000;
const DIRECTIVE = String.raw`(\.loc|inlined_at)[ \t]+((\d+)[ \t]+(\d+)[ \t]+(\d+))|\.file[ \t]+(\d+)[ \t]+("(?:[^"\\\r\n]|\\.)*")`;

/** The numbers of a `.loc`, or the path of a `.file`, and where they lead. */
interface Mention {
  readonly start: number;
  readonly end: number;
  readonly file: number;
  /** 0 in a `.file`. */
  readonly line: number;
  readonly column: number;
}

function* mentionsIn(text: string, base: number): Generator<Mention> {
  for (const match of text.matchAll(new RegExp(`${COMMENT_OR_STRING}|${DIRECTIVE}`, 'g'))) {
    const [all, isLoc, numbers, file, line, column, declared, quoted] = match;
    const end = base + match.index + all.length;
    if (declared) yield { start: end - quoted.length, end, file: +declared, line: 0, column: 0 };
    else if (isLoc && +line > 0) yield { start: end - numbers.length, end, file: +file, line: +line, column: +column };
  }
}

/** Undefined unless it is a plain file on this machine. */
function pathOf({ uri, files }: PtxDocument, file: number): string | undefined {
  const written = files.get(file);
  try {
    // PTX that was compiled for viewing has another scheme, but the path of its source's folder.
    const own = uri.startsWith('untitled:') ? '' : fileURLToPath(uri.replace(/^(?!file:)[\w-]+:/, 'file://'));
    const path = written && sourcePath(written, own);
    return path && statSync(path).isFile() ? path : undefined;
  } catch {
    return undefined;
  }
}

export interface Source {
  readonly path: string;
  /** 0 for the file as a whole. */
  readonly line: number;
  readonly location: Location;
}

export function sourceAt(document: PtxDocument, offset: number): Source | undefined {
  const { line: row } = document.lines.positionAt(offset);
  const [from, to] = [row, row + 1].map((line) => document.lines.offsetAt({ line, character: 0 }));
  const mentions = [...mentionsIn(document.text.slice(from, to), from)];
  const mention = mentions.find(({ start, end }) => start <= offset && offset <= end);
  const path = mention && pathOf(document, mention.file);
  if (!path) return undefined;
  const { line, column } = mention;
  const start = { line: Math.max(line - 1, 0), character: Math.max(column - 1, 0) };
  return { path, line, location: { uri: pathToFileURL(path).href, range: { start, end: start } } };
}

export function links(document: PtxDocument): DocumentLink[] {
  const paths = new Map([...document.files.keys()].map((file) => [file, pathOf(document, file)]));
  const mentions = [...mentionsIn(document.text, 0)].filter(({ file }) => paths.get(file));
  return mentions
    .filter(({ line }) => line === 0 || mentions.length <= MOST_LINKS)
    .map(({ start, end, file, line, column }) => ({
      range: document.range(start, end),
      target: pathToFileURL(paths.get(file)!).href + (line > 0 ? `#L${line},${Math.max(column, 1)}` : ''),
      tooltip: 'Open the source',
    }));
}
