import type { DebugProtocol } from '@vscode/debugprotocol';
import {
  childNamed,
  ExpressionError,
  formatAddress,
  type Debugger,
  type Format,
  type Scope,
  type StackFrame,
  type Value,
} from '../engine/index';
import { UserError } from '../errors';
import type { Client, Handlers } from './client';
import { Handles } from './handles';
import { referenceTo } from './memory';

/** A scope or a value that opens, and the frame in which it was found. */
interface Container {
  readonly parent: Pick<Value, 'indexed' | 'childCount' | 'children'>;
  readonly frame: StackFrame;
}

/** The most that one response lists. A client that pages never asks for more. */
const LONGEST_PAGE = 10_000;

/** Stacks, variables and expressions. It owns the handles of one stop. */
export class Inspector {
  private readonly frames = new Handles<StackFrame>('frame');
  private readonly containers = new Handles<Container>('variable');

  constructor(
    private readonly engine: Debugger,
    private readonly client: Client,
    private readonly edited: () => void,
  ) {}

  readonly handlers: Handlers = {
    threads: () => ({ threads: this.engine.threads().map(({ id, name }) => ({ id, name })) }),
    stackTrace: this.stackTrace.bind(this),
    scopes: this.scopes.bind(this),
    variables: this.variables.bind(this),
    setVariable: this.setVariable.bind(this),
    setExpression: this.setExpression.bind(this),
    evaluate: this.evaluate.bind(this),
    completions: this.completions.bind(this),
  };

  forget(): void {
    this.frames.clear();
    this.containers.clear();
  }

  frame(id: number | undefined): StackFrame {
    const { stop } = this.engine;
    return id === undefined ? stop.frame() : this.frames.get(id);
  }

  child(reference: number, name: string): { value: Value; frame: StackFrame } {
    const { parent, frame } = this.containers.get(reference);
    return { value: childNamed(parent, name), frame };
  }

  private stackTrace({ threadId, startFrame = 0, levels }: DebugProtocol.StackTraceArguments): unknown {
    const stack = this.engine.stack(threadId);
    const shown = stack.slice(startFrame, levels ? startFrame + levels : undefined);
    return { stackFrames: shown.map((frame) => this.toStackFrame(frame)), totalFrames: stack.length };
  }

  private toStackFrame(frame: StackFrame): DebugProtocol.StackFrame {
    const { name, source, library, address } = frame;
    const place = source && {
      ...this.client.place(source.path, source.line),
      column: this.client.columnToClient(source.column || 1),
    };
    return {
      id: this.frames.add(frame),
      name,
      line: 0,
      column: 0,
      ...place,
      instructionPointerReference: address === undefined ? undefined : formatAddress(address),
      presentationHint: library ? 'subtle' : 'normal',
    };
  }

  private scopes({ frameId }: DebugProtocol.ScopesArguments): unknown {
    const frame = this.frame(frameId);
    const scopes = this.engine.scopes(frame).map((scope): DebugProtocol.Scope => ({
      name: scope.name,
      presentationHint: scope.name === 'Locals' ? 'locals' : scope.name === 'Registers' ? 'registers' : undefined,
      variablesReference: this.containers.add({ parent: asParent(scope), frame }),
      expensive: false,
    }));
    return { scopes };
  }

  private variables({
    variablesReference,
    filter,
    start = 0,
    count,
    format,
  }: DebugProtocol.VariablesArguments): unknown {
    const { parent, frame } = this.containers.get(variablesReference);
    if (filter === (parent.indexed ? 'named' : 'indexed')) return { variables: [] };
    const first = Math.max(0, start);
    const wanted = Math.max(0, Math.min(count || Infinity, parent.childCount - first));
    const length = parent.indexed ? Math.min(wanted, LONGEST_PAGE) : wanted;
    const variables = parent.children(first, length).map((value): DebugProtocol.Variable => ({
      name: value.name,
      evaluateName: value.expression,
      ...this.describe(value, frame, format),
    }));
    if (length < wanted) variables.push({ name: '…', value: `${wanted - length} more`, variablesReference: 0 });
    return { variables };
  }

  private setVariable({ variablesReference, name, value: text, format }: DebugProtocol.SetVariableArguments): unknown {
    const { value, frame } = this.child(variablesReference, name);
    const { parent } = this.containers.get(variablesReference);
    value.assign(text);
    this.invalidate();
    return this.describe(value.memory ? value : childNamed(parent, name), frame, format);
  }

  private setExpression({ expression, value: text, frameId, format }: DebugProtocol.SetExpressionArguments): unknown {
    const frame = this.frame(frameId);
    this.engine.evaluate(expression, frame).assign(text);
    this.invalidate();
    return this.describe(this.engine.evaluate(expression, frame), frame, format);
  }

  private evaluate({ expression, frameId, context, format }: DebugProtocol.EvaluateArguments): unknown {
    const frame = this.frame(frameId);
    const typed = context === 'repl';
    try {
      const result = this.engine.evaluate(expression, frame, { assign: typed });
      if (typed) this.invalidate();
      const { value, ...rest } = this.describe(result, frame, format);
      return { result: value, ...rest };
    } catch (error) {
      throw typed && error instanceof ExpressionError ? new UserError(`${error.message}\n${error.pointer}`) : error;
    }
  }

  private completions({ text, line, column, frameId }: DebugProtocol.CompletionsArguments): unknown {
    const row = text.split('\n')[line === undefined ? 0 : this.client.lineFromClient(line) - 1] ?? '';
    const typed = row.slice(0, this.client.columnFromClient(column) - 1);
    const { start, names } = this.engine.complete(typed, this.frame(frameId));
    // VS Code replaces the `length` characters before the cursor, and misreads a `start` that counts from 1.
    return { targets: names.map((label) => ({ label, length: typed.length - start })) };
  }

  private describe(value: Value, frame: StackFrame, format: Format | undefined): Omit<DebugProtocol.Variable, 'name'> {
    const { childCount, indexed, assignable } = value;
    return {
      value: value.text(format),
      type: value.typeName || undefined,
      memoryReference: referenceTo(value),
      variablesReference: childCount > 0 ? this.containers.add({ parent: value, frame }) : 0,
      ...(childCount > 0 && { [indexed ? 'indexedVariables' : 'namedVariables']: childCount }),
      presentationHint: assignable ? undefined : { attributes: ['readOnly'] },
    };
  }

  /** One change can show in several scopes. */
  invalidate(): void {
    this.edited();
    if (this.client.abilities.supportsInvalidatedEvent) this.client.send('invalidated', { areas: ['variables'] });
  }
}

function asParent(scope: Scope): Container['parent'] {
  return {
    indexed: false,
    childCount: Infinity,
    children: (start = 0, count = Infinity) => scope.values().slice(start, start + count),
  };
}
