import { posix, resolve } from 'node:path';
import type { LaunchAttributes } from '../attributes';

/** The other machine may be a Windows one. */
const spell = (path: string): string => posix.normalize(path.replaceAll('\\', '/')).replace(/\/$/, '');

/** Turns a path in the debug information into one on this machine, by the longest entry of `sourceFileMap` that fits. */
export function pathMapper({ sourceFileMap = {}, cwd = '' }: LaunchAttributes): (path: string) => string {
  const entries = Object.entries(sourceFileMap).map(([from, to]) => ({ from: spell(from), to }));
  entries.sort((a, b) => b.from.length - a.from.length);
  return (path) => {
    const written = spell(path);
    const entry = entries.find(({ from }) => written === from || written.startsWith(`${from}/`));
    return entry ? resolve(cwd, entry.to, `.${written.slice(entry.from.length)}`) : path;
  };
}
