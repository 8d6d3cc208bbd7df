import type { Arguments } from './arguments';

const WORD = /^(?:[^\s'"\\<>|]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/;

/** Inside double quotes, a backslash escapes only a quote or itself. */
const unescaped = (text: string): string => text.replace(/\\(["\\])/g, '$1');

export function takeQuoted(args: Arguments, what: string): string {
  return unescaped(args.expect(/^"((?:[^"\\]|\\.)*)"/, what)[1]);
}

/** Quotes and backslashes group as in a shell, but nothing is expanded. */
export function takeWords(args: Arguments, upToInput = false): string[] {
  const words = [];
  while (!args.done && !(upToInput && args.remaining.startsWith('<'))) {
    if (/^[<>|]/.test(args.remaining)) args.fail('The program cannot be redirected like this. Quote it to pass it on.');
    const [word] = args.expect(WORD, 'a closing quote for this');
    words.push(
      word.replace(
        /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/g,
        (_, escaped?: string, single?: string, double = '') => escaped ?? single ?? unescaped(double),
      ),
    );
  }
  return words;
}
