import assert from 'node:assert/strict';
import fc from 'fast-check';
import { checkSyntax, ExpressionError } from '../../adapter/symbols/index';
import { lanesOf } from '../../emulator/index';
import { load, symbols, type Program } from './support';

const PTX = `.visible .entry kernel(.param .u64 data) {
  .shared .align 4 .s32 cells[64];
  .reg .b32 %r<5>;
  mov.u32 %r1, %laneid;
  mov.u32 %r2, cells;
  mad.lo.u32 %r3, %r1, 4, %r2;
  mul.lo.u32 %r4, %r1, -3;
  st.shared.u32 [%r3], %r4;
  ret; // end
}`;

describe('expressions', () => {
  let program: Program;
  before(() => (program = load(PTX)));
  const frame = () => program.frame('kernel', 'end', 23, { grid: [2, 3, 4], block: [5, 3, 4] });

  it('know the thread, its registers and its memory spaces', () => {
    const view = frame();
    const cases = {
      ...{ threadIdx: '{x = 3, y = 1, z = 1}', gridDim: '{x = 2, y = 3, z = 4}', 'blockDim.y * warpSize': '96' },
      ...{
        '$laneid + $warpid': '23',
        '%tid.x': '3',
        '%r1 % %r1 + 50 %%r1': '4',
        $r4: '-69',
        '%lanemask_eq': '8388608',
      },
      ...{ '*(@shared int *)%r3': '-69', '*(@shared int *)%r2@3': '{0, -3, -6}', 'threadIdx.x - 4 > 0': 'true' },
      ...{ 'isnan(0. / 0) && !isinf(1)': 'true', 'max(-1, 2u)': '4294967295', '__float_as_int(1)': '1065353216' },
      ...{ '(warpSize) and not 0': 'true', '0 or 1 not_eq 1': 'false', '(compl 1 bitand 7) xor 3 bitor 8': '13' },
      ...{ '(int)1e20': '2147483647', '(unsigned)-1.5': '0', '1 << 32': '0', '-8 >> 99': '-1', '(half)65520': 'inf' },
      ...{ '(unsigned __int128)1 << 100': '1267650600228229401496703205376', 'cells[99999]': '<cannot read' },
    };
    for (const [text, expected] of Object.entries(cases))
      assert.equal(view.evaluate(text).text().replace(/ 0x.*/, ''), expected, text);
  });

  it('set a register in one lane', () => {
    const view = frame();
    view.evaluate('%r1 = -1', { assign: true });
    assert.deepEqual(
      view
        .evaluateAcrossLanes('%r1')
        .children(22, 3)
        .map((lane) => lane.text()),
      ['22', '-1', '24'],
    );
  });

  it('point at what is wrong', () => {
    const view = frame();
    const cases: [string, string, RegExp][] = [
      ['1 + * ', '      ^', /Expected a value, but the expression ends/],
      ['cells[1] + celsl', '           ^', /Nothing named 'celsl'/],
      ['threadIdx.w', '          ^', /no member 'w'. It has x, y, z/],
      ['(1 + 2', '      ^', /Expected '\)'/],
      ['1.5 % 2', '    ^', /'%' does not apply to double and int/],
      ['(flaot)1', ' ^', /no type named 'flaot'/],
      ['(@sharde int *)0', ' ^', /not a memory space/],
      ['12ab', '^', /not a number/],
      ['cells[0]@0', '         ^', /length/],
      ['launch(1)', '^', /cannot be called/],
    ];
    for (const [text, caret, message] of cases)
      assert.throws(() => view.evaluate(text), { pointer: `${text}\n${caret}`, message }, text);
  });

  it('refuse what is too long or too deep', () => {
    assert.throws(() => checkSyntax('('.repeat(500)), /nest 100 deep/);
    assert.throws(() => checkSyntax('1+'.repeat(5000)), /2000 characters/);
    assert.equal(
      frame()
        .evaluate(`${'1+'.repeat(999)}1`)
        .text(),
      '1000',
    );
  });

  it('give a value or an ExpressionError for any text', () => {
    const view = frame();
    const words = `cells data threadIdx %r1 $laneid 0 1 2.5 1e99 0x7fffffffffffffff nullptr x ( ) [ ] . -> * & + - / % << < > == = += ++
      ! ~ ? : , @ :: sizeof (int) (void) (int*) (void*) (half) (float4*) (char&) (int[2]) (@shared int*) min( sqrt( abs( constructor ' é`;
    const text = fc.array(fc.constantFrom(...words.split(/\s+/)), { maxLength: 6 }).map((parts) => parts.join(' '));
    const survives = (input: string) => {
      view.complete(input);
      try {
        const value = view.evaluate(input, { assign: true });
        for (const shown of [value, ...value.children(0, 2)]) assert.doesNotMatch(shown.text(), /undefined|NaN|^$/);
      } catch (error) {
        if (!(error instanceof ExpressionError)) throw error;
      }
    };
    fc.assert(fc.property(text, survives), { seed: 1, numRuns: Number(process.env.SEEDS ?? 1) * 4000 });
  });

  it('print 16-bit floats with digits that read back', () => {
    const view = frame();
    for (let bits = 1; bits < 0x7c00; bits += 61) {
      for (const type of ['half', '__nv_bfloat16']) {
        const shown = view.evaluate(`cells[0] = ${bits}, *(${type} *)cells`, { assign: true }).text();
        assert.equal(view.evaluate(`*(${type} *)cells = ${shown}, cells[0]`, { assign: true }).text(), String(bits));
      }
    }
  });
});

describe('conditions', () => {
  const CASES: Record<string, (block: number, thread: number) => boolean> = {
    'blockIdx.x == 1 && threadIdx.x == 37': (block, thread) => block === 1 && thread === 37,
    '!(threadIdx.x % 3) || blockIdx.x': (block, thread) => thread % 3 === 0 || block > 0,
    '%r1 && 30 / %r1 > 9': (_, thread) => thread % 32 > 0 && thread % 32 <= 3,
    'cells[$laneid] < -80': (_, thread) => thread % 32 > 26,
  };

  it('choose the lanes for which they hold', () => {
    const program = load(PTX);
    const { pcs } = program.places('end')!;
    const tests = Object.keys(CASES).map((text) => symbols.condition(text, pcs[0]));
    let stops = 0;
    for (const { warp } of program.stops('kernel', pcs, { grid: [2, 1, 1], block: [64, 1, 1] })) {
      stops++;
      Object.values(CASES).forEach((holds, i) => {
        const lanes = ~0b100;
        const expected = lanesOf(lanes).filter((lane) => holds(warp.block.index[0], 32 * warp.index + lane));
        assert.deepEqual(lanesOf(tests[i](warp, lanes)), expected);
      });
    }
    assert.equal(stops, 4);
  });

  it('refuse to assign, and report what they cannot evaluate', () => {
    const { warp, pc } = load(PTX).stop('kernel', 'end');
    assert.throws(() => symbols.condition('%r1 = 5', pc), /To compare, write ==/);
    for (const text of ['1 / %r1', '1 % %r1', '1L / %r1', '~0ul % %r1'])
      assert.throws(() => symbols.condition(text, pc)(warp, -1), /Division by zero/);
  });
});
