import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Editor, Marked } from '../test/support/dap';

export const DEBUGGED = new Marked(join(__dirname, 'programs/debugged.cu'));
/** Linux counts a process's CPU time in hundredths of a second. */
const TICK_MS = 10;

/** Starts a new adapter, stopped at the entry of one kernel. Checks are off, so that they hide no cost. */
export async function debugging<T>(launch: object, work: (editor: Editor) => Promise<T>): Promise<T> {
  const editor = new Editor();
  try {
    await editor.debug(DEBUGGED, [], { ...launch, checks: false, stopOnEntry: true, stopAtExit: true });
    return await work(editor);
  } finally {
    await editor.close();
  }
}

/** The adapter's CPU time in milliseconds, on all its threads, from here to a stop with this reason. */
export async function timeUntil(editor: Editor, reason: string): Promise<number> {
  const cpu = (): number => {
    const [user, system] = readFileSync(`/proc/${editor.adapter.pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11);
    return TICK_MS * (Number(user) + Number(system));
  };
  const start = cpu();
  const stop = await editor.go();
  if (editor.lastStop.reason !== reason) throw new Error(`Expected a stop for ${reason}, not ${stop}.`);
  return cpu() - start;
}

/** The CPU time of the adapter's main thread, in milliseconds. */
export async function timed(editor: Editor, action: () => Promise<unknown>): Promise<number> {
  const cpu = (): number => parseInt(readFileSync(`/proc/${editor.adapter.pid}/schedstat`, 'utf8')) / 1e6;
  const start = cpu();
  await action();
  return cpu() - start;
}
