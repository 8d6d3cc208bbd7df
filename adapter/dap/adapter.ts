import { DebugSession, Event, Response } from '@vscode/debugadapter';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { Debugger, Views, type DebuggerListener, type Stop } from '../engine/index';
import { messageOf, UserError } from '../errors';
import { checkArguments } from './arguments';
import { breakpointHandlers, toBreakpoint } from './breakpoints';
import { callHandlers } from './calls';
import { Client, type Handlers } from './client';
import { ConsoleCommands } from './commands';
import { DebugConsole } from './console';
import { controlHandlers, toStopped } from './control';
import { dataBreakpointHandlers } from './data-breakpoints';
import { historyHandlers } from './history';
import { Inspector } from './inspector';
import { Lifecycle } from './lifecycle';
import { memoryHandlers } from './memory';
import { viewHandlers } from './views';

/** Requests whose failure the editor would otherwise not show. It shows the rest in place, as with a bad watch. */
const ANNOUNCED = new Set(['launch', 'restart', 'attach']);
const BROKEN_STREAM = /^(in|out)Stream error/;

/** The connection: it routes each request to its handler, and turns what the engine reports into events. */
export class Adapter extends DebugSession {
  private readonly client = new Client((event, body) => this.post(new Event(event, body)));
  private readonly console = new DebugConsole(this.client);
  private readonly engine = new Debugger(this.listener());
  private readonly views = new Views(this.engine);
  private readonly inspector = new Inspector(this.engine, this.client, () => this.views.edited());
  private readonly lifecycle = new Lifecycle(this.engine, this.client, (folder) => {
    this.console.folder = folder;
    this.views.reset();
    this.inspector.forget();
  });
  private readonly plain: Handlers = {
    ...this.lifecycle.handlers,
    ...this.inspector.handlers,
    ...controlHandlers(this.engine, this.client, () => this.inspector.forget()),
    ...callHandlers(this.engine, this.client),
    ...breakpointHandlers(this.engine, this.client),
    ...memoryHandlers(this.engine, this.client, () => this.inspector.invalidate()),
    ...viewHandlers(this.engine, this.views, this.inspector),
    ...dataBreakpointHandlers(this.engine, this.client, this.inspector),
    ...historyHandlers(this.engine, this.client, this.inspector),
  };
  private readonly commands: ConsoleCommands = new ConsoleCommands(
    this.engine,
    this.client,
    this.console,
    this.inspector,
    this.lifecycle,
    this.plain,
  );
  private readonly handlers: Handlers = { ...this.plain, ...this.commands.handlers };
  /** While a handler runs: the events that it causes, which must follow its response. */
  private heldEvents: Event[] | undefined;

  constructor() {
    super();
    // The library would also end the session at a message that is not JSON, though the next one can still be read.
    this.removeAllListeners('error').on('error', ({ body }: DebugProtocol.Event) => {
      if (BROKEN_STREAM.test(body)) this.shutdown();
      else this.console.log([`A message from the client was skipped. ${body}`]);
    });
  }

  /** Ends the program before this process, so that nothing is left behind. */
  override shutdown(): void {
    void this.engine.terminate().then(() => super.shutdown());
  }

  protected override dispatchRequest(request: DebugProtocol.Request): void {
    const events: Event[] = (this.heldEvents = []);
    try {
      const body = this.handle(request);
      if (body instanceof Promise) {
        body.then(
          (result: unknown) => this.succeed(request, result),
          (error: unknown) => this.fail(request, error),
        );
      } else this.succeed(request, body);
    } catch (error) {
      this.fail(request, error);
    }
    this.heldEvents = undefined;
    events.forEach((event) => this.sendEvent(event));
  }

  private handle({ command, arguments: args }: DebugProtocol.Request): unknown {
    if (!Object.hasOwn(this.handlers, command))
      throw new UserError(`warpstep does not support the ${command} request.`);
    return this.handlers[command](checkArguments(command, args ?? {}) as never);
  }

  private succeed(request: DebugProtocol.Request, body: unknown): void {
    this.console.flush();
    this.sendResponse(Object.assign(new Response(request), { body }));
    if (request.command === 'disconnect') this.shutdown();
  }

  private fail(request: DebugProtocol.Request, error: unknown): void {
    const { command } = request;
    const message = error instanceof UserError ? error.message : `The ${command} request failed: ${messageOf(error)}`;
    this.console.flush();
    // Not sendErrorResponse, which would take braces in the user's text for placeholders.
    const body = { error: { id: 1, format: message, showUser: ANNOUNCED.has(command) } };
    this.sendResponse(Object.assign(new Response(request, message), { body }));
  }

  private post(event: Event): void {
    this.console.flush();
    if (this.heldEvents) this.heldEvents.push(event);
    else this.sendEvent(event);
  }

  private listener(): DebuggerListener {
    return {
      stdio: 'capture',
      input: 'typed',
      output: (stream, bytes) => this.console.programOutput(stream, bytes),
      diagnostics: (text) => this.console.diagnostics(text),
      progress: (message) => this.console.progress(message, this.engine.state === 'running'),
      finding: (finding) => this.console.finding(finding),
      profile: (profile) => this.console.profile(profile),
      log: (lines) => this.console.log(lines),
      stopped: (stop) => this.stopped(stop),
      breakpointChanged: (status) =>
        this.client.send('breakpoint', { reason: 'changed', breakpoint: toBreakpoint(this.client, status) }),
      ended: (status): void => {
        this.inspector.forget();
        this.commands.ended(status);
        this.lifecycle.end(status);
      },
    };
  }

  private stopped(stop: Stop): void {
    const { reason, message, signal } = stop.cause;
    if (reason !== 'focus') this.inspector.forget();
    if (reason !== 'focus') this.views.moved();
    if (message && (reason !== 'exception' || signal)) this.console.log([message]);
    this.client.send('stopped', toStopped(stop));
    this.commands.stopped(stop);
  }
}
