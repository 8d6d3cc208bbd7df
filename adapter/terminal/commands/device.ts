import { countLanes, lanesOf, lowestLane, type Block, type Dim3, type Group, type Warp } from '../../../emulator/index';
import { formatAddress, formatDim3, formatLanes, groupOf, hasLane, leadingFrame } from '../../engine/index';
import type { Command, Topic } from '../command';
import type { Context } from '../context';
import type { Arguments } from '../input/arguments';
import { takeCoordinates } from '../input/coordinates';
import { columns, runsOf } from '../output/layout';
import { View } from '../view';
import { subcommands } from './general';

type Row = (string | number)[];

/** One CUDA thread. It has no group once it has exited. */
interface Member {
  readonly warp: Warp;
  readonly lane: number;
  readonly group: Group | undefined;
}

const star = (focused: boolean): string => (focused ? '*' : '');
const mask = (lanes: number): string => `0x${(lanes >>> 0).toString(16).padStart(8, '0')}`;
const volume = ([x, y, z]: Dim3): number => x * y * z;
const threadOf = ({ warp, lane }: Member): string => formatDim3(warp.threadIndex(lane));

function membersOf(warp: Warp): Member[] {
  return lanesOf(warp.launched).map((lane) => ({
    warp,
    lane,
    group: groupOf(warp, lane),
  }));
}

function blocksOf({ warp }: View): Block[] {
  return warp.block.launch.blocks.toSorted((a, b) => a.linearIndex - b.linearIndex);
}

function alike({ group: a }: Member, { group: b }: Member): boolean {
  return a?.pc === b?.pc && a?.waitsFor === b?.waitsFor;
}

/** The address and the line at which a lane is shown. */
function placeOf({ warp, lane }: Pick<Member, 'warp' | 'lane'>, context: Context): Row {
  const { stop } = context.view;
  if (!hasLane(warp.live, lane)) return ['', ''];
  const stack = stop.stackOf(warp, lane);
  const { name, source } = leadingFrame(stack);
  const { address } = stack[0];
  return [
    address === undefined ? '' : formatAddress(address),
    source ? `${name} at ${context.path(source.path)}:${source.line}` : name,
  ];
}

function stateOf({ group }: Member, otherwise = 'ready'): string {
  return !group ? 'exited' : group.waitsFor ? `at ${group.waitsFor}` : otherwise;
}

function holdsFocus(members: readonly Member[], view: View): boolean {
  return members.some(({ warp, lane }) => warp === view.warp && lane === view.lane);
}

function kernels(context: Context): Row[] {
  const { stack, warp } = context.view;
  const { shape, blocks, finishedBlocks } = warp.block.launch;
  return [
    ['', 'Kernel', 'GridDim', 'BlockDim', 'Dynamic shared', 'Blocks running', 'Blocks ended'],
    [
      '*',
      stack[stack.length - 1].name,
      formatDim3(shape.grid),
      formatDim3(shape.block),
      shape.sharedBytes,
      blocks.length,
      finishedBlocks,
    ],
  ];
}

function blocks(context: Context): Row[] {
  const { view } = context;
  const { shape, finishedBlocks } = view.warp.block.launch;
  const resident = blocksOf(view);
  const rows = runsOf(resident, (a, b) => b.linearIndex === a.linearIndex + 1).map((run) => {
    return [
      star(run.includes(view.warp.block)),
      formatDim3(run[0].index),
      formatDim3(run[run.length - 1].index),
      run.length,
      'running',
    ];
  });
  const others = { ended: finishedBlocks, 'not started': volume(shape.grid) - finishedBlocks - resident.length };
  const totals = Object.entries(others).flatMap(([state, count]) => (count > 0 ? [['', '', '', count, state]] : []));
  return [['', 'BlockIdx', 'To BlockIdx', 'Count', 'State'], ...rows, ...totals];
}

function threads(context: Context, args: Arguments): Row[] {
  const { view } = context;
  const only = takeCoordinates(args, { block: view.warp.block.index, thread: view.warp.threadIndex(view.lane) });
  const fits = (wanted: Dim3 | number | undefined, actual: Dim3 | number): boolean =>
    wanted === undefined || `${wanted}` === `${actual}`;
  const members = blocksOf(view)
    .filter(({ index }) => fits(only.block, index))
    .flatMap(({ warps }) => warps.filter(({ index }) => fits(only.warp, index)).flatMap(membersOf))
    .filter(({ warp, lane }) => fits(only.lane, lane) && fits(only.thread, warp.threadIndex(lane)));
  const perBlock = volume(view.warp.block.launch.shape.block);
  const order = ({ warp, lane }: Member): number => warp.block.linearIndex * perBlock + warp.index * 32 + lane;
  const rows = runsOf(members, (a, b) => alike(a, b) && order(b) === order(a) + 1).map((run) => {
    const ends = [run[0], run[run.length - 1]].flatMap((member) => [
      formatDim3(member.warp.block.index),
      threadOf(member),
    ]);
    return [star(holdsFocus(run, view)), ...ends, run.length, stateOf(run[0]), ...placeOf(run[0], context)];
  });
  return [['', 'BlockIdx', 'ThreadIdx', 'To BlockIdx', 'To ThreadIdx', 'Count', 'State', 'PC', 'Where'], ...rows];
}

