type Texts = Readonly<Record<string, string>>;

const KINDS: Texts = { b: 'bits with no type', u: 'bits, as an unsigned integer', s: 'bits, as a signed integer' };
const RELATIONS: Texts = { eq: '==', ne: '!=', lt: '<', le: '<=', gt: '>', ge: '>=' };

/** These stand in declarations too. */
export const TYPES: Texts = {
  ...Object.fromEntries(
    Object.entries(KINDS).flatMap(([letter, kind]) =>
      [8, 16, 32, 64].map((bits) => [`${letter}${bits}`, `${bits} ${kind}.`]),
    ),
  ),
  b128: '128 bits with no type.',
  pred: 'A predicate: true or false.',
  f16: 'A 16-bit float, with 5 bits of exponent and 10 of fraction.',
  f16x2: 'Two 16-bit floats in one word.',
  bf16: 'A 16-bit float with the range of `.f32`, and 7 bits of fraction.',
  bf16x2: 'Two `.bf16` floats in one word.',
  f32: 'A 32-bit float.',
  f64: 'A 64-bit float.',
  texref: 'A reference to a texture.',
  samplerref: 'A reference to a sampler.',
  surfref: 'A reference to a surface.',
  v2: 'A vector of two.',
  v4: 'A vector of four.',
  v8: 'A vector of eight.',
};

export const SPACES: Texts = {
  global: 'Global memory, which every thread and the host can reach.',
  shared: 'Shared memory, of which each block has its own.',
  local: 'Local memory, of which each thread has its own.',
  const: 'Constant memory, which the host writes and kernels only read.',
  param: 'The parameters of a kernel, or the arguments and results of a call.',
};

const GENERAL: Texts = {
  ...TYPES,
  ...SPACES,
  'shared::cta': 'The shared memory of this thread’s own block.',
  'param::entry': 'The parameters of the kernel.',
  'param::func': 'The arguments and results of a call.',
  b1: 'Single bits, packed.',
  ...{ u2: '2-bit unsigned integers, packed.', s2: '2-bit signed integers, packed.' },
  ...{ u4: '4-bit unsigned integers, packed.', s4: '4-bit signed integers, packed.' },
  tf32: 'A float with the range of `.f32` and 10 bits of fraction, kept in a word.',
  e4m3: 'An 8-bit float, with 4 bits of exponent and 3 of fraction.',
  e5m2: 'An 8-bit float, with 5 bits of exponent and 2 of fraction.',
  e4m3x2: 'Two `.e4m3` floats in 16 bits.',
  e5m2x2: 'Two `.e5m2` floats in 16 bits.',

  rn: 'Rounds to the nearest value, and a tie to the even one.',
  rna: 'Rounds to the nearest value, and a tie away from zero.',
  rz: 'Rounds toward zero.',
  rm: 'Rounds down, toward minus infinity.',
  rp: 'Rounds up, toward plus infinity.',
  rni: 'Rounds to the nearest whole number, and a tie to the even one.',
  rzi: 'Rounds to a whole number, toward zero.',
  rmi: 'Rounds down to a whole number.',
  rpi: 'Rounds up to a whole number.',
  approx: 'Fast, and not correctly rounded: the last bits may differ between GPUs.',
  full: 'A fast quotient that is within 2 units in the last place over the whole range.',
  ftz: 'Treats subnormal inputs and results as zeros of the same sign.',
  noftz: 'Keeps subnormal inputs and results.',
  sat: 'Clamps the result: an integer to the range of its type, and a float to between 0 and 1.',
  satfinite: 'Gives the largest finite value in place of one that is out of range.',
  relu: 'Gives zero in place of a negative result.',
  NaN: 'Gives NaN if either input is one.',
  xorsign: 'The result is negative if just one input is.',
  abs: 'Compares magnitudes.',
  cc: 'Leaves the carry or borrow for a later `addc`, `subc` or `madc`.',
  lo: 'Keeps the low half of the product.',
  hi: 'Keeps the high half of the product.',
  wide: 'Keeps the whole product, in a destination twice as wide.',
  clamp: 'An amount that is too large counts as the largest.',
  wrap: 'Only the low five bits of an amount count.',
  ...Object.fromEntries(
    Object.entries(RELATIONS).flatMap(([name, sign]) => [
      [name, `\`a ${sign} b\`. False if either is NaN.`],
      [`${name}u`, `\`a ${sign} b\`. True if either is NaN.`],
    ]),
  ),
  ...{ ls: '`a <= b`, unsigned.', hs: '`a >= b`, unsigned.' },
  ...{ num: 'Neither `a` nor `b` is NaN.', nan: '`a` or `b` is NaN.' },
  ...{ and: 'Combines with AND.', or: 'Combines with OR.', xor: 'Combines with exclusive OR.' },
  ...{ add: 'Combines by adding.', min: 'Keeps the lesser.', max: 'Keeps the greater.' },
  popc: 'Counts the ones, or the true predicates.',
  inc: 'Adds one, but goes to 0 from `b` or above.',
  dec: 'Takes one away, but goes to `b` from 0 or from above `b`.',
  exch: 'Replaces the value.',
  cas: 'Stores `c` if memory holds `b`.',

  weak: 'An ordinary access, which synchronises with nothing.',
  volatile: 'An access that is never removed or merged. It is ordered as `.relaxed.sys` is.',
  mmio: 'An access to a device’s registers, made exactly as written.',
  relaxed: 'Indivisible for the threads in its scope, but it orders no other access.',
  acquire: 'Later accesses see what was written before the release that this one observes.',
  release: 'Earlier writes become visible to a thread that acquires this one.',
  acq_rel: 'Both `.acquire` and `.release`.',
  sc: 'Like `.acq_rel`, and all such fences in the scope fall into one order.',
  cta: 'The scope is the block.',
  gpu: 'The scope is the device.',
  gl: 'The scope is the device.',
  sys: 'The scope is the whole system, with the host and other devices.',
  proxy: 'Orders accesses that reach the same memory by different routes.',
  alias: 'The routes are two virtual addresses.',
  ca: 'A hint to cache at every level.',
  cg: 'A hint to cache in L2 but not in L1.',
  cs: 'A hint that the data is streamed, and used once.',
  lu: 'A hint that this is the last use of the data.',
  cv: 'Fetches again, and trusts no cached copy of system memory.',
  wb: 'A hint to write back from the cache later.',
  wt: 'A hint to write through to system memory.',
  nc: 'Reads through a cache that writes do not update, so the data must not change during the kernel.',
  'L2::cache_hint': 'The last operand is a policy from `createpolicy`.',

  sync: 'Waits for the other threads that take part.',
  aligned: 'Promises that every lane of the warp runs this same instruction.',
  uni: 'Promises that the active lanes all go the same way.',
  arrive: 'Counts as an arrival, and goes on without waiting.',
  row: 'The matrix is laid out by rows.',
  col: 'The matrix is laid out by columns.',
  trans: 'Transposes each matrix.',

  ...{ '1d': 'One dimension.', '2d': 'Two dimensions.', '3d': 'Three dimensions.' },
  ...{
    a1d: 'Layers of one dimension; the layer comes first.',
    a2d: 'Layers of two dimensions; the layer comes first.',
  },
  ...{ cube: 'A cubemap, sampled by direction.', acube: 'Layers of cubemaps; the layer comes first.' },
};

