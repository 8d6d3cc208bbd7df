import { setFlagsFromString } from 'node:v8';

/**
 * History drops its oldest launches as fast as it records new ones. V8 would let that garbage pile up to three times
 * what is live, which takes a session far past its `historyBudget`.
 */
export function keepHeapTight(): void {
  setFlagsFromString('--heap-growing-percent=75');
}
