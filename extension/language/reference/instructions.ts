/** The usual operands, and what the instruction does, in Markdown. */
type Entry = readonly [operands: string, text: string];

const [UNARY, BINARY, TERNARY] = ['d, a', 'd, a, b', 'd, a, b, c'];

const ARITHMETIC: Record<string, Entry> = {
  abs: [UNARY, 'The absolute value of `a`. The most negative integer stays as it is.'],
  add: [BINARY, '`a + b`. Integers wrap unless `.sat` is given; floats round to nearest unless told otherwise.'],
  addc: [BINARY, '`a + b` plus the carry that an earlier `.cc` instruction left, for sums wider than a register.'],
  copysign: [BINARY, 'The magnitude of `b` with the sign of `a`. Mind the order: it is the reverse of C’s.'],
  cos: [UNARY, 'A fast approximation of the cosine of `a`, in radians.'],
  div: [BINARY, '`a / b`. An integer quotient rounds toward zero, and has no defined value if `b` is 0.'],
  dp2a: [TERNARY, '`c` plus the dot product of the two 16-bit halves of `a` and two bytes of `b`.'],
  dp4a: [TERNARY, '`c` plus the dot product of the four bytes of `a` and the four of `b`.'],
  ex2: [UNARY, 'A fast approximation of 2 to the power `a`.'],
  fma: [TERNARY, '`a * b + c`, rounded once, at the end.'],
  lg2: [UNARY, 'A fast approximation of the base-2 logarithm of `a`.'],
  mad: [TERNARY, '`a * b + c`. For integers a modifier picks the part of the product; for floats it is `fma`.'],
  mad24: [TERNARY, '`c` plus 32 bits of the 48-bit product of the low 24 bits of `a` and `b`.'],
  madc: [TERNARY, 'Half of `a * b`, plus `c`, plus the carry that an earlier `.cc` instruction left.'],
  max: [BINARY, 'The greater of `a` and `b`. A NaN loses to a number unless `.NaN` is given.'],
  min: [BINARY, 'The lesser of `a` and `b`. A NaN loses to a number unless `.NaN` is given.'],
  mul: [BINARY, '`a * b`. For integers, `.lo`, `.hi` or `.wide` says which part of the product to keep.'],
  mul24: [BINARY, '32 bits of the 48-bit product of the low 24 bits of `a` and `b`.'],
  neg: [UNARY, '`-a`.'],
  rcp: [UNARY, '`1 / a`.'],
  rem: [BINARY, 'The remainder of the integer division `a / b`.'],
  rsqrt: [UNARY, 'A fast approximation of `1 / sqrt(a)`.'],
  sad: [TERNARY, '`c` plus the distance between `a` and `b`.'],
  sin: [UNARY, 'A fast approximation of the sine of `a`, in radians.'],
  sqrt: [UNARY, 'The square root of `a`, or NaN if it is below zero.'],
  sub: [BINARY, '`a - b`. Integers wrap unless `.sat` is given; floats round to nearest unless told otherwise.'],
  subc: [BINARY, '`a - b` less the borrow that an earlier `.cc` instruction left.'],
  tanh: [UNARY, 'A fast approximation of the hyperbolic tangent of `a`.'],
  testp: ['p, a', 'Whether the float `a` is of the class that the modifier names.'],
};

const LOGIC: Record<string, Entry> = {
  and: [BINARY, '`a & b`, of bits or of predicates.'],
  bfe: ['d, a, start, length', 'Moves a field of `a` down to bit 0. A signed type extends the field’s sign.'],
  bfi: ['d, a, b, start, length', '`b`, with a field replaced by the low bits of `a`.'],
  bfind: [UNARY, 'The position of the highest bit of `a` that is not a sign bit, or `0xffffffff` if none is.'],
  bmsk: ['d, start, length', 'A mask of `length` ones that begins at bit `start`.'],
  brev: [UNARY, 'The bits of `a` in reverse order.'],
  clz: [UNARY, 'How many zeros stand above the highest one in `a`.'],
  cnot: [UNARY, 'C’s `!a`: 1 if `a` is zero, and otherwise 0.'],
  fns: ['d, mask, base, n', 'The position of the n-th one in `mask` from bit `base`, downward if `n` is negative.'],
  lop3: ['d, a, b, c, table', 'Any bitwise function of three values. `table` is its value for 0xF0, 0xCC and 0xAA.'],
  not: [UNARY, '`~a`, or the opposite of a predicate.'],
  or: [BINARY, '`a | b`, of bits or of predicates.'],
  popc: [UNARY, 'How many bits of `a` are ones.'],
  prmt: [TERNARY, 'Builds a word from the eight bytes of `b:a`. With no mode, each 4 bits of `c` pick one byte.'],
  shf: [TERNARY, 'Shifts the 64 bits `b:a` by `c`, and keeps the high word (`.l`) or the low one (`.r`).'],
  shl: [BINARY, '`a << b`. A shift by the width or more gives zero.'],
  shr: [BINARY, '`a >> b`, filling with the sign for a signed type. A larger shift acts as one by the width.'],
  szext: [BINARY, 'The low `b` bits of `a`, extended with their sign or with zeros, as the type says.'],
  xor: [BINARY, '`a ^ b`, of bits or of predicates.'],
  selp: ['d, a, b, p', '`p ? a : b`.'],
  set: [BINARY, 'Compares `a` with `b`. True gives all ones, or 1.0 in a float; false gives zero.'],
  setp: ['p, a, b', 'Compares `a` with `b`, and sets a predicate. Written `p|q`, it sets `q` from the opposite.'],
  slct: [TERNARY, '`c >= 0 ? a : b`.'],
};