/** What means something only after certain mnemonics, or something else there. */
const PARTICULAR: Readonly<Record<string, Texts>> = {
  'set setp': { lo: '`a < b`, unsigned.', hi: '`a > b`, unsigned.' },
  dp2a: { lo: 'Uses the low two bytes of `b`.', hi: 'Uses the high two bytes of `b`.' },
  testp: {
    ...{ finite: 'Neither infinite nor NaN.', infinite: 'Plus or minus infinity.' },
    ...{ number: 'Anything but NaN.', notanumber: 'NaN.' },
    ...{
      normal: 'Finite and not subnormal. Zero counts.',
      subnormal: 'Nearer to zero than any normal float, but not zero.',
    },
  },
  bfind: { shiftamt: 'Gives the left shift that would bring the bit to the top.' },
  shf: { l: 'Shifts left, and keeps the high word.', r: 'Shifts right, and keeps the low word.' },
  prmt: {
    f4e: 'Four bytes in a row, upward from byte `c`.',
    b4e: 'Four bytes in a row, downward from byte `c`.',
    rc8: 'Byte `c`, four times.',
    rc16: 'The 16-bit half that `c` picks, twice.',
    ecl: 'The bytes of `a`, with byte `c` in place of those below it.',
    ecr: 'The bytes of `a`, with byte `c` in place of those above it.',
  },
  vmad: { po: 'Adds one more.', shr7: 'Shifts the result right by 7.', shr15: 'Shifts the result right by 15.' },
  cvt: { pack: 'Narrows two integers with saturation, and packs them into one word.' },
  cvta: { to: 'From a generic address to one in the state space.' },
  createpolicy: {
    range: 'The policy depends on the address.',
    fractional: 'The policy holds for a share of the accesses.',
    cvt: 'The policy comes from a CUDA access property.',
  },
  cp: {
    async: 'The thread goes on while the copy is made.',
    commit_group: 'Makes a group of the copies that this thread has started since the last group.',
    wait_group: 'Waits until at most this many of the latest groups are unfinished.',
    wait_all: 'Waits for every copy that this thread has started.',
    mbarrier: 'Makes a barrier track the copies that this thread has started.',
    noinc: 'The barrier’s count already allows for this arrival.',
  },
  mbarrier: {
    init: 'Sets the barrier up, with the arrivals that each phase needs.',
    inval: 'Ends the barrier’s life, so that its memory can be used again.',
    arrive_drop: 'Arrives, and takes no part in later phases.',
    pending_count: 'The arrivals that were still due, from the state that an arrival gave.',
    test_wait: 'Whether the phase has ended. It does not block.',
    noComplete: 'Promises that this arrival does not end the phase.',
    parity: 'Names the phase only as odd or even.',
  },
  'bar barrier': {
    warp: 'A barrier for the lanes in a mask, as `__syncwarp()` is.',
    red: 'Waits, and combines a predicate from every thread.',
  },
  vote: {
    ...{ all: 'Whether every predicate is true.', any: 'Whether some predicate is true.' },
    ...{ uni: 'Whether the predicates all agree.', ballot: 'A bit for each lane whose predicate is true.' },
  },
  match: { any: 'The lanes whose value equals this one’s.', all: 'The mask if all the values agree, and otherwise 0.' },
  shfl: {
    ...{ up: 'Reads from the lane `b` below.', down: 'Reads from the lane `b` above.' },
    ...{ bfly: 'Reads from the lane whose number is this one’s XOR `b`.', idx: 'Reads from lane `b`.' },
  },
  brx: { idx: 'The target is picked by an index.' },
  pmevent: { mask: 'The operand has a bit for each event.' },
  ldmatrix: { x1: 'One matrix.', x2: 'Two matrices.', x4: 'Four matrices.' },
  mma: {
    sp: '`a` is sparse: half its elements are zeros, and a further operand says which.',
    'sp::ordered_metadata': 'Like `.sp`, with the indices in rising order.',
  },
  wmma: {
    ...{ load: 'Loads a matrix from memory.', store: 'Stores a matrix to memory.', mma: '`d = a × b + c`.' },
    ...{ a: 'The left factor.', b: 'The right factor.', c: 'The matrix that is added.', d: 'The result.' },
  },
  'tex txq': {
    base: 'Uses mipmap level 0.',
    level: 'An operand gives the mipmap level.',
    grad: 'Two gradients choose the mipmap level.',
  },
  tld4: {
    r: 'The first component.',
    g: 'The second component.',
    b: 'The third component.',
    a: 'The fourth component.',
  },
  'suld sust sured': {
    b: 'Raw bytes, with no conversion.',
    p: 'Whole samples, in the surface’s format.',
    trap: 'An access out of bounds is an error.',
    clamp: 'An access out of bounds goes to the nearest edge.',
    zero: 'Out of bounds, a load gives zero and a store is dropped.',
  },
  'txq suq': {
    ...{ width: 'The width in elements.', height: 'The height in elements.', depth: 'The depth in elements.' },
    ...{ channel_data_type: 'The type of the components.', channel_order: 'Which components there are.' },
    ...{ array_size: 'The number of layers.', memory_layout: '1 if the memory is linear.' },
    ...{ num_mipmap_levels: 'The number of mipmap levels.', num_samples: 'The samples in each texel.' },
    normalized_coords: '1 if coordinates run from 0 to 1.',
    force_unnormalized_coords: '1 if the sampler makes coordinates count texels.',
    filter_mode: 'Whether sampling takes the nearest texel or blends.',
    ...Object.fromEntries([...'xyz'].map((axis, i) => [`addr_mode_${i}`, `What happens past the edge in ${axis}.`])),
  },
};

const particularTo = (mnemonic: string): Texts[] =>
  Object.entries(PARTICULAR).flatMap(([mnemonics, texts]) => (mnemonics.split(' ').includes(mnemonic) ? [texts] : []));

export const GENERAL_MODIFIERS = Object.keys(GENERAL);

export function describeModifier(mnemonic: string, name: string): string | undefined {
  const listed = [...particularTo(mnemonic), GENERAL].find((texts) => Object.hasOwn(texts, name));
  if (listed) return listed[name];
  const [, m, n, k] = /^m(\d+)n(\d+)(?:k(\d+))?$/.exec(name) ?? [];
  if (m)
    return k ? `The shape: \`a\` is ${m}×${k}, \`b\` is ${k}×${n}, and the result ${m}×${n}.` : `${m}×${n} elements.`;
  const level = /^L[12](?=$|::)/.exec(name)?.[0];
  return level && `A hint for the ${level} cache. It changes no value.`;
}
