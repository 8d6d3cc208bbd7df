import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { DebugClient } from '@vscode/debugadapter-testsupport';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { afterEach, beforeEach } from 'mocha';
import { TEST_ENV, WARPSTEP } from './cli';

type Options = Omit<DebugProtocol.SourceBreakpoint, 'line'>;

/** A file whose lines are found by a comment at their end, as in `// @store`. */
export class Marked {
  private readonly lines: string[];

  constructor(readonly path: string) {
    this.lines = readFileSync(path, 'utf8').split(/\r?\n/);
  }

  line(marker: string): number {
    const index = this.lines.findIndex((text) => text.endsWith(`// @${marker}`));
    assert.ok(index >= 0, `${this.path} has no line marked @${marker}`);
    return index + 1;
  }

  /** The marker of a line, or else its number. */
  marker(line: number): string {
    return /\/\/ (@\S+)$/.exec(this.lines[line - 1])?.[1] ?? `${basename(this.path)}:${line}`;
  }
}

export function program(name: string): Marked {
  return new Marked(join(__dirname, '../dap/programs', name));
}

/** The environment of a machine that has no gdb. */
export const NO_GDB = { WARPSTEP_GDB: '/nowhere/gdb' };

const EVENTS = ['stopped', 'terminated', 'exited', 'output', 'breakpoint', 'continued', 'invalidated'];
const PROGRESS_EVENTS = ['progressStart', 'progressUpdate', 'progressEnd'];

/** Drives the built `warpstep dap` as an editor does, and answers in the terms that its user sees. */
export class Editor extends DebugClient {
  readonly events: DebugProtocol.Event[] = [];
  readonly adapter;
  readonly closed;
  lastStop!: DebugProtocol.StoppedEvent['body'];
  private eventsSeen = 0;

  /** It finds no gdb unless asked to, so that a test gives the same result on any machine. */
  constructor({ gdb = false, env: more = {} } = {}) {
    super('', '', 'warpstep');
    const env = { ...TEST_ENV, ...(!gdb && NO_GDB), ...more };
    this.adapter = spawn(process.execPath, [WARPSTEP, 'dap'], { env, stdio: ['pipe', 'pipe', 'inherit'] });
    this.closed = once(this.adapter, 'close');
    this.connect(this.adapter.stdout, this.adapter.stdin);
    for (const name of [...EVENTS, ...PROGRESS_EVENTS]) {
      this.on(name, (event) => {
        this.events.push(event);
        this.emit('any');
      });
    }
  }

  async ask(command: string, args?: object): Promise<DebugProtocol.Response['body']> {
    return (await this.send(command, args)).body;
  }

  /** Builds the program. It does not start until `go`. */
  async load(file: Marked | string, attributes: object = {}): Promise<void> {
    const abilities = { supportsProgressReporting: true, supportsInvalidatedEvent: true, supportsVariablePaging: true };
    await Promise.all([once(this, 'initialized'), this.ask('initialize', { adapterID: 'warpstep', ...abilities })]);
    const path = typeof file === 'string' ? file : file.path;
    await this.ask('launch', { type: 'warpstep', request: 'launch', name: 'test', program: path, ...attributes });
  }

  /** Builds the program, sets breakpoints by marker, and runs to the first stop. */
  async debug(file: Marked, markers: Record<string, Options> | string[], attributes: object = {}): Promise<string> {
    await this.load(file, attributes);
    await this.breakAt(file, markers);
    return this.go('configurationDone');
  }

  async breakAt(file: Marked, markers: Record<string, Options> | string[]): Promise<DebugProtocol.Breakpoint[]> {
    const entries = Array.isArray(markers) ? markers.map((marker) => [marker, {}] as const) : Object.entries(markers);
    const breakpoints = entries.map(([marker, options]) => ({ line: file.line(marker), ...options }));
    return (await this.ask('setBreakpoints', { source: { path: file.path }, breakpoints })).breakpoints;
  }

  /** A breakpoint as the editor now shows it. */
  latest(breakpoint: DebugProtocol.Breakpoint): DebugProtocol.Breakpoint {
    const changes = this.bodies('breakpoint').map((body) => body.breakpoint);
    return changes.findLast(({ id }) => id === breakpoint.id) ?? breakpoint;
  }

  /** Sends a request that sets the program going, and tells where it stops, as `next` does. */
  async go(command = 'continue', args: object = {}): Promise<string> {
    await this.ask(command, { threadId: this.lastStop?.threadId ?? 1, ...args });
    return this.nextStop();
  }

