import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { UserError } from '../../errors';
import { demangle } from '../demangle';
import { refuseClosedLibraries } from '../libraries';
import type { ProgramRequest } from '../target';
import { cached } from './cache';
import { withOurFlags, withoutNoise } from './flags';
import type { Reads } from './inputs';
import { languageOf } from './languages';
import { type Nvcc, openNvcc, requirePlainPath } from './nvcc';
import type { BuildContext } from './tool';

const LINK_INPUT = /^[^-].*\.(o|a|so(\.\d+)*)$/;
/** How a source that needs separate compilation fails. To the host compiler, an `extern` variable is defined twice. */
const FAILS_UNLINKED =
  /Unresolved extern (function|variable)|requires separate compilation mode|error: redefinition of/;
/** How it warns that a source gets its own copy of what it declares, which matters if another file defines that. */
const WARNS_UNLINKED = /is treated as a static definition|in whole program compilation mode/;
const LACKS_MAIN = /undefined (reference to .main.|symbol: main)$/m;
const MISSING_HEADER = /(?<=fatal error: )\w+(?=\.h: No such file)/g;

type Mode = '-c' | '-fatbin';

interface Result {
  readonly output: string;
  readonly diagnostics: string;
  /** For want of `-rdc=true`. That failure alone is cached, so that a later run need not find it out again. */
  readonly failed: boolean;
}

function choosesLinking(args: readonly string[]): boolean {
  return args.some((arg) => /^--?(rdc|relocatable-device-code)(=|$)/.test(arg));
}

/** Builds sources for one request. */
export class Compiler {
  /** By the path of its object file in the cache. */
  private readonly sources = new Map<string, string>();

  private constructor(
    private readonly nvcc: Nvcc,
    private readonly flags: readonly string[],
    private readonly libraries: readonly string[],
    private readonly context: BuildContext,
  ) {}

  static async open(request: ProgramRequest, context: BuildContext): Promise<Compiler> {
    const { compilerArgs = [] } = request;
    const userFlags = compilerArgs.filter((arg) => !LINK_INPUT.test(arg));
    const libraries = compilerArgs.filter((arg) => LINK_INPUT.test(arg));
    const named = userFlags.flatMap((arg) => (arg.startsWith('-l') ? arg.slice(2).split(',') : []));
    refuseClosedLibraries(named, 'The program');
    return new Compiler(await openNvcc(userFlags, context), withOurFlags(userFlags, request), libraries, context);
  }

  /** Gives the path of a fat binary with the device code of one source. */
  async deviceCode(source: string): Promise<string> {
    const { outputs } = await this.compileAll([source], '-fatbin');
    return outputs[0];
  }

  /** Gives the path of an executable that is linked against the runtime in `shimFolder`. */
  async program(sources: readonly string[], shimFolder: string): Promise<string> {
    const { outputs, flags } = await this.compileAll(sources, '-c');
    const name = basename(sources[0], extname(sources[0]));
    const args = [...outputs, ...this.libraries, '-cudart=shared', `-L${shimFolder}`, ...flags, '-Xlinker=--trace'];
    const task = `Linking ${name}${flags === this.flags ? '' : ' with -rdc=true'}`;
    const { output, diagnostics } = await this.step(task, args, name, (_, trace) => {
      const paths = trace
        .split('\n')
        .filter(Boolean)
        .map((line) => resolve(this.context.cwd, line.replace(/\(.*\)$/, '')));
      // Our own products never change, and their folders are part of the recipe.
      const binaries = paths.filter((path) => !path.startsWith(dirname(shimFolder)));
      return { files: [], binaries, folders: this.libraryFolders() };
    });
    this.show(diagnostics);
    return output;
  }

  private libraryFolders(): string[] {
    const given = this.flags.flatMap((flag, index) =>
      flag === '-L' ? this.flags[index + 1] : flag.startsWith('-L') ? flag.slice(2) : [],
    );
    const fromEnvironment = this.context.env.LIBRARY_PATH?.split(':') ?? [];
    return [...given, ...fromEnvironment].map((folder) => resolve(this.context.cwd, folder));
  }

