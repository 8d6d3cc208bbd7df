/** A list that names its items, as in `[frame={…},frame={…}]`, loses the names. */
type Item = string | Item[] | Fields;

export interface Fields {
  readonly [name: string]: Item | undefined;
}

/** One line from gdb's machine interface. */
export type MiRecord =
  /** The answer to a command (`^`), a change of state (`*`) or a notice (`=`). */
  | { readonly sign: '^' | '*' | '='; readonly token?: number; readonly kind: string; readonly fields: Fields }
  /** What a console command prints. */
  | { readonly sign: '~'; readonly text: string };

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', a: '\x07', b: '\b', f: '\f', e: '\x1b', v: '\v' };

/** Makes any text one argument of a command. */
export function quote(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replace(/(?=\p{ASCII})\p{Cc}/gu, (sign) => `\\${octal(sign)}`)}"`;
}

function octal(sign: string): string {
  return sign.charCodeAt(0).toString(8).padStart(3, '0');
}

class Reader {
  constructor(
    private readonly line: string,
    private at: number,
  ) {}

  /** Up to the end of the line, or just past a closing bracket. */
  entries(): [name: string, item: Item][] {
    const entries: [string, Item][] = [];
    while (this.at < this.line.length && !this.take(/[\]}]/y)) {
      entries.push([this.take(/,?(?:([\w-]+)=)?/y)![1] ?? '', this.item()]);
    }
    return entries;
  }

  item(): Item {
    const opening = this.line[this.at++];
    if (opening === '{') return Object.fromEntries(this.entries());
    if (opening === '[') return this.entries().map(([, item]) => item);
    const start = this.at;
    while (this.at < this.line.length && this.line[this.at] !== '"') this.at += this.line[this.at] === '\\' ? 2 : 1;
    const bytes = this.line
      .slice(start, this.at++)
      .replace(/\\(?:([0-7]{3})|(.))/g, (_, code?: string, sign = '') =>
        code ? String.fromCharCode(parseInt(code, 8)) : (ESCAPES[sign] ?? sign),
      );
    return Buffer.from(bytes, 'latin1').toString();
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.line);
    if (match) this.at = pattern.lastIndex;
    return match;
  }
}

/** `line` holds a byte in each character. Undefined for a prompt, a log line and the like. */
export function parseRecord(line: string): MiRecord | undefined {
  if (line.startsWith('~"')) return { sign: '~', text: new Reader(line, 1).item() as string };
  const [head, token, sign, kind] = /^(\d*)([*=^])([\w-]+)/.exec(line) ?? [];
  if (!head) return undefined;
  const fields = Object.fromEntries(new Reader(line, head.length).entries());
  return { sign: sign as '^' | '*' | '=', token: token ? Number(token) : undefined, kind, fields };
}
