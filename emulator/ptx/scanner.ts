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

const tableOf = (pattern: RegExp): Uint8Array =>
  Uint8Array.from({ length: 128 }, (_, code) => Number(pattern.test(String.fromCharCode(code))));
const IN_NAME = tableOf(/[\w$]/);
const NUMBER = /0[xXfFdDbB]\w*|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\w*/y;
const STRING = /"(?:[^"\\\n]|\\.)*"/y;
const PUNCTUATION = /<<|>>|[<>=!]=|&&|\|\||[-+*/%&|^~!?:<>=@(){}[\],;]/y;
const SINGLE = tableOf(/[,;[\]{}()+\-@:]/);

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
    // An array that has grown keeps room for 16 more, and a module has a short list for every instruction.
    const first = item();
    if (!this.accept(',')) return [first];
    const second = item();
    if (!this.accept(',')) return [first, second];
    const items = [first, second, item()];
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

  /** One long function on local variables, because a large module spends much of its parse here. */
  advance(): void {
    const { text } = this;
    let start = this.offset;
    let code = text.charCodeAt(start);
    for (; ; code = text.charCodeAt(start)) {
      if (code === NEWLINE) {
        this.line++;
        this.lineStart = ++start;
      } else if (code === 32 || (code >= 9 && code <= 13)) start++;
      else {
        this.offset = start;
        if (code !== SLASH || !this.skipComment()) break;
        start = this.offset;
      }
    }
    this.column = start - this.lineStart + 1;
    let end = start + 1;
    let next = text.charCodeAt(end);
    if (code < 128 && SINGLE[code] === 1) this.kind = 'punctuation';
    else if (isDigit(code) || (code === DOT && isDigit(next))) {
      while (isDigit(next)) next = text.charCodeAt(++end);
      if (code === DOT || next === DOT || inName(next)) return this.match('number', NUMBER);
      this.kind = 'number';
    } else if (inName(code) || (code === PERCENT && inName(next))) {
      // A word takes in its dotted parts, as in `%tid.x` and `ld.shared::cta.u32`.
      for (; ; next = text.charCodeAt(++end)) {
        if (next === COLON && text.charCodeAt(end + 1) === COLON) end++;
        else if (next !== DOT && !inName(next)) break;
      }
      this.kind = 'word';
    } else if (code === DOT && inName(next)) {
      while (inName(next)) next = text.charCodeAt(++end);
      this.kind = 'directive';
    } else if (start >= text.length) return this.finish('end', start);
    else return code === QUOTE ? this.match('string', STRING) : this.match('punctuation', PUNCTUATION);
    this.token = text.slice(start, end);
    this.offset = end;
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
