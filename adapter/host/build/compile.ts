import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { UserError } from '../../errors';
import type { ProgramRequest } from '../target';
import { cached } from './cache';
import type { Reads } from './inputs';
import { languageOf } from './languages';
import { type Nvcc, openNvcc, requirePlainPath } from './nvcc';
import type { BuildContext } from './tool';

/** With every optimiser pass after the first skipped, each variable stays in one stack slot for its whole life. */
const DEBUG_FLAGS = ['-G', '-Xcicc', '--Xopt', '-Xcicc', '-opt-bisect-limit=1'];
const OPTIMIZE_FLAGS = ['-O2', '-lineinfo'];
const LINK_INPUT = /^[^-].*\.(o|a|so(\.\d+)*)$/;
const CHOOSES_TARGET = /^--?(arch|gpu-architecture|gencode|generate-code)(=|$)/;

/** Builds sources for one request. */
export class Compiler {
  private constructor(
    private readonly nvcc: Nvcc,
    private readonly flags: readonly string[],
    private readonly libraries: readonly string[],
    private readonly context: BuildContext,
  ) {}

  static async open(request: ProgramRequest, context: BuildContext): Promise<Compiler> {
    const { compilerArgs = [], arch = 'sm_89', optimize } = request;
    const userFlags = compilerArgs.filter((arg) => !LINK_INPUT.test(arg));
    // A real architecture runs ptxas, which rejects what no GPU would run. The PTX is embedded all the same.
    const target = userFlags.some((arg) => CHOOSES_TARGET.test(arg)) ? [] : [`-arch=${arch}`];
    const flags = ['-g', ...(optimize ? OPTIMIZE_FLAGS : DEBUG_FLAGS), ...target, '-no-compress', ...userFlags];
    const libraries = compilerArgs.filter((arg) => LINK_INPUT.test(arg));
    return new Compiler(await openNvcc(userFlags, context), flags, libraries, context);
  }

  /** Gives the path of a fat binary with the device code of one source. */
  deviceCode(source: string): Promise<string> {
    return this.compile(source, '-fatbin');
  }

  /** Gives the path of an executable that is linked against the runtime in `shimFolder`. */
  async program(sources: readonly string[], shimFolder: string): Promise<string> {
    const objects = await this.compileAll(sources);
    const name = basename(sources[0], extname(sources[0]));
    const runtime = ['-cudart=shared', '-cudadevrt=none', `-L${shimFolder}`];
    const args = [...objects, ...this.libraries, ...runtime, ...this.flags, '-Xlinker=--trace'];
    const folder = await this.step(`Linking ${name}`, args, name, (_, trace) => {
      const paths = trace
        .split('\n')
        .filter(Boolean)
        .map((line) => resolve(this.context.cwd, line.replace(/\(.*\)$/, '')));
      // Our own products never change, and their folders are part of the recipe.
      const binaries = paths.filter((path) => !path.startsWith(dirname(shimFolder)));
      return { files: [], binaries, folders: this.libraryFolders() };
    });
    return join(folder, name);
  }

  private libraryFolders(): string[] {
    const given = this.flags.flatMap((flag, index) =>
      flag === '-L' ? this.flags[index + 1] : flag.startsWith('-L') ? flag.slice(2) : [],
    );
    const fromEnvironment = this.context.env.LIBRARY_PATH?.split(':') ?? [];
    return [...given, ...fromEnvironment].map((folder) => resolve(this.context.cwd, folder));
  }

  private async compileAll(sources: readonly string[]): Promise<string[]> {
    const objects: string[] = [];
    const queue = [...sources.entries()];
    const work = async (): Promise<void> => {
      for (let next; (next = queue.shift());) objects[next[0]] = await this.compile(next[1], '-c');
    };
    // Waiting for every worker leaves no compiler running behind an error.
    for (const outcome of await Promise.allSettled(Array.from({ length: availableParallelism() }, work))) {
      if (outcome.status === 'rejected') throw outcome.reason;
    }
    return objects;
  }

  private async compile(source: string, mode: '-c' | '-fatbin'): Promise<string> {
    requirePlainPath(source);
    const output = mode === '-c' ? 'object.o' : 'device.fatbin';
    const name = basename(source);
    // nvcc knows extensions only in lower case.
    const language = /[A-Z]/.test(extname(source)) ? ['-x', languageOf(source)!] : [];
    const args = [mode, ...language, source, ...this.flags, '-MD'];
    const folder = await this.step(`Compiling ${name}`, args, output, (built) => {
      const rule = readFileSync(join(built, output.replace(/\.\w+$/, '.d')), 'utf8');
      const files = prerequisitesOf(rule).map((path) => (path.startsWith('/') ? path : `${this.context.cwd}/${path}`));
      return { files: [source, ...files], binaries: [], folders: this.nvcc.includeFolders };
    });
    return join(folder, output);
  }

  private async step(
    task: string,
    args: readonly string[],
    output: string,
    readsOf: (folder: string, stdout: string) => Reads,
  ): Promise<string> {
    const { env, listener } = this.context;
    const { folder, facts: warnings } = await cached(env, [this.nvcc.identity, args, output], async (scratch) => {
      listener.progress(task);
      const { ok, stdout, stderr } = await this.nvcc.run([...args, '-o', join(scratch, output)], scratch);
      const diagnostics = stderr.replace(/^BISECT: .*\n/gm, '');
      if (ok) return { facts: diagnostics, reads: readsOf(scratch, stdout) };
      listener.diagnostics(diagnostics);
      throw new UserError(`${task} failed. See the compiler's messages.`);
    });
    if (warnings) listener.diagnostics(warnings);
    return folder;
  }
}

/** nvcc writes one path to a line, and escapes only its spaces. */
function prerequisitesOf(rule: string): string[] {
  const lines = rule.slice(rule.indexOf(' : ') + 3).split('\n');
  return lines.map((line) => line.replace(/ \\$/, '').trim().replaceAll('\\ ', ' ')).filter(Boolean);
}