function span(first: number, last: number): string {
  return first === last ? `${first}` : `${first}-${last}`;
}

function warps(context: Context): Row[] {
  const { view } = context;
  const all = view.warp.block.warps.map((warp) => {
    const lane = warp === view.warp ? view.lane : lowestLane(warp.active || warp.live || 1);
    const member = membersOf(warp)[lane];
    const active = member.group?.lanes ?? 0;
    return { warp, cells: [mask(active), mask(warp.live & ~active), stateOf(member), ...placeOf(member, context)] };
  });
  const rows = runsOf(all, (a, b) => `${a.cells}` === `${b.cells}`).map((run) => {
    const [{ warp, cells }] = run;
    const focused = run.some((item) => item.warp === view.warp);
    return [star(focused), span(warp.index, warp.index + run.length - 1), formatDim3(warp.threadIndex(0)), ...cells];
  });
  return [['', 'Warp', 'First ThreadIdx', 'Active lanes', 'Divergent lanes', 'State', 'PC', 'Where'], ...rows];
}

function lanes(context: Context): Row[] {
  const { view } = context;
  const rows = runsOf(membersOf(view.warp), (a, b) => a.group === b.group).map((run) => {
    const [first, last] = [run[0], run[run.length - 1]];
    const state = stateOf(first, hasLane(view.together, first.lane) ? 'active' : 'divergent');
    return [
      star(holdsFocus(run, view)),
      span(first.lane, last.lane),
      threadOf(first),
      threadOf(last),
      state,
      ...placeOf(first, context),
    ];
  });
  return [['', 'Lane', 'ThreadIdx', 'To ThreadIdx', 'State', 'PC', 'Where'], ...rows];
}

function barriers(context: Context): Row[] {
  const { view } = context;
  const rows = blocksOf(view).flatMap((block) => {
    const live = block.warps.reduce((sum, warp) => sum + countLanes(warp.live), 0);
    const waiting = new Map<string, Member[]>();
    for (const member of block.warps.flatMap(membersOf).filter(({ group }) => group?.waitsFor)) {
      const key = `${member.group?.waitsFor} ${member.group?.pc}`;
      if (!waiting.get(key)?.push(member)) waiting.set(key, [member]);
    }
    return [...waiting.values()].map((members) => {
      const [first] = members;
      const warpMask = members.reduce((bits, { warp }) => bits | (1 << warp.index), 0);
      const cells = [
        formatDim3(block.index),
        first.group?.waitsFor ?? '',
        `${members.length} of ${live}`,
        formatLanes(warpMask),
      ];
      return [star(holdsFocus(members, view)), ...cells, ...placeOf(first, context)];
    });
  });
  return [['', 'BlockIdx', 'Waiting at', 'Threads', 'Warps', 'PC', 'Where'], ...rows];
}

function debuggerThreads(context: Context): Row[] {
  const { view, engine } = context;
  const rows = engine.threads().map((thread) => {
    const where = thread.warp ? placeOf(View.of(view.stop, thread), context)[1] : '';
    return [star(thread.id === view.thread.id), thread.id, thread.name, where];
  });
  return [['', 'Id', 'Name', 'Where'], ...rows];
}

function table(
  name: string,
  help: string,
  rowsOf: (context: Context, args: Arguments) => Row[],
  usage?: string,
): Command {
  return {
    ...{ name: `info ${name}`, help, usage },
    run(args, context): void {
      const rows = rowsOf(context, args);
      args.end();
      const [heading, ...lines] = columns(rows);
      context.printAll(lines.length > 0 ? [context.style.bold(heading), ...lines] : ['None.']);
    },
  };
}

export const DEVICE: Topic = {
  title: 'The state of the device',
  commands: [
    subcommands('info cuda', 'Show a table of the device. Like neighbours share a row, and `*` marks the focus.'),
    table('cuda kernels', 'Show the kernel that is running.', kernels),
    table('cuda blocks', 'Show the blocks that have started and not ended, and count the rest.', blocks),
    table(
      'cuda threads',
      'Show where the threads of those blocks are.',
      threads,
      '[block x,y,z] [thread x,y,z] [warp n] [lane n]',
    ),
    table('cuda warps', 'Show the warps of the block in focus.', warps),
    table('cuda lanes', 'Show the lanes of the warp in focus.', lanes),
    table('cuda barriers', 'Show the threads that wait at a barrier, a shuffle or a vote.', barriers),
    table('lanes', 'Show the lanes of the warp in focus.', lanes),
    table('threads', 'List each warp and the host, with the numbers that `thread` takes.', debuggerThreads),
  ],
};