const MEMORY: Record<string, Entry> = {
  alloca: ['d, size, alignment', 'Takes bytes of local memory from the stack until the function returns.'],
  applypriority: ['[a], size', 'Changes how soon the L2 cache drops these bytes. It changes no value.'],
  atom: ['d, [a], b', 'Updates memory with `b` in one indivisible step, and gives the value from before.'],
  cp: ['[to], [from], size', '`cp.async` starts, groups or awaits copies from global to shared memory.'],
  createpolicy: ['d', 'Makes a cache policy, for accesses that have `.L2::cache_hint`.'],
  cvt: [UNARY, 'Converts a number. The first type is the destination’s, and the second the source’s.'],
  cvta: [UNARY, 'Turns an address in a state space into a generic one, or back with `.to`.'],
  discard: ['[a], size', 'Lets the cache drop these bytes unsaved, which leaves their value undefined.'],
  fence: ['', 'Orders this thread’s earlier accesses before its later ones, as seen by the threads in a scope.'],
  isspacep: ['p, a', 'Whether the generic address `a` lies in a state space.'],
  istypep: ['p, a', 'Whether `a` refers to a texture, a sampler or a surface, as the modifier asks.'],
  ld: ['d, [a]', 'Loads from memory. With no state space, the address is generic.'],
  ldu: ['d, [a]', 'Loads read-only global data from an address that is the same across the warp.'],
  mbarrier: ['[a]', 'Works a barrier that lives in shared memory, where arriving and waiting are separate steps.'],
  membar: ['', 'The older form of `fence.sc`, which `__threadfence()` compiles to.'],
  mov: [UNARY, 'Copies a value, or takes the address of a name. With `{…}` it packs or unpacks a register.'],
  prefetch: ['[a]', 'Asks for an address to be brought into a cache. It changes no value.'],
  prefetchu: ['[a]', 'Asks for an address to be brought into the uniform cache. It changes no value.'],
  red: ['[a], b', 'Updates memory with `b` in one indivisible step, like `atom` with no result.'],
  st: ['[a], b', 'Stores `b` to memory. With no state space, the address is generic.'],
  stackrestore: ['a', 'Frees what `alloca` has taken since the `stacksave` that gave `a`.'],
  stacksave: ['d', 'The stack pointer, for a later `stackrestore`.'],
  suld: ['d, [surface, coordinates]', 'Loads from a surface. With `.b`, the x coordinate counts bytes.'],
  suq: ['d, [surface]', 'Reads a property of a surface, such as its width.'],
  sured: ['[surface, coordinates], c', 'Updates an element of a surface with `c` in one indivisible step.'],
  sust: ['[surface, coordinates], c', 'Stores to a surface. With `.b`, the x coordinate counts bytes.'],
  tex: ['d, [texture, coordinates]', 'Samples a texture, with its own addressing and filtering.'],
  tld4: ['d, [texture, coordinates]', 'One component of each of the four texels that bilinear filtering would blend.'],
  txq: ['d, [texture]', 'Reads a property of a texture or its sampler, such as its width.'],
};

