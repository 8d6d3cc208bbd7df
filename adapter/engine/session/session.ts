import { isAbsolute } from 'node:path';
import {
  Device,
  lowestLane,
  type Allocation,
  type Launch,
  type LocalArray,
  type Module,
  type Outcome,
  type Step,
} from '../../../emulator/index';
import { UserError } from '../../errors';
import {
  prepare,
  type Executor,
  type Exit,
  type ProgramRequest,
  type HostAccessObserver,
  type HostObserver,
  type Target,
} from '../../host/index';
import { createSymbols, displayName, type Symbols } from '../../symbols/index';
import type { LaunchAttributes } from '../attributes';
import { describeIncident, describeTimeout, type Incident } from '../checks/device-findings';
import { describeApiFailure, describeLeaks, describeUnwrittenCopy } from '../checks/host-findings';
import { isLibraryBusiness } from '../checks/library-code';
import { CheckRecord, type Report } from '../checks/record';
import { userFrames, withSourceNames, type Finding } from '../findings';
import type { Profile } from '../profile/counts';
import { Profiler } from '../profile/profiler';
import { pathMapper } from './path-map';
import { Progress } from './progress';
import { Slices } from './slices';

export interface SessionListener {
  /** `inherit` hands the program our own three streams, and leaves `output` only what the device prints. */
  readonly stdio: 'inherit' | 'capture';
  /** With `capture`: the program reads our own standard input, or what `Session.type` is given, or else nothing. */
  readonly input?: 'inherit' | 'typed';
  output(stream: 'stdout' | 'stderr', bytes: Uint8Array): void;
  /** Whole lines as the compiler wrote them. */
  diagnostics(text: string): void;
  /** Work that has taken over a second, repeated as it advances. Undefined says that it is over. */
  progress(message: string | undefined): void;
  /** The first occurrence of a finding, as it happens. Its final count is in the result of `run`. */
  finding?(finding: Finding): void;
  /** At the end of a run that was asked for one. */
  profile?(profile: Profile): void;
}

export interface RunResult extends Exit, Report {}

/** For a fault or a violation, `finding` is there if a debugger should stop for it. */
export type Happening = Outcome & { readonly finding?: Finding };

/** Takes over a session's launches, to stop them. */
export interface Supervisor {
  readonly copies: HostAccessObserver;
  readonly host: HostObserver;
  moduleLoaded(module: Module): void;
  bufferMade(allocation: Allocation, elementType: string): void;
  /** Runs the launch to its end with `Session.advance`. */
  execute(launch: Launch): Promise<void>;
  /** For a failed call, in which the program waits for this, and for a leak. */
  foundOnHost(finding: Finding): Promise<void>;
  whilePast(): Promise<void> | undefined;
  /** The device must be at the present after this. */
  programEnded(): void;
}

/** One build and one run of a program. With no supervisor it never stops, and keeps no state for inspection. */
export class Session {
  readonly device: Device;
  readonly symbols: Symbols;
  readonly record: CheckRecord;
  /** One for each process of the run. */
  private readonly sessions: Session[];
  private readonly progress: Progress;
  private readonly profiler: Profiler | undefined;
  private readonly slices = new Slices();
  private readonly ending: AbortController;
  private target: Target | undefined;
  /** Aborted once the process that has this device has ended. Undefined until one has it. */
  private processEnded: AbortSignal | undefined;
  /** The command line of that process, if it is a descendant of the program. */
  private process: string | undefined;
  private launch: Launch | undefined;
  private faulted = false;

