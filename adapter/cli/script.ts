import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** The bytecode of the whole command, beside its bundle. Compiling it anew would be a fifth of a short run. */
export const CODE_CACHE = 'command.cache';

/** The bundle of `main.ts`, as a function of `require` and its folder. */
export function commandScript(folder: string, cachedData?: Buffer): Script {
  const filename = join(folder, 'command.js');
  return new Script(`(function (require, __dirname) {${readFileSync(filename, 'utf8')}\n})`, {
    filename,
    cachedData,
  });
}
