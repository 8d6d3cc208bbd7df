import type { Context } from './context';
import type { Arguments } from './input/arguments';

export interface Command {
  /** The words that name it. Without the last one, they name another command or none. */
  readonly name: string;
  /** Stand-ins for the last word, beyond the abbreviations that are unambiguous anyway. */
  readonly aliases?: readonly string[];
  readonly usage?: string;
  /** In Markdown, for `help` and the manual. The first sentence stands alone in lists. */
  readonly help: string;
  /** What Tab offers after the name. */
  readonly takes?: 'expression' | 'location' | 'command';
  /** What Enter does next: the same line again, or the command with no arguments, which goes on where it left off. */
  readonly repeats?: 'line' | 'name';
  /** It runs the program or moves the focus, so it cannot be applied to each lane. */
  readonly moves?: boolean;
  /** Throws at once if it is refused. Gives a promise only if it has set the program going. */
  run(args: Arguments, context: Context): void | Promise<void>;
}

export interface Topic {
  readonly title: string;
  readonly commands: readonly Command[];
}