  constructor(
    private readonly attributes: LaunchAttributes & ProgramRequest,
    private readonly listener: SessionListener,
    private readonly supervisor?: Supervisor,
    /** Given for a further process of the same run. */
    first?: Session,
  ) {
    this.record = first?.record ?? new CheckRecord(attributes);
    this.sessions = first?.sessions ?? [];
    this.sessions.push(this);
    this.ending = first?.ending ?? new AbortController();
    this.target = first?.target;
    if (attributes.profile && supervisor) throw new UserError('A run with "profile" cannot be debugged. Leave it out.');
    this.profiler = attributes.profile ? (first?.profiler ?? new Profiler()) : undefined;
    this.device = new Device({
      inspectable: supervisor !== undefined || attributes.profile,
      checks: attributes.checks,
      localArrays: (code): readonly LocalArray[] => this.symbols.localArrays(code),
      historyBytes: supervisor && attributes.historyBudget * 2 ** 20,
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
    const exit = await target.run(this.executor()).finally(() => this.supervisor?.programEnded());
    if (this.profiler) this.listener.profile?.(this.profiler.result());
    // A program that gives up early is not expected to tidy up.
    const endedWell = exit.status === 0 && !this.terminated;
    if (endedWell && this.attributes.checks) for (const session of this.sessions) await session.findLeaks();
    return { ...exit, findings: this.findingsSoFar(), notes: this.record.notes(!this.attributes.ownBuild) };
  }

  /** For a run that `run` rejected. */
  findingsSoFar(): Finding[] {
    return this.record.log.list();
  }

  /** Ends a run that has had its time, with a finding that says where it was. */
  timeOut(seconds: number): void {
    const busy = this.sessions.filter(({ launch }) => launch);
    for (const session of busy.length > 0 ? busy : [this]) {
      session.found(describeTimeout(seconds, session.launch, session.symbols));
    }
    this.terminate();
  }

  /** Holds a host program that is computing. Resolves once its output so far is delivered. */
  async suspendHost(): Promise<void> {
    await this.target?.suspend?.();
  }

  resumeHost(): void {
    this.target?.resume?.();
  }

  /** Adds to the program's standard input, or with no text ends it. */
  type(text: string | undefined): void {
    if (!this.target?.type?.(text))
      throw new UserError("The program's standard input has ended, or comes from somewhere else than this console.");
  }

  /** Ends the compiler or the program, wherever it is. */
  terminate(): void {
    this.ending.abort();
    this.target?.kill();
  }

  /** Runs a launch until something happens. It gives `fuel` only when interrupted, and `finished` once terminated. */
  async advance(launch: Launch, step?: Step, interrupted?: () => boolean): Promise<Happening> {
    this.progress.begin();
    try {
      for (;;) {
        if (this.slices.over) {
          this.progress.update(() => describeProgress(launch));
          await this.slices.next();
        }
        if (this.terminated || this.processEnded?.aborted) {
          launch.abort();
          return { kind: 'finished' };
        }
        if (interrupted?.()) return { kind: 'fuel' };
        const outcome = this.slices.run(this.device, (fuel) => launch.run(fuel, step));
        if (outcome.kind === 'fault') return { ...outcome, finding: this.review(outcome.fault, launch) };
        if (outcome.kind === 'violation') return { ...outcome, finding: this.review(outcome.violation, launch) };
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
    const { function: code, instruction } = this.device.locate(pc);
    const { name } = code.module.ptx;
    // The user has the PTX file in hand, and may have neither its source nor any fault in it.
    const place = isAbsolute(name) ? { path: name, line: instruction.line } : source;
    const origin = source && source.path !== place?.path ? `, compiled from ${source.path}:${source.line}` : '';
    return new UserError(`${place ? `${place.path}:${place.line}: ` : ''}${withSourceNames(message)}${origin}`);
  }

  private executor(): Executor {
    return {
      device: this.device,
      stdio: this.listener.stdio,
      input: this.listener.input,
      host: this.supervisor?.host,
      hostAccesses: this.supervisor?.copies,
      whilePast: () => this.supervisor?.whilePast(),
      forProcess: (command, ended) => this.sessionFor(command, ended).executor(),
      moduleLoaded: (module) => this.supervisor?.moduleLoaded(module),
      bufferMade: (allocation, elementType) => this.supervisor?.bufferMade(allocation, elementType),
      execute: (launch) => this.execute(launch),
      output: (stream, bytes) => this.listener.output(stream, bytes),
      finding: async (failure) => {
        const finding = this.found(describeApiFailure(failure));
        if (finding?.severity === 'error') await this.supervisor?.foundOnHost(finding);
      },
      copiedUnwritten: (copy): void => {
        // After an error, such as a launch that failed, missing results are no news.
        if (!this.record.log.hasError) this.found(describeUnwrittenCopy(copy));
      },
    };
  }

  private named(finding: Finding): Finding {
    return this.process ? { ...finding, process: this.process } : finding;
  }

  /** Gives the finding back if it is new and wanted. */
  private found(described: Finding): Finding | undefined {
    const finding = this.named(described);
    if (this.record.add({ finding }) !== 'new') return undefined;
    this.listener.finding?.(finding);
    return finding;
  }

  /** Gives a finding to stop for. One bug stops the run once, but a fault always does, since it ends its launch. */
  private review(incident: Incident, launch: Launch): Finding | undefined {
    if ('related' in incident && isLibraryBusiness(incident, this.symbols)) return undefined;
    const sighting = describeIncident(incident, launch, this.symbols);
    const finding = this.named(sighting.finding);
    if (finding.kind === 'special-value') return finding;
    const verdict = this.record.add({ ...sighting, finding }, { launch, incident });
    if (verdict === 'silenced' || (verdict === 'repeated' && incident !== launch.failure)) return undefined;
    this.listener.finding?.(finding);
    return finding;
  }

  /** After a fault every call fails, so nothing can be freed. */
  private async findLeaks(): Promise<void> {
    for (const leak of this.faulted ? [] : describeLeaks(this.device.memory.allocations())) {
      const finding = this.found(leak);
      if (finding) await this.supervisor?.foundOnHost(finding);
    }
  }

  /** The first process to use CUDA has this session, and the debugger with it. */
  private sessionFor(command: string | undefined, ended: AbortSignal): Session {
    const session = this.processEnded ? new Session(this.attributes, this.listener, undefined, this) : this;
    session.processEnded = ended;
    session.process = command;
    if (session !== this && this.supervisor) {
      const notice =
        `warpstep: ${command ?? 'The program'} runs with checks but will not stop, because the debugger is with ` +
        `${this.process ?? 'the program'}, the first process to use CUDA. To debug it, launch it by itself.\n`;
      this.listener.output('stderr', Buffer.from(notice));
    }
    return session;
  }

  private async execute(launch: Launch): Promise<void> {
    this.record.begin((this.launch = launch));
    if (this.profiler) {
      const wanted = this.record.filter.accepts(launch.kernel.name);
      this.device.trace(wanted ? this.profiler.follow(launch, this.device, this.symbols) : undefined);
    }
    try {
      await (this.supervisor ? this.supervisor.execute(launch) : this.runToEnd(launch));
    } catch (error) {
      launch.abort();
      throw error;
    } finally {
      this.record.end(launch);
      this.faulted ||= launch.failure !== undefined;
      this.launch = undefined;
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
