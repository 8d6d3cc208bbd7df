import { isAbsolute } from 'node:path';
import { counted, type BreakpointInfo, type BreakpointRequest, type Debugger } from '../../engine/index';
import { UserError } from '../../errors';
import type { Command, Topic } from '../command';
import type { Context } from '../context';
import type { Arguments } from '../input/arguments';
import { describeSite, takeCondition, takeSite } from '../input/locations';
import { takeQuoted } from '../input/quoting';
import { commonNotes, entryTable } from '../output/entries';
import { CATCH } from './catching';
import { watchpointTable } from './watchpoints';

function idsOf({ engine }: Context): number[] {
  return [...engine.listBreakpoints(), ...engine.listWatchpoints()].map(({ status }) => status.id);
}

function requireId(id: number, context: Context): void {
  if (!idsOf(context).includes(id)) throw new UserError(`There is no breakpoint ${id}. "info breakpoints" lists them.`);
}

function takeId(args: Arguments, context: Context): number {
  const id = args.number('the number of a breakpoint');
  args.blaming(() => requireId(id, context));
  return id;
}

function placeOf(
  { status: { source }, request: { site } }: Pick<BreakpointInfo, 'status' | 'request'>,
  context: Context,
): string {
  const asked = describeSite(site, context);
  if (!source) return asked;
  return 'path' in site ? describeSite(source, context) : `${asked} (${describeSite(source, context)})`;
}

function add(kind: string, request: BreakpointRequest, context: Context): void {
  const { engine, settings } = context;
  const status = engine.addBreakpoint(request);
  if (!settings.pending) engine.confirm(status);
  const placed =
    status.state === 'verified' ||
    (status.state === 'pending' && 'path' in request.site && isAbsolute(request.site.path));
  context.print(
    `${kind} ${status.id} at ${placeOf({ status, request }, context)}${placed ? '' : ', pending until its code is loaded'}`,
  );
}

function breaking(name: string, aliases: string[], kind: string, temporary: boolean, help: string): Command {
  return {
    ...{ name, aliases, help, usage: '[location] [if condition]', takes: 'location' },
    run: (args, context) =>
      add(kind, { site: takeSite(args, context), condition: takeCondition(args), temporary }, context),
  };
}

/** With no numbers it acts on them all. */
function forEach(name: string, aliases: string[], help: string, act: (id: number, engine: Debugger) => void): Command {
  return {
    ...{ name, aliases, help, usage: '[number]...' },
    run(args, context): void {
      args.keyword('breakpoints');
      const given = args.numbers('the number of a breakpoint', (id) => requireId(id, context));
      for (const id of given.length > 0 ? given : idsOf(context)) act(id, context.engine);
    },
  };
}

function breakpointTable(context: Context): string[] {
  const entries = context.engine.listBreakpoints();
  if (entries.length === 0) return [];
  const rows = entries.map((entry) => {
    const { status, request, hits } = entry;
    const kind = request.logMessage ? 'log point' : request.temporary ? 'temporary' : 'breakpoint';
    return [status.id, kind, request.disabled ? 'n' : 'y', hits, placeOf(entry, context)];
  });
  const notes = entries.map((entry) => [
    ...commonNotes(entry),
    entry.request.logMessage && `prints "${entry.request.logMessage}"`,
  ]);
  return entryTable(['Num', 'Type', 'Enb', 'Hits', 'Where'], rows, notes, context);
}

function clear(args: Arguments, context: Context): void {
  const wanted = describeSite(takeSite(args, context), context);
  args.end();
  const ids = context.engine
    .listBreakpoints()
    .filter(({ status, request }) =>
      [request.site, status.source].some((site) => site && describeSite(site, context) === wanted),
    )
    .map(({ status }) => status.id);
  if (ids.length === 0) throw new UserError(`There is no breakpoint at ${wanted}.`);
  ids.forEach((id) => context.engine.removeBreakpoint(id));
  context.print(`Deleted breakpoint ${ids.join(' and ')}`);
}

function ignore(args: Arguments, context: Context): void {
  const { engine } = context;
  const id = takeId(args, context);
  const entry = engine.listBreakpoints().find(({ status }) => status.id === id);
  if (!entry) return args.reject('This is a watchpoint. Give it a condition instead.');
  const count = args.number('the number of hits to pass');
  args.end();
  engine.changeBreakpoint(id, { hitCondition: count > 0 ? `> ${entry.hits + count}` : undefined });
  context.print(`Breakpoint ${id} passes its next ${counted(count, 'hit')}.`);
}

export const BREAKPOINTS: Topic = {
  title: 'Breakpoints',
  commands: [
    breaking(
      'break',
      ['b'],
      'Breakpoint',
      false,
      'Stop at a location: `23`, `file.cu:23`, `+2`, a kernel or function, CUDA calls such as `cudaMalloc*`, or `*address`. A condition is tested for each lane, and the focus goes to one for which it holds.',
    ),
    breaking('tbreak', [], 'Temporary breakpoint', true, 'Stop at a location once.'),
    {
      name: 'log',
      usage: '[location] "message" [if condition]',
      help: 'Print a message for each lane that reaches a location, and run on. Expressions go in braces: `log 23 "x is {x}"`.',
      takes: 'location',
      run(args: Arguments, context: Context): void {
        const site = takeSite(args, context);
        const logMessage = takeQuoted(args, 'a message in double quotes') || args.reject('The message is empty.');
        add('Log point', { site, logMessage, condition: takeCondition(args) }, context);
      },
    },
    {
      name: 'condition',
      usage: 'number [condition]',
      help: 'Give a breakpoint or a watchpoint a condition, or take it away.',
      takes: 'expression',
      run(args: Arguments, context: Context): void {
        const id = takeId(args, context);
        const condition = args.remaining || undefined;
        context.engine.changeBreakpoint(id, { condition });
        if (!condition) context.print(`Breakpoint ${id} is now unconditional.`);
      },
    },
    {
      name: 'ignore',
      usage: 'number count',
      help: "Pass a breakpoint's next hits. Lanes that arrive together make one hit.",
      run: ignore,
    },
    forEach(
      'delete',
      ['d'],
      'Remove breakpoints and watchpoints, as in `delete 1 3-5`, or all of them.',
      (id, engine) => engine.removeBreakpoint(id),
    ),
    {
      name: 'clear',
      usage: '[location]',
      help: 'Remove the breakpoints at a location.',
      takes: 'location',
      run: clear,
    },
    forEach('disable', ['dis', 'disa'], 'Switch breakpoints and watchpoints off.', (id, engine) =>
      engine.changeBreakpoint(id, { disabled: true }),
    ),
    forEach('enable', [], 'Switch them on again.', (id, engine) => engine.changeBreakpoint(id, { disabled: false })),
    {
      name: 'info breakpoints',
      help: 'List the breakpoints, log points and watchpoints, with their hits.',
      run(args: Arguments, context: Context): void {
        args.end();
        const lines = [...breakpointTable(context), ...watchpointTable(context)];
        context.printAll(lines.length > 0 ? lines : ['No breakpoints or watchpoints.']);
      },
    },
    CATCH,
  ],
};
