/** Comments, strings, members and qualified names come first, so that no variable is found inside one. */
const TOKEN = /\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"|(?:\.|->|::)\s*\w+|[\p{ID_Continue}$]+|\n/gu;

/** For each word of some C++, the last line that has it, counted from 0. */
export function lastMentions(text: string): Map<string, number> {
  const mentions = new Map<string, number>();
  let line = 0;
  for (const [token] of text.matchAll(TOKEN)) {
    mentions.set(token, line);
    line += token.split('\n').length - 1;
  }
  return mentions;
}
