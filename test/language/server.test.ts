import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { CompletionList, DocumentLink, DocumentSymbol, Location, Range } from 'vscode-languageserver/node';
import { ROOT } from '../../scripts/root';
import { folderWith } from '../support/cli';
import { LanguageSession } from '../support/language';

const PTX = `.version 8.5
.target sm_89
.address_size 64
.func (.param .b32 out) _Z5twicei(.param .b32 in);
.global .align 8 .u32 total[4];
.global .u64 pointer = generic(total);
.visible .entry first(.param .u64 data)
{
  .reg .b32 %r<20>, min;
  .reg .pred %p;
  .shared .f32 tile[32][33];
  .loc 1 2 3
  mov.u32 %r1, %tid.x; // not %r1
  min.s32 min, %r1, %r10;
  {
    .reg .b32 %r1;
    mov.u32 %r1, 7;
    @%p bra done;
  }
  /* nor
     %r1 */
  ld.global.u32 %r2, [total+4];
  setp.lo.u32 %p, %r1, min;
  call (%r3), _Z5twicei, (%r2);
done:
  ret;
}
.func (.param .b32 out) _Z5twicei(.param .b32 in)
{
  .reg .b64 %r<3>;
  mov.u64 %r1, total;
done:
$L__tmp1:
  ret;
}
.file 1 "caf\\303\\251 1.cu"
`;
const USES_OF_R1 = ['mov.u32 «%r1», %tid.x; // not %r1', 'min.s32 min, «%r1», %r10;', 'setp.lo.u32 %p, «%r1», min;'];

