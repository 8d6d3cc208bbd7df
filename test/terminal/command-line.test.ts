import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMANDS } from '../../adapter/terminal/commands/index';
import { Arguments } from '../../adapter/terminal/input/arguments';
import { ROOT } from '../../scripts/root';
import { folderWith, TEST_ENV, WARPSTEP, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { at, debug, ex } from './support';

const MANDELBROT = [join(ROOT, 'examples/mandelbrot.ptx'), '--grid', '2', '--block', '40'];

describe('the table of commands', () => {
  const find = (line: string) => COMMANDS.find(new Arguments(line)).name;

  it('finds each command by its name', () => {
    for (const { name } of COMMANDS.all) assert.equal(find(name), name);
  });

  it("takes gdb's abbreviations", () => {
    const usual =
      'b=break,c=continue,cont=continue,d=delete,dis=disable,disp=display,disas=disassemble,f=frame,fin=finish,i b=info breakpoints,' +
      'i lo=info locals,i r=info registers,j=jump,l=list,n=next,ni=nexti,p/x=print,q=quit,r=run,s=step,si=stepi,tb=tbreak,' +
      'u=until,where=backtrace,wa=watch,set var=set variable,set v = 1=set,set p->x=set';
    for (const [, typed, name] of usual.matchAll(/([^,]+)=([^,=]+)/g)) assert.equal(find(typed), name);
  });
});

describe('warpstep debug', () => {
  it('runs -ex and -x in order, and a file up to its first failure, however it was saved', () => {
    const file = join(folderWith({ 'é a.gdb': '\uFEFFecho two\r\n# note\r\n\r\nfly\r\necho never\r\n' }), 'é a.gdb');
    const { status, stdout, stderr } = debug(
      [...MANDELBROT, '-ex', 'echo one', '-x', file, '-ex', 'echo three', '-batch'],
      'echo piped\n',
    );
    assert.deepEqual({ status, stdout }, { status: 125, stdout: 'one\ntwo\nthree\n' });
    assert.ok(stderr.startsWith(`${file}:4: There is no command "fly"`), stderr);
  });

  it('says when a breakpoint turned out to fit nothing', () => {
    assert.match(
      debug([...MANDELBROT, '--batch', ...ex('break nowhere', 'run')]).stdout,
      /^Breakpoint 1 is not set\. .*nowhere/m,
    );
  });

  it('finds sources through --source-map', () => {
    const ptx = readFileSync(MANDELBROT[0], 'utf8').replace('"mandelbrot.cu"', '"/far/away/mandelbrot.cu"');
    const moved = [join(folderWith({ 'm.ptx': ptx }), 'm.ptx'), ...MANDELBROT.slice(1), '--stop-on-entry'];
    const { stdout } = debug([
      ...moved,
      '--source-map',
      `/far/away=${join(ROOT, 'examples')}`,
      '--batch',
      '-ex',
      'run',
    ]);
    assert.match(stdout, /^\d+\t {2}int row = blockIdx\.x/m);
  });

  describe('with a compiler', () => {
    needsCompiler();
    const statusOf = (...commands: string[]) => debug(['tour.cu', '--batch', ...ex(...commands)]).status;

    it("exits with the program's status, unless it was cut short or quit gives one", () => {
      const statuses = [
        statusOf('run a b'),
        statusOf('start a b'),
        statusOf('start a b', 'kill'),
        statusOf('run', 'quit 9'),
      ];
      assert.deepEqual(statuses, [2, 0, 0, 9]);
    });

    it('passes arguments as typed', () => {
      assert.match(debug(['tour.cu', '--batch', ...ex(`run 'a b' "c\\"" $HOME\\ *`)]).stdout, /^<a b><c"><\$HOME \*>/);
    });

    it('stops at a fault by itself', () => {
      const { status, stdout, stderr } = warpstep(['debug', 'tour.cu', '--batch', ...ex('run', 'p t')], {
        cwd: __dirname,
        env: { STRAY: '1' },
      });
      assert.equal(status, 66);
      assert.ok(stderr.startsWith(`${at('store')}: error:`), stderr);
      assert.match(stdout, /^Invalid access, tour<<<[^]*\$1 = 63\n$/m);
    });
  });

  describe('on a terminal', () => {
    before(function () {
      // The `script` of util-linux provides the terminal.
      if (process.platform !== 'linux') this.skip();
    });

    it('completes, repeats, pauses, colours and keeps a history', async () => {
      const state = folderWith();
      const env = {
        ...TEST_ENV,
        XDG_STATE_HOME: state,
        TERM: 'xterm',
        NO_COLOR: '',
        SHELL: '/bin/sh',
        NODE: process.execPath,
        WARPSTEP,
      };
      const command = 'exec "$NODE" "$WARPSTEP" debug mandelbrot.ptx --grid 128,60000 --block 40';
      const child = spawn('script', ['-qec', command, '/dev/null'], { cwd: join(ROOT, 'examples'), env });
      let screen = '';
      child.stdout.on('data', (bytes) => (screen += bytes));
      const type = async (keys: string, expected: RegExp) => {
        screen = '';
        child.stdin.write(keys);
        while (!expected.test(screen)) await once(child.stdout, 'data');
      };
      try {
        await type('', /\(warpstep\) /);
        await type('sta', /sta/);
        await type('\t', /rt/);
        // eslint-disable-next-line no-control-regex
        await type('\r', /\x1b\[1mKernel entry[^]*\(warpstep\) /);
        await type('n\r', /float re[^]*\(warpstep\) /);
        await type('\r', /float im[^]*\(warpstep\) /);
        await type('p col', /col/);
        await type('\t', /umn/);
        await type('\r', /\$1 = 0[^]*\(warpstep\) /);
        await type('set var rowsDone = 1000\r', /\n.*\(warpstep\) /);
        await type('c\r', /blocks done/);
        await type('\x03', /Paused[^]*\(warpstep\) /);
        child.stdin.write('\x04');
        assert.deepEqual(await once(child, 'exit'), [0, null]);
      } finally {
        child.kill();
      }
      assert.match(readFileSync(join(state, 'warpstep/history'), 'utf8'), /^start\nn\np column\n/);
    });
  });
});
