import { formatDim3, type StackFrame } from '../../engine/index';
import { UserError } from '../../errors';
import type { Context } from '../context';
import type { View } from '../view';
import { isAggregate } from './values';

/** As cuda-gdb writes it: `name<<<(8,1,1),(32,1,1)>>> (n=4) at file.cu:31`. */
export function describeFrame(frame: StackFrame, context: Context): string {
  const { name, source, code, host } = frame;
  const { yellow, cyan, green } = context.style;
  const place = source ? ` at ${green(context.path(source.path))}:${source.line}` : '';
  const parameters = ((code ?? host)?.parameters() ?? []).map(
    (value) => `${cyan(value.name)}=${isAggregate(value) ? '…' : value.text()}`,
  );
  if (!code) return host ? `${yellow(name)} (${parameters.join(', ')})${place}` : name + place;
  const { shape } = code.frame.warp.block.launch;
  const isKernel = !code.inlined && !code.frame.caller;
  const launch = isKernel ? `<<<${formatDim3(shape.grid)},${formatDim3(shape.block)}>>>` : '';
  return `${yellow(name)}${launch} (${parameters.join(', ')})${place}`;
}

export function numberedFrame({ frame, level }: View, context: Context): string {
  return `#${String(level).padEnd(2)} ${describeFrame(frame, context)}`;
}

export function describeFocus({ frame }: View): string {
  if (!frame.code) return 'the host';
  const { warp, lane } = frame.code.frame;
  return `block ${formatDim3(warp.block.index)}, thread ${formatDim3(warp.threadIndex(lane))}, warp ${warp.index}, lane ${lane}`;
}

/** A source that cannot be read is no reason to fail the command that came to it. */
export function sourceLine({ source }: Pick<StackFrame, 'source'>, context: Context): string[] {
  if (!source) return [];
  try {
    return [`${source.line}\t${context.files.lines(source.path)[source.line - 1] ?? '(past the end of the file)'}`];
  } catch (error) {
    if (error instanceof UserError) return [`${source.line}\t(${error.message})`];
    throw error;
  }
}

export function showFrame(context: Context): void {
  context.next.line = undefined;
  context.print(numberedFrame(context.view, context), ...sourceLine(context.view.frame, context));
}
