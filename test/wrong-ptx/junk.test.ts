import assert from 'node:assert/strict';
import { entry } from '../support/kernel';
import { Random } from '../support/random';
import { newArenas, SEEDS, SEED } from './arena';

const DECLARATIONS = `.extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);
  .extern .func (.param .b64 r) malloc(.param .b64 n); .extern .func free(.param .b64 p);
  .extern .func __assertfail(.param .b64 m, .param .b64 f, .param .b32 l, .param .b64 n, .param .b64 s);
  .global .align 16 .b8 text[16] = {37, 115, 37, 42, 100, 37, 46, 42, 102, 37, 110, 37, 108, 115, 10, 37};
  .const .align 16 .b8 table[32] = {37, 115, 0}; .shared .align 16 .b8 tile[256]; .extern .shared .align 16 .b8 dynamic[];
  .func nothing() { ret; }
  .func (.param .align 16 .b8 many[64]) wide(.param .b64 x) { st.param.v2.u64 [many+48], {-1, -1}; }`;

const LOCALS = `.local .align 16 .b8 depot[64]; .param .align 16 .b8 slot[16]; .param .align 16 .b8 large[64]; .reg .b64 %SP;
  mov.u64 %SP, depot; cvta.local.u64 %SP, %SP;`;

const NUMBERS = [
  0,
  0,
  1,
  3,
  4,
  8,
  16,
  31,
  32,
  60,
  64,
  255,
  256,
  1024,
  4096,
  -1,
  -4,
  -16,
  -128,
  -4096,
  2 ** 16,
  2 ** 18,
];
const LARGE = ['0x200000', '0x2000000', '0x7ffffff0', '0x80000000', '0xfffffff0', '0x100000000', '0x7ffffffffffffff0'];
const POINTERS = [
  ...['text', 'table', 'tile', 'dynamic', 'depot', 'slot', 'ARGUMENT', 'nothing', 'wide', 'deep'].map(
    (name) => `mov.u64 W, ${name};`,
  ),
  ...['shared.u64 W, tile', 'local.u64 W, depot', 'local.u64 W, W', 'shared.u64 W, W', 'to.local.u64 W, W'].map(
    (rest) => `cvta.${rest};`,
  ),
  ...['mov.u64 W, %SP;', 'mov.u64 W, %out;', 'mov.u64 W, L;', 'stacksave.u64 W;'],
];

/** `P` is a pointer that has just been made and moved, `W` and `R` are registers, and `N` and `L` are numbers. */
const USES = [
  ...['', '.global', '.shared', '.local', '.param'].flatMap((space) => [
    `ld${space}.u64 W, [P+N];`,
    `st${space}.v4.u32 [P+N], {R, R, R, R};`,
    `st${space}.u8 [P], R;`,
  ]),
  ...[
    '.local.u64 [depot+N]',
    '.u64 [%SP+N]',
    '.param.u64 [slot+N]',
    '.param.u64 [ARGUMENT+N]',
    '.shared.u64 [N]',
  ].flatMap((form) => [`st${form}, W;`, `ld${form.replace(' ', ' W, ')};`]),
  'ld.const.u64 W, [P];',
  'atom.exch.b64 W, [P], W;',
  'atom.shared.cas.b32 R, [P], R, R;',
  'cp.async.ca.shared.global [P], [W], 16, R;',
  'cp.async.ca.shared.global [tile], [P], 16, R;',
  'ldmatrix.sync.aligned.m8n8.x2.b16 {R, R}, [P];',
  'stmatrix.sync.aligned.m8n8.x1.b16 [P], {R};',
  'wmma.store.d.sync.aligned.row.m16n16k16.f32 [P], {R, R, R, R, R, R, R, R}, R;',
  'mbarrier.init.b64 [P], R;',
  'mbarrier.arrive.shared.b64 W, [P], R;',
  'mbarrier.test_wait.b64 %p1, [P], W;',
  'alloca.u64 W, P;',
  'alloca.u64 W, N, N; st.local.u64 [W], W;',
  'stackrestore.u64 P; alloca.u64 %rd1, 16; st.local.u64 [%rd1], W;',
  'call (slot), deep, (P);',
  'call (W), deep, (W, N);',
  'call (W), leaf, (P);',
  'call (W), leaf, (%SP);',
  'call (large), wide, (P);',
  'call (slot), wide, (large);',
  '{ shape: .callprototype (.param .b64 _) _ (.param .b64 _); call (W), P, (W), shape; }',
  '{ shape: .callprototype _ (); call P, (), shape; }',
  '{ shape: .callprototype _ (.param .b8 _[64], .param .b64 _); call P, (large, W), shape; }',
  'call (R), vprintf, (P, W);',
  'call (R), vprintf, (W, P);',
  'st.local.v2.u64 [depot], {P, W}; mov.u64 %rd1, text; call (R), vprintf, (%rd1, %SP);',
  'call (large), vprintf, (large);',
  'call __assertfail, (P, W, R, W, 1);',
  'call (W), malloc, (P);',
  'call (%rd1), malloc, (N); call free, (%rd1); call free, (P);',
  '{ list: .branchtargets one, two; brx.idx R, list; one: add.u32 R, R, 1; two: }',
  'tex.2d.v4.u32.f32 {R, R, R, R}, [P, {R, R}];',
  'mov.u64 %rd1, N; tex.1d.v4.u32.s32 {R, R, R, R}, [%rd1, {R}];',
  'mov.u64 %rd1, N; sust.b.2d.b32.clamp [%rd1, {R, R}], {R};',
  'mov.u64 %rd1, N; suld.b.1d.b32.trap {R}, [%rd1, {R}];',
  'txq.level.width.b32 R, [P], R;',
  'bar.sync R, R;',
  'bar.arrive R, R;',
  'barrier.red.popc.u32 R, R, R, %p1;',
  'bar.warp.sync R;',
  'shfl.sync.idx.b32 R, R, R, R, R;',
  'match.any.sync.b64 R, P, R;',
  'redux.sync.add.u32 R, R, R;',
];

