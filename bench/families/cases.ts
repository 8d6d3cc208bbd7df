/** Statements to time. `kernel.ts` lists the registers that they can use. */
export interface Case {
  readonly name: string;
  readonly code: string;
  /** The scalar operations that they do for each lane. docs/performance.md gives the rule. */
  readonly operations: number;
}

const timed = (name: string, code: string, operations = 1): Case => ({ name, code, operations });

/** An instruction whose operands are given by their kinds, the destination first. */
function instruction(opcode: string, kinds: string, operations = 1): Case {
  const operands = kinds.split(' ').map((kind, i) => (/^[a-z]$/.test(kind) ? `$${kind}${i}` : kind));
  return timed(opcode, `${opcode} ${operands.join(', ')};`, operations);
}

const all = (opcodes: string, kinds: string, operations = 1): Case[] =>
  opcodes.split(' ').map((opcode) => instruction(opcode, kinds, operations));
const rounded = (names: string, type: string, kinds: string): Case[] =>
  names
    .split(' ')
    .flatMap((name) => ['rn', 'rz', 'rm', 'rp'].map((mode) => instruction(`${name}.${mode}.${type}`, kinds)));
const floats = (type: string, r: string): Case[] => [
  ...rounded('add mul div', type, `${r} ${r} ${r}`),
  ...rounded('fma', type, `${r} ${r} ${r} ${r}`),
  ...rounded('sqrt rcp', type, `${r} ${r}`),
  instruction(`min.${type}`, `${r} ${r} ${r}`),
];
const halves = (type: string, r: string, count: number): Case[] => [
  ...all(`add.rn.${type} mul.rn.${type} max.${type}`, `${r} ${r} ${r}`, count),
  instruction(`fma.rn.${type}`, `${r} ${r} ${r} ${r}`, count),
];

/** So many registers of a fragment. */
const fragment = (name: string, count: number): string =>
  `{${Array.from({ length: count }, (_, i) => `%${name}${i}`).join()}}`;
const mma = (opcode: string, [d, a, b]: number[], products: number, source = 'x1_'): Case =>
  instruction(
    opcode,
    [fragment('m', d), fragment(source, a), fragment(source, b), fragment('m', d)].join(' '),
    products / 32,
  );
const fetch = (name: string, opcode: string, object: string, at: string, texels: number): Case =>
  timed(name, `${opcode} ${fragment('m', 4)}, [%${object}, {${at}}];`, texels);
const call = (callee: string, result: string, ...inputs: string[]): string =>
  `call ${result && `(${result}), `}${callee}, (${inputs.join()});`;

export const BASELINE = instruction('add.f32', 'f f f');

