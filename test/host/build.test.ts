import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { folderWith, TEST_ENV, WARPSTEP, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';

const PRINTS_VALUE = '#include <stdio.h>\n#include <lib/value.h>\nint main(void) { printf("%d", VALUE); }\n';

describe('building sources', () => {
  needsCompiler();

  it('links CUDA, C++ and C from a folder with spaces and accents, and follows a header only the device reads', () => {
    const folder = folderWith({
      'my café/main.cpp': 'extern "C" int twice(int);\nvoid show(int);\nint main() { show(twice(N)); }\n',
      'my café/twice.c': 'int twice(int class) { return 2 * class; }\n',
      'my café/show.cu':
        '\uFEFF#include <cstdio>\r\n#ifdef __CUDA_ARCH__\r\n#include "word.h"\r\n#else\r\n#define WORD ""\r\n#endif\r\n' +
        '__global__ void k(int n) { printf(WORD " %d", n); }\r\nvoid show(int n) { k<<<1, 1>>>(n); }\r\n',
      'my café/word.h': '#define WORD "old"\n',
    });
    const cwd = join(folder, 'my café');
    const run = () => warpstep(['run', 'main.cpp', 'twice.c', 'show.cu', '-D', 'N=21'], { cwd });
    assert.deepEqual(run(), { status: 0, stdout: 'old 42', stderr: '' });
    writeFileSync(join(cwd, 'word.h'), '#define WORD "new"\n');
    assert.equal(run().stdout, 'new 42');
  });

  it('rebuilds for an edit that keeps the size and time, a header that hides another, and the environment', () => {
    const header = '#ifndef VALUE\n#define VALUE 1\n#endif\n';
    const cwd = folderWith({ 'a.c': PRINTS_VALUE, 'last/lib/value.h': header });
    const run = (env = {}) => warpstep(['run', 'a.c', '-I', 'first', '-I', 'last'], { cwd, env }).stdout;
    const path = join(cwd, 'last/lib/value.h');
    utimesSync(path, 1000, 1000);
    assert.equal(run(), '1');
    writeFileSync(path, header.replace('1', '2'));
    utimesSync(path, 1000, 1000);
    assert.equal(run(), '2');
    assert.equal(run({ NVCC_APPEND_FLAGS: '-DVALUE=3' }), '3');
    mkdirSync(join(cwd, 'first/lib'), { recursive: true });
    writeFileSync(join(cwd, 'first/lib/value.h'), '#define VALUE 4\n');
    assert.equal(run(), '4');
  });

  it('builds once, privately, repeats warnings, and tells two folders with the same text apart', () => {
    const source =
      '#include <stdio.h>\n#warning mind this\nint main(int n, char **v) { printf("%s %s", __FILE__, v[0]); }\n';
    const cwd = folderWith({ 'one/a.c': source, 'two/a.c': source });
    const [first, again, other] = ['one', 'one', 'two'].map((name) => warpstep(['run', `${name}/a.c`], { cwd }));
    assert.match(first.stderr, /one\/a\.c:2:2: warning: #warning mind this/);
    assert.deepEqual(again, first);
    assert.ok(other.stdout.startsWith(join(cwd, 'two/a.c ')), other.stdout);
    assert.equal(statSync(join(TEST_ENV.WARPSTEP_CACHE_DIR!, 'builds')).mode & 0o777, 0o700);
  });

  it('lets two runs fill an empty cache at once', async () => {
    const cwd = folderWith({ 'a.c': PRINTS_VALUE, 'lib/value.h': '#define VALUE 5\n' });
    const env = { ...TEST_ENV, WARPSTEP_CACHE_DIR: join(cwd, 'cache with spaces') };
    const run = () => promisify(execFile)(process.execPath, [WARPSTEP, 'run', 'a.c', '-I.'], { cwd, env });
    assert.deepEqual(
      (await Promise.all([run(), run()])).map(({ stdout }) => stdout),
      ['5', '5'],
    );
  });

  it('launches one optimised template kernel from a source with no main', () => {
    const cwd = folderWith({
      'k.CU':
        '#include <cstdio>\nnamespace ns { template <int N> __global__ void say(int n) { printf("%d", N + n); }\n' +
        'template __global__ void say<1>(int);\ntemplate __global__ void say<20>(int); }\n',
    });
    const run = (kernel: string) =>
      warpstep(['run', 'k.CU', '--optimize', '--kernel', kernel, '--param', '-3'], { cwd });
    assert.deepEqual(run('say<20>'), { status: 0, stdout: '17', stderr: '' });
    assert.match(run('ns::say').stderr, /has 2 kernels called ns::say[^]*ns::say<1>\(int\)/);
  });

  it('keeps the text of a macro from a shell', () => {
    const cwd = folderWith({ 'a.c': '#include <stdio.h>\nint main(void) { printf("%s", TEXT); }\n' });
    const run = (text: string) => warpstep(['run', 'a.c', '-D', `TEXT="${text}"`], { cwd });
    assert.match(run('$HOME').stderr, /would pass the "\$" in .* to a shell/);
    assert.equal(run('a; b & c').stdout, 'a; b & c');
  });

  const REFUSALS: [string, string, string, RegExp][] = [
    [
      'a compile error',
      'a.cu',
      'int main() {\n  oops;\n}\n',
      /^\/.*\/a\.cu\(2\): error: identifier "oops" is undefined/,
    ],
    ['a kernel with no main', 'a.cu', '__global__ void k() {}\n', /has no main\(\)\..*--kernel/],
    ['a link error', 'a.c', 'void gone(void);\nint main(void) { gone(); }\n', /undefined reference to `gone'/],
    [
      'what ptxas rejects',
      'a.cu',
      '__global__ void k(int *p) { __shared__ int s[20000]; *p = s[*p]; }\nint main() {}\n',
      /too much shared data/,
    ],
    ['a name that a shell would expand', 'a$b.cu', 'int main() {}\n', /would pass the "\$" in .* to a shell/],
  ];
  for (const [what, name, source, message] of REFUSALS) {
    it(`refuses ${what}`, () => {
      const { status, stderr } = warpstep(['run', name], { cwd: folderWith({ [name]: source }) });
      assert.equal(status, 125);
      assert.match(stderr, message);
      assert.doesNotMatch(stderr, /BISECT|internal error/);
    });
  }
});