function junk(random: Random, argument: string, count: number): string {
  const wild = (): string => `${random.below(4) ? random.pick(NUMBERS) : random.pick(LARGE)}`;
  const fill = (text: string): string =>
    text.replace(/\b(?:[WRNL]|ARGUMENT)\b/g, (hole) => {
      if (hole === 'W') return `%rd${1 + random.below(3)}`;
      if (hole === 'R') return `%r${3 + random.below(3)}`;
      return hole === 'ARGUMENT' ? argument : hole === 'L' ? random.pick(LARGE) : wild();
    });
  const step = (): string => {
    const made = random.pick(POINTERS).replace('W', '%rd4');
    const moved = random.pick(['', 'add.s64 %rd4, %rd4, N;', 'mad.wide.s32 %rd4, %laneid, N, %rd4;']);
    const other = random.pick([
      'mov.u32 R, N;',
      'mad.lo.u32 R, %laneid, N, N;',
      'mov.u64 W, %rd4;',
      'setp.lt.u32 %p1, %laneid, N;',
    ]);
    const use = random.pick(USES).replace(/\bP\b/g, '%rd4');
    return fill(`${made} ${moved} ${other} ${use.startsWith('{') || random.below(3) ? '' : '@%p1'} ${use}`);
  };
  const start =
    '%r3 %r4 %r5'.replace(/\S+/g, 'mov.u32 $&, 1;') + '%rd1 %rd2 %rd3 %rd4'.replace(/\S+/g, 'mov.u64 $&, %out;');
  return [LOCALS, start, 'setp.lt.u32 %p1, %laneid, 9;', ...Array.from({ length: count }, step)].join('\n');
}

function junkModule(random: Random): string {
  return `${DECLARATIONS}
    .func (.reg .b64 %y) leaf(.param .b64 x) {
      .reg .b64 %x; ld.param.u64 %x, [x]; st.u64 [%x+${random.pick(NUMBERS)}], -1;
      st.param.u64 [x+${random.pick(NUMBERS)}], -1; ld.u64 %y, [%x+${random.pick(NUMBERS)}];
    }
    .func (.param .align 16 .b8 back[16]) deep(.param .b64 given) {
      .reg .pred %p1; .reg .b32 %r<6>; .reg .b64 %rd<5>, %out; ld.param.u64 %out, [given];
      ${junk(random, random.pick(['given', 'back']), random.below(3))}
    }
    ${entry(['out'], `${junk(random, 'p_out', 1 + random.below(4))}\ncall (slot), deep, (%rd4);`)}`;
}

describe('instructions that are given junk', () => {
  it('fault or are refused, and leave the device as it was', () => {
    const arenas = newArenas();
    const random = new Random(`junk${SEED}`);
    const format = { kind: 'unsigned', bits: 32, channels: 1, normalized: false } as const;
    for (const { device } of arenas) {
      const { address } = device.memory.allocate(64, { zeroed: true })!;
      device.textures.create({
        address,
        width: 4,
        height: 4,
        depth: 1,
        pitch: 16,
        mode: { layout: 'plane', format, levels: 1 },
      });
    }
    const endings = new Set<string>();
    for (let round = 0; round < 200 * SEEDS; round++) {
      const arena = arenas[round % 4];
      const { fault, problem } = arena.run(junkModule(random), random.pick([32, 40]), 2);
      endings.add(fault?.kind ?? (problem ? 'refused' : 'clean'));
      assert.doesNotMatch(problem ?? '', /undefined|NaN|\[object/);
      if (round % 25 === 0) arena.assertIntact();
    }
    for (const ending of ['invalid-access', 'misaligned-access', 'refused', 'clean'])
      assert.ok(endings.has(ending), ending);
    for (const arena of arenas) arena.assertIntact();
  });
});
