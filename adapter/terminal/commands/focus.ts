import { lanesOf } from '../../../emulator/index';
import { formatDim3, type FocusRequest } from '../../engine/index';
import { UserError } from '../../errors';
import type { Command, Topic } from '../command';
import type { Context } from '../context';
import { Arguments } from '../input/arguments';
import { takeCoordinates } from '../input/coordinates';
import { describeFocus, showFrame } from '../output/frames';
import { search } from '../output/stops';
import { View } from '../view';

function move(request: FocusRequest, context: Context): void | Promise<void> {
  const { view } = context;
  const going = context.engine.focus({ threadId: view.thread.id, ...request });
  if (going) return search(context, () => going, view);
  context.print(context.style.dim(`[Switching focus to ${describeFocus(context.view)}]`));
  showFrame(context);
}

function cuda(args: Arguments, context: Context): void | Promise<void> {
  const { view } = context;
  if (/^(\s*(kernel|block|thread|warp|lane))*$/.test(args.remaining)) return context.print(describeFocus(view));
  const { warp, lane } = view;
  const given = takeCoordinates(args, { block: warp.block.index, thread: warp.threadIndex(lane) });
  if (given.warp === undefined) return move(given, context);
  // Every block has the same shape, so this block can say where a warp of any other begins.
  const other = warp.block.warps[given.warp];
  if (!other)
    throw new UserError(`There is no warp ${given.warp}. A block has warps 0 to ${warp.block.warps.length - 1}.`);
  return move({ block: given.block, thread: other.threadIndex(0), lane: given.lane ?? lane }, context);
}

/** A lane for which the command fails is noted and passed over, unless it fails for them all. */
function apply(
  args: Arguments,
  context: Context,
  unit: 'lanes' | 'threads',
  views: readonly View[],
  title: (view: View) => string,
): void {
  const line = args.rest('a command');
  const command = context.table.find(new Arguments(line));
  if (command.moves) args.reject(`"${command.name}" moves the program or the focus, so it cannot be applied.`);
  // Each level would multiply the work again.
  if (command.name === 'thread apply' || (command.name === 'lane apply' && unit === 'lanes'))
    args.reject(`"${command.name}" cannot be applied to ${unit}.`);
  const original = context.view;
  const results = views.map((view) => {
    const rest = new Arguments(line);
    context.table.find(rest);
    context.view = view;
    return { view, ...context.capture(() => void command.run(rest, context)) };
  });
  context.view = original;
  if (results.length > 0 && results.every(({ error }) => error)) throw results[0].error;
  for (const { view, lines, error } of results) {
    const all = error ? [...lines, error.message] : lines;
    const heading = context.style.dim(`${title(view)}:`);
    context.printAll(all.length === 1 ? [`${heading} ${all[0]}`] : all.length > 0 ? [heading, ...all] : []);
  }
}

function takeList(args: Arguments, what: string, all: readonly number[]): readonly number[] {
  if (args.keyword('all')) return all;
  const check = (number: number): void => {
    if (!all.includes(number)) throw new UserError(`There is no ${what} ${number}, or it has exited.`);
  };
  const chosen = [];
  do chosen.push(...args.range(`"all" or the number of a ${what}`, check));
  while (/^\d/.test(args.remaining));
  return chosen;
}

function applyToLanes(args: Arguments, context: Context): void {
  const { stop, thread, warp, frame } = context.view;
  const listed = takeList(args, 'lane', lanesOf(warp.live));
  const [, inactive] = args.take(/^-(in)?active\b/) ?? ['', 'either'];
  const together = lanesOf(context.view.together);
  const lanes = listed.filter((lane) => inactive === 'either' || together.includes(lane) === !inactive);
  const views = lanes.map((lane) => View.of(stop, thread, lane, frame));
  apply(args, context, 'lanes', views, ({ lane }) => `Lane ${lane}, thread ${formatDim3(warp.threadIndex(lane))}`);
}

function applyToThreads(args: Arguments, context: Context): void {
  const { stop } = context.view;
  const threads = new Map(context.engine.threads().map((thread) => [thread.id, thread]));
  const views = takeList(args, 'thread', [...threads.keys()]).map((id) => View.of(stop, threads.get(id)));
  apply(args, context, 'threads', views, ({ thread }) => `Thread ${thread.id}, ${thread.name}`);
}

function choosing(what: string, request: (number: number) => FocusRequest): Command['run'] {
  return (args, context) => {
    const number = args.lastNumber(`the number of a ${what}`);
    const { view } = context;
    if (number === undefined) return context.print(describeFocus(view));
    return args.blaming(() => move(request(number), context));
  };
}

export const FOCUS: Topic = {
  title: 'Focus',
  commands: [
    {
      name: 'cuda',
      usage: '[block x,y,z] [thread x,y,z] [warp n] [lane n]',
      help: 'Move the focus, as in `cuda block 1 thread (3,0,0)`, or show it. What is left out keeps its value. A warp is numbered within its block.',
      moves: true,
      run: cuda,
    },
    {
      name: 'lane',
      usage: '[number]',
      help: 'Move the focus to another lane of the warp.',
      moves: true,
      run: choosing('lane', (lane) => ({ lane })),
    },
    {
      name: 'lane apply',
      usage: 'lanes [-active or -inactive] command',
      help: 'Run a command for several lanes of the warp, as in `lane apply all print x` or `lane apply 0-3 bt`. The active lanes are those at the same place as the lane in focus.',
      takes: 'command',
      run: applyToLanes,
    },
    {
      name: 'thread',
      aliases: ['t'],
      usage: '[number]',
      help: 'Move the focus to another warp, by its number in `info threads`.',
      moves: true,
      run: choosing('thread', (threadId) => ({ threadId })),
    },
    {
      name: 'thread apply',
      usage: 'threads command',
      help: 'Run a command for several warps, as in `thread apply all bt`.',
      takes: 'command',
      run: applyToThreads,
    },
  ],
};
