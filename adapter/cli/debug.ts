import { readFileSync } from 'node:fs';
import { createColors } from 'picocolors';
import { Debugger, type DebuggerListener, type LaunchAttributes } from '../engine/index';
import { FAILURE_STATUS, reasonOf, UserError } from '../errors';
import { Interpreter, printable, type Frontend } from '../terminal/index';
import { Prompt, PROMPT } from './prompt';
import { render } from './report';
import { FINDINGS_STATUS } from './run';
import { Interruption } from './signals';
import { hasColour, print, showStatus } from './terminal';

/** `-ex`, `-x` and `--play`, in the order given. */
export type Script = { readonly command: string } | { readonly file: string; readonly played?: boolean };

export interface DebugOptions {
  readonly scripts?: readonly Script[];
  readonly batch?: boolean;
}

function linesOf(script: Script): string[] {
  if ('command' in script) return [script.command];
  try {
    return new TextDecoder()
      .decode(readFileSync(script.file))
      .trimEnd()
      .split(/\r\n?|\n/);
  } catch (error) {
    throw new UserError(`Cannot read the commands in ${script.file}: ${reasonOf(error)}.`);
  }
}

/** One sitting at the terminal debugger, which may run the program many times. */
class Sitting {
  private readonly engine: Debugger;
  private readonly interpreter: Interpreter;
  private readonly interruption = new Interruption(() => this.quit(), ['SIGTERM', 'SIGHUP']);
  private prompt: Prompt | undefined;
  private building: { cancelled: boolean; repeated: string } | undefined;
  /** Each run builds again, and the compiler's warnings are worth reading only once. */
  private readonly diagnosed = new Set<string>();
  private quitting = false;
  private atLineStart = true;
  private readonly result: { chosen?: number; program?: number; found?: boolean; refused?: boolean } = {};

  /** With `sharesInput`, our standard input is the program's while that runs. */
  constructor(
    private readonly attributes: LaunchAttributes,
    sharesInput: boolean,
  ) {
    this.engine = new Debugger({ ...this.listener(), input: sharesInput ? 'inherit' : undefined });
    this.interpreter = new Interpreter(this.engine, this.frontend());
  }

  async run({ scripts = [], batch }: DebugOptions): Promise<number> {
    const texts = scripts.map(linesOf);
    process.on('SIGINT', () => this.interrupt());
    try {
      if (!(await this.build(this.attributes))) this.interruption.raise('SIGINT');
      for (const [i, script] of scripts.entries()) await this.follow(script, texts[i]);
      const played = scripts.some((script) => 'played' in script);
      if (!batch && !this.quitting && (Prompt.interactive || !played)) await this.converse(scripts.length === 0);
    } finally {
      this.prompt?.close();
      await this.kill();
    }
    return this.status();
  }

  private status(): number {
    const { chosen, program = 0, found, refused } = this.result;
    const unattended = found ? FINDINGS_STATUS : refused ? FAILURE_STATUS : program;
    return this.interruption.status ?? chosen ?? (this.prompt && Prompt.interactive ? 0 : unattended);
  }

  /** As in gdb, a file ends at its first command that fails. */
  private async follow(script: Script, lines: readonly string[]): Promise<void> {
    const { dim, bold } = createColors(hasColour('stdout'));
    for (const [i, line] of lines.entries()) {
      if (this.quitting) return;
      if ('played' in script)
        this.say('stdout', `${/^\s*(#|$)/.test(line) ? dim(printable(line)) : bold(PROMPT + printable(line))}\n`);
      if (!(await this.execute(line, 'file' in script ? `${script.file}:${i + 1}: ` : ''))) return;
    }
  }

  private async converse(greet: boolean): Promise<void> {
    if (greet && Prompt.interactive)
      this.say('stdout', 'Type "break" and a place, then "run". "help" lists the commands.\n');
    const prompt = (this.prompt = new Prompt(
      (line) => this.interpreter.complete(line),
      () => this.interrupt(),
    ));
    while (!this.quitting) {
      this.say('stdout', '');
      const line = await prompt.read();
      if (line === undefined) return;
      await this.execute(line.trim() === '' && Prompt.interactive ? this.interpreter.repetition : line);
    }
  }