const THREADS: Record<string, Entry> = {
  activemask: ['d', 'A bit for each lane that is running this instruction together with this one.'],
  bar: ['id, threads', 'A barrier for the block, which whole warps must reach together. See also `.warp`.'],
  barrier: ['id, threads', 'A barrier for the block. Without `.aligned`, a warp’s lanes may reach it apart.'],
  bra: ['label', 'Goes to a label. A guard such as `@%p1` makes it conditional.'],
  brkpt: ['', 'Stops for a debugger. With none attached, it ends the launch with an error.'],
  brx: ['index, targets', 'Goes to the label that `index` picks from a `.branchtargets` list.'],
  call: ['(results), function, (arguments)', 'Calls a function. A call through a register ends with a prototype.'],
  exit: ['', 'Ends this thread, however deep in calls it is.'],
  ldmatrix: ['d, [a]', 'The warp loads 8×8 matrices from shared memory. Eight lanes give the rows’ addresses of each.'],
  match: ['d, a, mask', 'Waits for the lanes in `mask`, and finds those that hold the same `a`.'],
  mma: [TERNARY, 'The matrix product `a × b + c`. Each lane of the warp holds a fixed part of each matrix.'],
  movmatrix: [UNARY, 'Transposes an 8×8 matrix that is spread over the warp’s registers.'],
  nanosleep: ['t', 'Lets the thread rest for up to twice `t` nanoseconds.'],
  pmevent: ['n', 'Signals an event to a hardware profiler.'],
  redux: ['d, a, mask', 'Waits for the lanes in `mask`, and gives each the reduction of all their `a`.'],
  ret: ['', 'Returns to the caller. In a kernel, it ends the thread.'],
  shfl: [
    'd, a, b, c, mask',
    'Waits for the lanes in `mask`, and reads `a` from the lane that `b` picks. `c` bounds it.',
  ],
  trap: ['', 'Ends the launch with an error.'],
  vote: ['d, p, mask', 'Waits for the lanes in `mask`, and combines their predicates.'],
  wmma: ['', 'The warp loads, multiplies or stores matrices, whose layout in registers is left to the GPU.'],
};

const VIDEO_RESULTS = {
  vabsdiff: 'The distance between',
  vadd: 'The sum of',
  vavrg: 'The rounded mean of',
  vmax: 'The greater of',
  vmin: 'The lesser of',
  vset: 'A comparison, giving 1 or 0, of',
  vsub: 'The difference of',
};
const PART = 'a byte, half or whole';

const VIDEO: Record<string, Entry> = {
  ...Object.fromEntries(
    Object.entries(VIDEO_RESULTS).flatMap(([name, result]): [string, Entry][] => [
      [`${name}2`, [TERNARY, `${result} \`a\` and \`b\`, for each 16-bit half, merged into \`c\` or added to it.`]],
      [`${name}4`, [TERNARY, `${result} \`a\` and \`b\`, for each byte, merged into \`c\` or added to it.`]],
      ...(name === 'vavrg'
        ? []
        : [[name, [BINARY, `${result} ${PART} of \`a\` and one of \`b\`.`]] as [string, Entry]]),
    ]),
  ),
  vmad: [TERNARY, `\`a * b + c\`, on ${PART} of each factor, with optional scaling and saturation.`],
  vshl: [BINARY, `Shifts ${PART} of \`a\` left by one of \`b\`.`],
  vshr: [BINARY, `Shifts ${PART} of \`a\` right by one of \`b\`.`],
};

/** These need compute capability 9.0 or later. */
const LATER: Record<string, Entry> = {
  clusterlaunchcontrol: ['', 'Tries to cancel a cluster that has not started, in order to take over its work.'],
  elect: ['d|p, mask', 'Picks one leader among the lanes in `mask`.'],
  getctarank: [UNARY, 'The block of the cluster whose shared memory holds the address `a`.'],
  griddepcontrol: ['', 'Lets dependent grids start early, or waits for the grids that this one depends on.'],
  mapa: [BINARY, 'The address that matches `a` in the shared memory of block `b` of the cluster.'],
  multimem: ['', 'Loads, stores or reduces at an address that stands for memory on several GPUs.'],
  setmaxnreg: ['count', 'Changes how many registers each thread of the warp owns.'],
  stmatrix: ['[a], r', 'The warp stores 8×8 matrices to shared memory.'],
  tcgen05: ['', 'Works the fifth generation of tensor cores, and their own memory.'],
  tensormap: ['', 'Changes a field of the descriptor that bulk tensor copies use.'],
  wgmma: ['', 'Starts, groups or awaits a matrix product that four warps share.'],
};

export const INSTRUCTIONS: ReadonlyMap<string, Entry> = new Map(
  [ARITHMETIC, LOGIC, MEMORY, THREADS, VIDEO, LATER].flatMap((entries) => Object.entries(entries)),
);
