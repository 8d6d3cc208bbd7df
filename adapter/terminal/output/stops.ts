import { FINDING_KINDS, formatAddress, type Answer, type Stop } from '../../engine/index';
import { UserError } from '../../errors';
import type { Context, Display } from '../context';
import type { View } from '../view';
import { describeFocus, describeFrame, sourceLine } from './frames';
import { valueText } from './values';

interface Motion {
  /** Whether to move again after a stop. */
  again?(stop: Stop): boolean;
  readonly byInstruction?: boolean;
}

/** Sets the program going and reports where it comes to rest. A refusal is thrown at once. */
export function go(context: Context, move: () => void, motion: Motion = {}): Promise<void> {
  const before = whereabouts(context.view);
  const once = (): Promise<Stop | number> => {
    const outcome = context.outcome();
    move();
    if (context.engine.state !== 'stopped') context.frontend.resumed();
    return outcome;
  };
  return once().then(async (first) => {
    let outcome = first;
    while (typeof outcome !== 'number' && motion.again?.(outcome)) outcome = await once();
    report(outcome, context, before, motion);
  });
}

/** Likewise for a search of history, which may end by saying why the program stays where it is. */
export function search(context: Context, start: () => Promise<Answer>, from = context.view): Promise<void> {
  const before = whereabouts(from);
  return start().then(({ moved, message }) => {
    if (moved) report(context.engine.stop, context, before);
    else context.print(message);
  });
}

export async function restart(context: Context, changes: { stopOnEntry?: boolean } = {}): Promise<void> {
  const outcome = context.outcome();
  context.files.forget();
  if (await context.frontend.restart({ ...context.settings.run, ...changes })) report(await outcome, context);
}

interface Whereabouts {
  readonly focus: string;
  readonly call: string;
}

function whereabouts(view: View): Whereabouts {
  return { focus: describeFocus(view), call: `${view.stack.length - view.level} ${view.frame.name}` };
}

function report(outcome: Stop | number, context: Context, before?: Whereabouts, motion: Motion = {}): void {
  for (const [id, reason] of context.unplaced) context.print(`Breakpoint ${id} is not set. ${reason}`);
  context.unplaced.clear();
  if (typeof outcome === 'number') {
    if (!context.frontend.showsStops) context.print(`[The program exited with status ${outcome}]`);
    return;
  }
  if (context.engine.state !== 'stopped') return;
  if (!context.frontend.showsStops) context.printAll(describeStop(context, before, motion));
  showDisplays(context.displays, context);
}

function describeStop(context: Context, before: Whereabouts | undefined, { byInstruction }: Motion): string[] {
  const { view, style } = context;
  const { message, finding, reason } = view.stop.cause;
  const now = whereabouts(view);
  const title = titleOf(view.stop);
  const lines = [];
  const hasMoved = now.focus !== before?.focus;
  if (view.frame.code ? hasMoved || reason === 'exception' : view.frame.host && before && hasMoved) {
    lines.push(style.dim(`[Switching focus to ${now.focus}]`));
  }
  // A finding has been reported in full as it happened, and a NaN is none.
  if (message && (!finding || finding.kind === 'special-value')) lines.push(message);
  const frame = describeFrame(view.frame, context);
  if (title) lines.push(`${style.bold(title)}, ${frame}`);
  else if (now.call !== before?.call) lines.push(frame);
  lines.push(...sourceLine(view.frame, context));
  const { address } = view.stack[0];
  if ((byInstruction || reason === 'instruction breakpoint') && address !== undefined) {
    lines.push(`=> ${style.blue(formatAddress(address))}:\t${context.engine.disassemble(address, 1)[0]?.text ?? ''}`);
  }
  return lines;
}

function titleOf({ cause: { reason, breakpointIds, finding, signal } }: Stop): string | undefined {
  if (breakpointIds?.length)
    return `${reason === 'data breakpoint' ? 'Watchpoint' : 'Breakpoint'} ${breakpointIds.join(' and ')}`;
  if (reason === 'exception') return finding ? FINDING_KINDS[finding.kind].title : signal ? 'Crash' : 'Unsupported';
  if (reason === 'launch' || reason === 'failed call') return reason === 'launch' ? 'Launch' : 'Failed call';
  return reason === 'pause' ? 'Paused' : reason === 'entry' ? 'Kernel entry' : undefined;
}

export function displayName({ expression, radix }: Display): string {
  return radix ? `/${radix} ${expression}` : expression;
}

/** As in gdb, one that means nothing in this frame is left out. */
export function showDisplays(displays: readonly Display[], context: Context): void {
  for (const display of displays) {
    try {
      const text = valueText(context.evaluate(display.expression), display.radix, context.settings.elements);
      context.print(`${display.id}: ${displayName(display)} = ${text}`);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  }
}
