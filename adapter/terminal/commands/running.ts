import type { BreakpointSite, StepKind, StepUnit, Stop } from '../../engine/index';
import type { Command, Topic } from '../command';
import type { Context } from '../context';
import type { Arguments } from '../input/arguments';
import { takeSite } from '../input/locations';
import { takeWords } from '../input/quoting';
import { go, restart } from '../output/stops';
import { View } from '../view';

function starting(changes: { stopOnEntry?: boolean }): Command['run'] {
  return (args, context) => {
    if (!args.done) {
      const words = takeWords(args, true);
      const [stdin, ...more] = args.take(/^</) ? takeWords(args) : [null];
      if (stdin === undefined) args.fail('Expected a file for the standard input.');
      Object.assign(context.settings.run, { args: [...words, ...more] }, stdin && { stdin });
    }
    return restart(context, changes);
  };
}

/** Moves `count` times, unless a stop of another sort comes first. */
function times(count: number, expected: (stop: Stop) => boolean): (stop: Stop) => boolean {
  return (stop) => --count > 0 && expected(stop);
}

const isStep = ({ cause }: Stop): boolean => cause.reason === 'step';

function takeCount(args: Arguments): number {
  const count = args.lastNumber('a count') ?? 1;
  return count > 0 ? count : args.reject('A count is 1 or more.');
}

/** Makes the step commands of one direction in time. */
export function steppingBy(
  move: (context: Context, kind: StepKind, unit: StepUnit) => void,
): (name: string, alias: string, kind: StepKind, unit: StepUnit, help: string) => Command {
  return (name, alias, kind, unit, help) => ({
    ...{ name, aliases: [alias], usage: '[count]', help, repeats: 'line', moves: true },
    run(args, context): Promise<void> {
      const motion = { again: times(takeCount(args), isStep), byInstruction: unit === 'instruction' };
      return go(context, () => move(context, kind, unit), motion);
    },
  });
}

const stepping = steppingBy(({ engine, view }, kind, unit) => engine.step(view.thread.id, kind, unit));

function onTo(what: 'block' | 'launch', aliases: string[], help: string): Command {
  return {
    ...{ name: `next ${what}`, aliases, help, repeats: 'line', moves: true },
    run(args, context): Promise<void> {
      args.end();
      return go(context, () => context.engine.runToNext(what));
    },
  };
}

function takeDestination(args: Arguments, context: Context): BreakpointSite {
  if (args.done) args.fail('Expected a location.');
  const site = takeSite(args, context);
  args.end();
  return site;
}

/** The engine runs on past a breakpoint at which it stands, but gdb's users set one to hold a jump. */
function jump(args: Arguments, context: Context): Promise<void> {
  const { engine, view } = context;
  const site = takeDestination(args, context);
  const { source } = args.blaming(() => engine.jumpTarget(view.thread.id, site));
  const holding = engine.listBreakpoints().filter(({ status, request: { disabled, condition, logMessage } }) => {
    return (
      source &&
      status.source?.path === source.path &&
      status.source.line === source.line &&
      !disabled &&
      !condition &&
      !logMessage
    );
  });
  if (holding.length === 0) engine.jump(view.thread.id, site);
  const going = go(context, () => (holding.length === 0 ? engine.continue() : engine.jump(view.thread.id, site)));
  for (const { status, request } of holding) if (request.temporary) engine.removeBreakpoint(status.id);
  return going;
}

function advance(args: Arguments, context: Context): Promise<void> {
  const site = takeDestination(args, context);
  return go(context, () => args.blaming(() => context.engine.runTo(site)));
}

function leaveLoop(context: Context): Promise<void> {
  const { thread, frame } = View.of(context.view.stop, context.view.thread);
  const isBehind = (): boolean => {
    const now = context.view;
    const sameCall = now.thread.id === thread.id && now.frame.code?.instance === frame.code?.instance;
    return (
      sameCall &&
      now.frame.code?.frame.lane === frame.code?.frame.lane &&
      (now.frame.source?.line ?? NaN) <= (frame.source?.line ?? NaN)
    );
  };
  return go(context, () => context.engine.step(thread.id, 'over', 'line'), {
    again: (stop) => isStep(stop) && isBehind(),
  });
}

export const RUNNING: Topic = {
  title: 'Running',
  commands: [
    {
      name: 'run',
      aliases: ['r'],
      usage: '[arguments] [< file]',
      help: 'Start the program from its beginning. Sources that have changed are built again. Arguments and the file for its input are kept for later runs.',
      moves: true,
      run: starting({}),
    },
    {
      name: 'start',
      usage: '[arguments]',
      help: 'Start the program, and stop at the first line of each kernel.',
      moves: true,
      run: starting({ stopOnEntry: true }),
    },
    {
      name: 'continue',
      aliases: ['c'],
      usage: '[count]',
      help: 'Run on. With a count, pass the present breakpoint until it has been hit that many more times.',
      repeats: 'line',
      moves: true,
      run(args: Arguments, context: Context): Promise<void> {
        const count = takeCount(args);
        const { breakpointIds = [] } = context.view.stop.cause;
        const again = times(
          count,
          ({ cause }) => cause.breakpointIds?.every((id) => breakpointIds.includes(id)) ?? false,
        );
        return go(context, () => context.engine.continue(), { again });
      },
    },
    stepping(
      'next',
      'n',
      'over',
      'line',
      'Run the lane in focus to its next line, over calls. Other threads run as far as it needs.',
    ),
    stepping('step', 's', 'in', 'line', 'Run the lane in focus to its next line, into calls of your own code.'),
    stepping('nexti', 'ni', 'over', 'instruction', 'Run one PTX instruction, over a call.'),
    stepping('stepi', 'si', 'in', 'instruction', 'Run one PTX instruction, into a call.'),
    onTo('block', [], 'Run to the first line of the next block to start, past unconditional breakpoints.'),
    onTo('launch', ['kernel'], 'Run to the first line of the next launch, past unconditional breakpoints.'),
    {
      name: 'finish',
      help: 'Run until the selected frame returns.',
      repeats: 'line',
      moves: true,
      run(args: Arguments, context: Context): Promise<void> {
        args.end();
        const { thread, level } = context.view;
        return go(context, () => context.engine.step(thread.id, 'out', 'line', level));
      },
    },
    {
      name: 'until',
      aliases: ['u'],
      usage: '[location]',
      help: 'Run to a line past the present one, which leaves a loop. With a location it is `advance`.',
      takes: 'location',
      repeats: 'line',
      moves: true,
      run: (args, context) => (args.done ? leaveLoop(context) : advance(args, context)),
    },
    {
      name: 'advance',
      usage: 'location',
      help: 'Run until the lane in focus reaches a location or, once it has exited, until any thread does.',
      takes: 'location',
      moves: true,
      run: advance,
    },
    {
      name: 'jump',
      usage: 'location',
      help: 'Go on from another line of this function, without running what lies between. Set a `tbreak` there to stay.',
      takes: 'location',
      moves: true,
      run: jump,
    },
    {
      name: 'interrupt',
      help: 'Pause the program, as Ctrl-C does.',
      moves: true,
      run(args: Arguments, { engine }: Context): void {
        args.end();
        engine.pause();
      },
    },
    {
      name: 'kill',
      help: 'End the program, and keep the breakpoints for the next `run`.',
      moves: true,
      run(args: Arguments, context: Context): Promise<void> {
        args.end();
        context.engine.requireLive();
        return context.frontend.kill();
      },
    },
  ],
};
