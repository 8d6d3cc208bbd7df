import { Random } from '../support/random';
import { COMMON_REGIONS } from './cooperation';
import { condition, expression, index } from './expressions';
import { randomHelpers } from './helpers';
import { inner, someType, times, TYPES, type Callee, type Place, type Scope } from './scope';
import { members, observe, result, statements, variable, VECTORS } from './statements';

/** Grid and block. No launch has more than 256 threads. */
// prettier-ignore
const SHAPES = [
  [[1, 1], [32, 1, 1]], [[2, 1], [64, 1, 1]], [[2, 1], [128, 1, 1]], [[1, 1], [256, 1, 1]], [[4, 2], [32, 1, 1]],
  [[3, 1], [45, 1, 1]], [[2, 1], [100, 1, 1]], [[5, 1], [7, 1, 1]], [[3, 1], [1, 1, 1]], [[2, 2], [8, 8, 1]],
  [[1, 2], [32, 3, 1]], [[1, 1], [16, 16, 1]], [[2, 2], [11, 5, 1]], [[2, 1], [4, 3, 7]], [[1, 1], [48, 4, 1]],
];

/** Ways to give each thread four elements of a region to itself. */
const LAYOUTS = [
  'gid + (k) * 256',
  'gid + (k) * 256',
  'gid * 4 + (k)',
  '1023 - gid - (k) * 256',
  'gid * 131 % 257 * 4 + (k)',
];

function topScope(random: Random, callees: Callee[], helpers: Callee[]): Scope {
  let names = 0;
  return {
    random,
    fresh: (prefix) => `${prefix}${names++}`,
    places: [
      ...members('given', { uniform: true }),
      { type: 'i32', text: (scope) => `table[${index(scope, 8)}]`, uniform: true },
      { type: 'u16', text: (scope) => `primes[${index(scope, 8)}]`, uniform: true },
    ],
    counters: [
      ...['tid', 'gid', 'gid', '(int)threadIdx.x'].map((text) => ({ text, max: 255 })),
      { text: 'lane', max: 31 },
      { text: '(int)threadIdx.y', max: 15 },
      { text: 'bid', max: 7, uniform: true },
      { text: 'n', max: 9, uniform: true },
    ],
    callees: [...callees],
    helpers,
    exits: [],
    nesting: 2,
    inKernel: false,
  };
}

function deviceFunction(scope: Scope, { name, type }: Callee): string {
  const { random } = scope;
  scope.places.push({ type, text: () => 'x', writable: true }, { type, text: () => '(*p)', writable: true });
  scope.exits.push((at) => `return ${result(at, type)};`);
  const recurs = random.below(3) === 0;
  const inlining = recurs ? '' : random.pick(['', '__noinline__ ', '__forceinline__ ']);
  const recursion = `if (n > 0) { ${type} y = ${name}(a, b, n - 1, ${expression(scope, type)}, &x, given); ${observe('y', type)} }`;
  return `__device__ ${inlining}${type} ${name}(const u8 *a, const u8 *b, int n, ${type} x, ${type} *p, Record given) {
COORDINATES; u64 h = 1;
${statements(scope)}
${recurs ? recursion : ''}
${statements(scope)}
return ${result(scope, type)};
}`;
}

/** Defines `OWN_type(k)`, the thread's element `k` in the output region for that type. */
function ownElements(random: Random): string {
  const names = [...TYPES, ...VECTORS.map(({ name }) => name)];
  return times(COMMON_REGIONS, (region) => {
    const [name, buffer] = [names[region], random.pick(['out', 'out', 'other', '(gid % 3 ? out : other)'])];
    return `#undef OWN_${name}\n#define OWN_${name}(k) ((${name} *)(${buffer} + ${region} * REGION_BYTES))[${random.pick(LAYOUTS)}]`;
  });
}

function kernelBody(scope: Scope, threads: number): string {
  const { random } = scope;
  const own = TYPES.map((type): Place => {
    return { type, text: (at) => `OWN_${type}(${index(at, 4)})`, writable: true, compared: true };
  });
  scope.places.push(
    { type: 'u64', text: () => 'big', uniform: true },
    { type: 'f32', text: () => 'scale', uniform: true },
  );
  scope.places.push(...own.filter(() => random.below(2)));
  const known = scope.places.length;
  const variables = times(2 + random.below(4), () => variable(scope));
  const phases = statements({ ...inner(scope), nesting: 3, wholeBlock: threads }, 3 + random.below(6));
  // Threads may return only after the last barrier.
  const tail = statements(inner(scope, { nesting: 2, exits: [() => '{ HASH = h; return; }'] }));
  return `COORDINATES; DYNAMIC_SHARED(dynamic); u64 h = 1;
const u32 present = tid / 32 < ${threads >> 5} ? ~0u : ${2 ** (threads % 32) - 1}u;
${variables}
${phases}
if ${condition(scope, 0)} HASH = h;
${tail}
${scope.places
  .slice(known)
  .map((place) => observe(place.text(scope), place.type))
  .join('\n')}
HASH = h;`;
}

/** The kernel's text and the statement that runs it. Its name is its seed. */
function kernel(name: string): { text: string; run: string } {
  const random = new Random(name);
  const [grid, block] = random.pick(SHAPES);
  const callees: Callee[] = [];
  const { text: definitions, helpers } = randomHelpers(random, name);
  const usual = someType(random);
  const functions = times(random.below(4), (number) => {
    const callee = { name: `${name}_f${number}`, type: random.below(3) ? usual : someType(random) };
    const text = deviceFunction(topScope(random, callees.slice(0, 1), helpers), callee);
    callees.push(callee);
    return text;
  });
  const text = `${definitions}
${functions}
${ownElements(random)}
__global__ void ${name}(const u8 *a, const u8 *b, u8 *out, u8 *other, int n, u64 big, f32 scale, Record given) {
${kernelBody({ ...topScope(random, callees, helpers), inKernel: true }, block[0] * block[1] * block[2])}
}`;
  return { text, run: `run("${name}", ${name}, {${grid.join(', ')}, 1}, {${block.join(', ')}}, ${random.below(10)});` };
}

/** A program that runs the kernels numbered from `first`, and prints what they wrote. */
export function randomProgram(first: number, count: number): string {
  const kernels = Array.from({ length: count }, (_, offset) => kernel(`k${first + offset}`));
  return `#include "harness.h"
#define HASH ((u64 *)(out + 23 * REGION_BYTES))[gid]
${kernels.map(({ text }) => text).join('\n')}
int main() {
${kernels.map(({ run }) => run).join('\n')}
}
`;
}