export const FAMILIES: Readonly<Record<string, readonly Case[]>> = {
  'integer 32': [
    ...all('add.s32 mul.lo.s32 mul.hi.u32 mul24.hi.s32 div.s32 div.u32 rem.s32 rem.u32', 'r r r'),
    ...all('mad.lo.s32 sad.s32 madc.hi.cc.u32', 'r r r r'),
  ],
  'integer 64': all('add.s64 mul.lo.s64 mul.hi.u64 mul.hi.s64 div.s64 div.u64 rem.s64 rem.u64 min.s64', 'l l l'),
  bits: [
    ...all('shl.b32 shr.s32', 'r r n'),
    ...all('shl.b64 shr.u64', 'l l n'),
    ...all('popc.b32 clz.b32 brev.b32 bfind.s32', 'r r'),
    ...all('bfe.s32 fns.b32', 'r r n n'),
    instruction('bfi.b32', 'r r r n n'),
    instruction('shf.l.wrap.b32', 'r r r n'),
    instruction('lop3.b32', 'r r r r 0x96'),
    instruction('prmt.b32', 'r r r r'),
  ],
  'dot products and video': [
    instruction('dp4a.s32.s32', 'r r r r', 4),
    instruction('dp2a.lo.s32.s32', 'r r r r', 2),
    instruction('vadd.s32.s32.s32.sat', 'r r r'),
    instruction('vmad.s32.s32.s32.sat', 'r r r r'),
    instruction('vadd2.s32.s32.s32.sat', 'r r r r', 2),
    instruction('vabsdiff4.u32.u32.u32.add', 'r r r r', 4),
  ],
  f32: [...floats('f32', 'f'), instruction('fma.rn.ftz.sat.f32', 'f f f f'), instruction('div.approx.f32', 'f f f')],
  f64: floats('f64', 'd'),
  transcendental: [
    ...['ex2', 'lg2', 'sin', 'cos', 'tanh', 'rsqrt'].map((name) => instruction(`${name}.approx.f32`, 'f f')),
    instruction('rsqrt.approx.f64', 'd d'),
    ...all('ex2.approx.f16x2 tanh.approx.f16x2', 'x x', 2),
  ],
  half: [...halves('f16', 'h', 1), ...halves('f16x2', 'x', 2)],
  bfloat16: [...halves('bf16', 'h', 1), ...halves('bf16x2', 'x', 2)],
  conversion: [
    ...all('cvt.rn.f32.s32 cvt.rz.f32.u32', 'f r'),
    ...all('cvt.rzi.s32.f32 cvt.rni.u32.f32', 'r f'),
    ...all('cvt.rn.f32.s64 cvt.rz.f32.u64', 'f l'),
    instruction('cvt.rn.f64.s64', 'd l'),
    ...all('cvt.rzi.s64.f64 cvt.rzi.u64.f64', 'l d'),
    instruction('cvt.f64.f32', 'd f'),
    ...all('cvt.rn.f32.f64 cvt.rm.f32.f64', 'f d'),
    instruction('cvt.f32.f16', 'f h'),
    ...all('cvt.rn.f16.f32 cvt.rz.f16.f32 cvt.rn.bf16.f32', 'h f'),
    instruction('cvt.rn.f16.f64', 'h d'),
    instruction('cvt.rna.tf32.f32', 'r f'),
    instruction('cvt.rn.satfinite.e4m3x2.f32', 'h f f', 2),
    instruction('cvt.rn.f16x2.e5m2x2', 'x h', 2),
  ],
  'compare and select': [
    instruction('setp.lt.s32', 'p r r'),
    instruction('setp.lt.s64', 'p l l'),
    instruction('setp.ltu.f32', 'p f f'),
    instruction('setp.lt.f64', 'p d d'),
    instruction('setp.lt.f16', 'p h h'),
    instruction('selp.b32', 'r r r p'),
    instruction('slct.b32.f32', 'r r r f'),
  ],
  'shuffles and votes': [
    ...all('shfl.sync.down.b32 shfl.sync.bfly.b32', 'r r 4 31 -1'),
    instruction('shfl.sync.idx.b32', 'r r n 31 -1'),
    instruction('vote.sync.ballot.b32', 'r p -1'),
    instruction('vote.sync.any.pred', 'p p -1'),
    instruction('match.any.sync.b32', 'r n -1'),
    instruction('match.all.sync.b64', 'r l -1'),
    ...all('redux.sync.add.s32 redux.sync.min.u32', 'r r -1'),
  ],
  barriers: [instruction('bar.warp.sync', '-1'), instruction('bar.sync', '0'), timed('membar.gl', 'membar.gl;')],
  'loads and stores': [
    ...all('ld.global.u32 ld.global.u8 ld.u32', 'r [%own4]'),
    timed('ld.global.u32, scattered', 'ld.global.u32 $r0, [%own16];'),
    instruction('ld.global.v4.u32', `${fragment('m', 4)} [%own16]`, 4),
    instruction('ld.shared.u32', 'r [%shared4]'),
    timed('st.global.u32', 'st.global.u32 [%own4], $r1;'),
    instruction('st.global.v4.u32', `[%own16] ${fragment('x1_', 4)}`, 4),
    instruction('st.shared.u32', '[%shared4] r'),
  ],
  atomics: [
    ...all('atom.global.add.u32 atom.global.inc.u32 atom.global.xor.b32', 'r [%own4] r'),
    timed('atom.global.add.u32, one address', 'atom.global.add.u32 $r0, [%data], $r1;'),
    // A thread that changes nothing is taken to be waiting, and gives up its turn. So these come in pairs.
    timed(
      'atom.global.min.s32 and max',
      'atom.global.min.s32 $r0, [%own4], 1; atom.global.max.s32 $r0, [%own4], 2;',
      2,
    ),
    timed(
      'atom.shared.cas.b32',
      'atom.shared.cas.b32 $r0, [%shared4], 0, $r1; atom.shared.cas.b32 $r0, [%shared4], $r1, 0;',
      2,
    ),
    ...all('atom.global.add.u64 atom.global.xor.b64', 'l [%own16] l'),
    instruction('atom.global.add.f32', 'f [%own4] f'),
    timed('atom.global.add.f32, one address', 'atom.global.add.f32 $f0, [%data], $f1;'),
    instruction('atom.global.add.f64', 'd [%own16] d'),
    ...['f16', 'bf16']
      .map((type) => `atom.global.add.noftz.${type}`)
      .map((add) => timed(add, `${add} $h0, [%own4], $h1; ${add} $h0, [%own4], $g1;`, 2)),
    instruction('atom.global.add.noftz.f16x2', 'x [%own4] x', 2),
    instruction('atom.shared.add.u32', 'r [%shared4] r'),
    instruction('atom.shared.add.f32', 'f [%shared4] f'),
  ],
  'cp.async and mbarrier': [
    timed(
      'cp.async of 16 bytes, and its wait',
      'cp.async.cg.shared.global [%shared16], [%own16], 16; cp.async.wait_all;',
      5,
    ),
    instruction('mbarrier.arrive.shared.b64', 'l [barrier]'),
    timed(
      'mbarrier.arrive and test_wait',
      'mbarrier.arrive.shared.b64 $l0, [barrier]; mbarrier.test_wait.shared.b64 $p0, [barrier], $l0;',
      2,
    ),
  ],
  'tensor cores': [
    mma('mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32', [4, 4, 2], 2048),
    mma('mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16', [2, 4, 2], 2048),
    mma('mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32', [4, 4, 2], 1024),
    mma('mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32', [4, 4, 2], 4096),
    mma('wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32', [8, 8, 8], 4096),
    instruction('mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64', '{%d0_0,%d0_1} {%d1_0} {%d2_0} {%d0_0,%d0_1}', 8),
    instruction('wmma.load.a.sync.aligned.row.m16n16k16.global.f16', `${fragment('m', 8)} [%tile] 16`, 8),
    instruction('wmma.load.b.sync.aligned.row.m16n16k16.global.f16', `${fragment('m', 8)} [%tile] 16`, 8),
    instruction('wmma.store.d.sync.aligned.row.m16n16k16.global.f32', `[%tile] ${fragment('x1_', 8)} 16`, 8),
    instruction('ldmatrix.sync.aligned.m8n8.x4.shared.b16', `${fragment('m', 4)} [%shared16]`, 8),
  ],
  'textures and surfaces': [
    fetch('tex.1d of linear f32', 'tex.1d.v4.f32.s32', 'linear', '$n1', 1),
    fetch('tex.2d of f32, nearest', 'tex.2d.v4.f32.f32', 'nearest', '$f1, $f2', 1),
    fetch('tex.2d of f32, bilinear', 'tex.2d.v4.f32.f32', 'bilinear', '$f1, $f2', 4),
    fetch('tex.2d of RGBA bytes, bilinear, wrapped', 'tex.2d.v4.f32.f32', 'colour', '$f1, $f2', 16),
    fetch('tex.3d of f32, trilinear', 'tex.3d.v4.f32.f32', 'volume', '$f1, $f2, $f3, $f3', 8),
    fetch('tld4.2d of f32', 'tld4.r.2d.v4.f32.f32', 'bilinear', '$f1, $f2', 4),
    timed('suld.b.2d.b32', 'suld.b.2d.b32.trap {$r0}, [%surface, {%column, 0}];'),
    timed('sust.b.2d.b32', 'sust.b.2d.b32.trap [%surface, {%column, 0}], {$r1};'),
  ],
  calls: [
    timed('call and ret', call('identity', '$r0', '$r1'), 2),
    timed('call through a pointer, and ret', `call ($r0), %function, ($r1), signature;`, 2),
  ],
  printf: [timed('printf of %d and %f, 28 characters', call('vprintf', '$r0', '%format', '%own16'), 28)],
  'malloc and free': [timed('malloc and free', call('malloc', '$l0', '64') + call('free', '', '$l0'), 2)],
};