  private async execute(line: string, origin = ''): Promise<boolean> {
    try {
      await this.interpreter.execute(line);
      return true;
    } catch (error) {
      const message =
        error instanceof UserError ? error.message : `Internal error: ${error}. This is a bug in warpstep.`;
      this.say('stderr', `${origin}${createColors(hasColour('stderr')).red(printable(message))}\n`);
      this.result.refused = true;
      return false;
    }
  }

  private async build(attributes: LaunchAttributes): Promise<boolean> {
    const building = (this.building = { cancelled: false, repeated: '' });
    try {
      await this.engine.load(attributes, 'debug');
    } catch (error) {
      this.say('stderr', building.repeated);
      throw error;
    } finally {
      this.building = undefined;
    }
    return !building.cancelled && !this.quitting;
  }

  private interrupt(): void {
    // The terminal has echoed ^C.
    if (Prompt.interactive && (this.building || this.engine.state === 'running')) this.atLineStart = false;
    if (this.building) {
      this.building.cancelled = true;
      void this.engine.terminate();
    } else if (this.engine.state === 'running') this.engine.pause();
    else if (Prompt.interactive) this.prompt?.clear();
    else this.interruption.raise('SIGINT');
  }

  /** The status of a program that we end says nothing of the program. */
  private async kill(): Promise<void> {
    const { program } = this.result;
    await this.engine.terminate();
    this.result.program = program;
  }

  private quit(): void {
    this.quitting = true;
    this.prompt?.close();
    if (this.building || this.engine.state === 'running') void this.engine.terminate();
  }

  /** Our own lines start at the margin, wherever the program left the cursor. */
  private say(stream: 'stdout' | 'stderr', text: string): void {
    if (!this.atLineStart) this.show('stdout', Buffer.from('\n'));
    this.show(stream, Buffer.from(text));
  }

  private show(stream: 'stdout' | 'stderr', bytes: Uint8Array): void {
    if (bytes.length > 0) this.atLineStart = bytes[bytes.length - 1] === 0x0a;
    if (!print(stream, bytes)) this.interruption.raise('SIGPIPE');
  }

  private listener(): DebuggerListener {
    return {
      stdio: 'capture',
      output: (stream, bytes) => this.show(stream, bytes),
      diagnostics: (text): void => {
        if (this.building && this.diagnosed.has(text)) this.building.repeated += text;
        else this.say('stderr', text);
        this.diagnosed.add(text);
      },
      progress: showStatus,
      finding: (finding): void => {
        this.result.found ||= finding.severity === 'error';
        this.say('stderr', render({ findings: [finding], notes: [] }, 'text', hasColour('stderr')));
      },
      log: (lines) => lines.forEach((line) => this.say('stdout', `${line}\n`)),
      stopped: (stop) => this.interpreter.stopped(stop),
      breakpointChanged: (status) => this.interpreter.breakpointChanged(status),
      ended: (status): void => {
        this.result.program = status;
        this.interpreter.ended(status);
      },
    };
  }

  private frontend(): Frontend {
    return {
      colour: hasColour('stdout'),
      showsStops: false,
      attributes: () => this.attributes,
      write: (text) => this.say('stdout', text),
      resumed: (): void => {},
      restart: async (changes): Promise<boolean> => {
        const built = await this.build({ ...this.attributes, ...changes });
        this.result.program = undefined;
        if (built) this.engine.start();
        return built;
      },
      kill: () => this.kill(),
      quit: (status): void => {
        this.result.chosen = status;
        this.quit();
      },
    };
  }
}

/** Gives the status to exit with. */
export function debug(attributes: LaunchAttributes, options: DebugOptions): Promise<number> {
  return new Sitting(attributes, Prompt.interactive || options.batch === true).run(options);
}
