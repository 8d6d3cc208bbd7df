import { ExpressionError } from '../../engine/index';
import { UserError } from '../../errors';

/** What is left of a command line. Its errors point at the place. */
export class Arguments {
  /** Where the text that was last taken begins. */
  private taken = 0;
  private at = 0;

  constructor(private readonly line: string) {
    this.advance(0);
  }

  get remaining(): string {
    return this.line.slice(this.at).trimEnd();
  }

  get done(): boolean {
    return this.remaining === '';
  }

  /** Takes what a pattern matches here, if it does. The pattern must start with `^`. */
  take(pattern: RegExp): RegExpExecArray | undefined {
    const match = pattern.exec(this.remaining) ?? undefined;
    if (match) this.advance(match[0].length);
    return match;
  }

  keyword(word: string): boolean {
    return this.take(new RegExp(`^${word}(?![\\w-])`)) !== undefined;
  }

  expect(pattern: RegExp, what: string): RegExpExecArray {
    return this.take(pattern) ?? this.fail(`Expected ${what}.`);
  }

  number(what: string): number {
    return Number(this.expect(/^\d{1,15}(?![\w.])/, what)[0]);
  }

  /** The number that is all that remains, if anything does. */
  lastNumber(what: string): number | undefined {
    const number = this.done ? undefined : this.number(what);
    this.end();
    return number;
  }

  /** The rest of the line as numbers and ranges, such as `1 3-5`. `check` throws for a number that names nothing. */
  numbers(what: string, check: (number: number) => unknown): number[] {
    const numbers = new Set<number>();
    while (!this.done) for (const number of this.range(what, check)) numbers.add(number);
    return [...numbers];
  }

  range(what: string, check: (number: number) => unknown): number[] {
    const [, first, last = first] = this.expect(/^(\d{1,15})(?:-(\d{1,15}))?(?:,|(?!\S))/, what);
    if (Number(last) < Number(first)) this.reject('A range goes from its lowest number to its highest.');
    const numbers: number[] = [];
    for (let number = Number(first); number <= Number(last); number++) {
      this.blaming(() => check(number));
      numbers.push(number);
    }
    return numbers;
  }

  rest(what: string): string {
    return this.expect(/^.+/s, what)[0];
  }

  end(): void {
    if (!this.done) this.fail('This is more than the command takes.');
  }

  /** Points at what comes next. */
  fail(message: string): never {
    throw this.error(message, this.at);
  }

  /** Points at what was last taken. */
  reject(message: string): never {
    throw this.error(message, this.taken);
  }

  /** Lays a refusal at what was last taken. */
  blaming<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (error instanceof UserError && !(error instanceof ExpressionError)) this.reject(error.message);
      throw error;
    }
  }

  private advance(length: number): void {
    this.taken = this.at;
    this.at = this.line.length - this.line.slice(this.at + length).trimStart().length;
  }

  private error(message: string, at: number): UserError {
    return new UserError(`${message}\n${this.line.replace(/\s/g, ' ').trimEnd()}\n${' '.repeat(at)}^`);
  }
}