  /** Compiles each source on its own, unless one of them needs another's device code. */
  private async compileAll(
    sources: readonly string[],
    mode: Mode,
  ): Promise<{ outputs: string[]; flags: readonly string[] }> {
    let { flags } = this;
    const hasOthers = sources.filter((source) => languageOf(source) === 'cu').length + this.libraries.length > 1;
    const needsLinking = ({ failed, diagnostics }: Result): boolean =>
      failed || (hasOthers && !choosesLinking(flags) && WARNS_UNLINKED.test(diagnostics));
    let results = await inParallel(sources, (source) => this.compile(source, mode, flags), needsLinking);
    if (results.some(needsLinking)) {
      flags = [...flags, '-rdc=true'];
      results = await inParallel(sources, (source) => this.compile(source, mode, flags));
    }
    for (const [index, { output, diagnostics }] of results.entries()) {
      this.sources.set(output, sources[index]);
      this.show(diagnostics);
    }
    return { outputs: results.map(({ output }) => output), flags };
  }

  private compile(source: string, mode: Mode, flags: readonly string[]): Promise<Result> {
    requirePlainPath(source);
    const output = mode === '-c' ? 'object.o' : 'device.fatbin';
    const name = basename(source);
    // nvcc knows extensions only in lower case.
    const language = /[A-Z]/.test(extname(source)) ? ['-x', languageOf(source)!] : [];
    const args = [mode, ...language, source, ...flags, '-MD'];
    const readsOf = (built: string): Reads => {
      const rule = readFileSync(join(built, output.replace(/\.\w+$/, '.d')), 'utf8');
      const files = prerequisitesOf(rule).map((path) => (path.startsWith('/') ? path : `${this.context.cwd}/${path}`));
      return { files: [source, ...files], binaries: [], folders: this.nvcc.includeFolders };
    };
    return this.step(`Compiling ${name}`, args, output, readsOf, languageOf(source) === 'cu' && !choosesLinking(flags));
  }

  private async step(
    task: string,
    args: readonly string[],
    output: string,
    readsOf: (folder: string, stdout: string) => Reads,
    mayLackLinking = false,
  ): Promise<Result> {
    const { env, listener } = this.context;
    const { folder, facts } = await cached(env, [this.nvcc.identity, args, output], async (scratch) => {
      listener.progress(task);
      const { ok, stdout, stderr } = await this.nvcc.run([...args, '-o', join(scratch, output)], scratch);
      const diagnostics = withoutNoise(stderr);
      if (ok || (mayLackLinking && FAILS_UNLINKED.test(diagnostics)))
        return { facts: { failed: !ok, diagnostics }, reads: readsOf(scratch, stdout) };
      this.show(diagnostics);
      refuseClosedLibraries(diagnostics.match(MISSING_HEADER) ?? [], 'The program');
      const advice = LACKS_MAIN.test(diagnostics)
        ? 'The program has no main(). Name the file that has it too, or launch one kernel with --kernel and --param ("kernel" and "params" in launch.json).'
        : "See the compiler's messages.";
      throw new UserError(`${task} failed. ${advice}`);
    });
    return { output: join(folder, output), ...facts };
  }

  /** The linkers name our objects, and nvlink leaves names mangled. */
  private show(diagnostics: string): void {
    let text = diagnostics.replace(/(?<=')_Z\w+(?=')/g, demangle);
    for (const [object, source] of this.sources) text = text.split(object).join(source);
    if (text) this.context.listener.diagnostics(text);
  }
}

/** Works on every processor, and starts nothing more after a result that is `enough`. */
async function inParallel(
  sources: readonly string[],
  compile: (source: string) => Promise<Result>,
  enough?: (result: Result) => boolean,
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = [...sources.entries()];
  const work = async (): Promise<void> => {
    for (let next; (next = queue.shift());) {
      results[next[0]] = await compile(next[1]);
      if (enough?.(results[next[0]])) queue.length = 0;
    }
  };
  // Waiting for every worker leaves no compiler running behind an error.
  for (const outcome of await Promise.allSettled(Array.from({ length: availableParallelism() }, work))) {
    if (outcome.status === 'rejected') throw outcome.reason;
  }
  return results;
}

/** nvcc writes one path to a line, and escapes only its spaces. */
function prerequisitesOf(rule: string): string[] {
  const lines = rule.slice(rule.indexOf(' : ') + 3).split('\n');
  return lines.map((line) => line.replace(/ \\$/, '').trim().replaceAll('\\ ', ' ')).filter(Boolean);
}
