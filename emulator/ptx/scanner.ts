import { PtxError } from './error';
import type { Position } from './syntax';

export type TokenKind = 'word' | 'directive' | 'number' | 'string' | 'punctuation' | 'end';

/** Where a scanner can start again. */
export interface Bookmark {
  readonly offset: number;
  readonly line: number;
  readonly lineStart: number;
}

/** Keeps recursive descent far from the end of the JavaScript stack. */
const MAX_NESTING = 200;

const NEWLINE = 10;
const QUOTE = 34;
const PERCENT = 37;
const STAR = 42;
const DOT = 46;
const SLASH = 47;
const COLON = 58;
const BYTE_ORDER_MARK = 0xfeff;

const IN_NAME = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w$]/.test(String.fromCharCode(code))));
const NUMBER = /0[xXfFdDbB]\w*|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\w*/y;
const STRING = /"(?:[^"\\\n]|\\.)*"/y;
const PUNCTUATION = /<<|>>|[<>=!]=|&&|\|\||[-+*/%&|^~!?:<>=@(){}[\],;]/y;
const SINGLE = new Set([...',;[]{}()+-@:'].map((text) => text.charCodeAt(0)));

const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const inName = (code: number): boolean => code < 128 && IN_NAME[code] === 1;

/** Reads one token ahead. The token lives in the scanner's fields, since a large module has millions. */
export class Scanner implements Position {
  kind: TokenKind = 'end';
  token = '';
  line: number;
  column = 1;
  private offset: number;
  private lineStart: number;
  private nesting = 0;

  constructor(
    private readonly text: string,
    private readonly file: string,
    from?: Bookmark,
  ) {
    this.offset = from?.offset ?? Number(text.charCodeAt(0) === BYTE_ORDER_MARK);
    this.line = from?.line ?? 1;
    this.lineStart = from?.lineStart ?? this.offset;
    this.advance();
  }

  get position(): Position {
    return { line: this.line, column: this.column };
  }

  fail(message: string, position: Position = this): never {
    throw new PtxError(message, this.file, position);
  }

  expected(what: string): never {
    const found = this.kind === 'end' ? 'the end of the file' : `'${this.token.slice(0, 60)}'`;
    this.fail(`expected ${what}, but found ${found}`);
  }

  at(token: string): boolean {
    return this.token === token;
  }

  sees(kind: TokenKind): boolean {
    return this.kind === kind;
  }

  accept(token: string): boolean {
    if (this.token !== token) return false;
    this.advance();
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.expected(`'${token}'`);
  }

  take(kind: TokenKind, what: string): string {
    if (this.kind !== kind) this.expected(what);
    const token = this.token;
    this.advance();
    return token;
  }

  /** One item or more, with commas between them. */
  list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(',')) items.push(item());
    return items;
  }

  nested<T>(parse: () => T): T {
    if (++this.nesting > MAX_NESTING) this.fail(`this is nested more than ${MAX_NESTING} levels deep`);
    const result = parse();
    this.nesting--;
    return result;
  }

  skipStatement(): void {
    while (!this.accept(';')) {
      if (this.kind === 'end') this.expected("';'");
      this.advance();
    }
  }

  /** Passes over the braces of a section without reading its data, which is most of a debug build. */
  skipBraces(): Bookmark {
    if (!this.at('{')) this.expected("'{'");
    const opening = this.position;
    const inside = { offset: this.offset, line: this.line, lineStart: this.lineStart };
    const stop = /[}/]/g;
    for (;;) {
      stop.lastIndex = this.offset;
      if (!stop.test(this.text)) this.fail("this '{' is never closed", opening);
      this.moveTo(stop.lastIndex - 1);
      if (this.text.charCodeAt(this.offset) !== SLASH) break;
      if (!this.skipComment()) this.offset++;
    }
    this.offset++;
    this.advance();
    return inside;
  }

  advance(): void {
    const code = this.skipSpace();
    const { text, offset } = this;
    const next = text.charCodeAt(offset + 1);
    this.column = offset - this.lineStart + 1;
    if (SINGLE.has(code)) this.finish('punctuation', offset + 1);
    else if (isDigit(code) || (code === DOT && isDigit(next))) this.match('number', NUMBER);
    else if (inName(code) || (code === PERCENT && inName(next))) this.finish('word', this.endOfWord(offset + 1));
    else if (code === DOT && inName(next)) this.finish('directive', this.endOfName(offset + 1));
    else if (offset >= text.length) this.finish('end', offset);
    else if (code === QUOTE) this.match('string', STRING);
    else this.match('punctuation', PUNCTUATION);
  }

  private finish(kind: TokenKind, end: number): void {
    this.kind = kind;
    this.token = this.text.slice(this.offset, end);
    this.offset = end;
  }

  private match(kind: TokenKind, pattern: RegExp): void {
    pattern.lastIndex = this.offset;
    if (pattern.test(this.text)) return this.finish(kind, pattern.lastIndex);
    if (kind === 'string') this.fail('this string is never closed');
    const code = this.text.codePointAt(this.offset)!;
    if (code === 35) this.fail("PTX with '#' directives must go through the C preprocessor first");
    if (code < 32 || code === 127 || code === 0xfffd) this.fail('this is not PTX text in ASCII or UTF-8');
    this.fail(`unexpected character '${String.fromCodePoint(code)}' (U+${code.toString(16).padStart(4, '0')})`);
  }

  private endOfName(from: number): number {
    while (inName(this.text.charCodeAt(from))) from++;
    return from;
  }

  /** A word takes in its dotted parts, as in `%tid.x` and `ld.shared::cta.u32`. */
  private endOfWord(from: number): number {
    for (;;) {
      from = this.endOfName(from);
      const code = this.text.charCodeAt(from);
      if (code === DOT) from += 1;
      else if (code === COLON && this.text.charCodeAt(from + 1) === COLON) from += 2;
      else return from;
    }
  }

  private skipSpace(): number {
    for (;;) {
      const code = this.text.charCodeAt(this.offset);
      if (code === NEWLINE) {
        this.line++;
        this.lineStart = ++this.offset;
      } else if (code === 32 || (code >= 9 && code <= 13)) this.offset++;
      else if (code !== SLASH || !this.skipComment()) return code;
    }
  }

  private skipComment(): boolean {
    const second = this.text.charCodeAt(this.offset + 1);
    if (second === SLASH) {
      const end = this.text.indexOf('\n', this.offset);
      this.offset = end < 0 ? this.text.length : end;
    } else if (second === STAR) {
      const end = this.text.indexOf('*/', this.offset + 2);
      if (end < 0)
        this.fail('this comment is never closed', { line: this.line, column: this.offset - this.lineStart + 1 });
      this.moveTo(end + 2);
    }
    return second === SLASH || second === STAR;
  }

  private moveTo(end: number): void {
    for (let at = this.offset; at < end; at++) {
      if (this.text.charCodeAt(at) !== NEWLINE) continue;
      this.line++;
      this.lineStart = at + 1;
    }
    this.offset = end;
  }
}
