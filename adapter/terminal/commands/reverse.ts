import type { Answer } from '../../engine/index';
import type { Command, Topic } from '../command';
import type { Context } from '../context';
import type { Arguments } from '../input/arguments';
import { takeCoordinates } from '../input/coordinates';
import { printable } from '../output/layout';
import { go, search } from '../output/stops';
import { steppingBy } from './running';
import { targetOf } from './watchpoints';

/** History is still open after the program's end. */
function inHistory(command: Command): Command {
  return {
    ...command,
    moves: true,
    run(args, context): void | Promise<void> {
      context.engine.reopen();
      return command.run(args, context);
    },
  };
}

const steppingBack = steppingBy(({ engine, view }, kind, unit) => engine.history.stepBack(view.thread.id, kind, unit));

async function printWrites(
  listing: ReturnType<Context['engine']['history']['listWrites']>,
  context: Context,
): Promise<void> {
  const { writes, note } = await listing;
  const width = `${writes.length}`.length;
  const lines = writes.map(({ text, launch }, i) => {
    return `${`${i + 1}`.padStart(width)}  ${launch === undefined ? '' : `launch ${launch}, `}${printable(text)}`;
  });
  context.printAll(note === undefined ? lines : [...lines, note]);
}

function goToThread(args: Arguments, { view: { warp, lane }, engine }: Context): Promise<Answer> {
  const given = takeCoordinates(args, { block: warp.block.index, thread: warp.threadIndex(lane) });
  if (given.warp !== undefined) args.reject('Name the thread by its block and its index.');
  return engine.history.goToThread(given);
}

const COMMANDS: Command[] = [
  {
    name: 'reverse-continue',
    aliases: ['rc'],
    help: 'Run backwards, to a breakpoint, a watchpoint, a finding or the start of history.',
    repeats: 'line',
    run(args, context): Promise<void> {
      args.end();
      return go(context, () => context.engine.history.reverseContinue());
    },
  },
  steppingBack('reverse-next', 'rn', 'over', 'line', 'Take the lane in focus back to its previous line, over calls.'),
  steppingBack(
    'reverse-step',
    'rs',
    'in',
    'line',
    'Take the lane in focus back to its previous line, into calls of your own code.',
  ),
  steppingBack('reverse-nexti', 'rni', 'over', 'instruction', 'Go back one PTX instruction, over a call.'),
  steppingBack('reverse-stepi', 'rsi', 'in', 'instruction', 'Go back one PTX instruction, into a call.'),
  {
    name: 'reverse-finish',
    help: 'Go back to the call of the selected frame.',
    repeats: 'line',
    run(args, context): Promise<void> {
      args.end();
      const { thread, level } = context.view;
      return go(context, () => context.engine.history.stepBack(thread.id, 'out', 'line', level));
    },
  },
  {
    name: 'who-wrote',
    usage: 'expression',
    help: 'Go back to the last write of a variable or an element, in the thread that made it. If that was the host, or nothing wrote it, say so and stay.',
    takes: 'expression',
    run(args, context): Promise<void> {
      const target = targetOf(args.rest('a variable or an expression'), context);
      return search(context, () => context.engine.history.lastWrite(target));
    },
  },
  {
    name: 'info writes',
    usage: 'expression',
    help: 'List the last 100 writes of a variable or an element, latest first, each with its thread, line and value.',
    takes: 'expression',
    run(args, context): Promise<void> {
      const target = targetOf(args.rest('a variable or an expression'), context);
      return printWrites(context.engine.history.listWrites(target), context);
    },
  },
  {
    name: 'goto write',
    usage: 'number',
    help: 'Go to an entry of `info writes`.',
    run(args, context): Promise<void> {
      const number = args.number('the number of a write');
      args.end();
      return search(context, () => context.engine.history.visitWrite(number - 1));
    },
  },
  {
    name: 'goto launch',
    usage: 'number',
    help: 'Go to the first line of a launch that has been made. They count from 1.',
    run(args, context): Promise<void> {
      const number = args.number('the number of a launch');
      args.end();
      return search(context, () => context.engine.history.goToLaunch(number));
    },
  },
  {
    name: 'goto origin',
    help: 'Go from a data race to its other access, or from an uninitialised value to its load.',
    run(args, context): Promise<void> {
      args.end();
      return search(context, () => context.engine.history.goToOrigin());
    },
  },
  {
    name: 'goto',
    usage: '[block x,y,z] [thread x,y,z]',
    help: "Go, forwards or backwards, to a thread's first arrival at the present line. `cuda` does this by itself for a thread that has ended or has not started.",
    run: (args, context) => search(context, () => goToThread(args, context)),
  },
];

export const REVERSE: Topic = { title: 'Going back', commands: COMMANDS.map(inHistory) };
