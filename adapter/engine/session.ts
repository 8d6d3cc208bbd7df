import {
  Device,
  lowestLane,
  type Allocation,
  type Launch,
  type Module,
  type Outcome,
  type Step,
} from '../../emulator/index';
import { UserError } from '../errors';
import {
  prepare,
  type Executor,
  type Exit,
  type ProgramRequest,
  type HostAccessObserver,
  type Target,
} from '../host/index';
import { createSymbols, displayName, type Symbols } from '../symbols/index';
import type { LaunchAttributes } from './attributes';
import { describeApiFailure, describeFault, FindingLog, userFrames, withSourceNames, type Finding } from './findings';
import { pathMapper } from './path-map';
import { Progress } from './progress';
import { Slices } from './slices';

export interface SessionListener {
  /** `inherit` hands the program our own three streams, and leaves `output` only what the device prints. */
  readonly stdio: 'inherit' | 'capture';
  output(stream: 'stdout' | 'stderr', bytes: Uint8Array): void;
  /** Whole lines as the compiler wrote them. */
  diagnostics(text: string): void;
  /** Work that has taken over a second, repeated as it advances. Undefined says that it is over. */
  progress(message: string | undefined): void;
  /** The first occurrence of a finding, as it happens. Its final count is in the result of `run`. */
  finding?(finding: Finding): void;
}

export interface RunResult extends Exit {
  readonly findings: readonly Finding[];
}

/** Takes over a session's launches, to stop them. */
export interface Supervisor {
  readonly copies: HostAccessObserver;
  moduleLoaded(module: Module): void;
  bufferMade(allocation: Allocation, elementType: string): void;
  /** Runs the launch to its end with `Session.advance`. */
  execute(launch: Launch): Promise<void>;
  /** The program waits for this before its call returns. */
  apiFailed(finding: Finding): Promise<void>;
}

/** One build and one run of a program. With no supervisor it never stops, and keeps no state for inspection. */
export class Session {
  readonly device: Device;
  readonly symbols: Symbols;
  private readonly findings: FindingLog;
  private readonly progress: Progress;
  private readonly slices = new Slices();
  private readonly ending: AbortController;
  private target: Target | undefined;
  /** Aborted once the process that has this device has ended. Undefined until one has it. */
  private processEnded: AbortSignal | undefined;

  constructor(
    private readonly attributes: LaunchAttributes & ProgramRequest,
    private readonly listener: SessionListener,
    private readonly supervisor?: Supervisor,
    /** Given for a further process of the same run. */
    first?: Session,
  ) {
    this.findings = new FindingLog(first?.findings);
    this.ending = first?.ending ?? new AbortController();
    this.target = first?.target;
    this.device = new Device({
      inspectable: supervisor !== undefined,
      seed: attributes.seed,
      print: (stream, bytes): void => {
        if (!this.target?.divert?.(this.device, stream, bytes)) listener.output(stream, bytes);
      },
    });
    this.symbols = createSymbols(this.device, pathMapper(attributes));
    this.progress = new Progress((message) => listener.progress(message));
  }

  get terminated(): boolean {
    return this.ending.signal.aborted;
  }

  /** Rejects with `UserError`. `run` calls it if the client has not. */
  async build(): Promise<Target> {
    let activity = 'Building';
    this.target ??= await this.progress.during(
      prepare(this.attributes, {
        progress: (message) => (activity = message),
        diagnostics: (text) => this.listener.diagnostics(text),
        signal: this.ending.signal,
      }),
      () => activity,
    );
    if (this.terminated) throw new UserError('The run was cancelled before the program started.');
    return this.target;
  }

  /** Resolves when the program has ended and all its output is delivered. Rejects with `UserError`. */
  async run(): Promise<RunResult> {
    const target = await this.build();
    const exit = await target.run(this.executor());
    return { ...exit, findings: this.findingsSoFar() };
  }

  /** For a run that `run` rejected. */
  findingsSoFar(): Finding[] {
    return this.findings.list();
  }

