import { existsSync } from 'node:fs';
import { isAbsolute, normalize, relative, resolve, sep } from 'node:path';
import type { Debugger, LaunchAttributes } from '../engine/index';
import { reasonOf, UserError } from '../errors';
import { readSourceLines } from '../host/index';
import { printable } from './output/layout';

const SOURCE = /\.(cu|c|cc|cpp|cxx)$/i;

/** The program's files, by the short names that users type and read. */
export class SourceFiles {
  private readonly texts = new Map<string, string[]>();

  constructor(
    private readonly engine: Debugger,
    private readonly attributes: () => LaunchAttributes,
  ) {}

  /** The file that a bare line number means before the first stop. */
  get main(): string | undefined {
    return this.given().find((path) => SOURCE.test(path));
  }

  known(): string[] {
    const { program } = this.engine;
    const loaded = program?.modules.flatMap((module) => program.symbols.files(module)) ?? [];
    const all = [...this.given().filter((path) => SOURCE.test(path) || /\.ptx$/i.test(path)), ...loaded];
    return [...new Map(all.reverse().map((path) => [program?.sources.identify(path) ?? path, path])).values()];
  }

  /** A name that is not known yet stays as it is, for the engine to look for in the code that loads later. */
  find(name: string): string {
    const [path, known] = [resolve(this.folder, name), this.known()];
    const matches = known.includes(path) ? [path] : known.filter((file) => file.endsWith(sep + normalize(name)));
    if (matches.length > 1)
      throw new UserError(`${name} could be ${matches.map((file) => this.shorten(file)).join(' or ')}.`);
    return matches[0] ?? (existsSync(path) ? path : name);
  }

  shorten(path: string): string {
    const within = isAbsolute(path) ? relative(this.folder, path) : path;
    return within.split(sep)[0] === '..' ? path : within;
  }

  lines(path: string): readonly string[] {
    try {
      const lines = this.texts.get(path) ?? readSourceLines(path).map(printable);
      this.texts.set(path, lines);
      return lines;
    } catch (error) {
      throw new UserError(`Cannot read ${printable(this.shorten(path))}: ${reasonOf(error)}.`);
    }
  }

  /** A new run may be of sources that have changed. */
  forget(): void {
    this.texts.clear();
  }

  private get folder(): string {
    return resolve(this.attributes().cwd ?? '');
  }

  private given(): string[] {
    return this.attributes().program.map((path) => resolve(this.folder, path));
  }
}
