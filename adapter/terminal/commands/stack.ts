import { counted } from '../../engine/index';
import type { Value } from '../../engine/index';
import { UserError } from '../../errors';
import type { Command, Topic } from '../command';
import type { Context } from '../context';
import type { Arguments } from '../input/arguments';
import { numberedFrame, showFrame } from '../output/frames';
import { valueText } from '../output/values';
import type { View } from '../view';

function assignments(values: readonly Value[], context: Context): string[] {
  return values.map(
    (value) => `${context.style.cyan(value.name)} = ${valueText(value, undefined, context.settings.elements)}`,
  );
}

function localsOf({ frame: { code, host } }: View): Value[] {
  const call = code ?? host;
  return call?.locals().slice(call.parameters().length) ?? [];
}

function listing(name: string, help: string, find: (view: View, context: Context) => Value[]): Command {
  return {
    name: `info ${name}`,
    help,
    run(args, context): void {
      args.end();
      const lines = assignments(find(context.view, context), context);
      context.printAll(lines.length > 0 ? lines : [`No ${name}.`]);
    },
  };
}

function climbing(name: string, direction: number, help: string, limit: string): Command {
  return {
    ...{ name, usage: '[count]', help, repeats: 'line', moves: true },
    run(args, context): void {
      const count = args.lastNumber('a count') ?? 1;
      const { view } = context;
      const level = Math.max(0, Math.min(view.level + direction * count, view.stack.length - 1));
      if (level === view.level && count > 0) throw new UserError(`The selected frame is the ${limit}.`);
      context.view = view.at(level);
      showFrame(context);
    },
  };
}

export const STACK: Topic = {
  title: 'The stack and variables',
  commands: [
    {
      name: 'backtrace',
      aliases: ['bt', 'where'],
      usage: '[full] [count]',
      help: 'Show the calls of the lane in focus, innermost first. `full` adds their locals.',
      run(args: Arguments, context: Context): void {
        const full = args.take(/^-?full\b/);
        const count = args.lastNumber('a count of frames');
        const { view } = context;
        for (const level of view.stack.slice(0, count).keys()) {
          const locals = full ? assignments(localsOf(view.at(level)), context) : [];
          context.print(numberedFrame(view.at(level), context), ...locals.map((line) => `        ${line}`));
        }
        if (count !== undefined && count < view.stack.length)
          context.print(`(${counted(view.stack.length - count, 'more frame')})`);
      },
    },
    {
      name: 'frame',
      aliases: ['f'],
      usage: '[number]',
      help: 'Select a frame, or show the selected one.',
      run(args: Arguments, context: Context): void {
        const level = args.lastNumber('the number of a frame');
        const { view } = context;
        if (level !== undefined) context.view = args.blaming(() => view.at(level));
        showFrame(context);
      },
    },
    climbing('up', 1, 'Select the caller of the selected frame.', 'outermost'),
    climbing('down', -1, 'Select the frame that the selected one called.', 'innermost'),
    listing('locals', 'Show the local variables of the selected frame.', localsOf),
    listing(
      'args',
      'Show the parameters of the selected frame.',
      ({ frame }) => (frame.code ?? frame.host)?.parameters() ?? [],
    ),
    listing(
      'variables',
      'Show the shared, global and constant variables, and the allocations.',
      ({ frame }, { engine }) =>
        engine
          .scopes(frame)
          .filter(({ name }) => ['Shared', 'Global', 'Constant'].includes(name))
          .flatMap((scope) => scope.values()),
    ),
  ],
};
