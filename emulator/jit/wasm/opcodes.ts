/** Names that have consecutive opcodes, from the first one's. */
function run(first: number, prefix: string, names: string): [string, number][] {
  return names.split(' ').map((name, i) => [prefix + name, first + i]);
}

const PLAIN = [
  ...run(0x00, '', 'unreachable'),
  ...run(0x0f, '', 'return'),
  ...run(0x1a, '', 'drop select'),
  ...run(0x28, '', 'i32.load i64.load f32.load f64.load i32.load8_s i32.load8_u i32.load16_s i32.load16_u'),
  ...run(0x36, '', 'i32.store i64.store f32.store f64.store i32.store8 i32.store16'),
  ...run(0x45, 'i32.', 'eqz eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u'),
  ...run(0x67, 'i32.', 'clz ctz popcnt add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u'),
  ...run(0x7c, 'i64.', 'add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u'),
  ...run(0xac, 'i64.', 'extend_i32_s extend_i32_u'),
];

const SATURATING = run(0x06, 'i64.', 'trunc_sat_f64_s trunc_sat_f64_u');

const SIMD = [
  ...run(0x00, 'v128.', 'load'),
  ...run(0x07, 'v128.', 'load8_splat load16_splat load32_splat load64_splat store const'),
  ...run(0x0d, 'i8x16.', 'shuffle swizzle'),
  ...run(0x11, '', 'i32x4.splat i64x2.splat f32x4.splat f64x2.splat'),
  ...['i32x4.', 'i64x2.', 'f32x4.', 'f64x2.'].flatMap((shape, i) =>
    run(0x1b + 2 * i, shape, 'extract_lane replace_lane'),
  ),
  ...run(0x37, 'i32x4.', 'eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u'),
  ...run(0x41, 'f32x4.', 'eq ne lt gt le ge'),
  ...run(0x47, 'f64x2.', 'eq ne lt gt le ge'),
  ...run(0x4d, 'v128.', 'not and andnot or xor bitselect any_true load8_lane load16_lane load32_lane load64_lane'),
  ...run(0x58, 'v128.', 'store8_lane store16_lane store32_lane store64_lane load32_zero'),
  ...run(0x5e, '', 'f32x4.demote_f64x2_zero f64x2.promote_low_f32x4'),
  ...run(0x62, 'i8x16.', 'popcnt'),
  ...run(0x67, 'f32x4.', 'ceil floor trunc nearest'),
  ...run(0x74, 'f64x2.', 'ceil floor'),
  ...run(0x7a, 'f64x2.', 'trunc'),
  ...run(0x7d, 'i16x8.', 'extadd_pairwise_i8x16_u'),
  ...run(0x7f, 'i32x4.', 'extadd_pairwise_i16x8_u'),
  ...run(0x94, 'f64x2.', 'nearest'),
  ...run(0xa0, 'i32x4.', 'abs'),
  ...run(0xa4, 'i32x4.', 'bitmask'),
  ...run(0xab, 'i32x4.', 'shl shr_s shr_u add'),
  ...run(0xb1, 'i32x4.', 'sub'),
  ...run(0xb5, 'i32x4.', 'mul min_s min_u max_s max_u'),
  ...run(0xce, 'i64x2.', 'add'),
  ...run(0xd1, 'i64x2.', 'sub'),
  ...run(0xdc, 'i64x2.extmul_', 'low_i32x4_s high_i32x4_s low_i32x4_u high_i32x4_u'),
  ...['f32x4.', 'f64x2.'].flatMap((shape, i) => [
    ...run(0xe0 + 12 * i, shape, 'abs neg'),
    ...run(0xe3 + 12 * i, shape, 'sqrt add sub mul div min max pmin pmax'),
    ...run(0x105 + 2 * i, shape, 'relaxed_madd'),
  ]),
  ...run(0xf8, 'i32x4.trunc_sat_f32x4_', 's u'),
  ...run(0xfa, 'f32x4.convert_i32x4_', 's u'),
  ...run(0xfc, 'i32x4.trunc_sat_f64x2_', 's_zero u_zero'),
  ...run(0xfe, 'f64x2.convert_low_i32x4_', 's u'),
];

export function unsigned(value: number): number[] {
  const bytes = [];
  for (; value > 127; value >>>= 7) bytes.push((value & 127) | 128);
  return [...bytes, value];
}

/** The encoding of each instruction that we use, without its immediates. */
export const OPCODES: ReadonlyMap<string, readonly number[]> = new Map<string, readonly number[]>([
  ...PLAIN.map(([name, code]) => [name, [code]] as const),
  ...SATURATING.map(([name, code]) => [name, [0xfc, code]] as const),
  ['memory.fill', [0xfc, 0x0b, 0]],
  ...SIMD.map(([name, code]) => [name, [0xfd, ...unsigned(code)]] as const),
]);
