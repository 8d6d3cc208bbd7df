import { formatAddress, type BreakpointSite, type Value } from '../../engine/index';
import { UserError } from '../../errors';
import type { Context } from '../context';
import type { Arguments } from './arguments';

/** A location runs up to a condition or a log point's message, since paths and template names can hold spaces. */
const LOCATION = /^(?!if\b).+?(?=\s+if\b|\s+"|$)/;
const FILE_AND_LINE = /^(["']?)(.+?)\1:(\d{1,9})$/;

/** The address that a pointer, an array or an integer stands for. */
export function addressOf(value: Value): number {
  const address = value.pointsTo ?? (value.indexed ? value.memory?.address : Number(value.integer?.()?.unsigned));
  if (address !== undefined && Number.isSafeInteger(address)) return address;
  throw new UserError(`${value.text()} is not an address. Give a pointer, an array, an integer, or & and a variable.`);
}

export function currentLine(context: Context): { path: string; line: number } {
  const { source } = context.view.frame;
  if (!source) throw new UserError('The selected frame has no source line. Give a location, such as file.cu:23.');
  return { path: source.path, line: source.line };
}

export function currentFile(context: Context): string {
  const stopped = context.engine.state === 'stopped' ? context.view.frame.source?.path : undefined;
  const path = context.next.line?.path ?? stopped ?? context.files.main;
  if (!path) throw new UserError('No source file is current yet. Name one, as in file.cu:23.');
  return path;
}

export function siteOf(text: string, context: Context): BreakpointSite {
  if (text.startsWith('*')) return { address: addressOf(context.evaluate(text.slice(1))) };
  if (/^[-+]\d{1,9}$/.test(text)) {
    const { path, line } = currentLine(context);
    return lineSite(path, line + Number(text));
  }
  if (/^\d{1,9}$/.test(text)) return lineSite(currentFile(context), Number(text));
  const [, , name, line] = FILE_AND_LINE.exec(text) ?? [];
  if (name) return lineSite(context.files.find(name), Number(line));
  if (!/^\d|(?<!:):(?!:)|\.\w+$/.test(text)) return { functionName: text.replace(/^'(.*)'$/, '$1') };
  throw new UserError('A location is a line, file:line, a function, or * and an address.');
}

function lineSite(path: string, line: number): BreakpointSite {
  if (line < 1) throw new UserError('Lines count from 1.');
  return { path, line };
}

/** With none given, it is the line of the selected frame. */
export function takeSite(args: Arguments, context: Context): BreakpointSite {
  const [text] = args.take(LOCATION) ?? [];
  return text === undefined ? currentLine(context) : args.blaming(() => siteOf(text, context));
}

export function takeCondition(args: Arguments): string | undefined {
  if (args.keyword('if')) return args.rest('a condition');
  args.end();
  return undefined;
}

export function describeSite(site: BreakpointSite, context: Context): string {
  if ('path' in site) return `${context.path(site.path)}:${site.line}`;
  return 'address' in site ? `*${formatAddress(site.address)}` : site.functionName;
}
