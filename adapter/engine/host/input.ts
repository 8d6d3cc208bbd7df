import { readFileSync } from 'node:fs';

const LOOK_MS = 250;
/** The number of `read`, and its first argument, as Linux shows a call that is waiting. */
const READS_INPUT = process.arch === 'arm64' ? '63 0x0 ' : '0 0x0 ';

/** Calls `waiting` once, when a process is found blocked on its standard input. Gives the way to stop looking. */
export function watchForInput(pid: () => number, waiting: () => void): () => void {
  const timer = setInterval(() => {
    try {
      if (!readFileSync(`/proc/${pid()}/syscall`, 'latin1').startsWith(READS_INPUT)) return;
      waiting();
    } catch {
      // The process has ended, or we may not look.
    }
    clearInterval(timer);
  }, LOOK_MS).unref();
  return () => clearInterval(timer);
}
