import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface, type CompleterResult, type Interface } from 'node:readline';
import { isatty } from 'node:tty';
import type { Completion } from '../terminal/index';

export const PROMPT = '(warpstep) ';
const HISTORY_LINES = 1000;
const HISTORY_FILE = join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'warpstep', 'history');

/** Newest first, as readline keeps it. */
function loadHistory(): string[] {
  try {
    return readFileSync(HISTORY_FILE, 'utf8').split('\n').filter(Boolean).reverse();
  } catch {
    return [];
  }
}

function saveHistory(history: readonly string[]): void {
  try {
    mkdirSync(dirname(HISTORY_FILE), { recursive: true });
    writeFileSync(HISTORY_FILE, `${history.toReversed().join('\n')}\n`, { mode: 0o600 });
  } catch {
    // A home folder that cannot be written costs only the history.
  }
}

/** Lines from standard input: with a prompt, editing, history and completion if a person is typing them. */
export class Prompt {
  static readonly interactive = isatty(0) && isatty(1);
  private readonly editor: Interface;
  private readonly lines: AsyncIterator<string>;
  private closed = false;
  private reading = false;

  constructor(complete: (line: string) => Completion, interrupt: () => void) {
    const { interactive } = Prompt;
    this.editor = createInterface({
      input: process.stdin,
      output: interactive ? process.stdout : undefined,
      prompt: PROMPT,
      history: interactive ? loadHistory() : [],
      historySize: HISTORY_LINES,
      crlfDelay: Infinity,
      completer(line: string): CompleterResult {
        const { start, names } = complete(line);
        return [[...names], line.slice(start)];
      },
    });
    this.editor.on('SIGINT', interrupt).on('history', saveHistory);
    this.editor.on('close', () => (this.closed = true));
    this.lines = this.editor[Symbol.asyncIterator]();
  }

  /** Undefined at the end of the input. */
  async read(): Promise<string | undefined> {
    this.listen(true);
    const { done, value } = await this.lines.next();
    this.listen(false);
    if (done && Prompt.interactive) process.stdout.write('\n');
    return done ? undefined : value;
  }

  /** Throws away the line that is being typed. */
  clear(): void {
    if (!this.reading) return;
    this.editor.write(null, { ctrl: true, name: 'e' });
    process.stdout.write('^C\n');
    this.editor.write(null, { ctrl: true, name: 'u' });
  }

  close(): void {
    this.editor.close();
  }

  /** While a command runs, the terminal holds what is typed, and its Ctrl-C throws that away. */
  private listen(reading: boolean): void {
    this.reading = reading;
    if (this.closed || !Prompt.interactive) return;
    process.stdin.setRawMode(reading);
    if (reading) this.editor.prompt(true);
    else this.editor.pause();
  }
}
