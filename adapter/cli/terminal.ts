import { writeSync } from 'node:fs';
import { isatty } from 'node:tty';

const DESCRIPTORS = { stdout: 1, stderr: 2 };
const RETRY_MS = 2;
const ERASE = '\x1b[K';

type Stream = keyof typeof DESCRIPTORS;

let statusShown = false;

/**
 * Writes at once, because the program shares these descriptors and its next line must come after ours.
 * Gives false if nobody reads the stream any more.
 */
function write(stream: Stream, content: string | Uint8Array): boolean {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  for (let done = 0; done < bytes.length;) {
    try {
      done += writeSync(DESCRIPTORS[stream], bytes, done);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return false;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
  return true;
}

export function print(stream: Stream, content: string | Uint8Array): boolean {
  showStatus(undefined);
  return write(stream, content);
}

function isTerminal(stream: Stream): boolean {
  return isatty(DESCRIPTORS[stream]) && process.env.TERM !== 'dumb';
}

export function hasColour(stream: Stream): boolean {
  return isTerminal(stream) && !process.env.NO_COLOR;
}

/** Shows a passing message after the cursor, unwrapped, so that a line the program has begun is left as it is. */
export function showStatus(message: string | undefined): void {
  if (statusShown) write('stderr', ERASE);
  statusShown = message !== undefined && isTerminal('stderr');
  if (statusShown) write('stderr', `\x1b7\x1b[?7l${message}\x1b[?7h\x1b8`);
}
