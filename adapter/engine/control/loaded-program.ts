import { FAILURE_STATUS, messageOf } from '../../errors';
import type { LaunchAttributes } from '../attributes';
import type { RunResult, Session } from '../session/session';
import type { Run } from './run';
import { HOST } from './threads';

export type ProgramState = 'not started' | 'running' | 'stopped' | 'ended';

interface EndListener {
  /** What there is to say of a program that has ended by itself. */
  report(lines: string[]): void;
  ended(status: number): void;
}

/** The life of one run: it is built, started and ended, and may be reopened to look at its history. */
export class LoadedProgram {
  private built = false;
  /** Settles once the program has gone. Undefined until it starts. */
  private finished: Promise<void> | undefined;
  private over = false;
  /** Set if the program has ended by itself. */
  private status: number | undefined;

  constructor(
    private readonly attributes: LaunchAttributes,
    readonly session: Session,
    /** Undefined when the program runs without debugging. */
    readonly run: Run | undefined,
    private readonly listener: EndListener,
  ) {}

  get state(): ProgramState {
    return !this.finished ? 'not started' : this.over ? 'ended' : this.run?.stop ? 'stopped' : 'running';
  }

  /** Rejects with `UserError`, unless cancelled. */
  async build(): Promise<void> {
    try {
      await this.session.build();
      this.built = true;
    } catch (error) {
      if (!this.session.terminated) throw error;
    }
  }

  start(): void {
    if (this.built) this.finished ??= this.runToEnd();
  }

  async terminate(): Promise<void> {
    this.session.terminate();
    this.run?.end();
    await this.finished;
  }

  reopen(): void {
    const { run, status } = this;
    if (!this.over || !run || status === undefined) return;
    this.over = false;
    this.finished = run.hold({ reason: 'exit', thread: HOST }, true).then(() => this.finish(status));
  }

  private async runToEnd(): Promise<void> {
    const { session, run } = this;
    const { status, crash, notes } = await session.run().catch((error: unknown): RunResult => ({
      status: FAILURE_STATUS,
      crash: messageOf(error),
      findings: [],
      notes: [],
    }));
    await run?.host.close();
    if (!session.terminated) {
      this.listener.report([crash, ...notes].filter((line) => line !== undefined));
      // A host program can die while its kernel is running or stopped.
      session.terminate();
      this.status = status;
      if (run) run.threads.launch = undefined;
      if (run && this.attributes.stopAtExit) await run.hold({ reason: 'exit', thread: HOST });
    }
    this.finish(status);
  }

  private finish(status: number): void {
    this.run?.end();
    this.over = true;
    this.listener.ended(status);
  }
}
