import type { DebugProtocol } from '@vscode/debugprotocol';
import type { Debugger, StackFrame, Stop } from '../engine/index';
import { messageOf } from '../errors';
import { Interpreter } from '../terminal/index';
import type { Client, Handlers } from './client';
import type { DebugConsole } from './console';
import { Gutter } from './gutter';
import type { Inspector } from './inspector';
import type { Lifecycle } from './lifecycle';

const PREFIX = /^\s*(?:`|-exec(?:\s+|$))/;

/** Terminal commands in the Debug Console. Any other line is an expression or, while the program runs, its input. */
export class ConsoleCommands {
  private readonly interpreter: Interpreter;
  /** While a command runs: what it has printed, which becomes the response. */
  private reply: string | undefined;
  private readonly gutter: Gutter;
  private editorFrame: StackFrame | undefined;

  constructor(
    private readonly engine: Debugger,
    private readonly client: Client,
    private readonly console: DebugConsole,
    private readonly inspector: Inspector,
    lifecycle: Lifecycle,
    /** Those of the editor's own requests, which the ones here stand in front of. */
    private readonly plain: Handlers,
  ) {
    this.gutter = new Gutter(engine, client);
    this.interpreter = new Interpreter(engine, {
      colour: false,
      showsStops: true,
      attributes: () => lifecycle.attributes(),
      write: (text) => (this.reply === undefined ? console.log([text.trimEnd()]) : (this.reply += text)),
      resumed(): void {
        inspector.forget();
        client.send('continued', { threadId: engine.threads()[0].id, allThreadsContinued: true });
      },
      restart: (changes) => lifecycle.restartWith(changes).then(() => true),
      kill: () => engine.terminate(),
      quit: () => void engine.terminate().then(() => lifecycle.end()),
    });
  }

  readonly handlers: Handlers = {
    setBreakpoints: (args: DebugProtocol.SetBreakpointsArguments) =>
      this.gutter.setBreakpoints(args, (own) => this.plain.setBreakpoints(own as never) as never),
    evaluate: (args: DebugProtocol.EvaluateArguments) => {
      const isCommand = PREFIX.test(args.expression) && (args.context ?? 'repl') === 'repl';
      if (!isCommand && args.context === 'repl' && this.engine.state === 'running') {
        this.engine.type(`${args.expression}\n`);
        return { result: '', variablesReference: 0 };
      }
      return isCommand ? this.execute(args) : this.plain.evaluate(args as never);
    },
    completions: (args: DebugProtocol.CompletionsArguments) => {
      const line = args.text.slice(0, this.client.columnFromClient(args.column) - 1);
      if (!PREFIX.test(line)) return this.plain.completions(args as never);
      this.follow(args.frameId);
      const command = line.replace(PREFIX, '');
      const { start, names } = this.interpreter.complete(command);
      return { targets: names.map((label) => ({ label, length: command.length - start })) };
    },
  };

  ended(status: number): void {
    this.interpreter.ended(status);
  }

  stopped(stop: Stop): void {
    this.interpreter.stopped(stop);
    // The engine removes a temporary breakpoint once it has announced the stop.
    if (stop.cause.breakpointIds) queueMicrotask(this.gutter.remember());
  }

  private execute({ expression, frameId }: DebugProtocol.EvaluateArguments): DebugProtocol.EvaluateResponse['body'] {
    this.follow(frameId);
    this.reply = '';
    const reportBreakpoints = this.gutter.remember();
    try {
      const going = this.interpreter.execute(expression.replace(PREFIX, ''));
      if (going) going.catch((error: unknown) => this.console.log([messageOf(error)]));
      else if (this.engine.state === 'stopped') this.inspector.invalidate();
      return { result: this.reply.trimEnd(), variablesReference: 0 };
    } finally {
      this.reply = undefined;
      reportBreakpoints();
    }
  }

  /** An editor cannot be told to select a frame, so the choice of `up` stands until the editor makes another. */
  private follow(frameId: number | undefined): void {
    if (frameId === undefined || this.engine.state !== 'stopped') return;
    const frame = this.inspector.frame(frameId);
    if (frame !== this.editorFrame) this.interpreter.select(frame);
    this.editorFrame = frame;
  }
}
