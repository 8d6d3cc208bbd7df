import { ExpressionError, type Value } from '../../engine/index';
import { UserError } from '../../errors';
import type { Topic } from '../command';
import type { Context, Display } from '../context';
import type { Arguments } from '../input/arguments';
import { examine } from '../output/examine';
import { columns } from '../output/layout';
import { displayName, showDisplays } from '../output/stops';
import { isAggregate, takeRadix, valueText } from '../output/values';

export function assign(args: Arguments, context: Context): void {
  const text = args.rest('an assignment, such as x = 5');
  if (!/(?<![=!<>])=(?!=)|<<=|>>=|\+\+|--/.test(text)) args.reject('Expected an assignment, such as x = 5.');
  context.evaluate(text, { assign: true });
}

function showAcross(values: readonly Value[], radix: string | undefined, context: Context): void {
  const rows = values.map((value) => [value.name, value.text({ hex: radix === 'x' })]);
  context.printAll(rows.length > 0 ? columns(rows) : ['Nothing to show.']);
}

function takeHex(args: Arguments): string | undefined {
  const radix = takeRadix(args);
  return radix && radix !== 'x' ? args.reject('The only format across a warp is x.') : radix;
}

function describeType(value: Value): string[] {
  if (!isAggregate(value) || value.indexed) return [`type = ${value.typeName}`];
  return [
    `type = ${value.typeName} {`,
    ...value.children().map(({ typeName, name }) => `    ${name}: ${typeName}`),
    '}',
  ];
}

/** An expression, or else the name of a type. */
function typed(text: string, context: Context): Value {
  try {
    return context.evaluate(text);
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    try {
      return context.evaluate(`*(${text} *)0`);
    } catch {
      throw error;
    }
  }
}

function displayOf(id: number, { displays }: Context): Display {
  const display = displays.find((candidate) => candidate.id === id);
  if (!display) throw new UserError(`There is no display ${id}.`);
  return display;
}

export const DATA: Topic = {
  title: 'Values and memory',
  commands: [
    {
      name: 'print',
      aliases: ['p'],
      usage: '[/format] expression',
      help:
        'Show the value of an expression for the lane in focus. The formats for integers are `x`, `z` (padded ' +
        'hexadecimal), `o`, `t` (binary), `d`, `u` and `c`. `$3` is the third value printed, `$` the last and `$$` the one before.',
      takes: 'expression',
      repeats: 'line',
      run(args: Arguments, context: Context): void {
        const radix = takeRadix(args);
        const value = context.evaluate(args.done ? '$' : args.rest('an expression'), { assign: true });
        const text = valueText(value, radix, context.settings.elements);
        context.print(`$${context.history.add(value, context.view)} = ${text}`);
      },
    },
    {
      name: 'across',
      usage: '[/x] [expression]',
      help: 'Sum up an expression across the warp, as in `0…31` or `all 7`. With none, sum up every local.',
      takes: 'expression',
      run(args: Arguments, context: Context): void {
        const radix = takeHex(args);
        const { view, history } = context;
        const values = args.done
          ? view.code.lanes()
          : [view.code.evaluateAcrossLanes(history.expand(args.remaining, view))];
        showAcross(values, radix, context);
      },
    },
    {
      name: 'x',
      usage: '[/count format size] address',
      help:
        'Show memory, as in `x/8fw out`. The formats are those of `print`, `f` (float), `a` (address), `s` (string) and ' +
        '`i` (instruction). The sizes are `b`, `h`, `w` and `g`: 1, 2, 4 and 8 bytes.',
      takes: 'expression',
      repeats: 'name',
      run: examine,
    },
    {
      name: 'set variable',
      usage: 'assignment',
      help: 'Change a variable, memory or a register for the lane in focus, as in `set var x = 5`.',
      takes: 'expression',
      run: assign,
    },
    {
      name: 'whatis',
      usage: 'expression',
      help: 'Show the type of an expression.',
      takes: 'expression',
      run: (args, context) => context.print(`type = ${typed(args.rest('an expression'), context).typeName}`),
    },
    {
      name: 'ptype',
      usage: 'expression',
      help: 'Show the type of an expression, with its members.',
      takes: 'expression',
      run: (args, context) => context.printAll(describeType(typed(args.rest('an expression'), context))),
    },
    {
      name: 'info registers',
      aliases: ['r'],
      usage: '[name]...',
      help: 'Show PTX registers: the value for the lane in focus, and a summary across the warp.',
      takes: 'expression',
      run(args: Arguments, context: Context): void {
        const { code } = context.view;
        const named = [];
        while (!args.done) {
          const name = `%${args.expect(/^[%$]?([\w.]+)/, 'the name of a register')[1]}`;
          named.push(code.evaluateAcrossLanes(name));
        }
        const rows = (named.length > 0 ? named : code.registers()).map((across) => {
          const own = context.evaluate(across.name);
          return [across.name, valueText(own, 'x', 1), own.text(), across.text()];
        });
        context.printAll(columns([['Register', 'Hex', 'Value', 'Across the warp'], ...rows]));
      },
    },
    {
      name: 'display',
      usage: '[/format] [expression]',
      help: 'Show an expression at every stop where it has a meaning.',
      takes: 'expression',
      run(args: Arguments, context: Context): void {
        const radix = takeRadix(args);
        if (args.done) return showDisplays(context.displays, context);
        const expression = args.remaining;
        context.evaluate(expression);
        const display = { id: ++context.lastDisplayId, expression, radix };
        context.displays.push(display);
        showDisplays([display], context);
      },
    },
    {
      name: 'undisplay',
      usage: '[number]...',
      help: 'Stop showing these expressions, or all of them.',
      run(args: Arguments, context: Context): void {
        const ids = args.numbers('the number of a display', (id) => displayOf(id, context));
        const kept = context.displays.filter(({ id }) => ids.length > 0 && !ids.includes(id));
        context.displays.splice(0, Infinity, ...kept);
      },
    },
    {
      name: 'info display',
      help: 'List the expressions that are shown at every stop.',
      run(args: Arguments, context: Context): void {
        args.end();
        const lines = context.displays.map((display) => `${display.id}: ${displayName(display)}`);
        context.printAll(lines.length > 0 ? lines : ['No displays.']);
      },
    },
  ],
};
