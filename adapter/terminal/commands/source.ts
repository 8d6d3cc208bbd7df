import { counted } from '../../engine/index';
import type { Instruction } from '../../engine/index';
import { UserError } from '../../errors';
import type { Topic } from '../command';
import type { Context } from '../context';
import type { Arguments } from '../input/arguments';
import { addressOf, currentFile, currentLine, siteOf } from '../input/locations';
import { sourceLine } from '../output/frames';
import { instructionLine } from '../output/instructions';

const PAGE = 10;

interface Span {
  readonly path: string;
  readonly first: number;
  readonly last?: number;
}

function lineOf(text: string, context: Context): { path: string; line: number } {
  const site = siteOf(text, context);
  if ('path' in site) return site;
  const { engine } = context;
  const code = 'address' in site ? engine.disassemble(site.address, 1) : engine.disassembleFunction(site.functionName);
  const source = code.find((instruction) => instruction?.source)?.source;
  if (!source) throw new UserError(`${text} has no source line.`);
  return source;
}

function around({ path, line }: { path: string; line: number }): Span {
  return { path, first: Math.max(1, line - PAGE / 2) };
}

function takeSpan(args: Arguments, context: Context): Span {
  const { line: next } = context.next;
  if (args.done && next) return { path: next.path, first: next.line };
  if (args.take(/^-$/)) {
    const first = next?.first ?? around(currentLine(context)).first;
    if (first === 1) args.reject('This is the start of the file.');
    return { path: currentFile(context), first: Math.max(1, first - PAGE), last: first - 1 };
  }
  if (args.done || args.take(/^\.$/)) {
    return around(context.engine.state === 'stopped' ? currentLine(context) : { path: currentFile(context), line: 1 });
  }
  const [, text, last] = args.expect(/^(.+?)(?:\s*,\s*(\d*))?$/, 'a location');
  const place = args.blaming(() => lineOf(text, context));
  if (last && Number(last) < place.line) args.reject('The last line comes before the first.');
  return last === undefined
    ? around(place)
    : { path: place.path, first: place.line, last: last ? Number(last) : undefined };
}

function list(args: Arguments, context: Context): void {
  const { path, first, last = first + PAGE - 1 } = takeSpan(args, context);
  const lines = context.files.lines(path);
  if (first > lines.length) throw new UserError(`${context.path(path)} has only ${counted(lines.length, 'line')}.`);
  const here = context.engine.state === 'stopped' ? context.view.frame.source : undefined;
  const shown = lines.slice(first - 1, last).map((text, i) => {
    const numbered = `${first + i}\t${text}`;
    return here?.path === path && here.line === first + i ? context.style.bold(numbered) : numbered;
  });
  context.printAll(shown);
  context.next.line = { path, first, line: first + shown.length };
}

function takeCode(args: Arguments, context: Context): readonly Instruction[] {
  const { engine, view } = context;
  if (args.done) return engine.disassembleFunction(view.frame.address ?? view.code.frame.pc);
  const text = args.rest('a function');
  return args.blaming(() => engine.disassembleFunction(/^[\d$]/.test(text) ? addressOf(context.evaluate(text)) : text));
}

function disassemble(args: Arguments, context: Context): void {
  const withSource = args.take(/^\//) && args.expect(/^[sm]\b/, 's, which adds the source');
  let shown: Instruction | undefined;
  for (const instruction of takeCode(args, context)) {
    const { functionName, source } = instruction;
    if (!shown) context.print(`PTX of ${context.style.yellow(functionName)}:`);
    if (withSource && source && (source.line !== shown?.source?.line || source.path !== shown.source.path)) {
      context.printAll(sourceLine({ source }, context));
    }
    context.printAll(instructionLine(instruction, context));
    if (source || !shown) shown = instruction;
  }
}

export const SOURCE: Topic = {
  title: 'Source and PTX',
  commands: [
    {
      name: 'list',
      aliases: ['l'],
      usage: '[location[,last line]]',
      help: 'Show ten lines of source, and then the next ten. `list -` goes back, and `list .` returns to the selected frame.',
      takes: 'location',
      repeats: 'name',
      run: list,
    },
    {
      name: 'disassemble',
      usage: '[/s] [function or address]',
      help: 'Show the PTX of a function. `/s` adds its source lines.',
      takes: 'location',
      run: disassemble,
    },
  ],
};