describe('the PTX language server', () => {
  let session: LanguageSession;
  before(() => (session = new LanguageSession()).start());
  after(() => session.stop());
  beforeEach(async () => assert.deepEqual(await session.open(PTX), []));

  const hover = async (at: string) => (await session.ask<{ contents: { value: string } }>('hover', at))?.contents.value;
  const definition = async (at: string) => session.quote((await session.ask<Location>('definition', at)).range);
  const references = async (at: string, includeDeclaration = false) =>
    (await session.ask<Location[]>('references', at, { context: { includeDeclaration } })).map(({ range }) =>
      session.quote(range),
    );
  const completions = async (at: string) =>
    (await session.ask<CompletionList>('completion', at)).items.map(({ label }) => label);
  const problems = async () =>
    (await session.diagnostics).map(({ severity, range, message }) => [severity, session.quote(range), message]);

  it('finds nothing wrong with what nvcc wrote', async () => {
    assert.deepEqual(await session.open(readFileSync(join(ROOT, 'examples/mandelbrot.ptx'), 'utf8')), []);
  });

  it('marks a parse error, and takes the mark away when it is mended', async () => {
    session.edit('%r10;', '%r20;');
    assert.deepEqual(await problems(), [[1, 'min.s32 min, %r1, «%r20»;', "'%r20' is not declared"]]);
    session.edit('%r20;', '%r19;');
    assert.deepEqual(await problems(), []);
  });

  it('tells each invalid instruction from one that cannot be emulated', async () => {
    session.edit(
      'done:',
      'add.s32 %r1, %r1, %r1;\n@!%p add.s32 %r1, %r1, %p;\nadd.s32 %r1;\nelect.sync %r1|%p, 1;\ndone:',
    );
    const [wrongType, tooFew, tooNew, ...rest] = await problems();
    assert.deepEqual(wrongType.slice(0, 2), [1, '@!%p «add.s32» %r1, %r1, %p;']);
    assert.match(`${wrongType[2]}`, /%p is a \.pred, but a \.s32 is needed/);
    assert.match(tooFew.join(), /^1,«add.s32» %r1;,.*too few operands/);
    assert.match(tooNew.join(), /^2,«elect.sync».*compute capability 9\.0/);
    assert.deepEqual(rest, []);
  });

  it('explains instructions, their modifiers, directives and special registers', async () => {
    assert.match(
      await hover('l‸d.global'),
      /ld\.global\.u32 d, \[a\][^]*Loads[^]*`\.global` Global[^]*`\.u32` 32 bits/,
    );
    assert.match(await hover('setp.l‸o'), /`\.lo` `a < b`, unsigned/);
    assert.match(await hover('.al‸ign'), /multiple of this many bytes/);
    assert.match(await hover('%t‸id.x'), /threadIdx/);
    assert.equal(await hover('not %‸r1'), undefined);
    assert.equal(await hover('%‸r1 */'), undefined);
  });

  it('describes declarations, and tells a register from the instruction of the same name', async () => {
    assert.match(await hover('ti‸le'), /\.shared \.f32 tile\[32\]\[33\][^]*4,224 bytes, aligned to 4/);
    assert.match(await hover('(%r3), _Z‸5'), /twice\(int\)/);
    assert.match(await hover('mov.u64 %‸r1'), /\.reg \.b64 %r1/);
    assert.match(await hover('m‸in.s32'), /lesser/);
    assert.match(await hover('min.s32 m‸in'), /\.reg \.b32 min/);
  });

  it('goes to the definition that is in scope', async () => {
    assert.equal(await definition('%r‸1, %tid'), '.reg .b32 «%r»<20>, min;');
    assert.equal(await definition('%r‸1, 7'), '.reg .b32 «%r1»;');
    assert.equal(await definition('[tot‸al+4]'), '.global .align 8 .u32 «total»[4];');
    assert.equal(await definition('(%r3), _Z‸5'), '.func (.param .b32 out) «_Z5twicei»(.param .b32 in)');
    const { range } = await session.ask<Location>('definition', 'bra do‸ne');
    assert.equal(range.start.line, PTX.split('\n').indexOf('done:'));
  });

  it('finds references in their scope alone, and none in comments', async () => {
    assert.deepEqual(await references('%r‸1, %tid'), USES_OF_R1);
    assert.deepEqual(await references('%r‸1, 7', true), ['.reg .b32 «%r1»;', 'mov.u32 «%r1», 7;']);
    assert.deepEqual(await references('bra do‸ne', true), ['«done»:', '@%p bra «done»;']);
    assert.deepEqual(await references('>, m‸in'), ['min.s32 «min», %r1, %r10;', 'setp.lo.u32 %p, %r1, «min»;']);
    assert.deepEqual(await references('%‸r<3>'), ['mov.u64 «%r1», total;']);
    assert.deepEqual(await references('tot‸al[4]'), [
      '.global .u64 pointer = generic(«total»);',
      'ld.global.u32 %r2, [«total»+4];',
      'mov.u64 %r1, «total»;',
    ]);
  });

  it('outlines functions under their source names', async () => {
    const brief = ({ name, children = [] }: DocumentSymbol) => [name, ...children.map((child) => child.name)].join(' ');
    const symbols = await session.ask<DocumentSymbol[]>('documentSymbol');
    assert.deepEqual(symbols.map(brief).sort(), ['first data tile done', 'pointer', 'total', 'twice out in done']);
  });

  it('completes mnemonics, the modifiers that fit, directives and the names in scope', async () => {
    assert.ok((await completions('‸mov.u32 %r1, %tid')).includes('shfl'));
    session.edit('done:', 'shfl.sync.\ndone:');
    assert.deepEqual((await completions('shfl.sync.‸')).sort(), ['.b32', '.bfly', '.down', '.idx', '.up']);
    const afterSpace = await completions('ld.global.‸u32');
    assert.deepEqual(
      ['.f32', '.v4', '.volatile', '.shared', '.rn'].map((name) => afterSpace.includes(name)),
      [true, true, true, false, false],
    );
    assert.ok((await completions('.‸shared')).includes('.local'));
    const names = await completions('mov.u64 %r1, ‸total');
    assert.deepEqual(
      ['%r2', 'total', 'in', '%ctaid.y', '%r3', 'tile'].map((name) => names.includes(name)),
      [true, true, true, true, false, false],
    );
    assert.deepEqual(await completions('// not %‸r1'), []);
  });

  it('answers from the last good parse while the text is broken', async () => {
    session.edit('.global .align', '.oops {\n\n.global .align');
    session.edit('  ld.global', '  add.s32 %r1, \n  ld.global');
    assert.equal((await problems()).length, 1);
    assert.equal(await definition('%r‸1, 7'), '.reg .b32 «%r1»;');
    assert.equal(await definition('mov.u64 %‸r1'), '.reg .b64 «%r»<3>;');
    assert.deepEqual(await references('add.s32 %‸r1'), USES_OF_R1.toSpliced(2, 0, 'add.s32 «%r1»,'));
    assert.ok((await completions('add.s32 %r1, ‸')).includes('tile'));
  });

  it('knows what comes before the fault in a file that never parsed', async () => {
    await session.open(PTX.slice(0, PTX.indexOf('done;')));
    assert.equal(await definition('%r‸1, %tid'), '.reg .b32 «%r»<20>, min;');
    assert.deepEqual((await session.ask<DocumentSymbol[]>('documentSymbol')).at(-1)?.name, 'first');
  });

  for (const [name, text] of Object.entries({
    CRLF: PTX.replaceAll('\n', '\r\n'),
    CR: PTX.replaceAll('\n', '\r'),
    'a byte-order mark and accents': `\uFEFF${PTX.replace('min.s32', '/* é😀 */ min.s32')}`,
  })) {
    it(`reads a file with ${name}`, async () => {
      assert.deepEqual(await session.open(text), []);
      assert.equal((await references('%r‸1, %tid')).length, USES_OF_R1.length);
      assert.equal(await definition('%r‸1, 7'), '.reg .b32 «%r1»;');
    });
  }

  it('leads from .loc and .file to a source that exists', async () => {
    assert.deepEqual(await session.ask('documentLink'), []);
    const folder = folderWith({ 'café 1.cu': '// one\r\n  int i = threadIdx.x; // ```\r\n' });
    await session.open(PTX, join(folder, 'test.ptx'));
    const uri = pathToFileURL(join(folder, 'café 1.cu')).href;
    const links = await session.ask<DocumentLink[]>('documentLink');
    assert.deepEqual(
      links.map(({ range, target }) => [session.quote(range), target]),
      [
        ['.loc «1 2 3»', `${uri}#L2,3`],
        ['.file 1 «"caf\\303\\251 1.cu"»', uri],
      ],
    );
    const start = { line: 1, character: 2 };
    assert.deepEqual(await session.ask('definition', '.loc 1 ‸2'), {
      uri,
      range: { start, end: start } satisfies Range,
    });
    assert.match(await hover('.loc 1 ‸2'), /^````cuda-cpp\n.*int i = threadIdx\.x; \/\/ ```.*\n````$/m);
  });
});
