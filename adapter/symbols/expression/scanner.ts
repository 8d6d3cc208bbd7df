import { Problem } from './error';

const SPACE = /\s*/y;
const PUNCTUATOR = /<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||::|[-+*/%&|^<>=!]=|[^]/uy;
const PACK_INDEX = /#\d+/y;
export const IDENTIFIER = /[\p{ID_Start}_$][\p{ID_Continue}$]*/uy;

/** C++'s other spellings of its operators. */
const WORDS = new Map(
  Object.entries({
    ...{ and: '&&', or: '||', not: '!', not_eq: '!=', bitand: '&', bitor: '|', xor: '^', compl: '~' },
    ...{ and_eq: '&=', or_eq: '|=', xor_eq: '^=' },
  }),
);

/** Reads an expression on demand, since what `%` and `<` begin depends on where they stand. */
export class Scanner {
  /** Always past any white space. */
  at = 0;

  constructor(readonly text: string) {
    this.skip(0);
  }

  get done(): boolean {
    return this.at >= this.text.length;
  }

  /** The next operator or bracket, or else one character. */
  get punctuator(): string {
    return WORDS.get(this.peek(IDENTIFIER) ?? '') ?? this.peek(PUNCTUATOR) ?? '';
  }

  /** `pattern` must be sticky. */
  peek(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    return pattern.exec(this.text)?.[0];
  }

  take(pattern: RegExp): string | undefined {
    const found = this.peek(pattern);
    if (found !== undefined) this.skip(found.length);
    return found;
  }

  skip(length: number): void {
    this.at += length;
    this.at += this.peek(SPACE)!.length;
  }

  accept(punctuator: string): boolean {
    const found = this.punctuator === punctuator;
    if (found) this.skip((this.peek(IDENTIFIER) ?? punctuator).length);
    return found;
  }

  expect(punctuator: string): void {
    if (!this.accept(punctuator)) this.fail(`'${punctuator}'`);
  }

  fail(expected: string): never {
    const found = this.done ? 'the expression ends' : `found '${this.peek(/[\w.]+/y) ?? this.punctuator}'`;
    throw new Problem(`Expected ${expected}, but ${found}`, this.at);
  }

  /** A name with its namespaces. */
  qualifiedName(): string | undefined {
    let name = this.accept('::') ? '::' : '';
    for (;;) {
      const part = this.take(IDENTIFIER);
      if (part === undefined) return name ? this.fail('a name') : undefined;
      name += part;
      if (!this.accept('::')) return name + (this.take(PACK_INDEX) ?? '');
      name += '::';
    }
  }
}
