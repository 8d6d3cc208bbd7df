// Statements in which threads work together, free of races and with results that no schedule changes.
import { condition, expression, index } from './expressions';
import { inner, isFloat, someType, type Scope, type Type } from './scope';

type Body = (scope: Scope) => string;

/** The first of the output regions, after those that each thread has its own elements in. */
export const COMMON_REGIONS = 14;

const region = (type: Type, number: number): string => `((${type} *)(out + ${COMMON_REGIONS + number} * REGION_BYTES))`;

const ATOMICS: readonly [string, Type][] = [
  ['atomicAdd', 'u32'],
  ['atomicAdd', 'u64'],
  ['atomicMin', 'i32'],
  ['atomicMax', 'i64'],
  ['atomicXor', 'u32'],
  ['atomicOr', 'u64'],
  ['atomicScale', 'u32'],
  ['atomicAdd', 'f32'],
];

function update(scope: Scope, [name, type]: [string, Type], target: string): string {
  // Sums of small whole numbers are exact, so they commute even as floats.
  const value = isFloat(type) ? `(f32)(${expression(scope, 'u8')} & 7)` : expression(scope, type);
  return `${name}(&${target}, ${value});`;
}

function globalAtomic(scope: Scope): string {
  const number = scope.random.below(ATOMICS.length);
  const target = `${region(ATOMICS[number][1], number)}[${index(scope, scope.random.pick([4, 600]))}]`;
  return update(scope, ATOMICS[number], target);
}

/** Every thread writes one element, and after a barrier any thread may read any. */
function exchange(scope: Scope, body: Body, threads: number): string {
  const { random } = scope;
  const name = scope.fresh('tile');
  const atomic = random.below(4) === 0 ? random.pick(ATOMICS) : undefined;
  const space = random.below(4);
  // The dynamic and global tiles serve every exchange, so they keep one type and are not nested.
  const reused = !atomic && space < 2 && scope.nesting === 3;
  const type = atomic?.[1] ?? (reused ? 'u32' : someType(random));
  const declaration = reused
    ? `u32 *${name} = ${space ? '(u32 *)dynamic' : `${region('u32', ATOMICS.length)} + bid * ${threads}`};`
    : `__shared__ ${type} ${name}[${threads}];`;
  const own = random.pick(['tid', `${threads - 1} - tid`, `(tid + n) % ${threads}`, `tid * 257 % ${threads}`]);
  const lines = ['{', declaration, `${name}[${own}] = ${atomic ? '0' : expression(scope, type)};`, '__syncthreads();'];
  const element = (user: Scope): string => `${name}[${index(user, threads)}]`;
  if (atomic) lines.push(`if ${condition(scope)} ${update(scope, atomic, element(scope))}`, '__syncthreads();');
  const reader = inner(scope);
  reader.places.push({ type, text: element }, { type, text: element });
  return [...lines, `h = h * 33 + bitsOf(${element(scope)});`, body(reader), '__syncthreads();', '}'].join('\n');
}

function reduction(scope: Scope, _: Body, threads: number): string {
  const name = scope.fresh('sums');
  return `{ __shared__ u32 ${name}[${threads}]; ${name}[tid] = ${expression(scope, 'u32')}; __syncthreads(); \
for (int s = 128; s > 0; s >>= 1) { if (tid < s && tid + s < ${threads}) ${name}[tid] += ${name}[tid + s]; __syncthreads(); } \
h += ${name}[0]; __syncthreads(); }`;
}

/** One operation among the lanes in `mask`, which are a whole warp if `full`. */
function warpOperation(scope: Scope, mask: string, full: boolean): string {
  const { random } = scope;
  const value = (): string => expression(scope, random.pick(['i32', 'u32', 'u64', 'f32', 'f64']));
  const shuffles = [
    () => `__shfl_sync(${mask}, ${value()}, ${index(scope, 32)})`,
    () => `__shfl_${random.pick(['up', 'down', 'xor'])}_sync(${mask}, ${value()}, ${1 + random.below(17)})`,
  ];
  const operation = random.pick([
    () => `__${random.pick(['ballot', 'any', 'all'])}_sync(${mask}, ${condition(scope)})`,
    () => `__${random.pick(['match_any', 'reduce_add'])}_sync(${mask}, ${expression(scope, 'u32')} % 5)`,
    () => `__shfl_sync(${mask}, ${value()}, ${random.pick([`__ffs(${mask}) - 1`, `31 - __clz(${mask})`])})`,
    ...(full ? [...shuffles, ...shuffles] : []),
  ]);
  return `h = h * 33 + bitsOf(${operation()});`;
}

function warpWork(scope: Scope, body: Body, threads: number): string {
  const style = scope.random.below(3);
  if (style === 0) return warpOperation(scope, 'present', threads % 32 === 0);
  if (style === 1) return `if (present == ~0u) ${warpOperation(scope, '~0u', true)}`;
  const mask = scope.fresh('mask');
  const side = (lanes: string): string =>
    `{\n${body(inner(scope, { wholeBlock: undefined }))}\n${warpOperation(scope, lanes, false)}\n}`;
  return `const u32 ${mask} = __ballot_sync(present, ${condition(scope)});
if (${mask} >> lane & 1) ${side(mask)}\nelse ${side(`(present & ~${mask})`)}\n__syncwarp(present);`;
}

/** A loop or branch that the whole block takes alike, so that it may hold barriers. */
function together(scope: Scope, body: Body): string {
  const [name, within] = [scope.fresh('round'), inner(scope)];
  within.counters.push({ text: name, max: 2, uniform: true });
  const rounds = scope.random.pick(['2', 'n % 3 + 1', '(bid + n) % 3']);
  return `for (int ${name} = 0; ${name} < ${rounds}; ${name}++) {\n${body(within)}\n}`;
}

function blockVote(scope: Scope): string {
  return `h += __syncthreads_count(${condition(scope)});`;
}

export function cooperation(scope: Scope, body: Body): string {
  if (!scope.wholeBlock || scope.nesting <= 0) return globalAtomic(scope);
  const forms = [
    globalAtomic,
    exchange,
    exchange,
    exchange,
    reduction,
    warpWork,
    warpWork,
    together,
    together,
    blockVote,
  ];
  return scope.random.pick(forms)(scope, body, scope.wholeBlock);
}
