import type { DebugProtocol } from '@vscode/debugprotocol';
import { parseAttributes, type Debugger, type LaunchAttributes } from '../engine/index';
import { UserError } from '../errors';
import type { Client, Handlers } from './client';
import { BREAKPOINT_MODES } from './data-breakpoints';
import { filtersFor } from './filters';

const CAPABILITIES: DebugProtocol.Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsRestartRequest: true,
  supportsStepBack: true,
  supportsCancelRequest: true,
  supportsTerminateRequest: true,
  supportsConditionalBreakpoints: true,
  supportsHitConditionalBreakpoints: true,
  supportsLogPoints: true,
  supportsFunctionBreakpoints: true,
  supportsDataBreakpoints: true,
  supportsDataBreakpointBytes: true,
  breakpointModes: BREAKPOINT_MODES,
  supportsInstructionBreakpoints: true,
  supportsSteppingGranularity: true,
  supportsDisassembleRequest: true,
  supportsReadMemoryRequest: true,
  supportsWriteMemoryRequest: true,
  supportsGotoTargetsRequest: true,
  supportsDelayedStackTraceLoading: true,
  supportsEvaluateForHovers: true,
  supportsValueFormattingOptions: true,
  supportsSetVariable: true,
  supportsSetExpression: true,
  supportsCompletionsRequest: true,
  completionTriggerCharacters: ['.', '>', '%', '$'],
  supportsExceptionInfoRequest: true,
};

/** From `initialize` to `terminate`. The program starts once it is built and the client has sent its breakpoints. */
export class Lifecycle {
  private configuration: DebugProtocol.LaunchRequestArguments | undefined;
  private configured = false;
  private terminated = false;
  /** Counts launches and restarts, so that one which another has overtaken can tell. */
  private attempts = 0;

  constructor(
    private readonly engine: Debugger,
    private readonly client: Client,
    /** Called with the program's folder when a new run is about to replace the old. */
    private readonly loading: (folder: string) => void,
  ) {}

  readonly handlers: Handlers = {
    initialize: this.initialize.bind(this),
    launch: this.launch.bind(this),
    restart: this.restart.bind(this),
    configurationDone: () => {
      this.configured = true;
      this.engine.start();
    },
    terminate: async () => {
      await this.engine.terminate();
      this.end();
    },
    disconnect: () => this.engine.terminate(),
  };

  /** `status` is undefined if the program never started. */
  end(status?: number): void {
    if (this.terminated) return;
    this.terminated = true;
    if (status !== undefined) this.client.send('exited', { exitCode: status });
    this.client.send('terminated');
  }

  attributes(): LaunchAttributes {
    return parseAttributes(this.launched());
  }

  /** The changes hold for this run only. */
  async restartWith(changes: Partial<LaunchAttributes>): Promise<void> {
    const kept = this.launched();
    const restarted = this.restart({ arguments: { ...kept, ...changes } });
    this.configuration = kept;
    await restarted;
  }

  private launched(): DebugProtocol.LaunchRequestArguments {
    if (!this.configuration) throw new UserError('No program has been launched.');
    return this.configuration;
  }

  private initialize(abilities: DebugProtocol.InitializeRequestArguments): DebugProtocol.Capabilities {
    if (abilities.pathFormat === 'uri') throw new UserError('warpstep takes paths, not URIs.');
    this.client.abilities = abilities;
    this.client.send('initialized');
    return { ...CAPABILITIES, exceptionBreakpointFilters: filtersFor(abilities.clientID) };
  }

  private async launch(configuration: DebugProtocol.LaunchRequestArguments): Promise<void> {
    if (this.configuration) throw new UserError('A program has already been launched. Restart it instead.');
    try {
      await this.load(configuration);
    } catch (error) {
      if (this.configuration === configuration) this.configuration = undefined;
      throw error;
    }
  }

  private async restart({ arguments: given }: DebugProtocol.RestartArguments): Promise<void> {
    const launched = this.launched();
    const loaded = this.load({ noDebug: launched.noDebug, ...(given ?? launched) });
    const attempt = this.attempts;
    this.client.send('continued', { threadId: this.engine.threads()[0].id, allThreadsContinued: true });
    try {
      await loaded;
    } catch (error) {
      // The response must come first, or an editor closes the session without showing the error.
      if (attempt === this.attempts) setImmediate(() => this.end());
      throw error;
    }
  }

  /** A wrong attribute throws at once, and leaves any present run as it was. */
  private load(configuration: DebugProtocol.LaunchRequestArguments): Promise<void> {
    const attributes = parseAttributes(configuration);
    this.configuration = configuration;
    this.terminated = false;
    this.attempts++;
    this.loading(attributes.cwd ?? '');
    return this.engine.load(attributes, configuration.noDebug || attributes.profile ? 'run' : 'debug').then(() => {
      // The response to the request comes before the program's first event.
      if (this.configured || configuration.noDebug) setImmediate(() => this.engine.start());
    });
  }
}
