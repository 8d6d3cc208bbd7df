import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Module } from '../../../emulator/index';
import { isSystemPath, type SourceLine } from '../../symbols/index';

/** The files on this machine, which links and relative paths can give several names. */
export class Sources {
  private readonly realPaths = new Map<string, string | undefined>();
  /** The latest comes first. */
  private readonly spellings = new Map<string, string[]>();
  private adopted = new Set<string>();

  /** The one name that all spellings of a file share. */
  identify(path: string): string {
    return this.realPath(path) ?? resolve(path);
  }

  exists(path: string): boolean {
    return this.realPath(path) !== undefined;
  }

  /** Notes how the user writes a path, so that an editor is not sent to the same file under a second name. */
  learn(path: string): void {
    this.spellings.set(this.identify(path), [...new Set([path, ...this.namesOf(path)])]);
  }

  /** Each way in which the user has written the path of this file. */
  namesOf(path: string): readonly string[] {
    return this.spellings.get(this.identify(path)) ?? [];
  }

  spell(source: SourceLine): SourceLine {
    return { ...source, path: this.namesOf(source.path)[0] ?? source.path };
  }

  /** A toolkit header counts as the user's own while they have a breakpoint in it. */
  adopt(paths: readonly string[]): void {
    this.adopted = new Set(paths.map((path) => this.identify(path)));
  }

  isOwn(source: SourceLine | undefined): source is SourceLine {
    return source !== undefined && (!isSystemPath(source.path) || this.adopted.has(this.identify(source.path)));
  }

  /** Undefined for PTX that came from inside an executable. */
  ptxFile({ ptx }: Module): string | undefined {
    return /\.ptx$/i.test(ptx.name) && this.exists(ptx.name) ? resolve(ptx.name) : undefined;
  }

  /** Files may have come and gone since the last build. */
  refresh(): void {
    this.realPaths.clear();
  }

  private realPath(path: string): string | undefined {
    if (!this.realPaths.has(path)) this.realPaths.set(path, existsSync(path) ? realpathSync.native(path) : undefined);
    return this.realPaths.get(path);
  }
}
