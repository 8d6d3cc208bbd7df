import { nameOf, type WatchTarget } from '../../engine/index';
import type { Command, Topic } from '../command';
import type { Context } from '../context';
import type { Arguments } from '../input/arguments';
import { takeCondition } from '../input/locations';
import { commonNotes, entryTable } from '../output/entries';

const INT_BYTES = 4;

interface Options {
  threads?: 'one' | 'all';
  countOnly?: boolean;
}

const OPTIONS: Record<string, Options> = {
  '-all': { threads: 'all' },
  '-one': { threads: 'one' },
  '-count': { countOnly: true },
  // Every watchpoint is on a location.
  '-l': {},
  '-location': {},
};

function takeOptions(args: Arguments): Options {
  const options: Options = {};
  for (let match; (match = args.take(/^-\w+/));) {
    Object.assign(options, OPTIONS[match[0]] ?? args.reject('The options are -all, -one and -count.'));
  }
  return options;
}

/** As in gdb, a bare address holds an `int`. */
export function targetOf(text: string, context: Context): WatchTarget {
  const [, address, count = 1] = /^\*\s*(0x[\da-f]+|\d+)\s*(?:@\s*(\d+))?$/i.exec(text) ?? [];
  if (address) return context.engine.targetOfAddress(address, INT_BYTES * Number(count));
  // After the end, a watchpoint is for a run backwards.
  context.engine.reopen();
  return context.engine.targetOfValue(context.evaluate(text), context.view.frame);
}

function watching(name: string, access: { read: boolean; write: boolean }, help: string): Command {
  return {
    ...{ name, help, usage: '[-all or -one] [-count] expression [if condition]', takes: 'expression' },
    run(args, context): void {
      const options = takeOptions(args);
      const [text] = args.expect(/^.+?(?=\s+if\b|$)/, 'a variable or an expression');
      const target = args.blaming(() => targetOf(text, context));
      const condition = takeCondition(args);
      const id = context.engine.confirm(context.engine.addWatchpoint({ target, ...access, ...options, condition }));
      const { thread } = context.engine.listWatchpoints().filter(({ status }) => status.id === id)[0];
      context.print(`Watchpoint ${id} on ${nameOf(target)}, for ${thread ?? 'all threads'}`);
    },
  };
}

export function watchpointTable(context: Context): string[] {
  const entries = context.engine.listWatchpoints();
  if (entries.length === 0) return [];
  const rows = entries.map(({ status, request: { read, write, disabled, target }, reads, writes, thread }) => {
    const kind = read && write ? 'awatch' : read ? 'rwatch' : 'watch';
    return [
      status.id,
      kind,
      disabled ? 'n' : 'y',
      read ? reads : '-',
      write ? writes : '-',
      nameOf(target),
      thread ?? 'all',
    ];
  });
  const notes = entries.map((entry) => [
    entry.request.countOnly && 'only counts',
    ...commonNotes(entry),
    entry.lastHit && `last hit: ${entry.lastHit}`,
  ]);
  return entryTable(['Num', 'Type', 'Enb', 'Reads', 'Writes', 'What', 'Threads'], rows, notes, context);
}

export const WATCHPOINTS: Topic = {
  title: 'Watchpoints',
  commands: [
    watching(
      'watch',
      { read: false, write: true },
      'Stop after a write to a variable, a register or memory, as in `watch tile[3]@8` or `watch *(float *)0x1000@16`. ' +
        'A local or a register is watched in the thread in focus, and memory in all threads: `-all` and `-one` say otherwise. ' +
        '`-count` only counts.',
    ),
    watching('rwatch', { read: true, write: false }, 'Stop after a read.'),
    watching('awatch', { read: true, write: true }, 'Stop after a read or a write.'),
    {
      name: 'info watchpoints',
      aliases: ['w'],
      help: 'List the watchpoints, with their counts and their last hits.',
      run(args: Arguments, context: Context): void {
        args.end();
        const lines = watchpointTable(context);
        context.printAll(lines.length > 0 ? lines : ['No watchpoints.']);
      },
    },
  ],
};
