import { basename } from 'node:path';
import { displayName } from '../../engine/index';
import { UserError } from '../../errors';
import type { Command } from '../command';
import type { Context } from '../context';
import { Arguments } from './arguments';
import { lastWord } from './lookup';

/** Candidates for the end of a line, which begins at offset `start`. */
export interface Completion {
  readonly start: number;
  readonly names: readonly string[];
}

function locations({ files, engine }: Context): string[] {
  const functions = engine.program?.modules.flatMap((module) => [...module.functions.keys()]) ?? [];
  return [...files.known().map((path) => `${basename(path)}:`), ...functions.map((name) => displayName(name))];
}

function commandIn(args: Arguments, context: Context): Command | undefined {
  while (!args.done) {
    const command = context.table.find(args);
    if (command.takes !== 'command') return command;
    args.take(/^(all\b|[\d\s,-]*)(\s*-\w+)?/);
  }
  return undefined;
}

export function complete(line: string, context: Context): Completion {
  const start = line.search(/\S*$/);
  const fitting = (names: string[]): string[] =>
    [...new Set(names)].filter((name) => name.startsWith(line.slice(start))).sort();
  try {
    const args = new Arguments(line.slice(0, start));
    const command = commandIn(args, context);
    const words = args.done ? fitting(context.table.under(command).map(lastWord)) : [];
    if (command?.takes === 'location' && args.done) return { start, names: fitting([...words, ...locations(context)]) };
    const isExpression = command?.takes === 'expression' || /\sif\s/.test(line);
    if (words.length > 0 || !isExpression) return { start, names: words };
    const from = line.slice(0, start).trimEnd().length - args.remaining.length;
    const found = context.engine.complete(line.slice(from), context.view.frame);
    return { start: from + found.start, names: found.names };
  } catch (error) {
    if (error instanceof UserError) return { start, names: [] };
    throw error;
  }
}
