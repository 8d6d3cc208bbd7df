import { setImmediate } from 'node:timers/promises';

/** Lets the event loop make one whole poll, which delivers all that the program has written so far. */
export async function drainOutput(): Promise<void> {
  await setImmediate();
  await setImmediate();
}
