import { memberNames } from '../types';
import { pointee } from './access';
import type { Compiler } from './compile';
import { attempt } from './error';

const WORD_AT_END = /(?:(?<![\w)\]]\s*)%)?[\p{ID_Continue}$]*(?:::[\p{ID_Continue}$]*)*$/u;

/** Where the operand that ends a text begins: in `1 + a[i].b`, at `a`. */
function operandStart(text: string): number {
  let [start, depth] = [text.length, 0];
  for (; start > 0; start--) {
    const character = text[start - 1];
    if (')]'.includes(character)) depth++;
    else if ('(['.includes(character) && depth > 0) depth--;
    else if (text.endsWith('->', start)) start--;
    else if (depth === 0 && !/[\p{ID_Continue}$.:]/u.test(character)) break;
  }
  return text[start - 1] === '%' && !/[\w)\]]\s*$/.test(text.slice(0, start - 1)) ? start - 1 : start;
}

function membersBefore(text: string, compiler: Compiler): string[] | undefined {
  return attempt(() => {
    const parent = compiler.compile(compiler.parse(text.slice(operandStart(text))));
    return memberNames((parent.type.kind === 'struct' ? parent : pointee(parent)).type);
  });
}

/** Longer than any name, and short enough for the search from the end to be quick. */
const WINDOW = 500;

export function complete(
  text: string,
  compiler: Compiler,
  allNames: () => string[],
): { start: number; names: string[] } {
  const [word] = WORD_AT_END.exec(text.slice(-WINDOW))!;
  const start = text.length - word.length;
  const parent = /^([^]*)(?:\.|->)$/.exec(text.slice(0, start).trimEnd())?.[1];
  const names = parent === undefined ? allNames() : (membersBefore(parent.trimEnd(), compiler) ?? []);
  return { start, names: [...new Set(names.filter((name) => name.startsWith(word)))] };
}
