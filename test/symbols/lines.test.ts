import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { needsCompiler } from '../support/compiler';
import { compile, load, symbols, texts, type Program } from './support';

const SOURCE = `
void host() {
  // host comment
}
__device__ __forceinline__ int inner(int a) { // inner signature
  return a * a + 1; // inner body
}
template <typename T> __global__ void fill(int *out) { // signature
  // comment

  out[threadIdx.x] = (T)inner(out[5]); // first
  out[64] = inner(out[6]); // second
}
template __global__ void fill<char>(int *);
template __global__ void fill<short>(int *);
// between
__global__ void loops(int *out) {
  int n = 0;
  while (n < 3) { // while
    if (++n == 2) continue;
    out[n] = n;
  }
  for (int i = 0; i < 3; i++) { // for
    if (i == 1) continue;
    out[i] = n;
  }
  for (int i = 0; i < 3; i++) n += i; // one line
  do {
    n--; // do
  } while (n > 3);
}
`;

for (const build of ['debug', 'optimised'] as const) {
  describe(`lines of the ${build} build`, () => {
    needsCompiler();
    let program: Program;
    before(() => (program = compile(SOURCE, build)));

    it('move to the next line with code, in every instance of a template', () => {
      for (const marker of ['signature', 'comment', 'first']) {
        const { line, pcs } = program.places(marker)!;
        assert.equal(line, program.line('first'));
        assert.deepEqual(pcs.map((pc) => symbols.framesAt(pc).at(-1)!.name).sort(), ['fill<char>', 'fill<short>']);
      }
    });

    it('do not move out of host code', () => {
      assert.deepEqual([program.places('host comment'), program.places('between')], [undefined, undefined]);
    });

    it('are found in every inlined copy, under the call that made it', () => {
      const { pcs } = program.places('inner body')!;
      const stacks = pcs.map((pc) =>
        symbols
          .framesAt(pc)
          .map(({ name, source }) => `${name}:${source!.line}`)
          .join(' '),
      );
      const expected = ['char', 'short'].flatMap((type) =>
        ['first', 'second'].map((call) => `inner:${program.line('inner body')} fill<${type}>:${program.line(call)}`),
      );
      assert.deepEqual(stacks.sort(), expected);
      assert.deepEqual(symbols.placesOfFunction(program.module, 'inner').sort(), pcs.sort());
    });

    it('are found through a symbolic link', () => {
      const link = join(dirname(program.path), 'link.cu');
      symlinkSync(program.path, link);
      assert.deepEqual(symbols.placesOfLine(program.module, link, program.line('first')), program.places('first'));
    });

    if (build === 'optimised') return;

    it('put a function breakpoint where the parameters are right', () => {
      const pcs = symbols.placesOfFunction(program.module, 'fill<char>');
      const { warp } = program.stops('fillIc', pcs).next().value!;
      assert.equal(symbols.stack(warp, 0)[0].evaluate('out[7]').text(), '7');
    });

    it('stop on a loop header once for each test', () => {
      const count = (marker: string) => [...program.stops('loops', program.places(marker)!.pcs)].length;
      assert.deepEqual(['while', 'for', 'one line', 'do'].map(count), [4, 4, 1, 3]);
    });
  });
}

describe('PTX with no line information', () => {
  const PTX = `.global .f32 weights[2][2] = {{1.0, 2.0}, {3.0, 0.5}};
.global .b8 $str[2] = {104};
.visible .entry hand(.param .u64 data) {
  .reg .b32 %r<3>; .reg .f32 %f1;
  mov.u32 %r1, %tid.x;
  // comment
  cvt.rn.f32.u32 %f1, %r1; // convert
  ret;
}`;

  it('is its own source', () => {
    const program = load(PTX);
    const { line, pcs } = program.places('comment')!;
    assert.equal(line, program.line('convert'));
    assert.deepEqual(symbols.lineAt(pcs[0]), { path: program.path, line, column: 3 });
    assert.deepEqual(symbols.files(program.module), [program.path]);
  });

  it('shows variables, parameters and registers as it declares them', () => {
    const frame = load(PTX).frame('hand', 'convert');
    assert.deepEqual(texts(frame.variables('global')), { weights: '{{1, 2}, {3, 0.5}}' });
    assert.deepEqual(texts(frame.registers()), { '%f1': 'all <unset>', '%r1': '0…31' });
    assert.equal(frame.evaluate('((int *)data)[9]').text(), '9');
  });
});
