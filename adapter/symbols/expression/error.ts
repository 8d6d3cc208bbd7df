import { UserError } from '../../errors';

/** Something wrong with an expression, before it is joined to the expression's text. */
export class Problem extends Error {
  constructor(
    message: string,
    /** The offset in the text, if the problem has one place. */
    public at?: number,
  ) {
    super(message);
  }
}

/** A value that cannot be known. */
export class Unknown extends Problem {
  constructor(
    message: string,
    /** What a list of variables shows in place of the value. */
    readonly brief: string,
  ) {
    super(message);
  }
}

export class ExpressionError extends UserError {
  /** The expression, and under it a caret at the place. Empty if the problem has no one place. */
  readonly pointer: string;

  constructor({ message, at }: Problem, text: string) {
    super(at === undefined ? message : `${message} (column ${at + 1})`);
    this.pointer = at === undefined ? '' : `${text.replace(/\s/g, ' ')}\n${' '.repeat(at)}^`;
  }
}

/** What to throw at the edge of this layer. */
export function explained(error: unknown, text: string): unknown {
  return error instanceof Problem ? new ExpressionError(error, text) : error;
}

export function explaining<T>(text: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw explained(error, text);
  }
}

/** The result of some work, or undefined if it meets a problem. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Problem) return undefined;
    throw error;
  }
}
