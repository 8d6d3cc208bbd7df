import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Debugger, parseAttributes } from '../../adapter/engine/index';
import { UserError } from '../../adapter/errors';
import { COMMANDS } from '../../adapter/terminal/commands/index';
import { Interpreter } from '../../adapter/terminal/index';
import { ROOT } from '../../scripts/root';
import { folderWith } from '../support/cli';
import { Mutator } from '../support/mutator';

const MANDELBROT = join(ROOT, 'examples/mandelbrot.ptx');
/** What gives away a value that nothing checked. */
const UNMEANT = /undefined|NaN|\[object/;

/** The terminal debugger in this process, which spares a start for each input. */
class Terminal {
  said = '';
  private readonly engine: Debugger;
  private readonly interpreter: Interpreter;

  constructor(program: string) {
    const attributes = parseAttributes({ program, grid: 2, block: 40 });
    const [ignore, write] = [() => {}, (text: string) => void (this.said += text)];
    const engine = (this.engine = new Debugger({
      ...{ stdio: 'capture', output: ignore, diagnostics: write, progress: ignore, breakpointChanged: ignore },
      log: (lines) => write(lines.join('\n')),
      stopped: (stop) => this.interpreter.stopped(stop),
      ended: (status) => this.interpreter.ended(status),
    }));
    this.interpreter = new Interpreter(engine, {
      ...{ colour: false, showsStops: false, attributes: () => attributes, write, resumed: ignore, quit: ignore },
      restart: () => engine.load(attributes, 'debug').then(() => (engine.start(), true)),
      kill: () => engine.terminate(),
    });
  }

  /** Fails unless each line is carried out, or is refused in words that are meant for the user. */
  async type(...lines: string[]): Promise<string> {
    this.said = '';
    for (const line of lines) {
      try {
        this.interpreter.complete(line);
        await this.interpreter.execute(line);
      } catch (error) {
        if (!(error instanceof UserError)) assert.fail(`${JSON.stringify(line)}: ${(error as Error).stack}`);
        this.said += `${error.message}\n`;
      }
      assert.doesNotMatch(this.said, UNMEANT, `${JSON.stringify(line)}: ${this.said}`);
    }
    return this.said;
  }

  close(): Promise<void> {
    return this.engine.terminate();
  }
}

const LINES = String.raw`break mandelbrot.cu:24 if blockIdx.x == 0 && steps == 6; tbreak shade; break *$pc; clear 45
  log 46 "{i} of {row}" if i < 2; condition 1 column > 3; ignore 1 2; disable 1-2; enable 1; info breakpoints; catch data-race off
  watch steps[3] if row == 1; rwatch *(int(*)[4])steps; awatch %r1; print/x steps[1]@3; print (float)column / 3 + sqrt(2.0)
  print *(@shared int*)&steps[1] << 3; print row ? picture[0] : shades; print sizeof(steps) % 7; print $1; set var steps[2] += 1
  x/4dw steps; x/3i $pc; x/2s shades; display/x row; undisplay 1; across re * im; lane apply 0-3 print column; whatis picture
  info locals; info registers %r1; info lanes; info cuda warps; info cuda threads; backtrace 2; frame 0; up 1; list 10,20
  disassemble shade; cuda block (1,0,0) thread (33,0,0); lane 3; warp 1; next 2; stepi 3; until 47; advance 50; jump 45
  reverse-next 2; reverse-continue; goto launch 1; help info cuda; echo a\nb; run a "b c"`.split(/; |\n */);

describe('the terminal debugger', () => {
  let terminal: Terminal;
  afterEach(() => terminal.close());

  it('carries out or cleanly refuses a mistyped command', async () => {
    const mutator = new Mutator('commands');
    const names = COMMANDS.all.map(({ name }) => name);
    const mistyped = () => {
      const line = mutator.pick(LINES);
      return mutator.text(mutator.below(4) ? line : line.replace(/^\S+/, mutator.pick(names)), LINES.join(' '));
    };
    terminal = new Terminal(MANDELBROT);
    for (const lines of mutator.rounds(5, () => Array.from({ length: 30 }, mistyped))) {
      assert.match(await terminal.type('delete', 'undisplay', 'tbreak mandelbrot.cu:45', 'run'), /^45\t/m);
      await terminal.type(...lines);
    }
  });

  it('refuses, with no stack overflow, a command that nests without end', async () => {
    terminal = new Terminal(MANDELBROT);
    await terminal.type('tbreak mandelbrot.cu:45', 'run');
    const prefixes = ['(', '-', '*&', '(int)', 'row?1:', 'row=', 'steps[', 'abs(', 'sizeof ', '(int(*'];
    for (const count of [300, 900, 10_000]) {
      await terminal.type(...prefixes.map((piece) => `print ${piece.repeat(count)}1`));
      await terminal.type(`print (int${'*'.repeat(count)})0`, `print *(int(*)${'[1]'.repeat(count)})steps`);
      await terminal.type(...['lane apply 0 ', 'help ', 'info '].map((piece) => `${piece.repeat(count)}print 1`));
    }
    assert.match(await terminal.type('print column'), / = 0\n$/);
  });

  it('runs a kernel to its end, whatever is wrong with its debug information', async () => {
    const mutator = new Mutator('DWARF');
    const [text, path] = [readFileSync(MANDELBROT, 'utf8'), join(folderWith(), 'damaged.ptx')];
    const look = ['backtrace', 'info locals', 'info args', 'across steps', 'print picture', 'print *&steps[1]'];
    terminal = new Terminal(path);
    for (const mutant of mutator.rounds(3, () => mutator.dwarf(text))) {
      writeFileSync(path, mutant);
      await terminal.type('tbreak mandelbrot.cu:24', 'run', ...look, 'finish', ...look, 'watch steps', 'continue');
      assert.match(await terminal.type('delete', 'continue'), /exited with status 0|has ended|not being run/);
    }
  });

  /** A kernel that writes the first byte of `v`, whose type is the first of `types`, at offset 28 of the DWARF. */
  function withTypes(types: string[], source = 'a.cu'): Terminal {
    const abbreviations = {
      variable: [1, 0x34, 0, /* name */ 3, 8, /* location */ 2, 0x0a, /* type */ 0x49, 0x13],
      struct: [2, 0x13, 1, /* size */ 0x0b, 0x0b],
      member: [3, 0x0d, 0, /* name */ 3, 8, /* type */ 0x49, 0x13],
      pointer: [4, 0x0f, 0, /* type */ 0x49, 0x13],
    };
    const bytes = types
      .join(' ')
      .split(' ')
      .reduce((sum, word) => sum + (/^\.b32/.test(word) ? 3 : +/^\d/.test(word)), 0);
    const ptx = `.version 8.5 .target sm_89, debug .address_size 64 .global .align 8 .b8 v[8];
      .entry k() { .loc 1 1 1 st.global.u8 [v], 1; ret; } .file 1 "${source}"
      .section .debug_abbrev { .b8 ${Object.values(abbreviations).join(', 0, 0, ')}, 0, 0, 0 }
      .section .debug_info { .b32 ${24 + bytes} .b8 2, 0 .b32 0 .b8 8 .b8 1, 118, 0, 9, 3 .b64 v .b32 28 ${types.join('\n')} }`;
    return new Terminal(join(folderWith({ 'a.ptx': ptx }), 'a.ptx'));
  }

  it('leaves out a member that holds its own struct', async () => {
    terminal = withTypes(['.b8 2, 8', '.b8 3, 109, 0 .b32 28', '.b8 3, 112, 0 .b32 45', '.b8 0', '.b8 4 .b32 28']);
    assert.match(await terminal.type('tbreak k', 'run', 'print v'), / = \{p = 0x0\}/);
    assert.match(await terminal.type('watch v', 'continue'), /v\.p/);
  });

  it('cuts short a type that nests without end', async () => {
    terminal = withTypes(Array.from({ length: 20_000 }, (_, i) => `.b8 4 .b32 ${33 + 5 * i}`));
    assert.match(await terminal.type('tbreak k', 'run', 'print v'), / = .*0x0/);
  });

  it('does not read a device that the debug information names as a source', async () => {
    terminal = withTypes([], '/dev/null');
    assert.match(await terminal.type('tbreak k', 'run', 'list'), /Cannot read \/dev\/null: it is not a file/);
  });
});
