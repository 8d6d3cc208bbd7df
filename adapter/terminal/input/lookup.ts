import type { Command, Topic } from '../command';
import type { Arguments } from './arguments';

/** A word that is assigned to, as in `set v = 1`, is a variable and not an abbreviation. */
const SUBCOMMAND = /^[a-z][\w-]*(?!\S)(?!\s*[-+*/%&|^]?=)/;
/** Elsewhere a hyphen starts the arguments, as in `list-`. */
const COMMAND = /^(?:reverse-|who-|[a-z])\w*/i;

export function lastWord({ name }: Command): string {
  return name.slice(name.lastIndexOf(' ') + 1);
}

/** Finds commands by the words that users type. */
export class CommandTable {
  readonly all: readonly Command[];

  constructor(readonly topics: readonly Topic[]) {
    this.all = topics.flatMap(({ commands }) => commands);
  }

  under(parent: Command | undefined): Command[] {
    const prefix = parent ? `${parent.name} ` : '';
    return this.all.filter((command) => command.name === prefix + lastWord(command));
  }

  /** Takes the command's name from the line. */
  find(args: Arguments): Command {
    const [word] = args.expect(COMMAND, 'a command. "help" lists them');
    let command =
      this.choose(undefined, word, args) ?? args.reject(`There is no command "${word}". "help" lists them.`);
    for (;;) {
      const [next] = SUBCOMMAND.exec(args.remaining) ?? [];
      if (!next || this.matching(command, next).length === 0) return command;
      args.take(SUBCOMMAND);
      command = this.choose(command, next, args) ?? command;
    }
  }

  private choose(parent: Command | undefined, word: string, args: Arguments): Command | undefined {
    const found = this.matching(parent, word);
    if (found.length > 1) args.reject(`"${word}" is ambiguous: ${found.map(lastWord).join(', ')}.`);
    return found[0];
  }

  private matching(parent: Command | undefined, word: string): Command[] {
    const having = (test: (spelling: string) => boolean): Command[] =>
      this.under(parent).filter((command) => [lastWord(command), ...(command.aliases ?? [])].some(test));
    const exact = having((spelling) => spelling === word);
    return exact.length > 0 ? exact : having((spelling) => spelling.startsWith(word));
  }
}
