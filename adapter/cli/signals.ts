import { constants } from 'node:os';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Lets work wind down when we are told to end. A second signal of the same kind ends us at once. */
export class Interruption {
  /** The status that a shell would report, once a signal has come. */
  status: number | undefined;

  constructor(
    private readonly stop: () => void,
    signals: readonly NodeJS.Signals[] = ENDING_SIGNALS,
  ) {
    for (const signal of signals) process.once(signal, () => this.raise(signal));
  }

  raise(signal: NodeJS.Signals): void {
    this.status ??= 128 + constants.signals[signal];
    this.stop();
  }
}