  /** As in `breakpoint in reduce @store`, or `exited 0`. */
  async nextStop(): Promise<string> {
    const { event, body } = await this.nextEvent('stopped', 'terminated');
    if (event === 'terminated') return `exited ${this.bodies('exited').at(-1)?.exitCode}`;
    this.lastStop = body;
    return `${body.reason} in ${describe(await this.frame())}`;
  }

  async nextEvent(...names: string[]): Promise<DebugProtocol.Event> {
    for (;;) {
      while (this.eventsSeen === this.events.length) await once(this, 'any');
      const event = this.events[this.eventsSeen++];
      if (names.includes(event.event)) return event;
    }
  }

  /** Makes `nextEvent` wait for one that has yet to come. */
  skipEvents(): void {
    this.eventsSeen = this.events.length;
  }

  async repeat(command: string, times: number): Promise<string[]> {
    const stops = [];
    while (stops.length < times) stops.push(await this.go(command));
    return stops;
  }

  /** Continues to the end, and gives the value of an expression at this stop and each later one. */
  async valuesAtEachStop(expression: string): Promise<string[]> {
    const values = [];
    do values.push(await this.print(expression));
    while (!(await this.go()).startsWith('exited'));
    return values;
  }

  /** Continues to the end, and gives the text of each stop on the way. */
  async hitsToTheEnd(): Promise<string[]> {
    const hits = [];
    while (!(await this.go()).startsWith('exited')) hits.push(this.lastStop.text!);
    return hits;
  }

  async frames(threadId = this.lastStop.threadId): Promise<DebugProtocol.StackFrame[]> {
    return (await this.ask('stackTrace', { threadId })).stackFrames;
  }

  async backtrace(threadId?: number): Promise<string[]> {
    return (await this.frames(threadId)).map(describe);
  }

  /** The frame that an editor selects. */
  async frame(): Promise<DebugProtocol.StackFrame> {
    const frames = await this.frames();
    return frames.find(({ presentationHint }) => presentationHint !== 'subtle') ?? frames[0];
  }

  async threadNames(): Promise<string[]> {
    return (await this.threadsRequest()).body.threads.map(({ name }) => name);
  }

  async print(expression: string, context = 'watch'): Promise<string> {
    return (await this.ask('evaluate', { expression, context, frameId: (await this.frame()).id })).result;
  }

  /** The handle of a scope, or of something inside it. */
  async open(scope: string, ...path: string[]): Promise<number> {
    const { scopes } = await this.ask('scopes', { frameId: (await this.frame()).id });
    let reference = named<DebugProtocol.Scope>(scopes, scope).variablesReference;
    for (const name of path) reference = named(await this.children(reference), name).variablesReference;
    return reference;
  }

  async children(variablesReference: number, args: object = {}): Promise<DebugProtocol.Variable[]> {
    return (await this.ask('variables', { variablesReference, ...args })).variables;
  }

  async view(scope: string, ...path: string[]): Promise<Record<string, string>> {
    const variables = await this.children(await this.open(scope, ...path));
    return Object.fromEntries(variables.map(({ name, value }) => [name, value]));
  }

  /** Replaces the data breakpoints with one on an expression, or on whatever `dataBreakpointInfo` is given. */
  async watch(what: string | object, options: object = {}): Promise<DebugProtocol.Breakpoint> {
    const target = typeof what === 'string' ? { name: what, frameId: (await this.frame()).id } : what;
    const { dataId, description } = await this.ask('dataBreakpointInfo', target);
    assert.ok(dataId, description);
    const breakpoints = [{ dataId, accessType: 'write', ...options }];
    return (await this.ask('setDataBreakpoints', { breakpoints })).breakpoints[0];
  }

  bodies(name: string): DebugProtocol.Event['body'][] {
    return this.events.filter(({ event }) => event === name).map(({ body }) => body);
  }

  output(category: 'stdout' | 'stderr' | 'console'): string {
    const bodies = this.bodies('output').filter((body) => body.category === category);
    return bodies.map(({ output }) => output).join('');
  }

  async close(): Promise<void> {
    this.adapter.stdin.end();
    await this.closed;
  }
}

function named<T extends { name: string }>(items: T[], name: string): T {
  const item = items.find((candidate) => candidate.name === name);
  assert.ok(item, `There is no ${name} among ${items.map((other) => other.name).join(', ')}`);
  return item;
}

function describe({ name, source, line }: DebugProtocol.StackFrame): string {
  return source?.path ? `${name} ${new Marked(source.path).marker(line)}` : name;
}

/** Call inside a `describe`: `use` is given a new editor before each test. */
export function withEditor(use: (editor: Editor) => void, options?: { gdb: boolean }): void {
  let editor: Editor | undefined;
  beforeEach(() => use((editor = new Editor(options))));
  afterEach(() => editor?.close());
}
