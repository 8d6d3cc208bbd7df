import { INSTRUCTIONS } from '../reference/instructions';
import type { PtxDocument } from './document';

/** A name or directive, with its dotted parts. */
export interface Word {
  readonly text: string;
  readonly start: number;
  /** Nothing but a label or a guard stands between it and the start of its line or statement. */
  readonly leads: boolean;
}

/** A comment that is never closed runs to the end. */
export const COMMENT_OR_STRING = String.raw`//.*|/\*[^]*?(?:\*/|$)|"(?:[^"\\\r\n]|\\.)*"?`;
/** More than any name or guard, and far less than the line of a large initialiser. */
const REACH = 20_000;
const IN_WORD = /[\w$%.]/;
const LEAD = /(?:^|[;{}:]|\*\/)\s*(?:@!?[\w$%]+\s+)?$/;

function isCode(text: string, offset: number): boolean {
  const pattern = new RegExp(COMMENT_OR_STRING, 'g');
  for (let match; (match = pattern.exec(text)) && match.index < offset;) {
    const endsLine = match[0].startsWith('//') && pattern.lastIndex === offset;
    if (pattern.lastIndex > offset || endsLine) return false;
  }
  return true;
}

function leads(text: string, start: number): boolean {
  return LEAD.test(/.*$/.exec(text.slice(Math.max(0, start - 200), start))![0]);
}

/** The word that touches an offset, which may be empty. Undefined in a comment or a string. */
export function wordAt({ text }: PtxDocument, offset: number): Word | undefined {
  if (!isCode(text, offset)) return undefined;
  const inWord = (at: number): boolean =>
    IN_WORD.test(text[at] ?? '') || text.startsWith('::', at) || (at > 0 && text.startsWith('::', at - 1));
  let [start, end] = [offset, offset];
  while (offset - start < REACH && inWord(start - 1)) start--;
  while (end - offset < REACH && inWord(end)) end++;
  return { text: text.slice(start, end), start, leads: leads(text, start) };
}

/** Mnemonics are not reserved: `min` may be a register, and `exit` a label. */
export function isOpcode({ text }: PtxDocument, start: number, word: string): boolean {
  if (!INSTRUCTIONS.has(word.split('.')[0]) || !leads(text, start)) return false;
  return !/^\s*[,:)}]/.test(text.slice(start + word.length, start + word.length + 200));
}

/** The dotted part of a word that an offset is in, without its dot. The first has index 0, and is empty in a directive. */
export function partAt({ text, start }: Word, offset: number): { name: string; start: number; index: number } {
  const parts = text.split('.');
  const index = text.slice(0, offset - start + 1).split('.').length - 1;
  return { name: parts[index], start: start + parts.slice(0, index).join('.').length, index };
}