  /** Holds a host program that is computing. Resolves once its output so far is delivered. */
  async suspendHost(): Promise<void> {
    await this.target?.suspend?.();
  }

  resumeHost(): void {
    this.target?.resume?.();
  }

  /** Ends the compiler or the program, wherever it is. */
  terminate(): void {
    this.ending.abort();
    this.target?.kill();
  }

  /** Runs a launch until something happens. It gives `fuel` only when interrupted, and `finished` once terminated. */
  async advance(launch: Launch, step?: Step, interrupted?: () => boolean): Promise<Outcome> {
    this.progress.begin();
    try {
      for (let ran = false; ; ran = true) {
        if (this.slices.over) {
          this.progress.update(() => describeProgress(launch));
          await this.slices.next(ran);
        }
        if (this.terminated || this.processEnded?.aborted) {
          launch.abort();
          return { kind: 'finished' };
        }
        if (interrupted?.()) return { kind: 'fuel' };
        const outcome = launch.run(this.slices.fuel, step);
        if (outcome.kind === 'fault') this.listener.finding?.(describeFault(outcome.fault, launch, this.symbols));
        if (outcome.kind !== 'fuel') return outcome;
      }
    } finally {
      this.progress.end();
    }
  }

  /** The error that ends a run which has reached something that we cannot emulate. */
  refusal({ message, warp, pc }: Extract<Outcome, { kind: 'unsupported' }>): UserError {
    const lane = lowestLane(warp.active || warp.live);
    const callers = warp.frames(lane).slice(1);
    const source = userFrames(this.symbols, [pc, ...callers.map((frame) => frame.pc)])[0]?.source;
    return new UserError(`${source ? `${source.path}:${source.line}: ` : ''}${withSourceNames(message)}`);
  }

  private executor(): Executor {
    return {
      device: this.device,
      stdio: this.listener.stdio,
      hostAccesses: this.supervisor?.copies,
      forProcess: (command, ended) => this.sessionFor(command, ended).executor(),
      moduleLoaded: (module) => this.supervisor?.moduleLoaded(module),
      bufferMade: (allocation, elementType) => this.supervisor?.bufferMade(allocation, elementType),
      execute: (launch) => this.execute(launch),
      output: (stream, bytes) => this.listener.output(stream, bytes),
      finding: async (failure) => {
        const finding = describeApiFailure(failure);
        if (!this.findings.add(finding)) return;
        this.listener.finding?.(finding);
        await this.supervisor?.apiFailed(finding);
      },
    };
  }

  /** The first process to use CUDA has this session, and the debugger with it. */
  private sessionFor(command: string | undefined, ended: AbortSignal): Session {
    const session = this.processEnded ? new Session(this.attributes, this.listener, undefined, this) : this;
    session.processEnded = ended;
    session.findings.process = command;
    if (session !== this && this.supervisor) {
      const notice =
        `warpstep: ${command ?? 'The program'} runs with checks but will not stop, because the debugger is with ` +
        `${this.findings.process ?? 'the program'}, the first process to use CUDA. To debug it, launch it by itself.\n`;
      this.listener.output('stderr', Buffer.from(notice));
    }
    return session;
  }

  private async execute(launch: Launch): Promise<void> {
    try {
      await (this.supervisor ? this.supervisor.execute(launch) : this.runToEnd(launch));
    } catch (error) {
      launch.abort();
      throw error;
    } finally {
      // Only now is it known how many threads met the fault.
      if (launch.failure) this.findings.add(describeFault(launch.failure, launch, this.symbols));
    }
  }

  private async runToEnd(launch: Launch): Promise<void> {
    for (;;) {
      const outcome = await this.advance(launch);
      if (outcome.kind === 'finished') return;
      if (outcome.kind === 'unsupported') throw this.refusal(outcome);
    }
  }
}

function describeProgress({ kernel, shape, finishedBlocks }: Launch): string {
  const [x, y, z] = shape.grid;
  return `Running ${displayName(kernel.name)}: ${finishedBlocks} of ${x * y * z} blocks done`;
}
