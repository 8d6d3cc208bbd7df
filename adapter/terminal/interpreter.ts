import { ExpressionError, type BreakpointStatus, type Debugger, type StackFrame, type Stop } from '../engine/index';
import { UserError } from '../errors';
import { COMMANDS } from './commands/index';
import { Context, type Frontend } from './context';
import { Arguments } from './input/arguments';
import { complete, type Completion } from './input/completion';
import { View } from './view';

function pointing(error: unknown): unknown {
  return error instanceof ExpressionError && error.pointer
    ? new UserError(`${error.message}\n${error.pointer}`)
    : error;
}

/** Turns lines of gdb's command language into calls of the engine. Its owner passes the engine's events on to it. */
export class Interpreter {
  /** What an empty line at a prompt stands for. */
  repetition = '';
  private readonly context: Context;

  constructor(engine: Debugger, frontend: Frontend) {
    this.context = new Context(engine, frontend, COMMANDS);
  }

  /** Throws `UserError` if the line is refused. A promise says that the program is going, and settles when it rests. */
  execute(line: string): void | Promise<void> {
    const args = new Arguments(line);
    if (args.done || args.remaining.startsWith('#')) return;
    this.repetition = '';
    try {
      const command = COMMANDS.find(args);
      const going = command.run(args, this.context);
      if (command.repeats) this.repetition = command.repeats === 'line' ? line : command.name;
      return going;
    } catch (error) {
      throw pointing(error);
    }
  }

  complete(line: string): Completion {
    return complete(line, this.context);
  }

  /** Makes the commands look at a frame that the user chose by other means. */
  select(frame: StackFrame): void {
    const { engine } = this.context;
    const thread = engine
      .threads()
      .find((one) =>
        frame.host ? !one.warp && engine.stack(one.id).includes(frame) : one.warp === frame.code?.frame.warp,
      );
    this.context.view = View.of(engine.stop, thread, undefined, frame);
  }

  stopped(stop: Stop): void {
    this.context.settle(stop);
  }

  ended(status: number): void {
    this.context.settle(status);
  }

  breakpointChanged({ id, state, expired, message = '' }: BreakpointStatus): void {
    if (state === 'failed' && !expired) this.context.unplaced.set(id, message);
    else this.context.unplaced.delete(id);
  }
}
