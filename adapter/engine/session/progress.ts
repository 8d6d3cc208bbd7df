/** Shorter work is not worth announcing. */
const DELAY_MS = 1000;
const UPDATE_MS = 250;

/** Reports work once it has gone on for a while, and then its end. It reports nothing about quick work. */
export class Progress {
  private dueAt = Infinity;
  private shown = false;

  constructor(private readonly report: (message: string | undefined) => void) {}

  begin(): void {
    this.dueAt = performance.now() + DELAY_MS;
  }

  /** Call it often while the work goes on. */
  update(describe: () => string): void {
    const now = performance.now();
    if (now < this.dueAt) return;
    this.dueAt = now + UPDATE_MS;
    this.shown = true;
    this.report(describe());
  }

  end(): void {
    this.dueAt = Infinity;
    if (this.shown) this.report(undefined);
    this.shown = false;
  }

  /** For work that happens in another process, and so cannot call `update`. */
  async during<T>(work: Promise<T>, describe: () => string): Promise<T> {
    this.begin();
    const timer = setInterval(() => this.update(describe), UPDATE_MS / 2);
    try {
      return await work;
    } finally {
      clearInterval(timer);
      this.end();
    }
  }
}
